"""Alerts from the engine's own decisions, through the commands."""

import json
import signal
import subprocess
import threading
from contextlib import contextmanager

import pytest

from samestory.alerts import beside
from samestory.detector import Detector
from samestory.settings import AlertSettings
from tests.command_line import DEMO, SAMESTORY, parsed, samestory
from tests.feed_server import serving_feeds, wait_until
from tests.receiver import receiving

FERRY = "Ferry capsizes off Port Ansel, three dead, coast guard says"
LIBRARY = "Northgate central library to open on Sundays from April"
RECALL = "Aldery Motors recalls 48,000 hatchbacks over brake fault"
EXAMPLE = DEMO.with_name("watch.toml")


@pytest.fixture
def receiver():
    with receiving() as receiver:
        yield receiver


@contextmanager
def running(*arguments):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([*SAMESTORY, *map(str, arguments)], **pipes) as process:
        try:
            yield process
        finally:
            process.kill()


def read_until(process, condition):
    assert any(condition(json.loads(line)) for line in process.stdout)


def saved(path, *records):
    path.write_text("".join(json.dumps(record) + "\n" for record in records))
    return path


def test_three_outlets_a_restart_and_a_receiver_that_is_down_give_one_alert(receiver, tmp_path):
    with serving_feeds() as server:
        feeds = [server.publish(name) for name in ("Harbour", "Meridian", "Northgate")]
        command = ["run", *feeds, "--follow", "--poll", "50ms", "--state", tmp_path / "db", "--alert", receiver.url()]
        receiver.accepts = lambda _: False
        server.publish("Harbour", (1, FERRY))
        server.publish("Meridian", (7, FERRY))
        with running(*command) as process:
            read_until(process, lambda decision: decision["story_outlets"] == 2)
            wait_until(lambda: receiver.refused)

        server.publish("Northgate", (3, FERRY))
        with running(*command) as process:
            read_until(process, lambda decision: decision["story_outlets"] == 3)
            refused = receiver.refused
            wait_until(lambda: receiver.refused > refused)
            receiver.accepts = lambda _: True
            wait_until(lambda: receiver.messages)
            process.terminate()
            assert process.wait() == 128 + signal.SIGTERM

        # A run that ends sends all that is owed, so a repeat would arrive now.
        assert samestory("run", *feeds, "--state", tmp_path / "db", "--alert", receiver.url()).status == 0
    assert receiver.titles() == [FERRY]
    assert " · 3 outlets\nhttp://127.0.0.1" in receiver.bodies()[0]


def test_a_slow_receiver_holds_up_no_decision_and_needs_no_state(receiver):
    receiver.answering.clear()
    with running("run", "--alert", receiver.url()) as process:
        for title in (FERRY, LIBRARY, RECALL):
            print(json.dumps({"title": title}), file=process.stdin, flush=True)
            assert json.loads(process.stdout.readline())["verdict"] == "new"
            wait_until(lambda: receiver.arrived)
        assert receiver.messages == []
        receiver.answering.set()
        process.stdin.close()
        assert process.wait() == 0
    assert receiver.titles() == [FERRY, LIBRARY, RECALL]


def test_what_was_committed_and_not_alerted_is_alerted_by_the_next_run(receiver, tmp_path):
    state, nothing = tmp_path / "db", saved(tmp_path / "a.jsonl", {"id": "1", "title": FERRY})
    samestory("run", nothing, "--state", state)
    command = ["run", nothing, "--state", state, "--alert", receiver.url()]
    samestory(*command)
    assert receiver.messages == []
    with Detector(state=str(state)) as crashing:
        crashing.add({"title": LIBRARY})
    assert [samestory(*command).status for _ in range(2)] == [0, 0]
    assert receiver.titles() == [LIBRARY]


