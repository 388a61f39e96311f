from shutil import copytree

import numpy as np
import pytest

from samestory import Detector
from samestory.decide.clues.sheet import CLUES
from samestory.decide.ranker import make_room, rank
from samestory.errors import ModelError
from samestory.kernels import kernel
from samestory.model import DEFAULT_FOLDER, load_model


@kernel
def ranked(ranker, clues, room, logits):
    rank(ranker, clues, room, logits)


def plain_logits(ranker, clues):
    answers = []
    for first, second, last in zip(*ranker[:3], strict=True):
        hidden = np.maximum(np.append(clues, 1) @ first, 0)
        answers.append(np.append(np.maximum(np.append(hidden, 1) @ second, 0), 1) @ last)
        if np.mean(answers, 0)[0] < -3:
            break
    return np.mean(answers, 0), len(answers)


def test_the_kernel_gives_the_mean_of_the_members_that_are_asked():
    ranker, chance, asked = load_model().ranker, np.random.default_rng(0), set()
    for _ in range(300):
        clues = (chance.normal(0.3, 1, len(CLUES)) * (chance.random(len(CLUES)) < 0.7)).astype(np.float32)
        logits, (expected, members) = np.empty(2, np.float32), plain_logits(ranker, clues)
        ranked(ranker, clues, make_room(ranker), logits)
        assert logits == pytest.approx(expected, abs=1e-3)
        asked.add(members)
    assert asked == {1, 2, 3}


@pytest.mark.parametrize("layer", ["first", "second", "last", "thresholds"])
def test_a_ranker_whose_layers_do_not_fit_is_refused(tmp_path, layer):
    ranker, folder = load_model().ranker, copytree(DEFAULT_FOLDER, tmp_path / "model")
    ranker._replace(**{layer: getattr(ranker, layer)[..., 1:]}).save(folder)
    with pytest.raises(ModelError, match=r"ranker.npz is damaged"):
        Detector(model=folder)
