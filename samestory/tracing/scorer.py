"""The probability that one sentence restates another, from small boosted trees over the evidence."""

from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
import orjson

from samestory.kernels import F32, F64, I64, kernel

FILE = Path(__file__).with_name("scorer.json")


class Scorer(NamedTuple):
    """A row for each tree. The trees are full, so node i has the children 2i + 1 and 2i + 2."""

    columns: I64
    cuts: F64
    leaves: F64
    threshold: float  # From this probability on, a candidate can be a source.

    def chances(self, evidence: F32) -> F64:
        logits = np.zeros(len(evidence))
        _sum_leaves(self.columns, self.cuts, self.leaves, evidence, logits)
        return 1 / (1 + np.exp(-logits))  # type: ignore[no-any-return]


@cache
def load_scorer() -> Scorer:
    saved = orjson.loads(FILE.read_bytes())
    return Scorer(np.array(saved["columns"]), np.array(saved["cuts"]), np.array(saved["leaves"]), saved["threshold"])


@kernel
def _sum_leaves(columns: I64, cuts: F64, leaves: F64, evidence: F32, logits: F64) -> None:
    for pair in range(len(logits)):
        for tree in range(len(leaves)):
            node = 0
            while node < cuts.shape[1]:
                node = 2 * node + 1 + (evidence[pair, columns[tree, node]] > cuts[tree, node])
            logits[pair] += leaves[tree, node - cuts.shape[1]]
