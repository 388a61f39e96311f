import pytest

from samestory import Detector
from samestory.errors import SettingsError
from samestory.features.batch import IDENTIFIER, NAME, SUBJECT
from samestory.features.facts import FactFinder
from samestory.model import DEFAULT_FOLDER
from tests.facts.reading import read

ALIASES = """# Firms, then medicines.
澜汀制药, Lanting Pharma, 600999
"Quennel, Harbolt & Sons", Quennel
岚舒宁，岚替洛韦
Lorvex\tlorvatinib  # A brand and its generic name.
澜汀制药, 小澜
"""


def finder_with(tmp_path, content, encoding="utf-8"):
    path = tmp_path / "aliases.csv"
    path.write_text(content, encoding, newline="\r\n")
    return FactFinder(DEFAULT_FOLDER, path)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "gbk"])
def test_the_names_of_a_line_share_a_key(tmp_path, encoding):
    finder = finder_with(tmp_path, ALIASES, encoding)
    for titles in (
        (
            "澜汀制药获批新药",
            "LANTING PHARMA WINS APPROVAL",
            "600999涨停",
            "小澜获批新药",
            "瀾汀製藥公司獲批",
        ),
        ("岚舒宁获批", "岚替洛韦片获批"),
        ("Lorvex is cleared", "Lorvatinib is cleared"),
    ):
        assert len({frozenset(read(title, finder=finder).keys(SUBJECT)) for title in titles}) == 1
        assert len({frozenset(read(title).keys(SUBJECT)) for title in titles}) > 1


def test_a_name_with_a_capital_is_not_the_common_word(tmp_path):
    finder = finder_with(tmp_path, "Anchor, 安可")
    key = read("安可发布新品", finder=finder).keys(SUBJECT)
    assert key <= read("Buyers sue Anchor", finder=finder).keys(NAME)
    assert key.isdisjoint(read("Ship drops its anchor", finder=finder).keys(SUBJECT, NAME, IDENTIFIER))


@pytest.mark.parametrize("content", ["", "# Nothing yet.\n"])
def test_an_empty_file_changes_nothing(tmp_path, content):
    assert read("澜汀制药获批新药", finder=finder_with(tmp_path, content)) == read("澜汀制药获批新药")


@pytest.mark.parametrize("line", ["only one name", "a, " + "b" * 300])
def test_a_bad_line_is_named(tmp_path, line):
    with pytest.raises(SettingsError, match=r"aliases\.csv line 2: expected two or more names"):
        finder_with(tmp_path, f"a, b\n{line}")


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(SettingsError, match=r"none\.txt"):
        FactFinder(DEFAULT_FOLDER, tmp_path / "none.txt")


def test_decisions_use_the_file(tmp_path):
    (tmp_path / "aliases.txt").write_text("Anchor, 安可", "utf-8")
    with Detector(aliases=tmp_path / "aliases.txt") as detector:
        assert detector.add({"title": "安可发布新品", "text": "Anchor今日发布新品。"}).facts.who == ["安可"]
