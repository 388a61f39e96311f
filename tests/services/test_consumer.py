import json
import signal
import sys
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import pytest
from kafka import KafkaProducer, OffsetAndMetadata, TopicPartition

from samestory import Detector
from samestory.consumer.reading import TopicReader
from samestory.readers.bookmarks import Bookmarks
from samestory.settings import KafkaSettings, Settings
from services import free_port
from tests.services.news import invented
from tests.services.rig import Running, samestory, wait_until, write_lines


def test_all_four_codecs_are_read_and_the_work_is_reported(rig):
    rig.create(output_limit=5000)  # A few decisions fill a batch.
    articles, codecs = invented(80), ["gzip", "snappy", "lz4", "zstd"]
    for number, codec in enumerate(codecs):
        rig.send(articles[20 * number : 20 * number + 20], compression_type=codec, linger_ms=200)
    rig.send([b"junk", articles[0]])
    consumer = rig.start()
    assert [decision["id"] for decision in rig.audit()[:80]] == [article["id"] for article in articles]
    expected = [
        f'samestory_decisions_total{{verdict="new"}} {len(rig.messages(".alerts"))}.0',
        'samestory_decisions_total{verdict="rejected"} 1.0',
        'samestory_decisions_total{verdict="replayed"} 1.0',
        'samestory_lag{partition="0"} 0.0',
        "samestory_healthy 1.0",
    ]
    wait_until(lambda: set(expected) <= set(consumer.get("/metrics")[1].splitlines()))
    assert consumer.get("/healthz") == (200, '{"healthy":true,"trouble":null}')
    assert consumer.get("/other")[0] == 404
    consumer.terminate()
    assert consumer.wait() == 0
    assert [event["message"] for event in consumer.events() if event["level"] == "info"][-2:] == ["ready", "stopped"]


def test_a_consumer_that_cannot_finish_its_batch_ends_at_the_deadline(rig):
    rig.create()
    rig.send(invented(5))
    consumer = rig.start("--stop-timeout", "200ms", trip=("between-commits", 1, "hold"))
    rig.tripped()
    consumer.terminate()
    assert consumer.wait() == 1
    assert "did not stop within 0.2 s" in consumer.events()[-1]["message"]


def test_each_correction_is_published_once_even_if_redis_is_not_told(rig):
    rig.create()
    rig.send(invented(30))
    doomed = rig.start(trip=("after-correction", 1, "kill"))
    decisions = rig.audit()
    stories = list(dict.fromkeys(decision["story"] for decision in decisions))
    follower = next(one for one in decisions if one["verdict"] != "new" and one["story"] not in stories[-2:])
    with Detector(Settings.of(state=rig.redis.url)) as detector:
        made = [detector.merge(*stories[-2:]), detector.split(follower["sequence"])]
    assert doomed.wait() == -signal.SIGKILL
    rig.start()
    wait_until(lambda: any(b'"split"' in message.value for message in rig.messages()))
    published = [(message.key.decode(), json.loads(message.value)) for message in rig.messages()[30:]]
    assert published == [(correction.story, correction.model_dump(mode="json")) for correction in made]


def test_publish_names_what_it_leaves_out_and_sends_the_rest(rig):
    rig.create(input_limit=10_000)
    records = [{"headline": "one", "desk": "city"}, {"id": 7}, {"title": "x", "text": "y" * 20_000}, {"title": "two"}]
    file = write_lines(rig.folder / "news.jsonl", records)
    said = samestory("publish", file, "--brokers", rig.broker.address, "--input", rig.input, status=[1]).stderr
    assert "line 2 is not published: it has neither" in said
    assert "line 3 is not published: it has 20,023 bytes" in said
    with TopicReader(KafkaSettings.of(brokers=rig.broker.address), [rig.input], rig.name) as reader:
        sent = [json.loads(message.value) for message in wait_until(reader.read)]
    assert sent == [{"title": "one", "desk": "city"}, {"title": "two"}]


def test_a_reader_skips_aborted_messages_and_resumes_after_its_commit(rig):
    rig.create()
    settings = KafkaSettings.of(brokers=rig.broker.address)
    with KafkaProducer(bootstrap_servers=rig.broker.address, transactional_id=rig.name) as producer:
        producer.init_transactions()
        for value in b"aborted", b"first", b"second":
            producer.begin_transaction()
            producer.send(rig.input, value).get(60)
            (producer.abort_transaction if value == b"aborted" else producer.commit_transaction)()
    for expected, commits in (b"first", False), (b"first", True), (b"second", False):
        with TopicReader(settings, [rig.input], rig.name) as reader:
            assert [message.value for message in wait_until(lambda: reader.read(most=1))] == [expected]
            if commits:
                reader.commit()


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ([], "give --state redis://"),
        (["--state", "redis://127.0.0.1:1", "--input", "decisions.dead"], "both read and written"),
    ],
)
def test_settings_that_cannot_work_are_refused(flags, cause):
    assert cause in samestory("consume", *flags, status=[2]).stderr


