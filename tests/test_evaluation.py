"""The metrics, the baselines and `samestory eval`."""

import json
import sys
from collections import Counter

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from samestory.article import Article
from samestory.evaluation import baselines
from samestory.evaluation.metrics import intervals, score_pairs, score_stream, tally_choices
from tests.command_line import samestory

FERRY = {
    "title": "Ferry sinks off Tarvin, 3 dead",
    "text": "A ferry carrying 40 people sank off the island of Tarvin in a storm, killing 3, the coast guard said.",
}
RATES = {
    "title": "Central bank of Ostrava raises its key rate",
    "text": "The central bank lifted borrowing costs by half a point to curb inflation, surprising most economists.",
}
MATCH = {
    "title": "青岚队夺得全国排球联赛冠军",
    "text": "青岚队昨晚在决赛中以三比一战胜对手，队史首次夺得全国排球联赛冠军。",
}


def write(path, rows):
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    return path


def stream(path, *items):
    labels = ({"story": story, "verdict": verdict} for _, story, verdict in items)
    return write(path, [item[0] | {"id": str(i), "label": next(labels)} for i, item in enumerate(items)])


def report(*arguments):
    (found,) = samestory("eval", "--baseline", "tfidf", *arguments).lines
    return found


def values(result, system="samestory"):
    return {metric: score["value"] for metric, score in result["scores"][system].items()}


@pytest.fixture
def easy(tmp_path):
    items = (FERRY, "f", "new"), (RATES, "r", "new"), (FERRY, "f", "duplicate"), (MATCH, "m", "new")
    return stream(tmp_path / "easy.jsonl", *items)


@pytest.fixture
def wrong(tmp_path):
    """Labels that the engine is sure to contradict: once by a repeat alert, then by burying a new story."""
    items = (FERRY, "f", "new"), (RATES, "f", "update"), (FERRY, "g", "new"), (FERRY, "f", "duplicate")
    return stream(tmp_path / "wrong.jsonl", *items)


def test_a_stream_is_scored_as_defined():
    verdicts = ["new", "update", "duplicate", "new", "new"]
    labels = [{"story": story, "verdict": verdict} for story, verdict in zip("aaabc", verdicts, strict=True)]
    verdicts = ["new", "new", "duplicate", "duplicate", "rejected"]
    said = [{"story": story, "verdict": verdict} for story, verdict in zip([*"xyxx", None], verdicts, strict=True)]
    precision, recall = (2 / 3 + 1 + 2 / 3 + 1 / 3 + 1) / 5, (2 / 3 + 1 / 3 + 2 / 3 + 1 + 1) / 5
    assert score_stream(labels, said) == pytest.approx(
        {
            "story_f1": 2 * precision * recall / (precision + recall),
            "alert_errors": 60,
            "missed": 40,
            "repeated": 20,
            "duplicate_f1": 2 / 3,
            "buried_pct": 100 / 3,
            "buried_updates_pct": 0,
        }
    )


def test_pairs_without_verdicts_have_one_metric():
    labels = [{"same_story": answer} for answer in (True, True, True, False)]
    said = [{"verdict": verdict} for verdict in ("update", "duplicate", "rejected", "update")]
    assert score_pairs(labels, said) == pytest.approx({"same_story_f1": 2 / 3})


@settings(derandomize=True, max_examples=50, deadline=None)
@given(st.lists(st.tuples(st.sampled_from("abcd"), st.sampled_from("wxyz")), min_size=1, max_size=30))
def test_story_f1_is_b_cubed(rows):
    both, gold, said = Counter(rows), Counter(g for g, _ in rows), Counter(s for _, s in rows)
    precision = np.mean([both[row] / said[row[1]] for row in rows])
    recall = np.mean([both[row] / gold[row[0]] for row in rows])
    found = score_stream([{"story": g} for g, _ in rows], [{"story": s, "verdict": "new"} for _, s in rows])
    assert found["story_f1"] == pytest.approx(2 * precision * recall / (precision + recall))


def test_an_interval_is_as_wide_as_the_number_of_stories_allows():
    tally = tally_choices([True] * 200 + [False] * 200)
    for size in (1, 16):
        margin = 1.96 * np.sqrt(0.25 * size / 400)
        assert intervals(tally, np.arange(400) // size)["accuracy"] == pytest.approx(
            (0.5 - margin, 0.5 + margin), abs=margin / 6
        )


def test_a_baseline_looks_only_back_and_within_the_window():
    rows = np.eye(300)[[*range(298), 0, 1]]
    times = np.array([0.0, np.nan] + [100] * 298)
    nearest, best = baselines.nearest_earlier(rows, times, window=50)
    assert (best[0], best[298], best[299], nearest[299]) == (-np.inf, 0, 1, 1)


