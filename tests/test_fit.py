import random

import orjson
import pytest

from samestory import Detector, Settings
from samestory.errors import StateError
from samestory.migration import migrate
from tests.command_line import DEMO, samestory
from tests.newsroom import FIRE


def written(path, records):
    path.write_bytes(b"\n".join(map(orjson.dumps, records)))
    return path


def berths(seed, count):
    """A desk that follows a ship, not a day's call, files all of one ship's calls as one story."""
    chance = random.Random(seed)
    for _ in range(count):
        ship = "".join(chance.choices("bdfgkmptvz", k=8)).title()
        calls = [
            {"text": f"{ship} {chance.choice(['loaded', 'awaits'])} {cargo} at berth {chance.randint(1, 99)}."}
            for cargo in chance.sample(["frozen fish", "steel coils", "timber", "used cars", "cement", "wheat"], 2)
        ]
        days = [{"published": f"2024-03-0{day}T10:00:00Z"} for day in (1, 6)]
        yield {"a": calls[0] | days[0], "b": calls[1] | days[1], "label": {"verdict": "update"}}


def test_a_fitted_model_knows_the_corpus_and_state_tells_the_two_apart(tmp_path, caplog):
    folder, state = tmp_path / "mine", tmp_path / "news.db"
    corpus = written(
        tmp_path / "corpus.jsonl", [{"text": f"Zorvexine trial number {n} enrols."} for n in range(9)] + [{}]
    )
    fitted = samestory("fit", corpus, DEMO, "-o", folder)
    assert (fitted.status, "2 unusable records" in caplog.text) == (0, True)
    assert "zorvexine" in Detector(model=folder).model.vocabulary.words

    with Detector(state=str(state)) as detector:
        story = detector.add(FIRE).story
    with pytest.raises(StateError, match="samestory migrate"):
        Detector(state=str(state), model=folder)
    moved = Settings.of(state=str(tmp_path / "moved.db"), model=folder)
    migrate(Settings.of(state=str(state)), moved)
    with Detector(moved) as detector:
        assert detector.add(FIRE).story == story


def test_labels_teach_the_ranker_a_desks_own_idea_of_a_story(tmp_path):
    assert samestory("fit", "--labels", written(tmp_path / "l.jsonl", berths(0, 300)), "-o", tmp_path / "m").status == 0
    unseen = [(pair["a"], pair["b"]) for pair in berths(1, 50)]
    before, after = (
        sum(outcome.verdict == "update" for outcome in Detector(model=model).compare_many(unseen))
        for model in (None, tmp_path / "m")
    )
    assert before < 25
    assert after > 45


def test_fit_overwrites_no_model_and_leaves_nothing_when_it_fails(tmp_path):
    (tmp_path / "notes.txt").touch()
    assert "exists" in samestory("fit", DEMO, "-o", tmp_path).err
    assert "needs at least" in samestory("fit", DEMO, "--from-scratch", "-o", tmp_path / "m").err
    assert [path.name for path in tmp_path.iterdir()] == ["notes.txt"]
