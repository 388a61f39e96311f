from datetime import date, timedelta

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from samestory.article import MAX_CHARACTERS, Article
from samestory.decision import Facts
from samestory.features import batch
from samestory.features.batch import IDENTIFIER, NAME, PLACE, SUBJECT
from samestory.features.cleaning import clean
from samestory.features.facts.finder import read_page
from samestory.features.facts.lexicon import listed_words, load_lexicon
from samestory.features.segmenting import Segmenter
from tests.facts.reading import read, read_many

quick = settings(max_examples=150, derandomize=True, deadline=None, database=None)


def test_a_chinese_report_reads_well():
    facts = read(
        "受暴雨影响 澜汀制药拟暂停生产", "澜汀制药3月8日公告，其位于湖南省栖原县的工厂拟停产，涉及320人。"
    ).facts
    assert Facts(**facts).model_dump() == {
        "who": ["澜汀制药"],
        "what": "拟暂停生产",
        "when": "2026-03-08",
        "where": ["湖南省", "栖原县"],
        "why": "受暴雨影响",
        "figures": [{"text": "320人", "value": 320, "unit": "people"}],
        "stage": "planned",
        "negated": False,
    }


def test_an_english_report_reads_well():
    lead = "Harbolt Industries Inc said on Friday it will close its Brazilian plant because of weak demand."
    facts = read("HARBOLT <HBLT> TO CLOSE PLANT", lead).facts
    assert (facts["who"], facts["what"]) == (["Harbolt Industries Inc", "HBLT"], "TO CLOSE PLANT")
    assert (facts["when"], facts["where"], facts["why"]) == ("2026-03-06", ["Brazil"], "because of weak demand")


@pytest.mark.parametrize(
    ("title", "subject", "named"),
    [
        ("珞岚科技拟回购股份", "珞岚科技", True),
        ("琨屿：与客户签订合同", "琨屿", True),
        ("7天4板华岚新材：股东减持", "华岚新材", True),
        ("快讯：岭禾生物完成融资", "岭禾生物", True),
        ("【深度】岭禾生物完成融资", "岭禾生物", True),
        ("港交所文件显示，岭禾生物递交上市申请", "岭禾生物", True),
        ("岭禾生物董事长周启岚表示，订单充足", "周启岚", True),
        ("创业板指涨逾1%", "创业板指", True),
        ("光纤概念震荡走强 珞岚科技涨停", "光纤概念", True),
        ("影片《雾港》票房破亿", "《雾港》", True),
        ("栖原县春茶今日开采", "栖原县", True),
        ("4月1日起，房贷利率下调", "房贷利率", False),
        ("Quennel Group quarterly profit rose 12%", "Quennel Group", True),
        ("NORTHERN PUMP CORP <NPC> 1ST QTR NET", "NORTHERN PUMP CORP", True),
        ("UPDATE 2-Quennel Group cuts jobs", "Quennel Group", True),
        ("In Ohio, Quennel cuts jobs", "Quennel", True),
        ("Ferry capsizes off the coast", "Ferry", False),
    ],
)
def test_the_subject_is_found(title, subject, named):
    found = read(title)
    assert (found.subject, found.claims.named) == (subject, named)


@pytest.mark.parametrize(
    ("short", "full"),
    [
        ("澜汀制药获批新药", "山东澜汀制药股份有限公司获批新药"),
        ("*ST琨屿：股票复牌", "琨屿股份：股票复牌"),
        ("證監會發布新規", "中国证券监督管理委员会发布新规"),
        ("俄外长会见记者", "Russian foreign minister meets reporters"),
        ("光纤概念走强", "光纤板块走强"),
        ("焦煤期货主力合约大跌", "大商所焦煤主力合约大跌"),
        ("UAE opens a terminal", "United Arab Emirates opens a terminal"),
        ("HARBOLT <HBLT> CUTS JOBS", "Harbolt Industries Inc cuts jobs"),
    ],
)
def test_short_and_full_forms_share_a_key(short, full):
    assert read(short).keys(SUBJECT) == read(full).keys(SUBJECT) != set()


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("珞岚科技拟回购股份", "琨屿科技拟回购股份"),
        ("珞岚电子拟回购股份", "珞岚药业拟回购股份"),
        ("伊朗外交部发表声明", "外交部发表声明"),
        ("美国最高法作出裁定", "最高法作出裁定"),
        ("Quennel Motors Corp cuts jobs", "Quennel Foods Corp cuts jobs"),
    ],
)
def test_different_actors_do_not(one, other):
    assert read(one).keys(SUBJECT).isdisjoint(read(other).keys(SUBJECT, NAME))


