import json
import sys

import pytest

from samestory import Settings
from samestory.cli import main
from samestory.evaluation.labelled import read_labelled
from samestory.evaluation.reporting import evaluate
from tests.tracing.news import ALL, BANK, FERRY, ORCHARD, OWN, QUAKE, sentence

COPY = {"id": "copy", "text": FERRY["text"].replace(" 3 ", " 7 ") + " " + OWN}


def write(path, *records):
    path.write_text("".join(json.dumps(record) + "\n" for record in records))
    return path


@pytest.fixture
def samestory(tmp_path, monkeypatch, capfd):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("COLUMNS", "240")
    write(tmp_path / "archive.jsonl", *ALL)
    write(tmp_path / "copy.jsonl", COPY)

    def run(*arguments, status=0):
        monkeypatch.setattr(sys, "argv", ["samestory", *arguments])
        with pytest.raises(SystemExit) as stopped:
            main()
        printed = capfd.readouterr()
        assert stopped.value.code == status, printed.err
        return printed

    return run


def lines(printed):
    return [json.loads(line) for line in printed.out.splitlines()]


def test_trace_writes_a_line_for_each_record(samestory, tmp_path):
    write(tmp_path / "today.jsonl", COPY, {"id": "empty", "text": ""}, {"id": "own", "text": OWN})
    copy, empty, own = lines(samestory("trace", "--against", "archive.jsonl", "today.jsonl"))
    assert (copy["id"], [source["id"] for source in copy["sources"]], len(copy["sentences"])) == ("copy", ["ferry"], 4)
    assert copy["sources"][0]["share"] + copy["original"] == pytest.approx(1)
    assert empty["error"].startswith("today.jsonl line 2")
    assert own["sources"] == []


def test_files_a_kept_archive_and_live_state_agree(samestory):
    assert "added 5" in samestory("index", "kept", "archive.jsonl").err
    assert "added 0; kept has 5" in samestory("index", "kept", "archive.jsonl").err
    samestory("run", "archive.jsonl", "--state", "news.db")
    assert "added 5" in samestory("index", "from-state", "--state", "news.db").err
    samestory("index", "kept", "--rebuild")
    places = [("--against", name) for name in ("archive.jsonl", "kept", "from-state")] + [("--state", "news.db")]
    traced = [lines(samestory("trace", *place, "copy.jsonl"))[0]["sentences"] for place in places]
    assert traced[0][0]["source"]["id"] == "ferry"
    assert traced == [traced[0]] * 4
    for place in places:
        (hit,) = lines(samestory("similar", *place, "--top", "1", "ferry reef"))
        assert (hit["query"], hit["rank"], hit["id"]) == ("query", 1, "ferry")


def test_the_terminal_shows_both_texts_and_obeys_nothing_in_them(samestory, tmp_path):
    write(tmp_path / "copy.jsonl", COPY | {"title": "\x1b[2J[bold]Ferry lost"})
    shown = samestory("trace", "--against", "archive.jsonl", "copy.jsonl", "--format", "table").out
    (row,) = [line for line in shown.splitlines() if "coastguard" in line]
    assert row.index("said 3 passengers") < row.index("said 7 passengers")
    assert "figure changed: 3" in shown
    assert "[bold]Ferry lost" in shown
    assert "\x1b" not in shown


def test_compare_shows_the_alignment_and_the_facts(samestory):
    shown = samestory("compare", FERRY["text"], COPY["text"].replace(sentence(FERRY, 2), ""), "--format", "table").out
    assert "figure changed: 3" in shown
    assert any("voyage recorder" in line and "only in A" in line for line in shown.splitlines())
    assert any("lighthouse" in line and "only in B" in line for line in shown.splitlines())
    assert any(line.strip().startswith("figures") and line.count("212") == 2 for line in shown.splitlines())


def test_similar_shows_reasons_on_a_terminal(samestory):
    shown = samestory("similar", "--against", "archive.jsonl", "copy.jsonl", "--format", "table").out
    assert "Ferry sinks off Port Alden · Harbour Times" in shown
    assert "shared terms: " in shown


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        (["trace", "copy.jsonl"], 2, "--against"),
        (["trace", "--against", "absent.jsonl", "copy.jsonl"], 1, "absent.jsonl"),
        (["similar", "--state", "absent.db", "ferry"], 1, "no state file absent.db"),
        (["index", "archive.jsonl", "copy.jsonl"], 1, "archive.jsonl is not an archive"),
    ],
)
def test_a_mistake_is_named_and_leaves_nothing_behind(samestory, tmp_path, arguments, status, message):
    assert message in samestory(*arguments, status=status).err
    assert sorted(path.name for path in tmp_path.iterdir()) == ["archive.jsonl", "copy.jsonl"]


def score(path):
    (result,) = evaluate([read_labelled(path)], Settings(), baselines=["tfidf"]).results
    return {name: [score.value for score in scores.values()] for name, scores in result.scores.items()}, result


def test_eval_scores_a_tracing_set(tmp_path):
    pairs = [
        (sentence(article, 0), "Reports say: " + sentence(article, 0)) for article in (FERRY, BANK, QUAKE, ORCHARD)
    ]
    pairs.append((sentence(BANK, 1), OWN))  # Hidden, but nothing like its "rewrite".
    scores, result = score(write(tmp_path / "set.jsonl", *({"s1": a, "s2": b} for a, b in pairs)))
    assert scores["samestory"] == [pytest.approx(2 * 2 / (3 + 2))]
    assert scores["tfidf"][0] >= 0.8
    assert result.error_counts == {"source not found": 1}


def test_eval_scores_triplets(tmp_path):
    a, near, far = FERRY["text"], FERRY["title"], BANK["text"]
    triplets = [(a, near, far, "B"), (a, far, near, "C"), (BANK["title"], a, far, "C"), (a, near, far, "C")]
    scores, result = score(
        write(tmp_path / "set.jsonl", *({"A": a, "B": b, "C": c, "label": y} for a, b, c, y in triplets))
    )
    assert scores == {"samestory": [0.75], "tfidf": [0.75]}
    assert [mistake.place[-6:] for mistake in result.worst_errors] == ["line 4"]
