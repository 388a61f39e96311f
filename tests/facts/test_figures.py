import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from samestory.features.batch import CLOCK, DAY, ORDINAL, PERIOD, QUANTITY
from tests.facts.reading import read

quick = settings(max_examples=150, derandomize=True, deadline=None, database=None)


def figures(text):
    return read("", text).figures


@pytest.mark.parametrize(
    ("text", "value", "unit"),
    [
        ("投资1.2亿元", 1.2e8, "CNY"),
        ("投资12000万元", 1.2e8, "CNY"),
        ("投资一亿两千万元", 1.2e8, "CNY"),
        ("投资1亿2000万元", 1.2e8, "CNY"),
        ("月薪1万2", 12000, ""),
        ("转移一百零五人", 105, "people"),
        ("造成三人受伤", 3, "people"),
        ("造成３人受傷", 3, "people"),
        ("增长百分之三十五", 35, "%"),
        ("增长三成", 30, "%"),
        ("下调25个基点", 0.25, "percentage points"),
        ("气温零下5度", -5, "degrees"),
        ("深度10千米", 10000, "m"),
        ("总额2.5万亿日元", 2.5e12, "JPY"),
        ("It paid $1.4 billion", 1.4e9, "USD"),
        ("It paid 1,400 mln dlrs", 1.4e9, "USD"),
        ("It paid £3m", 3e6, "GBP"),
        ("It built a 3m wall", 3, "m"),
        ("It earned 35 cts", 0.35, "USD"),
        ("Rates are at 7-1/2 pct", 7.5, "%"),
        ("It hurt twenty-one people", 21, "people"),
        ("It hurt one hundred and five people", 105, "people"),
        ("It has half a million", 5e5, ""),
    ],
)
def test_a_quantity_is_normalised(text, value, unit):
    (figure,) = figures(text)
    assert (figure.kind, figure.value, figure.unit) == (QUANTITY, pytest.approx(value), unit)


@pytest.mark.parametrize(
    ("text", "low", "high", "unit"),
    [
        ("拟回购1至2亿元", 1e8, 2e8, "CNY"),
        ("净利8000万元至1.2亿元", 8e7, 1.2e8, "CNY"),
        ("增长5%-10%", 5, 10, "%"),
        ("It costs $5-6 million", 5e6, 6e6, "USD"),
        ("It rose 10 to 15 pct", 10, 15, "%"),
        ("It costs between $10 and $12 million", 1e7, 1.2e7, "USD"),
        ("It paid $10 and $12 million in fees", 10, 1.2e7, "USD"),
    ],
)
def test_the_ends_of_a_range_share_their_scale_and_unit(text, low, high, unit):
    assert [(figure.value, figure.unit) for figure in figures(text)] == [(low, unit), (high, unit)]


@pytest.mark.parametrize(
    ("rough", "exact", "agree"),
    [
        ("营收1.2亿元", "营收1.23亿元", True),
        ("营收1.2亿元", "营收1.3亿元", False),
        ("股价涨超2%", "股价涨2.9%", True),
        ("股价涨超2%", "股价涨3.1%", False),
        ("转移近百人", "转移97人", True),
        ("转移70余人", "转移76人", True),
        ("造成3人受伤", "造成4人受伤", False),
        ("It paid about $200 million", "It paid $196.5 million", True),
        ("It paid $200 million", "It paid $196.5 million", False),
    ],
)
def test_slack_covers_rounding_and_no_more(rough, exact, agree):
    (a,), (b,) = figures(rough), figures(exact)
    assert (abs(a.value - b.value) <= a.slack) == agree


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("3月9日下午3时20分发生", [(DAY, 309), (CLOCK, 920)]),
        ("二〇二六年三月九日举行", [(PERIOD, 2026), (DAY, 309)]),
        ("定于2026-04-01举行", [(PERIOD, 2026), (DAY, 401)]),
        ("It opens on 9 March at 10:30 p.m.", [(DAY, 309), (CLOCK, 1350)]),
        ("第三季度业绩", [(PERIOD, 3)]),
        ("地铁4号线开通", [(ORDINAL, 4)]),
        ("进入III期临床", [(ORDINAL, 3)]),
        ("进入三期临床", [(ORDINAL, 3)]),
        ("It begins a Phase III trial", [(ORDINAL, 3)]),
        ("It opens in May", [(PERIOD, 5)]),
    ],
)
def test_dates_and_ordinals_are_not_quantities(text, expected):
    assert [(figure.kind, figure.value) for figure in figures(text)] == expected


@pytest.mark.parametrize(
    "text",
    [
        "澜汀制药(600999.SH)公告",
        "LT-2041获批",
        "一家公司十分重视",
        "在一起两三年",
        "推出一批项目",
        "One of them left",
        "HARBOLT'S MAY CUT ITS DEBT",
    ],
)
def test_lookalikes_are_no_figures(text):
    assert figures(text) == []


def in_chinese(number):
    """The plain reference: four digits to a section, and one 零 for each gap."""
    spelled, gap = "", False
    for place, digit in reversed(list(enumerate(map(int, reversed(str(number)))))):
        if digit:
            spelled += "零" * gap + "零一二三四五六七八九"[digit] + ["", "十", "百", "千"][place % 4]
        gap = not digit
        if place in (4, 8) and number // 10**place % 10**4:
            spelled += "万亿"[place // 8]
    return spelled


@quick
@given(st.integers(2, 10**12 - 1))
def test_any_number_reads_alike_in_chinese_numerals_and_in_digits(number):
    for text in (f"总价{in_chinese(number)}元", f"总价{number:,}元", f"It cost {number:,} yuan"):
        assert [(figure.value, figure.unit) for figure in figures(text)] == [(number, "CNY")], text


@quick
@given(st.integers(10**7, 10**11), st.integers(0, 3))
def test_a_rounded_sum_has_the_true_one_within_its_slack(number, decimals):
    for text in (f"营收{number / 1e4:.{decimals}f}万元", f"It made ${number / 1e6:.{decimals}f} million"):
        (figure,) = figures(text)
        assert abs(figure.value - number) <= figure.slack * 1.000001 <= 10.0 ** (6 - decimals)


def test_the_report_gives_each_leading_quantity_once():
    facts = read("珞岚科技中标1.2亿元项目", "3月9日，珞岚科技中标12000万元项目，占营收8%。").facts
    assert facts["figures"] == [
        {"text": "1.2亿元", "value": 1.2e8, "unit": "CNY"},
        {"text": "8%", "value": 8, "unit": "%"},
    ]
