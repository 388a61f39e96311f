"""Cleaned text to tokens. Runs of Chinese characters are cut in jieba's way, and one kernel does the rest."""

import logging
import re
from collections.abc import Callable, Iterator
from functools import cached_property, partial
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np

from samestory.errors import SettingsError
from samestory.features import characters
from samestory.features.batch import Text, Tokens
from samestory.features.characters import to_codes, to_string
from samestory.features.languages.zh.cutting import cut_runs
from samestory.features.languages.zh.dictionary import load_dictionary
from samestory.features.normalising import normalise
from samestory.features.tokenising import LONGEST_RUN, gather_runs, hash_span, tokenise
from samestory.kernels import U8, U32
from samestory.settings.engine import SegmenterName

__all__ = ["Segmenter", "to_string", "word_hash"]

# rjieba is twice as fast on pieces of this size as on a whole batch, whose words no longer fit the cache.
_PIECE = re.compile(r".{1,1000}[^ ]* ")
_ENTRY = re.compile(r"(.+?)(?: +(\d{1,12}))?(?: +[a-z]+)?")


def word_hash(word: str) -> int:
    """What `Tokens.exact` holds for a token with these folded characters."""
    return hash_span(to_codes(word), 0, len(word))


class Segmenter:
    def __init__(self, name: SegmenterName = "compiled", dictionary: Path | None = None) -> None:
        self._name = name
        self._entries = list(_read_dictionary(dictionary)) if dictionary else []

    def tokens(self, text: Text) -> Tokens:
        characters.learn(text.chars)
        room = len(text.chars)
        runs = np.empty(2 * room, np.uint32)
        size = gather_runs(text.chars, text.first_char, characters.CLASSES, runs)
        cuts = self._cut(runs[:size]) if size else np.zeros(0, np.uint8)
        start, end, kind = np.empty(room, np.int32), np.empty(room, np.int32), np.empty(room, np.uint8)
        exact, stem = np.empty(room, np.int64), np.empty(room, np.int64)
        first = np.zeros(len(text.first_char), np.int32)
        tokenise(
            text.chars, text.shown, text.first_char, characters.CLASSES, cuts, start, end, kind, exact, stem, first
        )
        count = first[-1]
        return Tokens(start[:count], end[:count], kind[:count], exact[:count], stem[:count], first)

    @cached_property
    def _cut(self) -> Callable[[U32], U8]:
        """Loaded on first use, which a feed in English never reaches."""
        if self._name == "compiled":
            return partial(cut_runs, load_dictionary(self._entries))
        cutter: Any
        if self._name == "jieba":
            import jieba

            jieba.setLogLevel(logging.WARNING)
            cutter = jieba.Tokenizer()
        else:
            import rjieba

            cutter = rjieba.Jieba()
        for word, frequency in self._entries:
            cutter.add_word(word, frequency, None)
        return partial(_cut_by_library, cutter)


def _cut_by_library(cutter: Any, runs: U32) -> U8:
    words = chain.from_iterable(map(cutter.cut, _PIECE.findall(to_string(runs))))
    return np.frombuffer(bytearray(map(len, words)), np.uint8)


def _read_dictionary(path: Path) -> Iterator[tuple[str, int | None]]:
    """jieba's format: on each line a word, then optionally its frequency and its part of speech."""
    try:
        lines = path.read_text("utf-8-sig").splitlines()
    except (OSError, UnicodeError) as error:
        raise SettingsError(f"cannot read the dictionary {path} as UTF-8: {error}") from None
    for line in lines:
        entry = _ENTRY.fullmatch(" ".join(line.split()))
        word = to_string(normalise([entry[1]]).chars) if entry else ""
        if entry and 0 < len(word) <= LONGEST_RUN and " " not in word:  # Else no run could hold it.
            yield word, int(entry[2]) if entry[2] else None
