import json

import pytest

from tests.command_line import DEMO, parsed, samestory

RECORDS = parsed(DEMO.read_text("utf-8"))
FLASH, FULL, OTHER = RECORDS[23], RECORDS[24], RECORDS[0]


def test_an_article_is_a_file_an_object_or_its_text(tmp_path):
    (tmp_path / "a.txt").write_text(FULL["text"])
    for a in (tmp_path / "a.txt", json.dumps({"body": FULL["text"]}), FULL["text"]):
        assert samestory("compare", a, FULL["text"]).lines[0]["verdict"] == "duplicate"


def test_people_are_shown_the_verdict_and_what_changed():
    shown = samestory("compare", json.dumps(RECORDS[5]), json.dumps(RECORDS[13]), "--format", "table").out
    assert shown.startswith("update: ")
    assert "8人" in shown


def test_each_pair_is_judged_on_its_own_and_a_bad_one_costs_only_itself(tmp_path):
    pairs = [{"a": FLASH, "b": FULL}, {"a": FULL, "b": FLASH}, {"a": FULL}, {"a": OTHER, "b": FULL}]
    (tmp_path / "pairs.jsonl").write_text("\n".join(map(json.dumps, pairs)))
    decisions = samestory("compare", "--pairs", tmp_path / "pairs.jsonl").lines
    assert [decision["verdict"] for decision in decisions] == ["update", "duplicate", "rejected", "new"]
    assert "pairs.jsonl line 3" in decisions[2]["error"]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["missing.txt", "Ferry sinks"], "missing.txt: no such file"),
        ([DEMO, "Ferry sinks"], "must hold one article"),
        (["Ferry sinks"], "give either two articles"),
    ],
)
def test_a_mistake_is_not_taken_for_an_article(arguments, cause):
    result = samestory("compare", *arguments)
    assert result.status
    assert cause in result.err