def test_a_replaced_state_is_followed_from_its_start(receiver, tmp_path):
    flags = ["--batch-size", 1, "--outbox", tmp_path / "outbox", "--alert", receiver.url(), "--state"]
    samestory("run", saved(tmp_path / "a.jsonl", {"title": FERRY}, {"title": LIBRARY}), *flags, tmp_path / "one")
    samestory("run", saved(tmp_path / "b.jsonl", {"title": RECALL}), *flags, tmp_path / "two")
    assert receiver.titles() == [FERRY, LIBRARY, RECALL]


def test_a_first_run_sends_one_digest_and_a_rerun_nothing(receiver, tmp_path):
    command = ["run", DEMO, "--state", tmp_path / "db", "--alert", receiver.url()]
    stories = [one["title"] for one in samestory(*command).lines if one["verdict"] == "new" and not one["replayed"]]
    assert samestory(*command).status == 0
    (digest,) = receiver.bodies()
    assert [title for title in stories if title not in digest] == []


def test_a_denial_follows_the_alert(receiver, tmp_path):
    demo = {record["id"]: record for record in parsed(DEMO.read_text("utf-8"))}
    for name in ("chenxing-18", "haian-23"):
        samestory("run", saved(tmp_path / "a.jsonl", demo[name]), "--state", tmp_path / "db", "--alert", receiver.url())
    assert receiver.titles() == ["云岑汽车将收购澄川电池", "反转：云岑汽车否认将收购澄川电池"]


def test_beside_a_server_a_split_article_gets_its_own_alert(receiver):
    lock = threading.Lock()
    with Detector(keep="30d") as detector, beside(detector, AlertSettings.of(alert=receiver.url()), lock):
        with lock:
            _, copy = detector.add_many({"title": FERRY, "source": source} for source in ("Harbour", "Meridian"))
        wait_until(lambda: receiver.messages)
        with lock:
            detector.split(copy.sequence)
    assert receiver.bodies() == ["Harbour · 2 outlets", "Meridian · 1 outlet"]


def test_two_processes_on_one_state_send_each_alert_once(receiver, tmp_path):
    flags = ["--state", tmp_path / "db", "--alert", receiver.url()]
    samestory("run", saved(tmp_path / "a.jsonl", {"title": FERRY}), *flags)
    with running("alert", *flags) as follower:
        with Detector(state=str(tmp_path / "db")) as detector:
            detector.add({"title": LIBRARY})
        wait_until(lambda: len(receiver.messages) == 2)
        samestory("run", saved(tmp_path / "a.jsonl", {"title": RECALL}), *flags)
        wait_until(lambda: len(receiver.messages) >= 3)
        follower.terminate()
        assert follower.wait() == 0
    samestory("run", tmp_path / "a.jsonl", *flags)
    assert receiver.titles() == [FERRY, LIBRARY, RECALL]


def test_a_test_message_says_whether_it_arrived(receiver):
    assert samestory("alert", "--test", "--alert", receiver.url()).out == "--alert 1 (JSON): sent\n"
    receiver.accepts = lambda _: False
    result = samestory("alert", "--test", "--alert", receiver.url())
    assert (result.status, "503" in result.out) == (1, True)


def test_a_dry_run_shows_what_would_fire_and_a_real_run_sends_the_same(receiver):
    result = samestory("watch", EXAMPLE, DEMO)
    fired = {line["id"]: line["citations"] for line in result.lines}
    assert fired["harbourwire-8"] == [
        {"rules": ["large-deal"], "passage": "Corvane to buy Tessel Robotics for $2.4 billion"}
    ]
    assert "large-deal" in result.err
    everything = {line["id"]: line["alert"] for line in samestory("watch", EXAMPLE, DEMO, "--all").lines}
    assert everything["northgate-9"] is False
    assert "haian-23" not in everything

    samestory("run", DEMO, "--watch", EXAMPLE, "--alert", receiver.url(), "--alert-updates", "none")
    assert "".join(receiver.bodies()).count("“") == sum(map(len, fired.values()))
