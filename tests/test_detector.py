from datetime import date

import pytest

import samestory
from samestory import Detector
from samestory.article import MAX_CHARACTERS
from samestory.errors import ModelError, SettingsError
from tests.newsroom import FERRY, FIRE, edited, filler, verdicts


def test_the_public_names():
    names = ["Archive", "Article", "Correction", "Decision", "Detector", "SamestoryError", "Settings", "align"]
    assert sorted(samestory.__all__) == names
    assert all(getattr(samestory, name) for name in names)


def test_a_decision_carries_its_evidence_and_the_articles_fields():
    stream = [
        FERRY | {"id": "1", "url": "https://www.a.example/1"},
        edited(FERRY, "3 injured", "7 injured", source="b"),
    ]
    first, update = Detector().add_many(stream)
    assert (update.verdict, update.story, update.story_articles, update.story_outlets) == ("update", first.story, 2, 2)
    assert (update.match.id, update.title, update.source, first.match) == ("1", FERRY["title"], "b", None)
    assert update.match.score > 0.9 < update.match.cosine
    assert [change.text for change in update.changes] == ["3 injured -> 7 injured"]
    assert "a figure or date differs" in update.reasons
    assert 7 in [figure.value for figure in update.facts.figures]


def test_other_fields_pass_through_and_never_replace_ours():
    decision = Detector().add(FIRE | {"desk": ["metro"], "day": date(2024, 3, 9), "verdict": "x", "input_verdict": "y"})
    assert decision.verdict == "new"
    assert decision.model_extra == {
        "desk": ["metro"],
        "day": "2024-03-09",
        "input_input_verdict": "x",
        "input_verdict": "y",
    }


@pytest.mark.parametrize(
    ("record", "cause"),
    [
        ({"id": "x"}, "neither a title nor a text"),
        ({"text": "…！？ --"}, "no words"),
        ({"text": "<p> </p>"}, "no words"),
        ({"text": "a" * (MAX_CHARACTERS + 1)}, "at most 1000000 characters"),
        ({"text": "fine", "size": 2**70}, "cannot be written as JSON"),
        ("just a string", "expected an object"),
    ],
)
def test_a_bad_record_is_rejected_with_its_place_and_the_rest_goes_on(record, cause):
    decisions = Detector().add_many([FIRE, record, FIRE])
    assert verdicts(decisions) == ["new", "rejected", "duplicate"]
    assert decisions[1].error.startswith("article 2: ")
    assert cause in decisions[1].error


def test_a_broken_date_costs_only_the_date():
    decision = Detector().add(FIRE | {"published": "\ud800x"})
    assert (decision.verdict, decision.published, decision.unread_date) == ("new", None, "?x")


def test_nothing_in_gives_nothing_out():
    assert Detector().add_many([]) == []


def test_a_changed_figure_deep_in_a_very_long_article_is_found():
    body = [f"Lot {article['text'][:-1]} fetched {7 * i} dollars." for i, article in enumerate(filler(3000))]
    long = {"title": "Auction results in full", "text": " ".join(body)}
    first, copy, change = Detector().add_many(
        [long, long | {"title": "Auction results"}, edited(long, " 17507 ", " 17508 ")]
    )
    assert verdicts([first, copy, change]) == ["new", "duplicate", "update"]


def test_a_copy_of_the_first_report_is_found_behind_a_flood_of_later_ones():
    toll = edited(FIRE, "3人", "7人")
    decisions = Detector().add_many([FIRE | {"id": "first"}, *[toll] * 100, FIRE])
    assert (decisions[-1].verdict, decisions[-1].match.id) == ("duplicate", "first")


def test_a_rewrite_finds_an_old_report_whose_every_word_has_become_common():
    words = filler(1)[0]["text"].rstrip(".").split()[:10]
    crowd = [
        {"text": f"{word} {other['text'][:23]}."}
        for number in range(1, 31)
        for word, other in zip(words, filler(len(words), seed=number), strict=True)
    ]
    detector = Detector()
    detector.add_many([{"id": "old", "text": f"{' '.join(words)}."}, *crowd])
    assert detector.candidates([{"text": f"{' '.join(words[2:])} orchard."}])[0][0].id == "old"


