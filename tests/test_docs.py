import re
from pathlib import Path

import orjson
import pytest

from samestory import Article, Correction, Decision
from samestory.settings.section import Section

ROOT = Path(__file__).parents[1]
PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md"), ROOT / "labels" / "README.md"])


def schema(model):
    return orjson.dumps(model.model_json_schema(), option=orjson.OPT_INDENT_2 | orjson.OPT_APPEND_NEWLINE)


def schema_path(model):
    return ROOT / "docs" / "schemas" / f"{model.__name__.lower()}.json"


@pytest.mark.parametrize("model", [Article, Correction, Decision])
def test_the_published_schema_is_the_models(model):
    """`python -m tests.test_docs` writes them again."""
    assert orjson.loads(schema_path(model).read_bytes()) == orjson.loads(schema(model))


def test_every_setting_is_in_the_manual():
    manual = "".join(page.read_text("utf-8") for page in PAGES).replace("-", "_")
    names = [name.removeprefix("alert_") for section in Section.__subclasses__() for name in section.model_fields]
    assert [name for name in names if name not in manual] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!\w+:)([^)#]+)", page.read_text("utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_the_python_example_runs(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    exec(re.search(r"```python\n(.*?)```", (ROOT / "docs" / "reference.md").read_text("utf-8"), re.DOTALL)[1], {})
    assert capsys.readouterr().out == "new update 3 injured -> 7 injured\n"


if __name__ == "__main__":
    for published in (Article, Correction, Decision):
        schema_path(published).write_bytes(schema(published))
