import feedparser
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.serving import DRUG, FERRY, FERRY_COPY, FERRY_TOLL, LIBRARY, unrelated

F, D, L = FERRY["title"], DRUG["title"], LIBRARY["title"]


def test_stories_come_newest_first_with_their_counts(morning):
    library, ferry, drug = morning.read("/stories")["stories"]
    assert [story["title"] for story in (library, ferry, drug)] == [L, F, D]
    assert (ferry["articles"], ferry["outlets"], ferry["updates"]) == (3, 2, 1)
    assert ferry["outlet_names"] == ["Harbour Wire", "Meridian"]
    assert ferry["last_update"]["id"] == "f3"


@pytest.mark.parametrize(
    ("query", "titles"),
    [
        ({"order": "started"}, [L, D, F]),
        ({"order": "outlets", "limit": 1}, [F]),
        ({"min_outlets": 2}, [F]),
        ({"has": "update"}, [F]),
        ({"has": "reversal"}, []),
        ({"outlet": "meridian"}, [F]),
        ({"outlet": "Meridian", "q": "captain"}, []),
        ({"since": "2026-03-09T17:00:00+08:00", "until": "2026-03-09T09:45:00"}, [D]),
        ({"q": "瘤"}, [D]),
        ({"q": "制药"}, [D]),
        ({"q": "瀾汀製藥"}, [D]),
        ({"q": "药制"}, []),
        ({"q": "告公"}, []),  # The text has 公告，公司.
        ({"q": "公告，公司"}, [D]),
        ({"q": "ｌｔ－２０４１注射"}, [D]),
        ({"q": "FERRIES"}, [F]),
        ({"q": "ferry library"}, []),
        ({"q": "ferry OR library"}, [L, F]),
        ({"q": "ferry OR library -petition"}, [F]),
        ({"q": '"tern island"'}, [F]),
        ({"q": '"island tern"'}, []),
        ({"q": "north*"}, [L]),
        ({"q": "!!!"}, []),
    ],
)
def test_filters_and_search(morning, query, titles):
    assert morning.titles(**query) == titles


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(['"', "*", "-", " ", "OR", "NOT", "NEAR(", ":", "^", "\0", "药", "ferry", "'", "\\"])))
def test_no_query_is_an_error(morning, parts):
    assert set(morning.titles(q="".join(parts))) <= {F, D, L}


def test_a_search_quotes_the_passage_that_it_found(morning):
    assert "captain" in morning.read("/stories", q="captain")["stories"][0]["lead"]
    assert [item["id"] for item in morning.read("/search", q="captain")] == ["f3"]


def test_a_quoted_passage_cuts_no_figure_in_half(site):
    site.write("/articles", {"title": "市值", "text": "早" * 70 + "蒸发12345亿" + "元" * 27 + "仅次于"})
    assert site.read("/stories", q="仅次于")["stories"][0]["lead"].startswith("…12345亿")


def test_pages_hold_every_story_once_though_their_times_are_equal(site):
    site.write("/articles", unrelated(7))
    seen, after = [], None
    for size in (3, 3, 1):
        page = site.read("/stories", limit=3, after=after)
        assert len(page["stories"]) == size
        seen, after = seen + page["stories"], page["next"]
    assert (len({story["id"] for story in seen}), after) == (7, None)


def test_a_timeline_folds_copies_and_shows_what_an_update_changed(morning):
    story = morning.read(f"/stories/{morning.decisions[0]['story']}")
    original, update = story["timeline"]
    assert [(copy["id"], copy["against"]) for copy in original["copies"]] == [("f2", 0)]
    assert (update["id"], story["first"]) == ("f3", 0)
    assert update["changes"] == morning.decisions[3]["changes"] != []


def test_first_is_by_publication_and_not_by_arrival(site):
    decisions = site.write("/articles", [FERRY_COPY, FERRY])
    story = site.read(f"/stories/{decisions[0]['story']}")
    assert (story["first"], story["outlet_names"]) == (1, ["Harbour Wire", "Meridian"])


