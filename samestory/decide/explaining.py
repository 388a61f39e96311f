"""Rulings in words that an analyst can read."""

import re
import struct
from math import exp
from typing import Any

from samestory.decide import changes, rules
from samestory.decide.clues.sheet import CLUES
from samestory.decide.judging import DUPLICATE, NEW
from samestory.features.batch import CLOCK, DAY

# The clues that are put into words, in the order in which `reasons` unpacks them.
_TOLD = (
    "hamming",
    "vector_cosine",
    "subject",
    "identifiers",
    "places",
    "event_day",
    "words_found",
    "own_figures_known",
)
TOLD = [CLUES.index(name) for name in _TOLD]

BY_TITLE = "judged by its title: its text is filler that other articles carry too"
_RULES = {
    rules.REVISION: "a revision: the same source and id, with an edited text",
    rules.RECURRING: "a recurring notice: the same outlet and wording, for another day",
    rules.ROUNDUP: "a round-up is its own event",
    rules.FILLER: BY_TITLE,
    rules.STRAY: "judged by its title, which has nothing to do with its text",
    rules.NAME: "another name in the same wording",
    rules.WORD: "a word of the headline is replaced by another",
    rules.DEVELOPMENT: "it reports a turn, such as a death or an arrest, that the earlier article does not",
    rules.IDENTIFIER: "another product or security code",
    rules.FIGURE: "a figure or date differs",
    rules.POLARITY: "a statement is turned round",
    rules.STAGE: "a planned step has been taken",
}
_KINDS = {changes.ADDED: "added", changes.FIGURE: "changed", changes.STAGE: "changed", changes.REVERSAL: "reversed"}
_LONGEST_PASSAGE = 200
_ENDS_IN_A_WORD, _BREAK = re.compile(r" [^\W\d]+$"), re.compile(r"[,;:，；：]")
_DIGITS = re.compile(r"\d[\d,]*(?:\.\d+)?")


def probability(logit: float) -> float:
    return round(1 / (1 + exp(min(-logit, 50))), 3)


def reasons(verdict: int, findings: int, told: list[float], subject: str, other_subject: str) -> list[str]:
    """Why an article is, or is not, of one event with a candidate."""
    _, _, subjects, identifiers, places, day, words, figures = told
    said = [text for rule, text in _RULES.items() if findings & rule] if findings >= rules.REVISION else []
    if findings & rules.COPY:
        return [*said, "the same text, apart from markup, datelines and credits"]
    if findings & rules.SUBJECT or (verdict == NEW and subjects < 0):
        said.append(f"another subject: {subject}, not {other_subject}")
    elif subjects > 0:
        said.append(f"same subject: {subject}")
    if identifiers > 0 and not findings & rules.IDENTIFIER:
        said.append("same product or security code")
    if places > 0 or (places < 0 and verdict == NEW):
        said.append("same place" if places > 0 else "another place")
    if day > 0 or (day < 0 and verdict == NEW and not findings & rules.RECURRING):
        said.append("same day" if day > 0 else "another day")
    if figures >= 0 and not findings & rules.FIGURE:
        said.append("no new figure" if figures == 1 else "some new figures" if figures else "other figures")
    said.append(f"{max(words, 0):.0%} of its wording is in the earlier article")
    if verdict == DUPLICATE:
        said.append("nothing material is added")
    return said


def worded_changes(found: list[list[int]], shown: str) -> list[dict[str, Any]]:
    worded = []
    for kind, start, end, *figure in found:
        if kind == changes.NOTHING:
            break
        text = shown[start : min(end, start + _LONGEST_PASSAGE)].strip(" ,;:，；：")
        worded.append(
            {"kind": _KINDS[kind], "text": _figure(shown, start, end, *figure) if kind == changes.FIGURE else text}
        )
    return worded


def _figure(shown: str, start: int, end: int, own_start: int, own_end: int, *values: int) -> str:
    """As in "3 injured -> 7". Only the old value is stored, so it is spelt the way that the new one is."""
    old, new, kind = struct.unpack("<ffi", struct.pack("<iii", *values))
    spelt, before = shown[own_start:own_end], shown[start:own_start]
    digits = _DIGITS.search(spelt)
    if kind == DAY:
        was = f"{int(old) // 100:02}-{int(old) % 100:02}"
    elif kind == CLOCK:
        was = f"{int(old) // 60:02}:{int(old) % 60:02}"
    elif digits and new and (number := float(digits[0].replace(",", ""))):
        scale = float(f"{abs(new / number):.5g}")
        was = f"{spelt[: digits.start()]}{_number(abs(old) / scale, ',' in digits[0])}{spelt[digits.end() :]}"
    else:
        return f"{_number(old, False)} -> {shown[own_start:end]}"
    needs_no_more = _ENDS_IN_A_WORD.search(spelt) or _BREAK.search(before)
    return f"{'' if needs_no_more else before}{was}{shown[own_end:end]} -> {spelt}"


def _number(value: float, grouped: bool) -> str:
    """A 32-bit float has seven digits."""
    return f"{float(f'{value:.7g}'):{',' * grouped}.15g}"