def test_a_ticker_in_the_headline_has_the_key_of_the_name_in_the_lead():
    by_ticker = read("QNL falls after a recall", "Quennel Group (NYSE: QNL) recalled its pumps.")
    assert by_ticker.keys(SUBJECT) == read("Quennel Group falls after a recall").keys(SUBJECT)


def test_a_name_is_also_known_by_its_initials_and_without_its_trade():
    assert read("Quennel Motors Corp cuts jobs").keys(NAME) >= read("Quennel Corp cuts jobs").keys(SUBJECT)
    assert read("National Harbour Safety Board opens inquiry").keys(NAME) >= read("NHSB opens inquiry").keys(SUBJECT)


def test_a_dictionary_word_does_not_swallow_the_end_of_a_name():
    assert read("", "琨屿电子公告，拟回购股份。").facts["who"] == ["琨屿电子"]


def test_the_messenger_is_left_out():
    assert read("", "据新华社报道，岭禾生物完成融资。").facts["who"] == ["岭禾生物"]


@pytest.mark.parametrize(
    ("one", "other", "same"),
    [
        ("LT-2041注射液获批", "LT2041获批", True),
        ("LT-2041注射液获批", "LT-2047注射液获批", False),
        ("澜汀制药(600999.SH)公告", "澜汀制药(SH600999)公告", True),
        ("澜汀制药(00999.HK)公告", "澜汀制药(0999.HK)公告", True),
        ("公司盐酸岚替洛韦片获批", "公司岚替洛韦胶囊获批", True),
        ("公司岚替洛韦片获批", "公司珞昔布韦片获批", False),
        ("Regulator clears lorvatinib", "Regulator clears quenolimab", False),
    ],
)
def test_identifiers_tell_products_apart(one, other, same):
    (a,), (b,) = read(one).keys(IDENTIFIER), read(other).keys(IDENTIFIER)
    assert (a == b) == same


@pytest.mark.parametrize(
    ("title", "stage", "negated", "direction", "retracts"),
    [
        ("岭禾生物拟收购栖原医疗", "planned", False, 0, False),
        ("岭禾生物已完成收购栖原医疗", "done", False, 0, False),
        ("岭禾生物新药上市申请获批", "approved", False, 0, False),
        ("岭禾生物否认将收购栖原医疗", "denied", False, 0, True),
        ("岭禾生物终止收购栖原医疗", None, False, 0, True),
        ("试验未达到主要终点", None, True, 0, False),
        ("岭禾生物不断布局未来产业", None, False, 0, False),
        ("券商将目标价下调至20元", None, False, -1, False),
        ("券商将评级从“增持”下调至“中性”", None, False, -1, False),
        ("营收同比增加3%", None, False, 1, False),
        ("Quennel to buy Harbolt", "planned", False, 0, False),
        ("Quennel sends pumps to Asia", None, False, 0, False),
        ("Merger is not approved", "denied", True, 0, False),
        ("Quennel profit fell 12%", None, False, -1, False),
        ("Quennel sales up 12%", None, False, 1, False),
        ("Protesters smash up offices", None, False, 0, False),
    ],
)
def test_what_the_headline_claims(title, stage, negated, direction, retracts):
    claims = read(title).claims
    assert batch.STAGES[claims.stage] == stage
    assert (claims.negated, claims.direction, claims.retracts) == (negated, direction, retracts)


