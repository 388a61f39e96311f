"""jieba's dictionary and its model of unknown words, read from jieba's own files into flat arrays."""

import pickle
from collections.abc import Sequence
from functools import cache
from importlib.util import find_spec
from math import exp, log
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from samestory.features.characters import to_codes
from samestory.features.languages.zh.routes import STEPS, add_word, best_route, make_route
from samestory.kernels import F64, I64, U32, kernel

STATES = "BEMS"  # A character begins a word, ends it, is in its middle, or stands single.
_NEVER = -3.14e100  # jieba's logarithm of zero.
_FIRST_IDEOGRAPH = 0x3007
_MOST_FREQUENT = 10**12


class Dictionary(NamedTuple):
    slots: I64  # A hash table of every word and prefix; see routes.py.
    total: int  # The weight of all words together.
    opening: F64  # Log probabilities: by state,
    moves: F64  # by state and next state,
    emissions: F64  # and by code point of the basic plane and state.


def load_dictionary(added: Sequence[tuple[str, int | None]]) -> Dictionary:
    """As in jieba, a word added without a frequency gets just enough to be kept whole, and one with 0 is removed."""
    if not added:
        return _standard()
    dictionary, total = _read(sum(len(word) for word, _ in added))
    for word, frequency in added:
        if frequency is None:
            score = best_route(dictionary.slots, round(STEPS * log(total)), to_codes(word), make_route(len(word)))
            frequency = min(int(total * exp(score / STEPS) * 1.0001) + 1, _MOST_FREQUENT)  # A hair more, for rounding.
        total += _add_lines(dictionary.slots, to_codes(f"{word} {frequency}\n"))
    return dictionary._replace(total=round(STEPS * log(total)))


@cache
def _standard() -> Dictionary:
    return _read(0)[0]


def _read(spare_characters: int) -> tuple[Dictionary, int]:
    """Also the sum of the frequencies. Importing jieba would take longer than all of this."""
    spec: Any = find_spec("jieba")
    folder = Path(spec.origin).parent
    lines = to_codes((folder / "dict.txt").read_bytes().decode().rstrip() + "\n")
    # There are half as many prefixes as characters.
    slots = np.zeros(np.count_nonzero(lines >= _FIRST_IDEOGRAPH) + 2 * spare_characters, np.int64)
    total = _add_lines(slots, lines)
    opening, moves, emitted = (
        pickle.loads((folder / "finalseg" / f"prob_{name}.p").read_bytes()) for name in ("start", "trans", "emit")
    )
    emissions = np.full((0x10000, len(STATES)), _NEVER)
    for column, state in enumerate(STATES):
        emissions[to_codes("".join(emitted[state])), column] = list(emitted[state].values())
    return Dictionary(
        slots,
        round(STEPS * log(total)),
        np.array([opening[state] for state in STATES]),
        np.array([[moves[state].get(following, _NEVER) for following in STATES] for state in STATES]),
        emissions,
    ), total


@kernel
def _add_lines(slots: I64, lines: U32) -> int:
    """Each line is a word, a space and a frequency, then anything and a newline. Return the sum of the frequencies."""
    at = total = 0
    while at < len(lines):
        start, frequency = at, 0
        while lines[at] != ord(" "):
            at += 1
        word, at = lines[start:at], at + 1
        while ord("0") <= lines[at] <= ord("9"):
            frequency, at = 10 * frequency + lines[at] - ord("0"), at + 1
        add_word(slots, word, frequency)
        total += frequency
        while lines[at] != ord("\n"):
            at += 1
        at += 1
    return total
