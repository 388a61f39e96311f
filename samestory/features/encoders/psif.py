"""P-SIF (Gupta et al., 2020) as a table sum.

Topic coefficients, SIF weight, removal of the common components and projection are all linear, so fitting folds them
into one row and one weight for each word. Sums of integers are exact: no batch shape or BLAS can change a vector.
"""

from pathlib import Path
from typing import NamedTuple

import numpy as np

from samestory.features.arrays import check_rows, read_arrays
from samestory.features.batch import NUMBER, PUNCTUATION, Text, Tokens
from samestory.features.vocabulary import Vocabulary
from samestory.kernels import I8, I32, I64, U8, kernel
from samestory.lanes import add_rows, prefetch

FILE = "psif.npz"
# An unknown word is two random rows, picked by its hash: one from a bank for words or for numbers, one more from the
# same bank. Two such words get the same direction twice in a million.
BANK = 1024
_MAX_TOKENS = 2**16  # Read of one span: 127 x 255 x 2**16 still fits the 32-bit sums.
_ROWS = 128  # Fetched before they are added: few enough to stay in the nearest cache.


class PSif(NamedTuple):
    table: I8  # A row for each word, then the bank for unknown words, then the bank for unknown numbers.
    weights: U8  # By row.

    @property
    def dim(self) -> int:
        return int(self.table.shape[1])

    def encode(self, text: Text, tokens: Tokens, ids: I32, spans: I32) -> I8:
        vectors = np.zeros((len(spans), self.dim), np.int8)
        total = np.empty(self.dim, np.int32)
        bounds = np.ascontiguousarray(tokens.first_token[spans])
        _sum_rows(self.table, self.weights, tokens.kind, tokens.stem, ids, bounds, total, vectors)
        return vectors

    def save(self, folder: Path) -> None:
        np.savez(folder / FILE, table=self.table, weights=self.weights)


def load(folder: Path, vocabulary: Vocabulary) -> PSif:
    table, weights = read_arrays(folder / FILE, "table", "weights")
    check_rows(folder / FILE, len(vocabulary) + 2 * BANK, table, weights)
    return PSif(table, weights)


@kernel
def _sum_rows(table: I8, weights: U8, kind: U8, stem: I64, ids: I32, bounds: I32, total: I32, vectors: I8) -> None:
    dim, banks = table.shape[1], len(table) - 2 * BANK
    rows, factors = np.empty(_ROWS + 1, np.int32), np.empty(_ROWS + 1, np.int32)
    for span in range(len(bounds)):
        for j in range(dim):
            total[j] = 0
        count, stop = 0, min(bounds[span, 1], bounds[span, 0] + _MAX_TOKENS)
        for token in range(bounds[span, 0], stop):
            for pick in range(0 if kind[token] == PUNCTUATION else 1 if ids[token] >= 0 else 2):
                row = ids[token]
                if row < 0:
                    row = banks + BANK * (kind[token] == NUMBER) + ((stem[token] >> (20 * pick)) & (BANK - 1))
                rows[count], factors[count] = row, weights[row]
                prefetch(table, row)
                count += 1
            if count >= _ROWS or token + 1 == stop:
                add_rows(table, rows[:count], factors, total)
                count = 0
        square = 0.0
        for j in range(dim):
            square += float(total[j]) * float(total[j])
        if square > 0:
            scale = 127 / np.sqrt(square)
            for j in range(dim):
                vectors[span, j] = np.int8(np.floor(total[j] * scale + 0.5))