def test_a_date_with_no_hour_does_not_make_an_outlet_first(site):
    decisions = site.write("/articles", [FERRY, FERRY_COPY | {"published": "2026-03-09"}])
    assert site.read(f"/stories/{decisions[0]['story']}")["first"] is None


def test_editions_of_a_site_are_one_outlet(site):
    urls = ("https://www.wire.example/1", "https://m.wire.example/1")
    site.write("/articles", [FERRY | {"id": url, "source": None, "url": url} for url in urls])
    assert site.read("/outlets") == [{"name": "wire.example", "articles": 2}]


@pytest.mark.parametrize("date", ["3102-01-01T00:00:00Z", "0086-01-01T00:00:00Z", None])
def test_a_wrong_date_neither_pins_nor_sinks_a_story(site, date):
    for article in (FERRY, DRUG | {"published": date}, LIBRARY):
        site.write("/articles", article)
    assert site.titles() == [L, D, F]
    assert not site.read("/articles/1")["dated"]


def test_volume_counts_each_verdict_in_its_bar(morning):
    volume = morning.read("/volume")
    busy = {bar["start"][11:16]: (bar["new"], bar["update"], bar["duplicate"]) for bar in volume["bars"]}
    assert volume["seconds"] == 300
    assert {start: counts for start, counts in busy.items() if any(counts)} == {
        "08:20": (1, 0, 0),
        "08:25": (0, 0, 1),
        "09:00": (1, 0, 0),
        "09:45": (0, 1, 0),
        "10:30": (1, 0, 0),
    }
    assert sum(bar["new"] for bar in morning.read("/volume", q="ferry")["bars"]) == 1
    assert morning.read("/volume", hours=1)["bars"][0]["start"] == "2026-03-09T09:30:00Z"


def test_the_feed_has_one_entry_for_each_story_and_a_copy_changes_none(site):
    def entries():
        feed = feedparser.parse(site.get("/feed.atom").content)
        assert (feed.bozo, feed.version) == (False, "atom10")
        return [(entry.id, entry.title, entry.link, entry.updated) for entry in feed.entries]

    site.write("/articles", FERRY)
    (before,) = entries()
    assert before[1:3] == (F, FERRY["url"])
    site.write("/articles", FERRY_COPY)
    assert entries() == [before]
    site.write("/articles", FERRY_TOLL)
    assert entries() == [(*before[:3], "2026-03-09T09:45:00+00:00")]


@pytest.mark.parametrize("url", ["javascript:alert(1)", " JaVaScRiPt:alert(1)", "data:text/html,x", "//x.example"])
def test_markup_and_unsafe_links_reach_neither_the_stories_nor_the_feed(site, url):
    text = "<p>Plain \x0b\x01words &amp; more</p><script>alert(1)</script>"
    site.write("/articles", {"title": "<b>Bold</b> claim\ufffe", "text": text, "url": url, "source": "A\x02"})
    (story,) = site.read("/stories")["stories"]
    assert (story["title"], story["lead"], story["url"]) == ("Bold claim", "Plain words & more", None)
    feed = feedparser.parse(site.get("/feed.atom").content)
    assert not feed.bozo
    assert all(link.href.startswith(site.url) for link in feed.entries[0].links)
    assert site.read("/articles/0")["article"]["text"] == text


@pytest.mark.parametrize(
    ("path", "status", "cause"),
    [
        ("/stories/none", 404, "'none'"),
        ("/articles/99", 404, "99"),
        ("/articles/99999999999999999999", 422, "sequence"),
        ("/stories?after=x", 422, "after"),
        ("/stories?order=best", 422, "order"),
        ("/stories?minoutlets=3", 422, "minoutlets"),
        ("/volume?since=soon", 422, "since"),
    ],
)
def test_a_bad_request_names_its_cause(morning, path, status, cause):
    response = morning.get(path)
    assert response.status_code == status
    assert cause in response.json()["detail"]
