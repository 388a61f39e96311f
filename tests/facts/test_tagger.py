import random

import numpy as np
import pytest

from samestory.article import Article
from samestory.errors import ModelError
from samestory.features.batch import NAME, PLACE
from samestory.features.facts import FactFinder
from samestory.features.facts.tagger import FILE, LOCATION, ORGANISATION, PERSON, Tagger
from samestory.fitting.mining import Example, mine
from samestory.fitting.tagger import fit_tagger
from samestory.model import DEFAULT_FOLDER
from tests.facts.reading import read


def test_a_fitted_tagger_finds_new_names_by_their_context(tmp_path):
    chance = random.Random(0)

    def word():
        return "".join(chance.choices("bdklmnrt")[0] + chance.choice("aiou") for _ in range(3)).title()

    pairs = [(word(), word()) for _ in range(300)]
    labelled = [
        Example(Article(title=f"they thanked {who} near {where}"), {who: PERSON, where: LOCATION}, True)
        for who, where in pairs
    ]
    fit_tagger(labelled, [], tmp_path)
    found = read("they thanked Zevux near Wexyz", finder=FactFinder(tmp_path))
    assert (found.texts(NAME), found.texts(PLACE)) == (["Zevux"], ["Wexyz"])


def test_wording_gives_names_away():
    articles = [
        Article(text="珞岚科技(600999.SH)公告，董事长周启岚表示订单充足。"),
        Article(text="晚间公告称，珞岚科技涨停。"),
        Article(title="HARBOLT CUTS JOBS", text="Harbolt Pumps Inc said it cut jobs."),
    ]
    first, second, third = (example.names for example in mine(articles))
    assert first == {"珞岚科技": ORGANISATION, "周启岚": PERSON}
    assert second == {"珞岚科技": ORGANISATION}
    assert third == dict.fromkeys(["Harbolt", "Harbolt Pumps", "Harbolt Pumps Inc"], ORGANISATION)


@pytest.mark.parametrize(
    "damage",
    [{"version": 2}, {"parts": np.ones(16, np.uint32)}, {"weights": np.zeros((100, 8), np.int8)}, {"parts": 1.5}],
)
def test_a_damaged_or_later_file_is_refused(tmp_path, damage):
    with np.load(DEFAULT_FOLDER / FILE) as arrays:
        np.savez(tmp_path / FILE, **{**arrays, **damage})
    with pytest.raises(ModelError, match=FILE):
        Tagger.load(tmp_path)
