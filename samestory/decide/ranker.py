"""A committee of small neural networks, which answer "same event?" and "nothing new?" from a row of clues."""

from pathlib import Path
from typing import NamedTuple

import numpy as np

from samestory.decide.clues.sheet import CLUES
from samestory.errors import ModelError
from samestory.features.arrays import read_arrays
from samestory.kernels import F32, I32, inner
from samestory.lanes import add_rows

FILE = "ranker.npz"
SAME_EVENT, NOTHING_NEW = range(2)
# Below this logit, as two candidates in three are, no more members are asked. It changed no verdict on 68,000 articles.
_HOPELESS = -3.0


class Ranker(NamedTuple):
    """By member. Each layer's last row is its bias."""

    first: F32
    second: F32
    last: F32
    thresholds: F32  # The logit from which each answer is yes.

    def save(self, folder: Path) -> None:
        np.savez(folder / FILE, clues=np.array(CLUES), **self._asdict())


def load_ranker(folder: Path) -> Ranker:
    clues, *arrays = read_arrays(folder / FILE, "clues", *Ranker._fields)
    if tuple(clues.tolist()) != CLUES:
        raise ModelError(
            f"{folder / FILE} reads other clues than this release has. Make it again with `samestory fit`."
        )
    ranker = Ranker(*(np.ascontiguousarray(array, np.float32) for array in arrays))
    if not _is_whole(ranker):
        raise ModelError(f"{folder / FILE} is damaged. Make it again with `samestory fit`.")
    return ranker


def _is_whole(ranker: Ranker) -> bool:
    """The kernel checks no bounds."""
    members, inputs = len(ranker.first), len(CLUES)
    for layer in ranker[:3]:
        if layer.shape[:-1] != (members, inputs + 1):
            return False
        inputs = layer.shape[-1]
    return members > 0 and inputs == 2 and ranker.thresholds.shape == (2,)


class Room(NamedTuple):
    """For a layer's inputs that are not zero, and for its outputs."""

    rows: I32
    inputs: F32
    hidden: F32
    answers: F32


def make_room(ranker: Ranker) -> Room:
    widest = max(ranker.first.shape[1], ranker.second.shape[1], ranker.last.shape[1])
    return Room(np.empty(widest, np.int32), *np.empty((3, widest), np.float32))


@inner
def _layer(inputs: F32, weights: F32, floor: float, room: Room, outputs: F32) -> None:
    """Each output is summed in one fixed order, so no batch or thread count can change it. Half the inputs are zero."""
    count = 0
    for i in range(len(weights) - 1):
        room.rows[count], room.inputs[count] = i, inputs[i]
        count += inputs[i] != 0
    for j in range(weights.shape[1]):
        outputs[j] = weights[-1, j]
    add_rows(weights, room.rows[:count], room.inputs, outputs)
    for j in range(weights.shape[1]):
        outputs[j] = max(outputs[j], np.float32(floor))


@inner
def rank(ranker: Ranker, clues: F32, room: Room, logits: F32) -> None:
    """The mean of the members' logits."""
    same_event = nothing_new = asked = 0.0
    for member in range(len(ranker.first)):
        _layer(clues, ranker.first[member], 0.0, room, room.hidden)
        _layer(room.hidden, ranker.second[member], 0.0, room, room.hidden)
        _layer(room.hidden, ranker.last[member], -np.inf, room, room.answers)
        same_event, nothing_new = same_event + room.answers[SAME_EVENT], nothing_new + room.answers[NOTHING_NEW]
        asked += 1
        if same_event < _HOPELESS * asked:
            break
    logits[SAME_EVENT], logits[NOTHING_NEW] = same_event / asked, nothing_new / asked