def test_an_absent_broker_is_named(tmp_path):
    file, address = write_lines(tmp_path / "news.jsonl", invented(1)), f"127.0.0.1:{free_port()}"
    said = samestory("publish", file, "--brokers", address, "--kafka-timeout", "1s", status=[1]).stderr
    assert f"Kafka at {address}" in said


def test_migrate_waits_for_owed_decisions_and_keeps_stories_and_alerts(rig):
    articles, old = invented(60), ["--from-namespace", "samestory", "--state", rig.redis.url]
    rig.create()
    rig.send(articles)
    rig.start(trip=("between-commits", 1, "kill")).wait()
    assert "stop it with SIGTERM" in samestory("migrate", *old, "--namespace", "next", status=[1]).stderr
    consumer = rig.start()
    before = rig.audit()
    consumer.terminate()
    assert consumer.wait() == 0
    assert "60 articles moved" in samestory("migrate", *old, "--namespace", "next").stderr
    rig.send([articles[0], articles[1] | {"source": "another"}])
    rig.start("--namespace", "next")
    again, copy = rig.audit()[60:]
    assert again == before[0] | {"replayed": True}
    assert (copy["verdict"], copy["story"]) == ("duplicate", before[1]["story"])


def test_an_article_that_the_engine_fails_on_blocks_nothing(rig):
    articles = invented(9)
    rig.create()
    rig.send([*articles[:5], {"id": "poison", "title": "港口今日恢复通航"}, *articles[5:]])
    rig.start(trip=("describing", 0, "poison"))
    decisions = rig.audit()
    assert [decision["verdict"] == "rejected" for decision in decisions] == [False] * 5 + [True] + [False] * 4
    assert [json.loads(letter.value)["id"] for letter in rig.messages(".dead")] == ["poison"]


def test_publish_follows_a_feed_and_sends_each_entry_once_across_restarts(rig):
    def list_entries(*names):
        items = "".join(f"<item><guid>{name}</guid><title>Story {name}</title></item>" for name in reversed(names))
        (rig.folder / "next").write_text(f'<rss version="2.0"><channel><title>Desk</title>{items}</channel></rss>')
        (rig.folder / "next").replace(rig.folder / "feed.xml")

    class Handler(SimpleHTTPRequestHandler):
        def send_header(self, name, value):
            if name != "Last-Modified":  # Its one-second steps would hide a change.
                super().send_header(name, value)

    rig.create()
    sent, bookmarks = [], rig.folder / "bookmarks"
    with (
        HTTPServer(("127.0.0.1", 0), partial(Handler, directory=rig.folder)) as site,
        TopicReader(KafkaSettings.of(brokers=rig.broker.address), [rig.input], rig.name) as reader,
    ):
        threading.Thread(target=site.serve_forever, daemon=True).start()

        def has_sent(last):
            sent.extend(json.loads(message.value)["id"] for message in reader.read(0.1))
            return last in sent

        url = f"http://127.0.0.1:{site.server_port}/feed.xml"
        command = ["publish", url, "--follow", "--poll", "100ms"]
        command += ["--brokers", rig.broker.address, "--input", rig.input, "--bookmarks", bookmarks]
        for editions in ["ab", "abc"], ["abcd"]:
            list_entries(*editions[0])
            rig.consumers.append(follower := Running([sys.executable, "-m", "samestory", *command], rig.folder))
            for edition in editions:
                list_entries(*edition)
                wait_until(partial(has_sent, edition[-1]))
            wait_until(lambda: len(Bookmarks(bookmarks).load(url).seen) == len(sent))
            follower.terminate()
            follower.wait()
        site.shutdown()
    assert sent == list("abcd")


def test_offsets_moved_back_give_replays(rig):
    rig.create()
    rig.send(invented(10))
    consumer = rig.start()
    first = rig.audit()
    consumer.terminate()
    consumer.wait()
    with rig.admin() as admin:
        admin.alter_group_offsets(rig.name, {TopicPartition(rig.input, 0): OffsetAndMetadata(0)})
    rig.start()
    rig.wait_for(20)
    assert [json.loads(message.value) for message in rig.messages()[10:]] == [one | {"replayed": True} for one in first]
