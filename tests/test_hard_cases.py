"""One kind of trap each. The ranker is fitted on none of them."""

from pathlib import Path

import pytest

from samestory import Detector
from tests.command_line import parsed
from tests.newsroom import FERRY, at, edited

CASES = parsed(Path(__file__).with_name("hard_cases.jsonl").read_text("utf-8"))

BID = {
    "title": "沐川光伏中标西岭电站项目",
    "text": "沐川光伏公告，公司中标西岭县光伏电站总承包项目，中标金额12.6亿元，工期18个月。",
}
TRIAL = {"text": "岭禾生物宣布，其抗病毒新药LH-305的上市申请已获国家药监局批准。"}
QUAKE = {"text": "地震台网测定：5月2日6时14分在四川宜宾市珙县发生4.1级地震，震源深度8千米。"}
DEAL = {
    "title": "Corvane to buy Tessel Robotics for $2.4 billion",
    "text": "Corvane Industries has agreed to buy Tessel Robotics for $2.4 billion in cash, the companies said. "
    "The deal gives Corvane a maker of warehouse machines with 900 staff. It is expected to close by the autumn.",
}
RECALL = {
    "title": "Aldery Motors recalls 48,000 cars",
    "text": "Aldery Motors is recalling 48,000 cars over a brake fault.",
}
PERMIT = {"text": "The harbour authority approved the Tessel Robotics plan for a new container depot."}
TOLL = {"text": "青屿市一工地脚手架坍塌，事故造成2人死亡、5人受伤，伤者已送医救治。"}

VARIATIONS = {
    "another bidder": (BID, edited(BID, "沐川光伏", "渚岩光伏"), "new"),
    "another carmaker": (RECALL, edited(RECALL, "Aldery", "Brenwick"), "new"),
    "another drug of one maker": (TRIAL, edited(TRIAL, "LH-305", "LH-912"), "new"),
    "another county's quake": (
        QUAKE,
        edited(edited(QUAKE, "四川宜宾市珙县", "青海海西州都兰县"), "6时14", "7时40"),
        "new",
    ),
    "a quake measured again": (QUAKE, edited(QUAKE, "4.1级", "4.4级"), "update"),
    "a sum corrected": (BID, edited(BID, "12.6亿", "16.2亿"), "update"),
    "a sum in another unit": (BID, edited(BID, "12.6亿元", "126000万元"), "duplicate"),
    "a sum rounded": (edited(BID, "12.6亿", "12.63亿"), edited(BID, "12.6亿", "约12.6亿"), "duplicate"),
    "tolls turned round": (TOLL, edited(TOLL, "2人死亡、5人受伤", "5人死亡、2人受伤"), "update"),
    "a count in words": (FERRY, edited(FERRY, "3 injured", "three injured"), "duplicate"),
    "an approval refused": (TRIAL, edited(TRIAL, "已获", "未获"), "update"),
    "an English negation": (PERMIT, edited(PERMIT, "approved", "did not approve"), "update"),
    "an English rejection": (PERMIT, edited(PERMIT, "approved", "rejected"), "update"),
    "a raised price": (DEAL, edited(DEAL, "$2.4", "$2.9"), "update"),
    "a price abbreviated": (DEAL, edited(DEAL, "$2.4 billion", "$2.4bn"), "duplicate"),
    "synonyms in the text": (DEAL, edited(DEAL, "gives Corvane a maker", "hands Corvane a manufacturer"), "duplicate"),
    "the headline after the story": (DEAL, {"title": DEAL["title"]}, "duplicate"),
    "the story after the headline": ({"title": DEAL["title"]}, DEAL, "update"),
    "capitals": (DEAL, {key: value.upper() for key, value in DEAL.items()}, "duplicate"),
    "a ticker added": (BID, edited(BID, "沐川光伏公告", "沐川光伏(609999.SH)公告"), "duplicate"),
    "a quake in another country": (
        {"title": "Magnitude 6.1 earthquake strikes off northern Japan"},
        {"title": "Magnitude 6.1 earthquake strikes off southern Chile"},
        "new",
    ),
    "unrelated news": (DEAL, FERRY, "new"),
}


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["label"]["why"])
def test_a_hard_case_as_a_pair_and_as_a_stream(case):
    detector = Detector()
    assert detector.compare(case["a"], case["b"]).verdict == case["label"]["verdict"]
    assert detector.add_many([case["a"], case["b"]])[1].verdict == case["label"]["verdict"]


