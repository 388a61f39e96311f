import itertools

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from samestory.article import MAX_CHARACTERS, Article
from samestory.features.cleaning import clean
from samestory.features.segmenting import to_string

FIRE = "3月9日凌晨，临澄市一家家具厂发生火灾。"
FOLDED_FIRE = "3月9日凌晨,临澄市一家家具厂发生火灾。"
PUMPS = "Harbolt said profit rose."


def split(text, article=0):
    bounds = text.first_char[text.first_sentence[article] : text.first_sentence[article + 1] + 1]
    return [to_string(text.chars[a:b]) for a, b in itertools.pairwise(bounds)]


def sentences(text="", **fields):
    return split(clean([Article(text=text, **fields)])[0])


@pytest.mark.parametrize(
    ("text", "origin"),
    [
        (f"<div><script>a<b</script><style>p{{}}</style><p>{FIRE}</p><!-- 广告 --><p>&nbsp;</p></div>", None),
        ("３月９日凌晨，臨澄市一家傢俱廠發生火災。", None),
        (f"晨讯社3月9日电，{FIRE}", "晨讯社"),
        (f"晨讯社临澄3月9日电（记者 林岚、周屿）{FIRE}", "晨讯社"),
        (f"《临澄日报》9日讯，{FIRE}", "临澄日报"),
        (f"2026-03-09 08:15\n来源：临澄在线\n{FIRE}", "临澄在线"),
        (f"{FIRE}（晨讯新闻）", "晨讯新闻"),
        (f"{FIRE}（责任编辑：林岚）免责声明：本文不构成投资建议。", None),
        (f"{FIRE}本文版权归晨讯社所有，未经授权不得转载。更多资讯请下载晨讯客户端。", None),
        (f"\ufeff{FIRE}\r\n\r\n编辑：林岚\r\n举报/反馈", None),
    ],
)
def test_a_chinese_reprint_cleans_to_the_original(text, origin):
    cleaned, origins = clean([Article(text=text)])
    assert (split(cleaned), origins) == (["", FOLDED_FIRE], [origin])


@pytest.mark.parametrize(
    ("text", "origin"),
    [
        (f"LAGOS, March 9 (Dawnwire) - {PUMPS}", "Dawnwire"),
        (f"By Ada Quennel\n\n{PUMPS} (Reporting by Ada Quennel; Editing by Tom Lee)", None),
        (f"{PUMPS}\n Dawnwire\n\x03", "Dawnwire"),
        (f"{PUMPS}\n\nTom Lee contributed to this report.\n\n© 2026 Daily Ledger. All rights reserved.", None),
        ("<P CLASS='x'>Harbolt <b>said</b>\nprofit&#32;rose.</P>", None),
    ],
)
def test_an_english_reprint_cleans_to_the_original(text, origin):
    cleaned, origins = clean([Article(text=text)])
    assert (split(cleaned), origins) == (["", PUMPS.lower()], [origin])


@pytest.mark.parametrize(
    ("text", "fact"),
    [
        ("Harbolt Corp <HRB> agreed to buy <Quennel Inc> on Monday.", "<hrb> agreed to buy <quennel inc>"),
        ("<p>Harbolt Corp <HRB> rose.</p>", "<hrb>"),
        ("It holds while a < b and c > d.", "a < b and c > d"),
        ("See example.org/?a=1&copy=2 for AT&T's reply.", "&copy=2 for at&t"),
        ("(CORRECTION) - Harbolt said profit fell.", "correction"),
        ("TESLA - Recalls 2,000 cars.", "tesla"),
        ("Earnings preview for the quarter - Harbolt", "harbolt"),
        ("Flight status:\nCancelled", "cancelled"),
        ("岭禾生物3月9日消息，公司获批新药。", "岭禾生物"),
        ("法院今日宣判。该公司未经授权转载作品，构成侵权。", "构成侵权"),
        ("法院今日宣判。法院认定作品版权归原告所有。", "原告"),
        ("公司今日发布公告。（2025年报）", "年报"),
        ("澜汀制药(600123.SH)公告。", "600123.sh"),
        ("安排如下：①5月开工，涨1½点。", "①5月"),
        ("责任编辑：林岚", "林岚"),
    ],
)
def test_what_only_looks_like_furniture_stays(text, fact):
    assert fact in "".join(sentences(text))