def test_a_round_up_does_not_join_the_stories_that_it_mentions():
    tea = {
        "title": "栖原县春茶今日开采",
        "text": "栖原县万亩茶园的春茶今日正式开采，预计今年产量比去年增加两成，首批新茶下周上市。",
    }
    roundup = {"title": "今日要闻汇总", "text": f"1、{FIRE['text']}2、{tea['text']}"}
    fire, _, later = Detector().add_many([FIRE, roundup, tea])
    assert later.story != fire.story


def test_a_streams_own_footer_is_learned_and_then_counts_for_nothing():
    footer = (
        " Our morning letter brings the harbour, the markets and the weather to early risers, with 12 puzzles a week."
    )
    stream = [article | {"text": article["text"].title() + footer} for article in filler(16)]
    notice = {"text": "The east pier is closed for repairs."}
    assert Detector().add_many([*stream, notice, {"text": notice["text"] + footer}])[-1].verdict == "duplicate"


def test_articles_with_one_junk_body_are_judged_by_their_titles():
    junk = "本站年度摄影大赛获奖名单现已揭晓，评委会从三千余幅来稿中选出一百幅佳作。颁奖典礼定于下月举行。"
    titles = [
        "临澄地铁四号线正式开通运营",
        "栖原县春茶进入采摘高峰期",
        "青屿港货轮搁浅船员全部获救",
        "云岑汽车召回部分电动轿车",
    ]
    early = Detector().add_many({"title": title, "text": junk} for title in titles)
    assert verdicts(early) == ["new"] * 4
    assert "judged by its title" in " ".join(early[-1].reasons)

    stream = [
        *({"title": title, "text": junk} for title in titles),
        *filler(4),
        FIRE,
        {"title": FIRE["title"], "text": junk},
    ]
    late = Detector().add_many(stream)[-1]
    assert (late.verdict, late.match.id) == ("duplicate", Detector().add_many(stream)[-2].id)
    assert "judged by its title" in late.reasons[0]


def test_the_same_notice_from_one_outlet_on_the_next_day_is_news():
    notice = {"text": "临澄港今日因大风暂停全部客运航线，恢复时间另行通知。", "source": "port"}
    days = [notice | {"published": f"2024-03-0{day}T08:00:00+08:00"} for day in (4, 4, 5)]
    decisions = Detector().add_many(days)
    assert verdicts(decisions) == ["new", "duplicate", "new"]
    assert decisions[0].story != decisions[2].story


def test_a_users_aliases_make_two_names_one_subject(tmp_path):
    (tmp_path / "aliases.txt").write_text("珞岚科技, 琨屿科技\n", "utf-8")
    buyback = {"title": "珞岚科技拟回购股份", "text": "珞岚科技公告，拟以1亿元至2亿元回购公司股份，用于员工持股计划。"}
    pair = buyback, edited(buyback, "珞岚", "琨屿")
    assert Detector().compare(*pair).verdict == "new"
    assert Detector(aliases=tmp_path / "aliases.txt").compare(*pair).verdict == "duplicate"


def test_candidates_are_ranked_and_change_no_state():
    detector = Detector()
    detector.add_many([FIRE | {"id": "fire"}, FERRY | {"id": "ferry"}])
    toll = edited(FIRE, "3人", "7人")
    assert [[found.id for found in candidates] for candidates in detector.candidates([toll, {}])] == [["fire"], []]
    assert detector.add(toll).verdict == "update"


def test_bad_settings_are_named(tmp_path):
    with pytest.raises(SettingsError, match="windw"):
        Detector(windw="3d")
    with pytest.raises(ModelError, match="not a model folder"):
        Detector(model=tmp_path)
