from samestory.evaluation.labelled import read_labelled
from tests.serving import DRUG, FERRY, FERRY_COPY, FERRY_TOLL, LIBRARY, MORNING, serving


def stories_of(site, articles):
    return [decision["story"] for decision in site.write("/articles", articles)]


def test_a_merge_shows_at_once_and_holds_for_later_articles(site):
    ferry, library = stories_of(site, [FERRY, LIBRARY])
    correction = site.write(f"/stories/{library}/merge", {"into": ferry})
    assert (correction["correction"], correction["story"], correction["into"]) == ("merge", library, ferry)
    assert [(story["id"], story["outlets"]) for story in site.read("/stories")["stories"]] == [(ferry, 2)]
    assert stories_of(site, [LIBRARY | {"source": "Meridian"}]) == [ferry]


def test_an_old_link_follows_a_story_through_merges(site):
    ferry, drug, library = stories_of(site, [FERRY, DRUG, LIBRARY])
    site.write(f"/stories/{library}/merge", {"into": drug})
    site.write(f"/stories/{drug}/merge", {"into": ferry})
    assert site.read(f"/stories/{library}")["id"] == ferry


def test_a_split_article_is_a_story_of_its_own(site):
    ferry, *_ = stories_of(site, [FERRY, FERRY_COPY, FERRY_TOLL])
    own = site.write("/articles/1/split")["into"]
    assert {story["id"]: story["articles"] for story in site.read("/stories")["stories"]} == {ferry: 2, own: 1}
    assert [(item["id"], item["correction"]) for item in site.read(f"/stories/{own}")["timeline"]] == [("f2", "split")]


def test_an_impossible_correction_is_refused_and_not_recorded(site):
    (ferry,) = stories_of(site, [FERRY])
    assert site.post(f"/stories/{ferry}/merge", json={"into": "none"}).status_code == 404
    assert site.post(f"/stories/{ferry}/merge", json={"into": ferry}).status_code == 422
    assert site.post(f"/stories/{ferry}/merge", json=[]).status_code == 422
    assert site.post("/articles/5/split").status_code == 404
    assert site.read("/corrections")["corrections"] == []


def test_corrections_are_records_that_outlast_a_restart_and_export_as_labels(tmp_path):
    with serving(state=str(tmp_path / "news.db")) as site:
        ferry, _, drug, _, library = stories_of(site, MORNING)
        merge = site.write(f"/stories/{library}/merge", {"into": drug})
        cursor = site.read("/corrections")["next"]
        split = site.write("/articles/3/split")
    (tmp_path / "news.db.index").unlink()
    with serving(state=str(tmp_path / "news.db")) as site:
        assert site.read("/corrections")["corrections"] == [merge, split]
        assert site.read("/corrections", after=cursor)["corrections"] == [split]
        (tmp_path / "labels.jsonl").write_bytes(site.get("/labels.jsonl").content)
    labelled = read_labelled(tmp_path / "labels.jsonl")
    assert [article.text for article in labelled.articles] == [article["text"] for article in MORNING]
    assert [label["story"] for label in labelled.labels] == [ferry, ferry, drug, split["into"], drug]


def test_stories_that_nobody_corrected_are_not_labels(morning):
    assert morning.get("/labels.jsonl").content == b""


def test_related_stories_offer_the_look_alike(site):
    other = {name: DRUG[name].replace("澜汀制药", "岭禾生物").replace("LT-2041", "LH-77") for name in DRUG} | {
        "id": "d2"
    }
    _, drug, look_alike = stories_of(site, [FERRY, DRUG, other])
    assert site.read(f"/stories/{drug}/related")["stories"][0]["id"] == look_alike != drug
