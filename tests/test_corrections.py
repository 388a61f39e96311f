import pytest

from samestory import Detector, Settings, journal
from samestory.errors import InputError, StateError
from samestory.migration import migrate
from tests.newsroom import FERRY, FIRE, at, busy_stream, edited, filler


def test_a_merge_takes_effect_at_once_and_through_later_merges():
    detector = Detector()
    fire, ferry, third = detector.add_many([FIRE | {"source": "a"}, FERRY | {"source": "b"}, *filler(1)])
    detector.merge(fire.story, ferry.story)
    assert detector.merge(fire.story, third.story).story == ferry.story
    copy = detector.add(FIRE | {"source": "c"})
    assert (copy.verdict, copy.story, copy.story_articles, copy.story_outlets) == ("duplicate", third.story, 4, 3)


def test_a_split_article_takes_its_later_copies_with_it():
    detector, toll = Detector(keep="30d"), edited(FIRE, "3人", "7人")
    first, second = detector.add_many([FIRE, toll])
    correction = detector.split(second.sequence)
    assert [copy.story for copy in detector.add_many([FIRE, toll])] == [first.story, correction.into]
    assert [chapter.correction["article"] for chapter in journal.read(detector.store) if chapter.correction] == [1]


def test_splitting_an_article_a_second_time_makes_another_story():
    detector = Detector()
    first, second = detector.add_many([FIRE, edited(FIRE, "3人", "7人")])
    once = detector.split(second.sequence).into
    detector.merge(once, first.story)
    assert detector.split(second.sequence).into not in (once, first.story)


def test_an_item_that_a_feed_still_lists_is_not_news_after_a_migration(tmp_path):
    old, new = (Settings.of(state=str(tmp_path / name), window="2d") for name in ("old.db", "new.db"))
    listed = FIRE | {"id": "1"}
    with Detector(old) as detector:
        for day in range(10):
            detector.add_many([listed, *filler(25, at(day / 2))])
    migrate(old, new)
    with Detector(new) as detector:
        assert detector.add(listed).replayed


def test_an_impossible_correction_says_why():
    detector = Detector()
    story = detector.add(FIRE).story
    for arguments, cause in [((story, story), "one story"), ((story, "0" * 16), "no story"), (("x", story), "16 hex")]:
        with pytest.raises(InputError, match=cause):
            detector.merge(*arguments)
    for sequence, cause in [(0, "all there is"), (1, "no article number 1")]:
        with pytest.raises(InputError, match=cause):
            detector.split(sequence)


def test_a_migrated_state_goes_on_as_the_old_one_does(tmp_path):
    old, new = (Settings.of(state=str(tmp_path / name), window="2d") for name in ("old.db", "new.db"))
    stream = busy_stream(800, 3)
    with Detector(old) as detector:
        decisions = [d for d in detector.add_many(stream[:700]) if d.story and not d.replayed]
        detector.split([d for d in decisions if d.verdict == "update"][-1].sequence)
        detector.merge(*[d.story for d in decisions if d.verdict == "new"][-2:])
        kept = [entry for chapter in journal.read(detector.store) for entry in chapter.entries]
    assert 0 < migrate(old, new) == len(kept) < len(decisions)
    with Detector(old) as stayed, Detector(new) as moved:
        assert [entry for chapter in journal.read(moved.store) for entry in chapter.entries] == kept
        assert moved.add_many(stream[690:]) == stayed.add_many(stream[690:])
    with pytest.raises(StateError, match="not empty"):
        migrate(old, new)