def test_a_repeated_title_goes_but_a_lead_that_opens_with_it_stays():
    assert sentences(f"【家具厂凌晨起火】{FIRE}", title="家具厂凌晨起火") == ["家具厂凌晨起火", FOLDED_FIRE]
    assert sentences(f"家具厂 凌晨起火_临澄新闻\n{FIRE}", title="家具厂凌晨起火") == ["家具厂凌晨起火", FOLDED_FIRE]
    assert sentences("指数涨3%，现报90点。", title="指数涨3%")[1] == "指数涨3%,现报90点。"


def test_a_bracketed_headline_becomes_the_missing_title():
    text, _ = clean([Article(text=f"【起火了？家具厂回应】{FIRE}")])
    assert split(text) == ["起火了?家具厂回应", FOLDED_FIRE]
    assert text.offset[0] == 1


@pytest.mark.parametrize("suffix", [" - Daily Ledger", " | ledger.com", " - Dawnwire"])
def test_an_outlet_leaves_the_headline(suffix):
    assert sentences(title="Port Opens" + suffix.title(), source="Dawnwire") == ["port opens"]


def test_sentences_end_at_stops_but_not_at_abbreviations_or_decimals():
    text = 'Mr. J. Lee of the U.S. Navy paid $1.5 mln. "Why?" he asked. It was No. 2! 他说：“好。”真的吗？对'
    assert sentences(text)[1:] == [
        "mr. j. lee of the u.s. navy paid $1.5 mln.",
        '"why?" he asked.',
        "it was no. 2!",
        "他说:“好。”",
        "真的吗?",
        "对",
    ]


def test_wrapped_lines_join_and_indented_ones_do_not():
    text = "Harbolt Industries Inc said that it had agreed to buy the\nQuennel pump works\n    Shr 31 cts vs 27 cts"
    assert [sentence[-10:] for sentence in sentences(text)[1:]] == ["pump works", " vs 27 cts"]


def test_offsets_point_into_the_markup():
    html = "<p>A&amp;B ﬁled <i>Form</i> ８</p>"
    text, _ = clean([Article(text=html)])
    assert to_string(text.shown) == "A&B filed Form 8"
    assert "".join(html[offset] for offset in text.offset) == "A&B ﬁﬁled Form ８"


@pytest.mark.parametrize(
    "unit", ["<", "<a b=", "<script>x</b>", "<!--</b>", "&", "(", "【", "a. ", "编辑：林\n", "\n", "㍿"]
)
def test_a_text_at_the_size_limit_is_cleaned(unit):
    text, _ = clean([Article(title="港口开通", text=unit * (MAX_CHARACTERS // len(unit)))])
    assert to_string(text.chars[:4]) == "港口开通"


def test_a_blank_title_does_not_take_a_short_text_for_its_repeat():
    assert sentences(title="\n", text="停航") == ["", "停航"]


PIECES = st.sampled_from(
    [*"。.!?\n 【】()“”'-,1aZ臨港é", FIRE, PUMPS, "<p>", "&amp;", "晨讯社3月9日电，", "编辑：林岚"]
)
WORDS = st.lists(PIECES | st.text(max_size=3), max_size=12).map("".join)
ARTICLES = st.tuples(WORDS, WORDS).filter(any).map(lambda parts: Article(title=parts[0], text=parts[1]))


@settings(derandomize=True, deadline=None, max_examples=200)
@given(st.lists(ARTICLES, max_size=4))
def test_an_article_is_cleaned_the_same_in_any_batch(articles):
    together, origins = clean(articles)
    for number, article in enumerate(articles):
        alone, origin = clean([article])
        assert (split(together, number), origins[number]) == (split(alone), origin[0])
        assert all(split(alone)[1:])
        body = alone.offset[alone.first_char[1] :]
        assert np.all(np.diff(body) >= 0)
        assert np.all(body < len(article.text))
        if any(word in article.title + article.text for word in ("港", "林岚", "社")):
            assert len(alone.chars)
