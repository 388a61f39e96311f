import http.client
import json
import re
from concurrent.futures import ThreadPoolExecutor

import pytest

from samestory import Detector
from tests.serving import DRUG, FERRY, FERRY_COPY, FERRY_TOLL, MORNING, Site, serving


def test_one_article_gives_one_decision_and_a_list_a_list(site):
    assert site.write("/articles", FERRY)["verdict"] == "new"
    assert [decision["verdict"] for decision in site.write("/articles", [FERRY_COPY])] == ["duplicate"]
    assert site.write("/articles", []) == []


def test_decisions_are_those_of_the_library(morning):
    with Detector() as detector:
        expected = [(d.id, d.verdict, d.story) for d in detector.add_many(MORNING)]
    assert [(d["id"], d["verdict"], d["story"]) for d in morning.decisions] == expected


def test_an_article_sent_again_is_replayed_and_not_counted(site):
    assert [site.write("/articles", FERRY)["replayed"] for _ in range(2)] == [False, True]
    assert site.read("/status")["articles"] == 1


def test_a_bad_item_is_rejected_in_its_place(site):
    first, bad, worse, last = site.write("/articles", [FERRY, {"id": "x"}, 7, DRUG])
    assert [d["verdict"] for d in (first, bad, worse, last)] == ["new", "rejected", "rejected", "new"]
    assert bad["error"].startswith("item 2")


def test_bodies_have_the_names_and_dates_of_files():
    with serving(timezone="Asia/Shanghai") as site:
        site.write(
            "/articles", {"标题": DRUG["title"], "正文": DRUG["text"], "发布时间": "2026年3月9日 17:00", "来源": "海岸"}
        )
        (story,) = site.read("/stories")["stories"]
    assert (story["title"], story["started"], story["outlet_names"]) == (
        DRUG["title"],
        "2026-03-09T09:00:00Z",
        ["海岸"],
    )


def test_a_file_from_chinese_excel_is_read(site):
    table = f"标题,正文\r\n{DRUG['title']},{DRUG['text']}\r\n{DRUG['title']},{DRUG['text']}\r\n".encode("gb18030")
    counts = site.post("/files?name=快讯.csv", data=table).json()
    assert (counts["new"], counts["duplicate"], counts["rejected"]) == (1, 1, 0)
    assert site.titles() == [DRUG["title"]]


@pytest.mark.parametrize(
    ("body", "cause"), [(b"", "empty"), (b'{"title": ', "broken JSON"), ('{"title": "新闻"}'.encode("gbk"), "utf-8")]
)
def test_an_unreadable_body_is_refused_with_its_cause(morning, body, cause):
    response = morning.post("/articles", data=body)
    assert response.status_code == 400
    assert cause in response.json()["detail"]


def test_a_form_is_refused_and_not_read_as_a_table(morning):
    assert morning.post("/files", files={"file": ("news.csv", "title,text\nA title,A text\n")}).status_code == 415


def test_a_body_that_declares_too_much_is_refused_unread(morning):
    connection = http.client.HTTPConnection(morning.url.removeprefix("http://"), timeout=60)
    connection.request("POST", "/articles", headers={"Content-Length": str(2**30)})
    response = connection.getresponse()
    assert (response.status, json.load(response)["detail"]) == (413, "the body is longer than 16 MB; send it in parts")
    connection.close()


def test_too_much_in_chunks_or_too_many_records_decides_nothing(morning):
    assert morning.post("/articles", data=(b" " * 2**20 for _ in range(17))).status_code == 413
    assert morning.post("/articles", json=[{"title": "a"}] * 50_001).status_code == 413
    assert morning.read("/status")["articles"] == len(MORNING)


def test_copies_posted_at_once_give_one_new(site):
    def post(n):
        with Site(site.url) as own:
            return own.write("/articles", FERRY | {"source": f"outlet {n}", "url": None})["verdict"]

    with ThreadPoolExecutor(8) as pool:
        assert sorted(pool.map(post, range(16))) == ["duplicate"] * 15 + ["new"]
    assert [story["outlets"] for story in site.read("/stories")["stories"]] == [16]


def test_compare_judges_a_pair_on_its_own_and_stores_nothing(morning):
    assert morning.write("/compare", {"a": FERRY, "b": FERRY_TOLL})["verdict"] == "update"
    assert morning.write("/compare", {"a": DRUG["text"], "b": FERRY})["verdict"] == "new"
    assert morning.read("/status")["articles"] == len(MORNING)
    assert morning.post("/compare", json={"a": FERRY, "b": {}}).json()["detail"].startswith("b: ")


def test_align_marks_the_changed_figure(morning):
    later = morning.write("/align", {"a": FERRY, "b": FERRY_TOLL})["b"]
    assert {FERRY_TOLL[s["field"]][mark["start"] : mark["end"]] for s in later for mark in s["marks"]} == {
        "seven dead",
        "seven people",
    }
    assert [s["text"] for s in later if not s["source"]] == ["Police have detained the captain."]


def test_trace_and_similar_see_what_was_just_posted(site):
    site.write("/articles", FERRY)
    assert site.write("/trace", DRUG["text"])["sources"] == []
    site.write("/articles", DRUG)
    assert [source["id"] for source in site.write("/trace", DRUG["text"])["sources"]] == ["d1"]
    assert site.write("/similar", "ferry capsized near Port Ansel")[0]["id"] == "f1"


def test_metrics_count_the_verdicts(morning):
    counts = [
        line for line in morning.get("/metrics").text.splitlines() if 'verdict="new"' in line and "_total" in line
    ]
    assert [float(line.split()[-1]) for line in counts] == [3]


def test_every_reference_in_the_openapi_document_resolves(morning):
    response = morning.get("/openapi.json")
    named = set(re.findall(r"#/components/schemas/([\w-]+)", response.text))
    assert {"Article", "Decision"} <= named <= response.json()["components"]["schemas"].keys()
