import signal
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest

from samestory import Archive, Detector
from samestory.errors import InputError, StateError
from samestory.tracing import collection
from tests.tracing.news import ALL, BANK, FERRY, ORCHARD, OWN, QUAKE, sentence

STITCHED = " ".join([sentence(BANK, 1), OWN, sentence(FERRY, 0), sentence(QUAKE, 1)])


def sources(archive, text=STITCHED):
    return sorted(source.id for source in archive.trace(text).sources)


def test_a_kept_archive_is_reopened_and_added_to(archive_of, tmp_path):
    archive_of(FERRY, path=tmp_path / "kept").close()
    with archive_of(path=tmp_path / "kept") as archive:
        assert sources(archive) == ["ferry"]
        assert archive.add([*ALL, BANK]) == 4
        assert (len(archive), sources(archive)) == (5, ["bank", "ferry", "quake"])
        assert archive.article(1).text == BANK["text"]


def test_results_do_not_depend_on_how_it_was_filled(archive_of, tmp_path, monkeypatch):
    articles = ALL + [FERRY | {"id": str(n), "text": FERRY["text"].replace("212", str(n))} for n in range(20)]
    at_once, singly = archive_of(*articles), archive_of(path=tmp_path)
    monkeypatch.setattr(collection, "SEGMENT_TERMS", 200)
    for article in articles:
        singly.add([article])
    assert 3 < len(list(tmp_path.glob("*.segment"))) < 15
    assert singly.trace(STITCHED) == at_once.trace(STITCHED)
    assert singly.similar(STITCHED) == at_once.similar(STITCHED)


def test_two_openers_see_each_others_articles(archive_of, tmp_path):
    one, other = archive_of(FERRY, path=tmp_path), archive_of(BANK, path=tmp_path)
    assert one.add([BANK, QUAKE]) == 1
    assert sources(other) == ["bank", "ferry", "quake"]


def test_a_kill_before_the_commit_leaves_the_archive_as_it_was(archive_of, tmp_path):
    archive_of(FERRY, path=tmp_path).close()
    killed = f"""
import os, samestory
os.fsync = lambda _: os.kill(os.getpid(), 9)
samestory.Archive({str(tmp_path)!r}).add({[BANK]!r})"""
    assert subprocess.run([sys.executable, "-c", killed], check=False).returncode == -signal.SIGKILL
    assert len(list(tmp_path.glob("*.segment"))) == 2
    with archive_of(path=tmp_path) as archive:
        assert sources(archive) == ["ferry"]
        assert archive.add([BANK]) == 1
        assert sources(archive) == ["bank", "ferry"]
    assert len(list(tmp_path.glob("*.segment"))) == 1


def test_an_unusable_record_costs_no_other(archive_of):
    archive = archive_of()
    with pytest.raises(InputError, match="record 2: it has neither a title nor a text"):
        archive.add([FERRY, {"id": "empty"}, BANK])
    assert sources(archive) == ["bank", "ferry"]


def test_another_dictionary_needs_a_rebuild(archive_of, tmp_path):
    archive_of(*ALL, path=tmp_path / "kept").close()
    (tmp_path / "names.txt").write_text("Norvale Bank, Norvale\n")
    other = Detector(aliases=tmp_path / "names.txt")
    with pytest.raises(StateError, match="--rebuild"):
        Archive(tmp_path / "kept", other)
    assert sources(Archive(tmp_path / "kept", other, rebuild=True)) == ["bank", "ferry", "quake"]


def test_a_cut_segment_is_reported_and_rebuilt(archive_of, reader, tmp_path):
    archive_of(*ALL, path=tmp_path).close()
    (segment,) = tmp_path.glob("*.segment")
    segment.write_bytes(segment.read_bytes()[:-200])
    with pytest.raises(StateError, match=segment.name):
        Archive(tmp_path, reader)
    assert sources(Archive(tmp_path, reader, rebuild=True)) == ["bank", "ferry", "quake"]


def test_a_later_format_and_a_foreign_folder_are_refused(archive_of, reader, tmp_path):
    archive_of(FERRY, path=tmp_path / "kept").close()
    with closing(sqlite3.connect(tmp_path / "kept/catalogue.sqlite")) as database:
        database.execute("PRAGMA user_version = 2")
    with pytest.raises(StateError, match="has format 2"):
        Archive(tmp_path / "kept", reader)
    with pytest.raises(StateError, match="is not an archive"):
        Archive(tmp_path, reader)


def test_following_live_state_gains_and_forgets_with_the_journal(archive_of):
    archive = archive_of()
    with Detector(keep="7d", max_articles=2) as live:
        decision = live.add(FERRY)
        assert (archive.follow(live.store), archive.follow(live.store)) == (1, 0)
        (source,) = archive.trace(STITCHED).sources
        assert (source.id, source.sequence, source.story) == ("ferry", 0, decision.story)
        for day in range(1, 29):
            live.add_many(
                {"text": f"Tide table {day}/{n}", "published": f"2026-04-{day:02}T10:00:00Z"} for n in range(20)
            )
            archive.follow(live.store)
        live.add(BANK | {"published": "2026-04-29T10:00:00Z"})
        archive.follow(live.store)
        assert live.store.page(-1).version > 1
    assert sources(archive) == ["bank"]
    assert "ferry" not in [hit.id for hit in archive.similar(FERRY["title"])]


def test_similar_ranks_the_same_event_first_with_reasons(archive_of):
    found = archive_of(*ALL).similar("Three dead as a ferry hits a reef and sinks near Port Alden", top=3)
    assert found[0].id == "ferry"
    assert "Alden" in found[0].reasons[0]
    assert all(found[0].score > hit.score for hit in found[1:])


@pytest.mark.parametrize(("query", "first"), [("cherry frost", "orchard"), ("地震 救援", "quake"), ("LT-2041", "drug")])
def test_similar_answers_a_free_query(archive_of, query, first):
    assert [hit.id for hit in archive_of(*ALL).similar(query, top=1)] == [first]


def test_similar_lists_copies_but_not_the_query_itself_nor_the_unrelated(archive_of):
    archive = archive_of(*ALL, ORCHARD | {"id": "copy", "published": "2026-05-01T10:00:00Z"})
    found = [hit.id for hit in archive.similar(ORCHARD)]
    assert found[0] == "copy"
    assert "orchard" not in found
    assert archive.similar("xqzzy") == []


def test_similar_changes_no_state():
    with Detector(keep="7d") as live:
        live.add_many(ALL)
        archive, head = Archive(detector=live), live.store.head()
        archive.follow(live.store)
        assert archive.similar(FERRY["title"])[0].id == "ferry"
        assert live.store.head() == head
