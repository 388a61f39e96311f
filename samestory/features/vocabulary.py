"""The words that a model knows, in both languages: how rare each is, and what it means."""

from functools import cached_property
from pathlib import Path
from typing import Self

import numpy as np
import zstandard

from samestory.features.arrays import read_arrays
from samestory.features.batch import Tokens
from samestory.kernels import F32, I8, I32, I64, U8, kernel

FILE = "vocabulary.npz"
MAX_WORDS = 2**17 - 1  # Stored terms keep 17 bits for an id.
_SLOTS = 2**18  # At most half full, so a look-up takes two probes on average.


class Vocabulary:
    """One entry for each stem, commonest first. Punctuation is never in it."""

    def __init__(self, stems: I64, spellings: U8, idf: F32, frequency: F32, vectors: I8) -> None:
        self.stems = stems
        self.idf = idf  # Within the language that uses the word most.
        self.rare_idf = float(idf.max(initial=0))  # For a word that is not in the vocabulary.
        self.frequency = frequency  # The word's share of that language's running text.
        self.vectors = vectors  # Of length 127. Those of numbers and codes are random: no two mean the same.
        self._spellings = spellings

    @classmethod
    def of(cls, stems: I64, words: list[str], idf: F32, frequency: F32, vectors: I8) -> Self:
        spellings = np.frombuffer(zstandard.compress("\n".join(words).encode(), 19), np.uint8)
        return cls(stems, spellings, idf, frequency, vectors)

    @classmethod
    def load(cls, folder: Path) -> Self:
        return cls(*read_arrays(folder / FILE, "stems", "spellings", "idf", "frequency", "vectors"))

    def save(self, folder: Path) -> None:
        np.savez(
            folder / FILE,
            stems=self.stems,
            spellings=self._spellings,
            idf=self.idf,
            frequency=self.frequency,
            vectors=self.vectors,
        )

    def __len__(self) -> int:
        return len(self.stems)

    @cached_property
    def words(self) -> list[str]:
        """Each stem's commonest spelling."""
        return zstandard.decompress(self._spellings.tobytes()).decode().split("\n")

    def ids(self, tokens: Tokens) -> I32:
        """Each token's id, or -1."""
        return self.find(tokens.stem)

    def find(self, stems: I64) -> I32:
        """Each stem's id, or -1."""
        ids = np.empty(len(stems), np.int32)
        _find(self._slots, self.stems, stems, ids)
        return ids

    @cached_property
    def _slots(self) -> I32:
        slots = np.full(_SLOTS, -1, np.int32)
        _fill(slots, self.stems)
        return slots


@kernel
def _fill(slots: I32, known: I64) -> None:
    for word in range(len(known)):
        slot = known[word] & (_SLOTS - 1)
        while slots[slot] >= 0:
            slot = (slot + 1) & (_SLOTS - 1)
        slots[slot] = word


@kernel
def _find(slots: I32, known: I64, stems: I64, ids: I32) -> None:
    for token in range(len(stems)):
        slot = stems[token] & (_SLOTS - 1)
        while slots[slot] >= 0 and known[slots[slot]] != stems[token]:
            slot = (slot + 1) & (_SLOTS - 1)
        ids[token] = slots[slot]
