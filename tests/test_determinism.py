import os
import subprocess

import orjson
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from samestory import Detector
from tests.command_line import SAMESTORY, parsed
from tests.newsroom import FERRY, busy_stream, edited, verdicts


def decided(stream, **options):
    with Detector(**options) as detector:
        return detector.add_many(stream)


@settings(max_examples=12, deadline=None, derandomize=True)
@given(st.integers(0, 999), st.integers(1, 100), st.sampled_from(["1d", "7d"]), st.sampled_from([20, 10_000]))
def test_the_batch_size_changes_no_decision(seed, batch_size, window, max_articles):
    stream, limits = busy_stream(400, seed), {"window": window, "max_articles": max_articles}
    whole = decided(stream, **limits)
    assert set(verdicts(whole)) == {"new", "update", "duplicate", "rejected"}
    assert decided(stream, batch_size=batch_size, **limits) == whole


def test_an_articles_first_word_is_read_without_the_article_before_it():
    stream = [{"title": "Stocks fall"}, {"title": "Markets were calm on the day"}, {"title": "IT stocks fall"}]
    assert decided(stream, batch_size=1) == decided(stream)


def test_a_flood_that_overflows_the_posting_lists_is_decided_alike_one_by_one():
    stream = [edited(FERRY, "3 injured", f"{number % 40} injured") for number in range(300)]
    assert decided(stream, batch_size=1) == decided(stream)


def test_a_state_file_that_is_closed_and_opened_decides_as_memory_does(tmp_path):
    stream, state = busy_stream(600, 1), str(tmp_path / "news.db")
    in_parts = [decision for at in range(0, 600, 150) for decision in decided(stream[at : at + 150], state=state)]
    assert [d for d in in_parts if not d.error] == [d for d in decided(stream) if not d.error]


@pytest.mark.parametrize(("hash_seed", "workers"), [("1", "1"), ("2", "2"), ("3", "4")])
def test_neither_workers_nor_the_hash_seed_change_a_decision(tmp_path, hash_seed, workers):
    stream, path = busy_stream(1500, 2), tmp_path / "news.jsonl"
    path.write_bytes(b"\n".join(map(orjson.dumps, stream)))
    expected = [(decision.verdict, decision.story) for decision in decided(stream)]
    command, env = (
        [*SAMESTORY, "run", path, "--workers", workers, "--batch-size", "50"],
        os.environ | {"PYTHONHASHSEED": hash_seed},
    )
    lines = parsed(subprocess.run(command, env=env, capture_output=True, check=True).stdout)
    assert [(line["verdict"], line["story"]) for line in lines] == expected


def test_a_batch_too_large_for_a_worker_s_shared_memory_is_decided_alike(tmp_path):
    long = [{"text": f"Ferry {number} waits. " * 60_000} for number in range(10)]
    stream, path = busy_stream(10, 3) + long + busy_stream(30, 4), tmp_path / "news.jsonl"
    path.write_bytes(b"\n".join(map(orjson.dumps, stream)))
    one, two = (
        subprocess.check_output([*SAMESTORY, "run", path, "--batch-size", "10", "--workers", workers])
        for workers in "12"
    )
    assert one == two
    assert [line["error"] for line in parsed(two)[10:20]] == [None] * 10