def test_the_peers_rows_give_their_packages_own_likeness():
    from datasketch import MinHash
    from simhash import Simhash

    texts = ["a ferry sank off the island in a storm", "a ferry sank off the coast at night"]
    by_name = {baseline.name: baseline.of([Article(text=t) for t in texts]) for baseline in baselines.BASELINES[1:3]}
    found = {name: baselines.likeness(rows[:1], rows[1:])[0] for name, rows in by_name.items()}
    hashes = [Simhash(text.split()) for text in texts]
    sketches = MinHash.bulk([[text[i : i + 5].encode() for i in range(len(text) - 4)] for text in texts])
    expected = {"simhash": 1 - Simhash.distance(*hashes) / 64, "datasketch": MinHash.jaccard(*sketches)}
    assert found == pytest.approx(expected, abs=1e-6)


def test_the_report_defines_its_metrics_and_names_the_labeller(easy):
    found = report(easy, "--labelled-by", "the night desk")
    (result,) = found["results"]
    assert (result["labelled_by"], result["records"], result["worst_errors"]) == (["the night desk"], 4, [])
    for system in ("samestory", "tfidf"):
        assert values(result, system).items() >= {"story_f1": 1, "alert_errors": 0, "duplicate_f1": 1}.items()
    assert values(result)["recall_ceiling"] == 1
    assert found["definitions"].keys() == values(result).keys()
    assert 0 < result["scores"]["tfidf"]["story_f1"]["thresholds"][0] <= 1


def test_lost_news_is_the_worst_error(wrong):
    (result,) = report(wrong, "--errors", "2")["results"]
    listed = [(error["kind"], error["place"], error["other"]) for error in result["worst_errors"]]
    assert listed == [
        ("new story dropped as a duplicate", f"{wrong} line 3", FERRY["title"]),
        ("known story called new", f"{wrong} line 2", FERRY["title"]),
    ]
    assert (values(result)["alert_errors"], result["labelled_by"]) == (50, ["not stated"])


def test_the_ceiling_counts_what_recall_cannot_find(tmp_path):
    items = (FERRY, "f", "new"), (MATCH, "f", "update"), (FERRY, "f", "duplicate")
    (result,) = report(stream(tmp_path / "apart.jsonl", *items))["results"]
    assert values(result)["recall_ceiling"] == 0.5


def test_files_of_one_kind_are_also_scored_together(easy, wrong, tmp_path):
    rows = [{"a": FERRY, "b": b, "label": {"same_story": True}, "labelled_by": "a model"} for b in (FERRY, RATES)]
    *_, pairs, together = report(easy, wrong, write(tmp_path / "pairs.jsonl", rows))["results"]
    assert (values(pairs), pairs["labelled_by"]) == ({"same_story_f1": pytest.approx(2 / 3)}, ["a model"])
    assert (together["files"], values(together)["alert_errors"]) == ([str(easy), str(wrong)], 25)


def test_a_peer_that_is_not_installed_is_said_to_be_missing(easy, monkeypatch):
    monkeypatch.setitem(sys.modules, "simhash", None)
    found = report(easy, "--baseline", "simhash,datasketch")
    assert list(found["results"][0]["scores"]) == ["samestory", "tfidf", "datasketch"]
    assert found["baselines_not_run"] == {"simhash": "simhash is not installed", "encoder": "it was not asked for"}


def test_scoring_leaves_the_users_state_alone(easy, tmp_path, monkeypatch):
    monkeypatch.setenv("SAMESTORY_STATE", str(tmp_path / "live.db"))
    report(easy)
    assert [path.name for path in tmp_path.iterdir()] == [easy.name]


def test_the_table_shows_titles_as_text(tmp_path):
    odd = FERRY | {"title": "[bold]Ferry[/red] \x1b[2J sinks :smile:"}
    path = stream(tmp_path / "[red].jsonl", (odd, "a", "new"), (odd, "b", "new"))
    out = samestory("eval", path, "--baseline", "tfidf", "--format", "table").out
    assert "[bold]Ferry[/red] \ufffd[2J sinks :smile:" in out
    assert "B-cubed F1" in out


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ([], "has no records"),
        ([FERRY], 'line 1: an article of a stream needs "label"'),
        ([FERRY | {"label": {"story": 1, "verdict": "copy"}}], "line 1: the verdict 'copy' is not one of"),
        ([FERRY | {"label": {"story": 1, "verdict": "new"}}, FERRY | {"label": {"story": 1}}], "line 2: either every"),
        ([FERRY | {"label": {"story": 1}}, {"text": "", "label": {"story": 1}}], "line 2: it has neither a title"),
        ([{"a": FERRY, "b": FERRY, "label": "yes"}], "line 1: a pair needs"),
    ],
)
def test_a_faulty_file_is_refused_with_its_place(tmp_path, rows, message):
    result = samestory("eval", write(tmp_path / "labels.jsonl", rows))
    assert (result.status, result.out) == (1, "")
    assert message in result.err


def test_a_misspelt_baseline_is_refused(easy):
    assert "'minhash' is not one of tfidf" in samestory("eval", easy, "--baseline", "minhash").err