@pytest.mark.parametrize(
    ("title", "text", "roundup"),
    [
        ("3月9日午间新闻精选", "", True),
        ("机场开航；港口扩建；茶叶开采", "", True),
        ("今天值得一看", "1、机场开航。2、港口扩建。3、茶叶开采。", True),
        ("Morning briefing: ports, pumps and tea", "", True),
        ("Report highlights risks at ports", "", False),
        ("珞岚科技：三点判断", "1、订单充足。2、价格稳定。3、产能释放。", False),
    ],
)
def test_roundups(title, text, roundup):
    assert read(title, text).claims.roundup == roundup


@pytest.mark.parametrize(
    ("text", "when"),
    [
        ("工厂昨日起火。", "2026-03-08"),
        ("工厂上周五起火。", "2026-03-06"),
        ("工厂12月30日起火。", "2025-12-30"),
        ("工厂28日起火。", "2026-02-28"),
        ("工厂近日起火。", "近日"),
        ("工厂2月30日起火。", "2月30日"),
        ("截至2月28日的统计于今日发布。", "2026-03-09"),
        ("The plant burned on Friday.", "2026-03-06"),
        ("The plant will open on Friday.", "2026-03-13"),
        ("The plant opened on June 3, 2024.", "2024-06-03"),
        ("The 2020 campaign is over.", None),
    ],
)
def test_when_is_resolved_against_the_date_of_publication(text, when):
    assert read("", text).facts["when"] == when


def test_an_undated_article_keeps_its_own_words():
    assert read("工厂昨日起火", today=None).facts["when"] == "昨日"


@quick
@given(st.dates(date(1900, 1, 1), date(2199, 1, 1)), st.integers(-150, 150))
def test_a_day_without_a_year_is_the_nearest_one(today, days):
    day = today + timedelta(days)
    assert read(f"工厂{day.month}月{day.day}日起火", today=today).facts["when"] == day.isoformat()


def test_an_address_gives_each_of_its_places():
    assert read("", "云南珞岚州琨屿县发生3.4级地震。").texts(PLACE) == ["云南", "珞岚州", "琨屿县"]


@pytest.mark.parametrize("name", ["rise", "fall", "negation", "approved", "retraction", "speech"])
def test_every_listed_cue_is_found(name):
    """A fault in the hash loses some entries and not others, which single examples can miss."""
    words = sorted(listed_words(name))
    text, _ = clean([Article(title=word) for word in words])
    tokens = Segmenter().tokens(text)
    page, _ = read_page(text, tokens, np.zeros(len(words), np.int32), load_lexicon(None))
    marks = page.marks[tokens.first_token[text.first_sentence[:-1]]]
    assert [word for word, mark in zip(words, marks, strict=True) if not mark & getattr(batch, name.upper())] == []


PIECES = [
    *"，。：、（）<>《》“”【】-/.%$ 美将县片万一",
    "珞岚",
    "公司",
    "表示",
    "伊朗",
    "央行",
    "3月",
    "12",
    "600999",
    "Inc",
    "one",
    "May",
    "'s",
]
SCRAPS = st.lists(st.sampled_from(PIECES), max_size=80).map("".join)


@quick
@given(st.lists(st.tuples(SCRAPS, SCRAPS).filter(any), min_size=2, max_size=4))
def test_facts_do_not_depend_on_the_batch(parts):
    articles = [Article(title=title, text=text) for title, text in parts]
    together = read_many(articles)
    assert together == [read_many([article])[0] for article in articles]
    for one in together:
        Facts(**one.facts)
        assert len(one.texts(SUBJECT)) <= 1
        assert all(mention[1] for mention in one.mentions)


@pytest.mark.parametrize("piece", ["三人受伤,", "1-", "一", "珞岚科技、", "Acme Inc "])
def test_the_longest_article_is_read_and_its_report_stays_short(piece):
    found = read("", piece * (MAX_CHARACTERS // len(piece)))
    assert len(str(found.facts)) < 2000
    assert piece != "三人受伤," or len(found.figures) == MAX_CHARACTERS // len(piece)
