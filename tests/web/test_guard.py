import pytest

from samestory.errors import SettingsError
from samestory.settings import ServeSettings
from tests.serving import FERRY, MORNING, serving

TOKEN = "a-long-secret-for-tests"


@pytest.fixture(scope="module")
def locked():
    with serving(TOKEN) as site:
        yield site


@pytest.mark.parametrize("host", ["0.0.0.0", "::", "", "192.0.2.7", "news.example"])
def test_any_address_but_loopback_needs_a_token(host):
    with pytest.raises(SettingsError, match="needs a token"):
        ServeSettings.of(host=host)
    assert ServeSettings.of(host=host, token=TOKEN).host == host


def test_the_default_is_loopback():
    assert ServeSettings.of().host == "127.0.0.1"


@pytest.mark.parametrize(
    "headers",
    [
        {"Origin": "https://other.example"},
        {"Origin": "http://127.0.0.1:1"},
        {"Origin": "null"},
        {"Sec-Fetch-Site": "cross-site"},
        {"Sec-Fetch-Site": "same-site"},
        {"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "document"},
        {"Host": "other.example"},
        {"Host": "localhost.other.example", "Sec-Fetch-Site": "same-origin"},
    ],
)
def test_another_site_can_neither_read_nor_write(morning, headers):
    assert morning.get("/stories", headers=headers).status_code == 403
    assert morning.post("/articles", json={"title": "Planted"}, headers=headers).status_code == 403
    assert morning.read("/status")["articles"] == len(MORNING)


def test_its_own_page_and_a_link_to_it_are_let_in(morning):
    assert morning.get("/stories", headers={"Origin": morning.url}).ok
    assert morning.get("/stories", headers={"Host": "[::1]:8000"}).ok
    page = morning.get("/", headers={"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "document"})
    assert page.ok
    assert "default-src 'none'" in page.headers["Content-Security-Policy"]


def test_every_route_but_health_needs_the_token(locked):
    document = locked.get("/openapi.json", headers={"Authorization": f"Bearer {TOKEN}"}).json()
    open_routes = [
        path
        for path, methods in document["paths"].items()
        for method in methods
        for sent in ("", "Bearer wrong", "Bearer é", f"Basic {TOKEN}")
        if locked.request(method, path, headers={"Authorization": sent}).status_code != 401
    ]
    assert set(open_routes) == {"/healthz"}


def test_the_token_works_under_any_host_name(locked):
    assert locked.post("/articles", json=FERRY, headers={"Authorization": f"Bearer {TOKEN}", "Host": "news.example"}).ok


def test_a_feed_readers_key_opens_only_the_feed(locked):
    feed = locked.get("/status", headers={"Authorization": f"Bearer {TOKEN}"}).json()["feed"]
    key = feed.partition("key=")[2]
    assert TOKEN not in feed
    assert locked.get(feed).ok
    assert key not in locked.get(feed).text
    assert locked.get("/feed.atom", auth=("anyone", TOKEN)).ok
    assert locked.get("/feed.atom?key=wrong").status_code == 401
    assert locked.get(f"/stories?key={key}", headers={"Authorization": f"Bearer {key}"}).status_code == 401
