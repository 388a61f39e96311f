"""Exactly one decision for each message and one alert for each story, whatever fails. `Rig.audit` checks both."""

import json
import random
import signal
import time
from collections import Counter
from datetime import timedelta
from statistics import mean

import pytest
import redis

from samestory import Detector
from samestory.article import Arrival, to_article
from samestory.settings import Settings
from tests.services.news import IS_FULL, START, invented
from tests.services.rig import samestory, wait_until, write_lines

# An archive's next hundred articles can be years later, and past the window a copy is rightly news again.
WHOLE_WINDOW = ("--window", "99999d")


def finish(rig, **figures):
    """Audit a run in which no article was sent twice. `make faults` shows the figures."""
    decisions = rig.audit()
    assert not any(decision["replayed"] for decision in decisions)
    print(f"{len(decisions)} messages and decisions, {len(rig.messages('.alerts'))} stories and alerts", figures or "")
    return decisions


def recovery(rig, start):
    """Seconds from `start()` until a decision that was made after it can be read."""
    began = time.time()
    start()
    wait_until(lambda: any(message.timestamp > 1000 * began for message in rig.messages()))
    seconds = round(time.time() - began, 1)
    assert seconds < 60 or not IS_FULL
    return seconds


def test_kafka_and_redis_give_the_decisions_of_the_embedded_store(rig, articles):
    file = write_lines(rig.folder / "news.jsonl", articles)
    embedded = list(map(json.loads, samestory("run", file).stdout.splitlines()))
    assert {decision["verdict"] for decision in embedded} >= {"new", "update", "duplicate"}
    on_redis = samestory("run", file, "--state", rig.redis.url, "--namespace", "files")
    assert list(map(json.loads, on_redis.stdout.splitlines())) == embedded
    samestory("publish", file, "--brokers", rig.broker.address, "--input", rig.input)
    rig.sent = {f"{rig.input}/0/{offset}": article for offset, article in enumerate(articles)}
    rig.start()
    assert finish(rig, **Counter(decision["verdict"] for decision in embedded)) == embedded


