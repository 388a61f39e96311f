import subprocess
from contextlib import contextmanager

from kafka import KafkaProducer

from samestory import Detector
from tests.command_line import DEMO, SAMESTORY, parsed
from tests.receiver import receiving
from tests.services.rig import wait_until

ARTICLES = {record["id"]: record for record in parsed(DEMO.read_text("utf-8"))}
PLAN, DENIAL, LIBRARY = (ARTICLES[name] for name in ("chenxing-18", "haian-23", "northgate-32"))


@contextmanager
def alerting(*flags):
    with subprocess.Popen([*SAMESTORY, "alert", *map(str, flags)], stderr=subprocess.PIPE, text=True) as process:
        try:
            yield process
        finally:
            process.kill()


def test_the_alerts_topic_gives_each_story_once_and_its_reversal_however_often_it_is_read(rig, tmp_path):
    rig.create()
    with KafkaProducer(bootstrap_servers=rig.broker.address) as producer:
        producer.send(f"{rig.output}.alerts", b"junk").get()
    rig.send([PLAN, PLAN])
    rig.start()
    with receiving() as receiver:
        flags = ["--brokers", rig.broker.address, "--topic", f"{rig.output}.alerts", "--outbox", tmp_path / "outbox"]
        for group, articles, count in (("first", [], 1), ("rereading", [DENIAL, LIBRARY], 3)):
            with alerting(*flags, "--alert", receiver.url(), "--group", f"{rig.name}-{group}") as process:
                rig.send(articles)
                wait_until(lambda: len(receiver.messages) >= count)  # noqa: B023
                process.terminate()
                assert process.wait() == 0
                assert "offset 0 is not a decision" in process.stderr.read()
    assert sorted(receiver.titles()) == sorted([PLAN["title"], f"反转：{DENIAL['title']}", LIBRARY["title"]])


def test_watch_rules_follow_a_redis_state_that_starts_empty(redis_server, name, tmp_path):
    with receiving() as receiver:
        flags = ["--state", redis_server.url, "--namespace", name, "--outbox", tmp_path, "--alert", receiver.url()]
        with alerting(*flags, "--watch", DEMO.with_name("watch.toml")) as process:
            assert "following the state" in process.stderr.readline()
            with Detector(state=redis_server.url, namespace=name) as detector:
                detector.add_many([LIBRARY, PLAN])
            wait_until(lambda: receiver.messages)
    assert receiver.titles() == [PLAN["title"]]
    assert receiver.bodies()[0].startswith("规则 large-deal：“")
