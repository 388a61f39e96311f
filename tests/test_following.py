import gzip
import time
from contextlib import closing, contextmanager

import pytest

from samestory.errors import InputError
from samestory.readers import Reading, read
from samestory.settings import FeedSettings, InputSettings
from tests.feed_server import serving_feeds, wait_until


@pytest.fixture
def server():
    with serving_feeds() as server:
        yield server


@contextmanager
def following(sources, bookmarks=None, delivering=True, **settings):
    reading = Reading(sources, InputSettings.of(), FeedSettings.of(follow=True, poll="20ms", **settings), bookmarks)

    def titles():
        for batch in reading.batches():
            reading.delivered(len(batch) * delivering)
            yield from (arrival.article.title for arrival in batch)

    with closing(titles()) as coming:
        yield coming


def test_only_new_and_edited_entries_come_and_the_oldest_first(server):
    with following([server.publish("a", (1, "One"), (2, "Two"))]) as titles:
        assert [next(titles), next(titles)] == ["One", "Two"]
        wait_until(lambda: 304 in server.answers["a"])
        server.publish("a", (1, "One"), (2, "Two, corrected"), (3, "Three"))
        assert [next(titles), next(titles)] == ["Two, corrected", "Three"]


@pytest.mark.parametrize(("delivered", "first_after"), [(True, "Two"), (False, "One")])
def test_a_restart_skips_just_what_was_delivered(server, tmp_path, delivered, first_after):
    url = server.publish("a", (1, "One"))
    with following([url], tmp_path / "marks", delivered) as titles:
        assert next(titles) == "One"
    server.publish("a", (1, "One"), (2, "Two"))
    with following([url], tmp_path / "marks") as titles:
        assert next(titles) == first_after


def test_a_dead_feed_stops_no_other_and_is_tried_again_ever_later(server, caplog):
    server.pages["dead"] = 503
    with following([server.url("dead"), server.publish("live", (1, "One"))]) as titles:
        assert next(titles) == "One"
        wait_until(lambda: "HTTP 503 Service Unavailable; trying again in 0.16 s" in caplog.text)
        server.publish("dead", (1, "Back"))
        assert next(titles) == "Back"
    assert "dead answers again" in caplog.text


def test_a_silent_feed_is_reported_once(server, caplog):
    with following([server.publish("a", (1, "One"))], silence="50ms") as titles:
        next(titles)
        wait_until(lambda: len(server.answers["a"]) > 8)
    assert caplog.text.count("has gone silent") == 1


def test_an_opml_list_stands_for_its_web_feeds(server, tmp_path, caplog):
    (tmp_path / "own.jsonl").write_text('{"title": "Private"}')
    urls = [server.publish("a", (1, "One")), tmp_path / "own.jsonl", server.publish("b", (2, "Two"))]
    outlines = "".join(f'<outline xmlUrl="{url}"/>' for url in urls)
    (tmp_path / "list.opml").write_text(f'<opml><body><outline text="Folder">{outlines}</outline></body></opml>')
    found = [(arrival.article.source, arrival.article.url) for arrival in read([tmp_path / "list.opml"])]
    assert found == [("a", server.url("news/1")), ("b", server.url("news/2"))]
    assert "not an http or https URL" in caplog.text


def drip(request):
    request.send_response(200)
    request.end_headers()
    while request.wfile.write(b" "):
        time.sleep(0.02)


def swell(request):
    request.send_response(200)
    request.send_header("Content-Encoding", "gzip")
    request.end_headers()
    request.wfile.write(gzip.compress(b" " * 2**21))


@pytest.mark.parametrize(
    ("page", "limit", "cause"),
    [
        (drip, {"fetch_timeout": "200ms"}, "no full answer in 0.2 s"),
        (swell, {"fetch_megabytes": 1}, "larger than 1 MB"),
        (404, {}, "HTTP 404"),
        (b"<html>Sign in</html>", {}, "not RSS or Atom"),
    ],
)
def test_a_failing_url_is_named_without_its_secrets(server, page, limit, cause):
    server.pages["a"] = page
    url = server.url("a?q=oil&apiKey=hunter2").replace("//", "//me:hunter2@")
    with pytest.raises(InputError, match=cause) as refusal:
        list(read([url], InputSettings.of(**limit)))
    assert server.url("a?q=oil") in str(refusal.value)
    assert "hunter2" not in str(refusal.value)


def test_an_entry_keeps_its_receipt_as_it_moves_down_the_feed(server):
    (alone,) = read([server.publish("a", (1, "One"))])
    newer, moved = read([server.publish("a", (1, "One"), (2, "Two"))])
    assert alone.receipt == moved.receipt != newer.receipt
