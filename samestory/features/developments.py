"""The grave turns that an article reports, such as a death or an arrest, by class."""

import tomllib
from functools import cache
from pathlib import Path

import numpy as np

from samestory.article import Article
from samestory.features.cleaning import clean
from samestory.features.segmenting import Segmenter, word_hash
from samestory.kernels import I64, inner

_SLOTS = 1024


@cache
def development_table() -> I64:
    """A hash table of stems, each with a bit for each of its classes. Stored state depends on the classes' order."""
    table = np.zeros((_SLOTS, 2), np.int64)
    for path in sorted(Path(__file__).with_name("languages").glob("*/developments.toml")):
        for bit, words in enumerate(tomllib.loads(path.read_text("utf-8")).values()):
            # Only words that have inflections go through the segmenter, whose dictionary is slow to load.
            stems = (
                Segmenter().tokens(clean([Article(text=words)])[0]).stem
                if words.isascii()
                else map(word_hash, words.split())
            )
            for stem in map(int, stems):
                slot = _slot(table, stem)
                table[slot] = stem, table[slot, 1] | 1 << bit
    return table


@inner
def _slot(table: I64, stem: int) -> int:
    slot = stem & (_SLOTS - 1)
    while table[slot, 1] and table[slot, 0] != stem:
        slot = (slot + 1) & (_SLOTS - 1)
    return slot


@inner
def developments_in(table: I64, stems: I64) -> int:
    found = 0
    for stem in stems:
        found |= table[_slot(table, stem), 1]
    return found