@pytest.mark.parametrize("dated", [True, False], ids=["dated", "undated"])
@pytest.mark.parametrize("name", VARIATIONS)
def test_a_variation(name, dated):
    a, b, verdict = VARIATIONS[name]
    if dated:
        a, b = a | {"published": at(), "source": "a"}, b | {"published": at(minutes=40), "source": "b"}
    assert Detector().compare(a, b).verdict == verdict


@pytest.mark.parametrize("name", ["an approval refused", "an English negation", "an English rejection"])
def test_a_refusal_is_marked_as_a_reversal(name):
    assert Detector().compare(*VARIATIONS[name][:2]).changes[0].kind == "reversed"


@pytest.mark.parametrize(
    "texts",
    [
        ("岭禾生物拟收购栖原医疗全部股权。", "栖原医疗拟收购岭禾生物全部股权。"),
        (
            "Corvane Industries sues Tessel Robotics over patents",
            "Tessel Robotics sues Corvane Industries over patents",
        ),
        ("Corvane Industries to buy Tessel Robotics", "Corvane Industries to buy Halden Foods"),
        ("Harbolt ships its Pumpmaster XP to dealers", "Harbolt ships its Pumpmaster ME to dealers"),
        ("澜汀制药聘任周屿峰为总经理", "澜汀制药聘任林澈然为总经理"),
        ("临澄市宣布明日起中小学停课", "临澄市宣布明日起中小学复课"),
        ("青屿港宣布恢复全部客运航线", "青屿港宣布暂停全部客运航线"),
        ("Coach crash near Ansel leaves 20 injured", "Coach crash near Ansel leaves 20 dead"),
        ("Ferry sinks off Port Ansel, 3 dead, 12 missing", "Ferry sinks off Port Ansel, 12 dead"),
        ("渡轮在青屿港沉没，12人失联", "渡轮在青屿港沉没，12人遇难"),
        ("Aldery recalls 120,000 Model Y cars", "Aldery recalls 120,000 Model X cars"),
        ("Harbolt chief Jane Holt to step down in June", "Harbolt chief Jane Holt to step down immediately"),
        ("Corvane to buy Tessel Robotics", "Corvane to sell Tessel Robotics"),
        ("Court convicts former Harbolt chief of fraud", "Court acquits former Harbolt chief of fraud"),
    ],
    ids=lambda texts: texts[1],
)
def test_one_word_that_changes_the_news_is_never_buried(texts):
    assert Detector().compare(*({"title": text} for text in texts)).verdict != "duplicate"


@pytest.mark.parametrize(
    ("title", "is_reversal"),
    [
        ("Corvane denies it will buy Tessel Robotics", True),
        ("Corvane to buy Tessel Robotics, shares jump, rival cancels its picnic", False),
    ],
)
def test_only_a_retraction_of_the_storys_claim_is_a_reversal(title, is_reversal):
    decision = Detector().compare(DEAL, {"title": title, "text": "Corvane Industries and Tessel Robotics spoke."})
    assert decision.verdict == "update"
    assert ("reversed" in [change.kind for change in decision.changes]) == is_reversal


def test_an_arrest_added_to_a_report_is_an_update():
    assert Detector().compare(FERRY, FERRY | {"text": f"{FERRY['text']} He was arrested."}).verdict == "update"


@pytest.mark.parametrize(
    "texts",
    [
        ("Storm hits Port Ansel", "Storm hits Port Ansel, flights cancelled"),
        ("Veldmark senate fails to pass border bill", "Veldmark senate rejects border bill"),
    ],
)
def test_a_refusal_that_takes_nothing_back_is_no_reversal(texts):
    assert "reversed" not in [change.kind for change in Detector().compare(*({"title": t} for t in texts)).changes]


def test_a_rise_turned_into_a_fall_is_a_change_and_no_reversal():
    rise = {"text": "Harbolt Industries said that first-quarter net profit rose 12% to $1.4 billion."}
    assert [change.kind for change in Detector().compare(rise, edited(rise, "rose", "fell")).changes] == ["changed"]