def test_copies_on_several_partitions_at_once_give_one_new(rig, articles):
    rig.create(partitions=6)
    consumers = [rig.start(*WHOLE_WINDOW) for _ in range(3)]
    wait_until(lambda: all(len(consumer.partitions()) == 2 for consumer in consumers))
    # Each consumer has two neighbouring partitions, so the three copies of an article go to three consumers.
    pairs = zip(articles[::2], articles[1::2], strict=False)
    copies = [article | {"source": outlet} for pair in pairs for outlet in "abc" for article in pair]
    for start in range(0, len(copies), step := 6 * (len(copies) // 120)):  # So that none gets ahead for good.
        rig.send(copies[start : start + step])
        rig.wait_for(len(rig.sent))
    decisions = finish(rig)
    assert all(consumer.poll() is None and len(consumer.partitions()) == 2 for consumer in consumers)
    firsts = [sent for sent, one in zip(rig.sent.values(), decisions, strict=True) if one["verdict"] == "new"]
    assert max(Counter(article["id"] for article in firsts).values()) == 1
    assert len({article["source"] for article in firsts}) > 1, "the consumers did race"


@pytest.mark.parametrize("step", ["between-commits", "in-transaction", *["after-kafka"] * IS_FULL])
def test_a_consumer_killed_at_a_step(rig, articles, step):
    rig.create()
    rig.send(articles)
    assert rig.start(trip=(step, 3, "kill")).wait() == -signal.SIGKILL
    finish(rig, seconds_to_recover=recovery(rig, rig.start))
    wait_until(lambda: not redis.Redis.from_url(rig.redis.url).keys("*receipts*"))


def test_consumers_killed_at_random_moments(rig, articles):
    rng, kills = random.Random(3), 8 if IS_FULL else 2
    rig.create(partitions=3)
    consumers, share = [rig.start(), rig.start()], len(articles) // kills
    for number in range(kills):
        wait_until(lambda: all(consumer.partitions() for consumer in consumers))
        rig.wait_for(len(rig.sent))
        for consumer in consumers:  # So that the work is still to do when the moment is drawn.
            consumer.send_signal(signal.SIGSTOP)
        rig.send(articles[number * share : (number + 1) * share])
        for consumer in consumers:
            consumer.send_signal(signal.SIGCONT)
        time.sleep(rng.uniform(0, share / 2000))
        consumers.pop(rng.randrange(2)).kill()
        consumers.append(rig.start())
    finish(rig, kills=kills)


def test_a_broker_killed_in_a_transaction(rig, articles):
    rig.create(partitions=2)
    rig.send(articles)
    consumer = rig.start(trip=("in-transaction", 3, "hold"))
    rig.tripped()
    rig.broker.kill()
    try:
        rig.flag.unlink()
        wait_until(lambda: "Kafka at" in consumer.get("/healthz")[1])
    finally:
        rig.broker.start()
    finish(rig)
    wait_until(lambda: consumer.get("/healthz")[0] == 200)


@pytest.mark.parametrize("loses_writes", [True, *[False] * IS_FULL])
def test_redis_killed_before_a_batch_is_known_to_be_on_disk(rig, articles, loses_writes):
    rig.create(partitions=2)
    rig.send(articles)
    consumer = rig.start(trip=("before-sync", 3, "hold"))
    rig.tripped()
    rig.redis.kill()
    if loses_writes:
        log = max(rig.redis.folder.glob("*/*.incr.aof"))
        log.write_bytes(log.read_bytes()[:-100])
    rig.flag.unlink()
    wait_until(lambda: consumer.get("/healthz")[0] == 503)
    finish(rig, seconds_to_recover=recovery(rig, rig.redis.start))
    assert ("has lost its last 1 commits" in consumer.log.read_text()) == loses_writes


def test_redis_out_of_memory(rig, articles):
    server = redis.Redis.from_url(rig.redis.url)
    server.config_set("maxmemory", server.info()["used_memory"] + (14_000_000 if IS_FULL else 600_000))
    rig.create(partitions=2)
    rig.send(articles)
    consumer = rig.start()
    wait_until(lambda: "out of memory" in consumer.get("/healthz")[1])
    decided = len(rig.messages())
    assert decided < len(articles)
    assert "samestory_lag{" in consumer.get("/metrics")[1]
    server.config_set("maxmemory", 0)
    finish(rig, decided_when_full=decided)


@pytest.mark.parametrize("step", ["before-redis", "in-transaction", *["between-commits"] * IS_FULL])
def test_a_consumer_frozen_past_its_timeout_and_resumed(rig, articles, step):
    rig.create(partitions=2)
    # With no id to know it by, an article that the sleeper filed again would count twice.
    rig.send([article | {"id": None, "url": None} for article in articles[:-100]])
    sleeper = rig.start(trip=(step, 2, "freeze"))
    rig.tripped()
    successor = rig.start()
    rig.wait_for(len(rig.sent))
    wait_until(lambda: not redis.Redis.from_url(rig.redis.url).keys("*receipts*"))
    sleeper.send_signal(signal.SIGCONT)
    wait_until(lambda: len(sleeper.partitions()) == len(successor.partitions()) == 1)
    rig.send(articles[-100:])
    finish(rig)


def test_a_rebalance_in_mid_batch(rig, articles):
    rig.create(partitions=4)
    rig.send(articles[:-100])
    first = rig.start(trip=("between-commits", 2, "hold"))
    rig.tripped()
    second = rig.start()
    with rig.admin() as admin:
        wait_until(lambda: admin.describe_groups([rig.name])[rig.name]["group_state"] == "PreparingRebalance")
    rig.flag.unlink()
    wait_until(lambda: len(first.partitions()) == len(second.partitions()) == 2)
    rig.send(articles[-100:])
    first.terminate()
    finish(rig)
    assert first.wait() == 0


def test_articles_sent_twice_are_replayed_and_not_alerted_again(rig, articles):
    rig.create()
    hundreds = [articles[start : start + 100] for start in range(0, len(articles), 100)]
    rig.send([article for hundred in hundreds for article in hundred + hundred])
    rig.start(*WHOLE_WINDOW)
    decisions, firsts = rig.audit(), {}
    for decision in decisions:
        first = firsts.setdefault(decision["id"], decision)
        assert decision == first | {"replayed": decision is not first}
    print(f"{len(decisions)} messages, {len(firsts)} replayed, {len(rig.messages('.alerts'))} stories and alerts")


def test_unusable_messages_are_dead_letters_and_the_stream_goes_on(rig, articles):
    rig.create(input_limit=20 << 20)
    junk = {
        random.Random(1).randbytes(300): "not valid utf-8",
        b'{"title": "cut sho': "broken JSON",
        b"[1, 2]": "expected an object",
        b'{"id": "bare"}': "neither a title nor a text",
        b"": "empty",
        None: "tombstone",
        b'{"text": "%b"}' % (b"long " * 300_000): "at most 1000000 characters",
        b"x" * (17 << 20): "longer than 16 MB",
    }
    laden = {"id": "laden", "title": "港口今日恢复通航", "picture": "x" * (2 << 20)}
    values = list(articles)
    for number, value in enumerate([*junk, laden]):
        values.insert(number * len(articles) // 9, value)
    rig.send(values, key=b"key", headers=[("trace", b"17")])
    rig.start()
    decisions, letters = finish(rig), rig.messages(".dead")
    rejected = [decision for decision in decisions if decision["verdict"] == "rejected"]
    for (value, cause), letter, decision in zip(junk.items(), letters, rejected, strict=True):
        headers, value = dict(letter.headers), value or b""
        assert cause in decision["error"] == headers["samestory.error"].decode()
        assert f"{rig.input} partition 0 offset" in decision["error"]
        if len(value) < 1 << 20:
            assert (letter.key, letter.value, headers["trace"]) == (b"key", value, b"17")
        else:
            assert int(headers["samestory.truncated"]) == len(value)
            assert letter.value == value[: max(len(letter.value), 1_000_000)]
    (slimmed,) = (decision for decision in decisions if decision["id"] == "laden")
    assert (slimmed["truncated"], slimmed["title"], "picture" in slimmed) == (True, laden["title"], False)


def test_memory_and_keys_level_off_over_ten_windows(rig, articles):
    stream = random.Random(4).sample(articles, len(articles)) if IS_FULL else invented(10_000)
    each, server, sizes, keys = len(stream) // 10, redis.Redis.from_url(rig.redis.url), [], []
    with Detector(Settings.of(state=rig.redis.url, window="1d")) as detector:
        for window in range(10):
            dates = {at: START + timedelta(days=at / each) for at in range(window * each, (window + 1) * each)}
            detector.decide([Arrival(to_article(stream[at] | {"published": date})) for at, date in dates.items()])
            sizes.append(sum(server.memory_usage(key, samples=0) for key in server.scan_iter()))
            keys.append(server.dbsize())
    print("megabytes", [round(size / 1e6, 1) for size in sizes], "keys", keys)
    # Texts are kept for four windows, so the level is reached in the fifth.
    assert mean(sizes[-2:]) < 1.05 * mean(sizes[5:7])
    assert max(keys[5:]) <= max(keys[:5])
    assert all(server.ttl(key) == -1 for key in server.scan_iter())
