"""A real server on a free loopback port, for the tests of the API and of the page."""

import json
import threading
import time
from contextlib import contextmanager
from pathlib import Path

import requests

from samestory import Detector
from samestory.settings import InputSettings, ServeSettings
from samestory.web.app import create_app
from samestory.web.newsroom import Newsroom
from samestory.web.server import address, create_server, listen

EXAMPLES = Path(__file__).parents[1] / "examples" / "news.jsonl"

FERRY = {
    "id": "f1",
    "title": "Ferry capsizes off Port Ansel, three dead",
    "text": "A passenger ferry capsized off Port Ansel early on Monday, killing three people, the coast guard said. "
    "The Marigold was carrying 64 passengers to Tern Island when it met high winds.",
    "published": "2026-03-09T08:20:00Z",
    "source": "Harbour Wire",
    "url": "https://harbourwire.example/1",
}
FERRY_COPY = FERRY | {
    "id": "f2",
    "published": "2026-03-09T08:26:00Z",
    "source": "Meridian",
    "url": "https://m.example/2",
}
FERRY_TOLL = FERRY | {
    "id": "f3",
    "title": FERRY["title"].replace("three", "seven"),
    "text": FERRY["text"].replace("three", "seven") + " Police have detained the captain.",
    "published": "2026-03-09T09:45:00Z",
    "url": "https://harbourwire.example/3",
}
DRUG = {
    "id": "d1",
    "title": "澜汀制药：LT-2041注射液获批临床",
    "text": "澜汀制药公告，公司自主研发的LT-2041注射液近日获国家药监局批准，将开展用于晚期实体瘤的临床试验。",
    "published": "2026-03-09T09:00:00Z",
    "source": "海岸财经",
}
LIBRARY = {
    "id": "l1",
    "title": "Northgate library to open on Sundays",
    "text": "The Northgate central library will open on Sundays from April, after 9,000 residents signed a petition.",
    "published": "2026-03-09T10:30:00Z",
    "source": "Northgate Post",
}
MORNING = [FERRY, FERRY_COPY, DRUG, FERRY_TOLL, LIBRARY]


class Site(requests.Session):
    def __init__(self, url):
        super().__init__()
        self.url, self.trust_env = url, False

    def request(self, method, path, **options):
        return super().request(method, self.url + path, timeout=300, **options)

    def read(self, path, **query):
        response = self.get(path, params=query)
        assert response.status_code == 200, response.text
        return response.json()

    def write(self, path, body=None):
        response = self.post(path, data=json.dumps(body))
        assert response.status_code == 200, response.text
        return response.json()

    def titles(self, **query):
        return [story["title"] for story in self.read("/stories", **query)["stories"]]


@contextmanager
def serving(token=None, **settings):
    with (
        listen(ServeSettings.of(port=0)) as listener,
        Detector(**{"keep": "28d"} | settings) as detector,
        Newsroom(detector) as room,
        Site(address(listener)) as site,
    ):
        server = create_server(create_app(room, InputSettings.of(), token))
        thread = threading.Thread(target=server.run, args=[[listener]])
        thread.start()
        try:
            eventually(lambda: not room.catching_up)
            yield site
        finally:
            server.should_exit = True
            thread.join()


def eventually(condition):
    """The deadline only ends a test that has failed. It allows for compiling on a busy machine."""
    deadline = time.monotonic() + 240
    while not (value := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.02)
    return value


def unrelated(count, published=lambda n: "2026-03-09T08:00:00Z"):
    """Articles with no word in common."""

    def words(n, first):
        return " ".join(f"{chr(97 + n % 26)}{chr(97 + n // 26)}{'bcdfghjklmnp'[i]}orn" for i in range(first, first + 6))

    return [{"id": f"u{n}", "title": words(n, 0), "text": words(n, 6), "published": published(n)} for n in range(count)]
