"""The index follows the state, whoever writes it and whatever becomes of either."""

import json
import signal
import subprocess
import sys
import threading
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from functools import partial
from http.server import BaseHTTPRequestHandler, SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest

from samestory import Detector
from tests.serving import DRUG, FERRY, FERRY_COPY, LIBRARY, MORNING, Site, eventually, serving, unrelated


@pytest.fixture
def state(tmp_path):
    return str(tmp_path / "news.db")


def test_another_writers_articles_appear(state):
    with serving(state=state) as site, Detector(state=state) as other:
        other.add(DRUG)
        assert eventually(site.titles) == [DRUG["title"]]


def test_a_restart_shows_the_same_stories_and_what_came_meanwhile(state):
    with serving(state=state) as site:
        site.write("/articles", MORNING[:-1])
        before = site.read("/stories")["stories"]
    with Detector(state=state) as other:
        other.add(LIBRARY)
    with serving(state=state) as site:
        library, *after = site.read("/stories")["stories"]
    assert (library["title"], after) == (LIBRARY["title"], before)


def test_the_index_of_a_deleted_state_is_not_shown(state, tmp_path):
    with serving(state=state) as site:
        site.write("/articles", FERRY)
    (tmp_path / "news.db").unlink()
    with Detector(state=state) as other:
        other.add(DRUG)
    with serving(state=state) as site:
        assert site.titles() == [DRUG["title"]]


def test_a_damaged_index_is_built_again(state, tmp_path):
    with serving(state=state) as site:
        site.write("/articles", FERRY)
    (tmp_path / "news.db.index").write_bytes(b"not a database" * 100)
    with serving(state=state) as site:
        assert site.titles() == [FERRY["title"]]


def test_what_is_older_than_keep_leaves_every_view():
    start = datetime(2026, 3, 10, tzinfo=UTC)
    later = unrelated(600, lambda n: (start + timedelta(minutes=20 * n)).isoformat())
    with serving(window="1d", keep="2d") as site:
        story = site.write("/articles", FERRY)["story"]
        for first in range(0, len(later), 50):
            site.write("/articles", later[first : first + 50])
        assert site.get(f"/stories/{story}").status_code == 404
        assert site.titles(q="ferry") == site.read("/outlets") == []
        charted = sum(bar["new"] + bar["update"] + bar["duplicate"] for bar in site.read("/volume")["bars"])
        assert 2 * 72 <= charted == site.read("/status")["articles"] < 600


@contextmanager
def command(*arguments):
    argv = [sys.executable, "-m", "samestory", "serve", "--port", "0", *map(str, arguments)]
    with subprocess.Popen(argv, stderr=subprocess.PIPE, text=True) as process:
        try:
            line = process.stderr.readline()
            assert line.startswith("Serving on http://127.0.0.1:"), line
            with Site(line.split()[2]) as site:
                yield site
            process.send_signal(signal.SIGTERM)
            assert process.wait(60) == 0
        finally:
            process.kill()


def test_the_command_reads_a_file_and_follows_a_feed(tmp_path, state):
    (tmp_path / "one.jsonl").write_text(json.dumps(FERRY))
    (tmp_path / "feed.json").write_text(json.dumps([DRUG]))

    class Uncached(SimpleHTTPRequestHandler):
        def send_header(self, name, value):
            if name != "Last-Modified":
                super().send_header(name, value)

    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Uncached, directory=tmp_path)) as feeds:
        threading.Thread(target=feeds.serve_forever, daemon=True).start()
        url = f"http://127.0.0.1:{feeds.server_port}/feed.json"
        with command(tmp_path / "one.jsonl", url, "--poll", "100ms", "--state", state) as site:
            eventually(lambda: len(site.titles()) == 2)
            (tmp_path / "feed.json").write_text(json.dumps([LIBRARY, DRUG]))
            eventually(lambda: len(site.titles()) == 3)
            assert site.titles() == [LIBRARY["title"], DRUG["title"], FERRY["title"]]
            (tmp_path / "feed.json").unlink()
            assert url in eventually(lambda: site.read("/status")["notices"])[0]["text"]
        feeds.shutdown()


def test_a_story_that_is_posted_twice_is_alerted_once():
    received = []

    class Receiver(BaseHTTPRequestHandler):
        def do_POST(self):
            received.append(self.rfile.read(int(self.headers["Content-Length"])).decode())
            self.send_response(200)
            self.end_headers()

    with ThreadingHTTPServer(("127.0.0.1", 0), Receiver) as receiver:
        threading.Thread(target=receiver.serve_forever, daemon=True).start()
        with command("--alert", f"json://127.0.0.1:{receiver.server_port}/") as site:
            site.write("/articles", [article | {"published": None} for article in (FERRY, FERRY_COPY)])
        receiver.shutdown()
    assert [FERRY["title"] in alert for alert in received] == [True]


def test_a_taken_port_is_named(morning):
    port = morning.url.rpartition(":")[2]
    done = subprocess.run([sys.executable, "-m", "samestory", "serve", "--port", port], capture_output=True, text=True)
    assert done.returncode == 2
    assert f"cannot listen on 127.0.0.1 port {port}" in done.stderr
