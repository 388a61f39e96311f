"""Cleaned text to tokens. jieba cuts the runs of Chinese characters, and a kernel does the rest."""

import logging
import re
from collections.abc import Iterator
from functools import cached_property
from itertools import chain
from pathlib import Path
from typing import Any, Literal

import numpy as np

from samestory.errors import SettingsError
from samestory.features import characters
from samestory.features.batch import Text, Tokens
from samestory.features.characters import to_codes, to_string
from samestory.features.normalising import normalise
from samestory.features.tokenising import gather_runs, hash_span, tokenise

__all__ = ["Segmenter", "to_string", "word_hash"]

# rjieba is twice as fast on pieces of this size as on a whole batch, whose words no longer fit the cache.
_PIECE = re.compile(r".{1,1000}[^ ]* ")
_ENTRY = re.compile(r"(.+?)(?: +(\d{1,12}))?(?: +([a-z]+))?")


def word_hash(word: str) -> int:
    """What `Tokens.exact` holds for a token with these folded characters."""
    return hash_span(to_codes(word), 0, len(word))


class Segmenter:
    def __init__(self, name: Literal["rjieba", "jieba"] = "rjieba", dictionary: Path | None = None) -> None:
        self._name = name
        self._entries = list(_read_dictionary(dictionary)) if dictionary else []

    def tokens(self, text: Text) -> Tokens:
        characters.learn(text.chars)
        room = len(text.chars)
        runs = np.empty(2 * room, np.uint32)
        size = gather_runs(text.chars, text.first_char, characters.CLASSES, runs)
        lengths = bytearray()
        if size:
            lengths.extend(map(len, chain.from_iterable(map(self._jieba.cut, _PIECE.findall(to_string(runs[:size]))))))
        start, end, kind = np.empty(room, np.int32), np.empty(room, np.int32), np.empty(room, np.uint8)
        exact, stem = np.empty(room, np.int64), np.empty(room, np.int64)
        first = np.zeros(len(text.first_char), np.int32)
        cuts = np.frombuffer(lengths, np.uint8)
        tokenise(
            text.chars, text.shown, text.first_char, characters.CLASSES, cuts, start, end, kind, exact, stem, first
        )
        count = first[-1]
        return Tokens(start[:count], end[:count], kind[:count], exact[:count], stem[:count], first)

    def tag(self, word: str) -> str:
        """jieba's part of speech for a word, or "x" if it would cut the word up."""
        tagged = self._jieba.tag(word) if self._name == "rjieba" else [tuple(pair) for pair in self._tagger.cut(word)]
        return str(tagged[0][1]) if len(tagged) == 1 else "x"

    @cached_property
    def _jieba(self) -> Any:
        """Loaded on first use, which a feed in English never reaches."""
        cutter: Any
        if self._name == "jieba":
            import jieba

            jieba.setLogLevel(logging.WARNING)
            cutter = jieba.Tokenizer()
        else:
            import rjieba

            cutter = rjieba.Jieba() if self._entries else rjieba
        for word, frequency, tag in self._entries:
            cutter.add_word(word, frequency, tag)
        return cutter

    @cached_property
    def _tagger(self) -> Any:
        from jieba.posseg import POSTokenizer

        return POSTokenizer(self._jieba)


def _read_dictionary(path: Path) -> Iterator[tuple[str, int | None, str | None]]:
    """jieba's format: on each line a word, then optionally its frequency and its part of speech."""
    try:
        lines = path.read_text("utf-8-sig").splitlines()
    except (OSError, UnicodeError) as error:
        raise SettingsError(f"cannot read the dictionary {path} as UTF-8: {error}") from None
    for line in lines:
        if entry := _ENTRY.fullmatch(" ".join(line.split())):
            yield to_string(normalise([entry[1]]).chars), int(entry[2]) if entry[2] else None, entry[3]
