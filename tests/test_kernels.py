import subprocess
import sys

import numpy as np
import pytest

from samestory.kernels import distinct, kernel
from samestory.lanes import add_rows

PROGRAM = """
from typing import NamedTuple
from samestory.kernels import kernel

class {name}(NamedTuple):
    value: int

@kernel
def scaled(given):
    return {factor} * given.value

print(scaled({name}(7)), len(scaled.stats.cache_hits))
"""


def test_a_cached_kernel_is_used_until_an_upgrade_changes_its_types(tmp_path):
    def printed():
        return subprocess.check_output([sys.executable, "-B", "-c", "import program"], cwd=tmp_path, text=True).split()

    (tmp_path / "program.py").write_text(PROGRAM.format(name="Before", factor=2))
    assert [printed(), printed()] == [["14", "0"], ["14", "1"]]
    (tmp_path / "program.py").write_text(PROGRAM.format(name="After", factor=3))
    assert printed() == ["21", "0"]


@kernel
def added(table, rows, weights, total):
    add_rows(table, rows, weights, total)


@pytest.mark.parametrize(("stored", "summed"), [(np.int8, np.int32), (np.float32, np.float32)])
def test_rows_are_added_exactly_as_a_plain_loop_adds_them(stored, summed):
    chance = np.random.default_rng(0)
    for width in (1, 7, 8, 33, 96, 139, 192):
        table, rows = chance.uniform(-128, 127, (50, width)).astype(stored), chance.integers(50, size=width % 40)
        weights, total = chance.uniform(0, 255, 40).astype(summed), np.arange(width + 1, dtype=summed)
        expected = total.copy()
        for row, weight in zip(rows, weights, strict=False):
            expected[:-1] += weight * table[row]
        added(table, rows, weights, total)
        assert total.tolist() == expected.tolist()


def test_distinct_numbers_come_sorted():
    assert distinct(np.array([5, -1, 5, 0, -1])).tolist() == [-1, 0, 5]
    assert distinct(np.zeros(0, np.int64)).tolist() == []
