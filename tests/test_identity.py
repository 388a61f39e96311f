import pytest

from samestory import Detector
from samestory.article import Arrival, Article, Receipt
from tests.newsroom import FERRY, FIRE, at, edited, filler, verdicts

FIRST = FIRE | {"id": "1", "source": "a"}


@pytest.fixture(params=["memory", "file"])
def detector(request, tmp_path):
    with Detector(state=str(tmp_path / "news.db") if request.param == "file" else None) as opened:
        yield opened


@pytest.mark.parametrize("together", [True, False])
def test_the_same_article_again_gets_its_stored_decision_marked_replayed(detector, together):
    stream = [FIRST | {"note": {"replayed": False}}, FERRY, FIRST | {"published": at()}]
    first, _, again = detector.add_many(stream) if together else map(detector.add, stream)
    assert (first.verdict, first.replayed) == ("new", False)
    assert again == first.model_copy(update={"replayed": True})


def test_a_replay_does_not_alert_or_count_as_coverage(detector):
    outcomes = detector.decide([Arrival(Article(**FIRST))] * 3)
    assert [outcome.alerts for outcome in outcomes] == [True, False, False]
    copy = detector.add(FIRST | {"source": "b"})
    assert (copy.verdict, copy.replayed, copy.story_articles, copy.story_outlets) == ("duplicate", False, 2, 2)


def test_a_url_serves_as_the_id(detector):
    first, again = detector.add_many([FIRE | {"url": "https://a.example/1"}] * 2)
    assert (first.id, again.replayed) == ("https://a.example/1", True)


def test_two_identical_records_without_id_or_url_are_an_original_and_a_duplicate(detector):
    first, second = detector.add_many([FIRE, FIRE])
    assert (first.verdict, second.verdict, second.replayed) == ("new", "duplicate", False)
    assert second.match.id == first.id != second.id


def test_a_revision_that_changes_a_fact_is_an_update_in_its_story(detector):
    first, revision = detector.add_many([FIRST, edited(FIRST, "3人", "7人")])
    assert (revision.verdict, revision.story, revision.replayed) == ("update", first.story, False)
    assert [(change.kind, change.text) for change in revision.changes] == [("changed", "3人受伤 -> 7人")]


def test_a_revision_that_changes_no_fact_is_a_duplicate_of_its_earlier_version(detector):
    first, revision = detector.add_many([FIRST, edited(FIRST, "正在调查", "正在调查之中")])
    assert (revision.verdict, revision.story, revision.match.id) == ("duplicate", first.story, "1")


def test_a_revision_stays_in_its_story_even_if_it_corrects_the_subject(detector):
    buyback = {
        "id": "1",
        "title": "珞岚科技拟回购股份",
        "text": "珞岚科技公告，拟以1亿元至2亿元回购公司股份，用于员工持股计划。",
    }
    first, revision = detector.add_many([buyback, edited(buyback, "珞岚", "琨屿")])
    assert (revision.verdict, revision.story) == ("update", first.story)


def test_a_revision_that_changes_a_figure_back_is_an_update():
    back = edited(FIRST, "正在调查", "仍在调查")
    assert verdicts(Detector().add_many([FIRST, edited(FIRST, "3人", "30人"), back])) == ["new", "update", "update"]


def test_an_id_used_again_for_unrelated_news_is_another_article(detector):
    first, other, revision = detector.add_many([FIRST, FIRST | FERRY, edited(FIRST, "3人", "7人")])
    assert verdicts([other, revision]) == ["new", "update"]
    assert other.story != first.story == revision.story


def test_a_story_id_comes_from_its_first_article_and_not_from_its_place(detector):
    assert detector.add_many([*filler(5), FIRST])[-1].story == Detector().add(FIRST).story


def test_an_item_that_a_feed_keeps_listing_never_alerts_again():
    detector = Detector(window="2d")
    detector.add(FIRST | {"published": at()})
    for day in range(12):
        for hour in (0, 12):
            detector.add_many(filler(25, at(day, hours=hour)))
            assert detector.add(FIRST | {"published": at()}).replayed


def test_our_own_retry_is_verbatim_until_it_is_delivered(tmp_path):
    arrivals = [Arrival(Article(**FIRE), receipt=Receipt("feed", position)) for position in (0, 1)]
    with Detector(state=str(tmp_path / "news.db")) as detector:
        first = detector.decide(arrivals)
        assert detector.decide(arrivals) == first
        assert first[0].alerts
        detector.deliver("feed", 2)
        assert [(o.verdict, o.replayed) for o in detector.decide(arrivals)] == [("new", True), ("duplicate", True)]


def test_another_article_under_an_old_receipt_is_decided_afresh(tmp_path):
    with Detector(state=str(tmp_path / "news.db")) as detector:
        for article in (FIRE, FERRY):
            (outcome,) = detector.decide([Arrival(Article(**article), receipt=Receipt("pipe", 0))])
            assert (outcome.alerts, outcome.decision().title) == (True, article["title"])
