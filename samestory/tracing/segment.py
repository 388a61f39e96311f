"""A run of articles with the inverted index of its sentences, and the file that holds it."""

import os
from pathlib import Path
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.lib import format as npy

from samestory.errors import StateError
from samestory.kernels import I32, I64, U32, kernel
from samestory.tracing.sheet import IDENTITY, TERMS, Sheet

_ALIGNMENT = 64
# A term leads to no more of one article's sentences, so that a table of a million like rows slows no look-up.
_MOST_OF_AN_ARTICLE = 64


class Inverted(NamedTuple):
    keys: I64  # The terms, in order.
    holders: I32  # By key: the articles that have it.
    first_posting: I64  # By key.
    postings: I32  # Sentences, in order.
    owners: I32  # By sentence: its article.


class Segment(NamedTuple):
    """It never changes. Adding to an archive makes new segments and merges small ones."""

    sheet: Sheet
    inverted: Inverted

    @classmethod
    def of(cls, sheet: Sheet) -> Self:
        owners, ends = sheet.owners, np.zeros(TERMS, np.int32)
        _count(sheet.terms, ends)
        keys = np.flatnonzero(ends)
        sizes = ends[keys]
        ends[keys] = starts = np.cumsum(sizes) - sizes
        postings, holders = np.empty(len(sheet.terms), np.int32), np.zeros(len(keys), np.int32)
        first = np.append(starts, 0)
        _invert(sheet.terms, sheet.first_term, owners, keys, ends, first, postings, holders)
        return cls(sheet, Inverted(keys, holders, first, postings[: first[-1]], owners))

    @classmethod
    def load(cls, path: Path) -> Self:
        """Mapped, not read: a query touches a small part of it."""
        arrays: list[Any] = []
        try:
            whole = np.asarray(np.memmap(path, np.uint8, "c"))  # Read-only arrays would compile every kernel again.
            with path.open("rb") as file:
                for _ in Sheet._fields + Inverted._fields:
                    npy.read_magic(file)
                    shape, _, dtype = npy.read_array_header_1_0(file)
                    size = dtype.itemsize * int(np.prod(shape))
                    arrays.append(whole[file.tell() : file.tell() + size].view(dtype).reshape(shape))
                    file.seek(size + -size % _ALIGNMENT, os.SEEK_CUR)
        except (OSError, ValueError, TypeError, EOFError) as error:
            raise StateError(f"cannot read {path}: {error}; `samestory index --rebuild` makes it again") from None
        return cls(Sheet._make(arrays[: len(Sheet._fields)]), Inverted._make(arrays[len(Sheet._fields) :]))

    def save(self, path: Path) -> None:
        """NumPy's .npy format, one array after another. It is on disk when this returns."""
        with path.open("wb") as file:
            for array in (*self.sheet, *self.inverted):
                npy.write_array(file, np.ascontiguousarray(array), (1, 0), allow_pickle=False)
                file.write(bytes(-array.nbytes % _ALIGNMENT))
            file.flush()
            os.fsync(file.fileno())


@kernel
def _count(terms: U32, counts: I32) -> None:
    for term in terms:
        counts[term & IDENTITY] += 1


@kernel
def _invert(
    terms: U32, first_term: I64, owners: I32, keys: I64, ends: I32, first: I64, postings: I32, holders: I32
) -> None:
    """A counting sort, after which each list is closed up so that it has a sentence once."""
    for sentence in range(len(owners)):
        for i in range(first_term[sentence], first_term[sentence + 1]):
            postings[ends[terms[i] & IDENTITY]] = sentence
            ends[terms[i] & IDENTITY] += 1
    size = 0
    for key in range(len(keys)):
        start, first[key], last, run = first[key], size, -1, 0
        for i in range(start, ends[keys[key]]):
            sentence = postings[i]
            if last < 0 or owners[sentence] != owners[last]:
                holders[key] += 1
                run = 0
            if sentence != last and run < _MOST_OF_AN_ARTICLE:
                run += 1
                postings[size] = last = sentence
                size += 1
    first[len(keys)] = size
