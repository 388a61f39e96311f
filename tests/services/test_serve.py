"""`serve` on a Redis state that other processes write to."""

import pytest

from samestory import Detector, journal
from services import Redis
from tests.serving import DRUG, FERRY, LIBRARY, eventually, serving


@pytest.fixture(autouse=True)
def _index_folder(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path))


def test_another_writer_and_the_page_see_each_others_work(redis_server, name):
    state = {"state": redis_server.url, "namespace": name}
    with serving(**state) as site, serving(**state) as second, Detector(**state) as other:
        ferry, library = (decision.story for decision in other.add_many([FERRY, LIBRARY]))
        eventually(lambda: len(site.titles()) == 2)
        correction = site.write(f"/stories/{library}/merge", {"into": ferry})
        assert [chapter.correction for chapter in journal.read(other.store)][-1] == correction
        assert other.add(LIBRARY | {"source": "Meridian"}).story == ferry
        eventually(lambda: [story["articles"] for story in second.read("/stories")["stories"]] == [3])


def test_stories_stay_readable_while_redis_is_down(tmp_path):
    with Redis(tmp_path) as redis, serving(state=redis.url) as site:
        site.write("/articles", FERRY)
        redis.kill()
        assert site.post("/articles", json=DRUG).status_code == 503
        eventually(lambda: site.get("/healthz").status_code == 503)
        assert site.read("/status")["problem"]
        assert site.titles() == [FERRY["title"]]
        redis.start()
        eventually(lambda: site.get("/healthz").ok)
        assert site.write("/articles", DRUG)["verdict"] == "new"
        assert site.titles() == [DRUG["title"], FERRY["title"]]
