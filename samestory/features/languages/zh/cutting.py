"""jieba's way of cutting (Sun, 2012) as a kernel. Its libraries spend their time making a string of each word."""

import numpy as np

from samestory.features.languages.zh.dictionary import STATES, Dictionary
from samestory.features.languages.zh.routes import REMOVED, WEIGHT, Route, best_route, entry_of, make_route
from samestory.features.normalising import SPACE
from samestory.features.tokenising import LONGEST_RUN
from samestory.kernels import I64, U8, U32, inner, kernel

_BEGIN, _END, _MIDDLE, _SINGLE = range(len(STATES))
_FIRST_MODELLED, _LAST_MODELLED = 0x4E00, 0x9FD5  # jieba leaves any other character single.
_PIECE = 1024  # Characters that are routed together: few enough for their slots to stay in the cache.


def cut_runs(dictionary: Dictionary, runs: U32) -> U8:
    """The length of each word and space of `runs`, in which a space ends each run."""
    cuts, trail = np.empty(len(runs), np.uint8), np.empty((LONGEST_RUN, len(STATES)), np.int64)
    return cuts[: _cut(dictionary, runs, make_route(min(len(runs), _PIECE + LONGEST_RUN)), trail, cuts)]


@kernel
def _cut(dictionary: Dictionary, runs: U32, route: Route, trail: I64, cuts: U8) -> int:
    count = end = 0
    while end < len(runs):
        start, end = end, min(end + _PIECE, len(runs))
        while runs[end - 1] != SPACE:
            end += 1
        best_route(dictionary.slots, dictionary.total, runs[start:end], route)
        count = _follow_route(dictionary, runs[start:end], route.lengths, trail, cuts, count)
    return count


@inner
def _follow_route(dictionary: Dictionary, run: U32, lengths: I64, trail: I64, cuts: U8, count: int) -> int:
    """Characters that the route leaves single in a row may be words that the dictionary lacks."""
    at = 0
    while at < len(run):
        end = at
        while end < len(run) and lengths[end] == 1 and _FIRST_MODELLED <= run[end] <= _LAST_MODELLED:
            end += 1
        if end - at > 1 and not entry_of(dictionary.slots, run[at:end]) & WEIGHT:
            at, count = end, _guess_words(dictionary, run[at:end], trail, cuts, count)
        while at < end:
            cuts[count], count, at = 1, count + 1, at + 1
        if at < len(run):
            cuts[count], count, at = lengths[at], count + 1, at + lengths[at]
    return count


@inner
def _likelier(
    model: Dictionary, char: int, state: int, a: tuple[float, int], b: tuple[float, int]
) -> tuple[float, int]:
    """The score of `state` after the better of two earlier ones, and which that is. A tie goes to the second."""
    after_a = a[0] + model.moves[a[1], state] + model.emissions[char, state]
    after_b = b[0] + model.moves[b[1], state] + model.emissions[char, state]
    return max(after_a, after_b), a[1] if after_a > after_b else b[1]


@inner
def _guess_words(model: Dictionary, chars: U32, trail: I64, cuts: U8, count: int) -> int:
    """Viterbi over the hidden Markov model."""
    first = model.emissions[chars[0]]
    begin, end = model.opening[_BEGIN] + first[_BEGIN], model.opening[_END] + first[_END]
    middle, single = model.opening[_MIDDLE] + first[_MIDDLE], model.opening[_SINGLE] + first[_SINGLE]
    for i in range(1, len(chars)):
        closed, opened = ((end, _END), (single, _SINGLE)), ((begin, _BEGIN), (middle, _MIDDLE))
        begin, trail[i, _BEGIN] = _likelier(model, chars[i], _BEGIN, *closed)
        single, trail[i, _SINGLE] = _likelier(model, chars[i], _SINGLE, *closed)
        middle, trail[i, _MIDDLE] = _likelier(model, chars[i], _MIDDLE, *opened)
        end, trail[i, _END] = _likelier(model, chars[i], _END, *opened)
    state = _END if end > single else _SINGLE
    for i in range(len(chars) - 1, -1, -1):
        trail[i, 0], state = state, trail[i, state]
    start = 0
    for i in range(len(chars)):
        if trail[i, 0] == _END or trail[i, 0] == _SINGLE:
            length = 1 if i == start or entry_of(model.slots, chars[start : i + 1]) & REMOVED else i + 1 - start
            while start <= i:
                cuts[count], count, start = length, count + 1, start + length
    return count
