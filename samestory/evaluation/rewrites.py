"""Hide and seek with rewritten sentences: some originals go into an archive, and their rewrites look for them."""

from collections.abc import Hashable, Sequence
from typing import NamedTuple

import numpy as np
from scipy.sparse import coo_matrix
from scipy.sparse.csgraph import connected_components

from samestory.kernels import I64


class Game(NamedTuple):
    """Both are places in the list of pairs."""

    asked: I64  # One pair of each family. Its rewrite is a query.
    hidden: I64  # Every other one of those. Its original is in the archive; the rest have no source there.


def families(groups: Sequence[Sequence[Hashable]]) -> I64:
    """A number for each group, shared by those that are linked through members in common."""
    numbers: dict[Hashable, int] = {}
    members = [[numbers.setdefault(member, len(numbers)) for member in group] for group in groups]
    firsts, others = np.array([(group[0], member) for group in members for member in group]).T
    links = coo_matrix((np.ones(len(firsts)), (firsts, others)), (len(numbers),) * 2)
    return connected_components(links, directed=False)[1][[group[0] for group in members]]  # type: ignore[no-any-return]


def deal(pairs: Sequence[tuple[str, str]]) -> Game:
    """A family asks once, because a second version of a withheld sentence would be a source after all."""
    asked = np.sort(np.unique(families(pairs), return_index=True)[1])
    return Game(asked, asked[::2])
