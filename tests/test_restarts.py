import csv
import json
import random
import signal
import subprocess

import pytest

from tests.command_line import DEMO, SAMESTORY, parsed, samestory
from tests.feed_server import serving_feeds, wait_until

FERRY = "Ferry capsizes off Port Ansel, three dead, coast guard says"
LIBRARY = "Northgate central library to open on Sundays from April"
RECALL = "Aldery Motors recalls 48,000 hatchbacks over brake fault"


@pytest.fixture
def server():
    with serving_feeds() as server:
        yield server


def alerted(decisions):
    return [d["title"] for d in decisions if d["verdict"] == "new" and not d["replayed"]]


def test_a_killed_run_run_again_gives_an_undisturbed_runs_decisions(tmp_path):
    chance, demo = random.Random(1), parsed(DEMO.read_text("utf-8"))
    with (tmp_path / "a.jsonl").open("w") as file:
        for number in range(900):
            record = chance.choice(demo)
            edited = record["text"].replace("1", str(chance.randrange(40)))
            print(json.dumps(record | {"id": str(number % 850), "text": edited}), file=file)
    command = ["run", tmp_path / "a.jsonl", "--batch-size", "16", "--max-articles", "200", "--state"]
    undisturbed = samestory(*command, tmp_path / "calm.db").lines

    for lines in (100, 500):  # What is left to write is more than a pipe holds, so the run cannot have finished.
        with subprocess.Popen([*SAMESTORY, *command, tmp_path / "killed.db"], stdout=subprocess.PIPE) as process:
            assert [json.loads(process.stdout.readline()) for _ in range(lines)] == undisturbed[:lines]
            process.kill()
        assert process.returncode == -signal.SIGKILL
    assert samestory(*command, tmp_path / "killed.db").lines == undisturbed


def test_cron_reruns_repeat_no_story(server, tmp_path):
    command = ["run", server.publish("a", (1, FERRY)), server.publish("b", (1, FERRY)), "--state", tmp_path / "db"]
    assert alerted(samestory(*command).lines) == [FERRY]
    assert alerted(samestory(*command).lines) == []
    server.publish("b", (1, FERRY), (2, LIBRARY))
    assert alerted(samestory(*command).lines) == [LIBRARY]


def test_a_dormant_feed_is_not_news_again_once_the_window_has_passed_it(server, tmp_path):
    dormant = server.publish("dormant", *((n, f"{LIBRARY} {n}", "2019-01-01") for n in range(40)))
    lively = server.publish("lively", *((n, f"{RECALL} {n}", f"2025-{n // 25 + 1}-{n % 25 + 1}") for n in range(300)))
    command = ["run", dormant, lively, "--state", tmp_path / "db", "--max-articles", 100]
    assert alerted(samestory(*command).lines)
    assert alerted(samestory(*command).lines) == []


def test_a_deleted_state_takes_its_bookmarks_with_it(server, tmp_path):
    command = ["run", server.publish("a", (1, FERRY)), "--state", tmp_path / "db", "--window", "1ms"]
    assert alerted(samestory(*command).lines) == [FERRY]
    (tmp_path / "db").unlink()
    assert alerted(samestory(*command).lines) == [FERRY]


def test_following_goes_on_after_a_restart_with_no_story_repeated(server, tmp_path):
    urls = [server.publish("a", (1, FERRY)), server.publish("b"), server.url("dead")]
    command = [*SAMESTORY, "run", *urls, "--follow", "--poll", "50ms", "--state", tmp_path / "db"]

    def follow(*steps):
        with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
            try:
                for name, entries, expected in steps:
                    server.publish(name, *entries)
                    decision = json.loads(process.stdout.readline())
                    assert (decision["title"], decision["verdict"]) == (entries[-1][1], expected)
            finally:
                process.terminate()
            assert b"dead: HTTP 404" in process.stderr.read()
        assert process.returncode == 128 + signal.SIGTERM

    follow(("a", [(1, FERRY)], "new"), ("b", [(2, FERRY)], "duplicate"))
    follow(("a", [(1, FERRY), (3, RECALL)], "new"), ("b", [(2, FERRY), (4, RECALL)], "duplicate"))


def test_a_restarted_follower_adds_to_its_output_file(server, tmp_path):
    output = tmp_path / "out.csv"
    command = [*SAMESTORY, "run", server.url("a"), "--follow", "--state", tmp_path / "db", "-o", output]
    for entry in [(1, FERRY), (2, RECALL)]:
        server.publish("a", entry)
        with subprocess.Popen(command) as process:
            try:
                wait_until(lambda title=entry[1]: output.exists() and title.encode() in output.read_bytes())
            finally:
                process.terminate()
    assert [row["title"] for row in csv.DictReader(output.read_text("utf-8-sig").splitlines())] == [FERRY, RECALL]
