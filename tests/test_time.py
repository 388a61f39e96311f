from datetime import UTC, datetime, timedelta

import pytest

from samestory import Detector, journal
from tests.newsroom import FERRY, FIRE, at, edited, filler, verdicts

BAD_DATES = ["0086-03-04", "3102-03-04", "1970-01-01", "2001-09-01", "2150-01-01", None, "soon"]


def ferry(name, published):
    return (
        edited(FERRY, "thick", "dense", id=name, published=published)
        if name == "copy"
        else FERRY | {"id": name, "published": published}
    )


def days(first, last):
    return [article for day in range(first, last + 1) for article in filler(25, at(day))]


@pytest.mark.parametrize(
    ("window", "day", "verdict"), [("7d", 6, "duplicate"), ("7d", 8, "new"), ("10d", 8, "duplicate")]
)
def test_an_article_is_remembered_for_the_window_of_stream_time(window, day, verdict):
    stream = [ferry("first", at()), *days(0, day), ferry("copy", at(day))]
    assert Detector(window=window).add_many(stream)[-1].verdict == verdict


@pytest.mark.parametrize("date", BAD_DATES)
def test_a_bad_date_on_the_very_first_record_neither_hides_it_nor_stops_the_clock(date):
    detector = Detector()
    assert detector.add_many([ferry("first", date), *days(0, 1), ferry("copy", at(1))])[-1].verdict == "duplicate"
    assert detector.add_many([*days(2, 10), ferry("late", at(10))])[-1].verdict == "new"


@pytest.mark.parametrize("date", [*BAD_DATES, at(300)])
def test_a_run_of_bad_dates_does_not_flush_the_window(date):
    stream = [*days(0, 0), ferry("first", at()), *filler(10, date), ferry("copy", at(1))]
    assert Detector().add_many(stream)[-1].verdict == "duplicate"


@pytest.mark.parametrize("date", BAD_DATES)
def test_a_reprint_is_matched_whatever_its_date(date):
    assert Detector().add_many([*days(0, 0), ferry("first", at()), ferry("copy", date)])[-1].verdict == "duplicate"


def test_a_reprint_with_a_word_changed_is_matched_days_later():
    assert Detector().compare(ferry("first", at()), ferry("copy", at(5))).verdict == "duplicate"


@pytest.mark.parametrize("years", [(2015, 2016, 2019, 2020, 2021), (2015, 2015, 2015, 2024, 2024, 2024, 2024)])
def test_a_few_old_reprints_at_the_start_flush_nothing(years):
    reprints = [article for seed, year in enumerate(years) for article in filler(1, f"{year}-03-04", seed)]
    assert Detector().add_many([ferry("first", None), *reprints, ferry("first", None)])[-1].replayed


def test_any_number_of_dates_in_the_future_leaves_the_window_alone():
    now = datetime.now(UTC)
    stream = [*filler(25, now), ferry("first", now), *filler(100, now + timedelta(days=30)), ferry("copy", now)]
    assert Detector().add_many(stream)[-1].verdict == "duplicate"


def test_a_real_gap_of_weeks_forgets_what_came_before_and_nothing_after():
    before, after = FIRE | {"published": at()}, ferry("first", at(40))
    stream = [before, *days(0, 0), after, *days(40, 40), FIRE | {"published": at(40)}, ferry("copy", at(40))]
    assert verdicts(Detector().add_many(stream)[-2:]) == ["new", "duplicate"]


def test_a_feed_that_lists_its_newest_first_forgets_nothing():
    stream = [ferry("first", at(20)), *reversed(days(0, 20)), ferry("copy", at())]
    assert Detector().add_many(stream)[-1].verdict == "duplicate"


@pytest.mark.parametrize(("between", "verdict"), [(49, "duplicate"), (50, "new")])
def test_the_count_cap_bounds_an_undated_stream(between, verdict):
    assert Detector(max_articles=50).add_many([FERRY, *filler(between), FERRY])[-1].verdict == verdict


def test_texts_are_kept_for_longer_than_they_are_matched(tmp_path):
    with Detector(state=str(tmp_path / "news.db"), window="2d", keep="10d") as detector:
        detector.add_many([ferry("first", at()), *days(0, 5)])
        assert journal.entry(detector.store, 0).article["text"] == FERRY["text"]
        assert detector.add(ferry("copy", at(5))).verdict == "new"
        detector.add_many(days(6, 14))
        assert journal.entry(detector.store, 0) is None
        assert journal.entry(detector.store, 300).decision["sequence"] == 300
