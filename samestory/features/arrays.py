"""Named arrays in a model folder, and the one way that vectors are quantised."""

from pathlib import Path
from typing import Any
from zipfile import BadZipFile

import numpy as np
from numpy.typing import NDArray

from samestory.errors import ModelError
from samestory.kernels import F32, I8


def read_arrays(path: Path, *names: str) -> list[NDArray[Any]]:
    try:
        with path.open("rb") as file, np.load(file, allow_pickle=False) as arrays:
            return [arrays[name] for name in names]
    except (OSError, ValueError, KeyError, EOFError, BadZipFile) as error:
        raise ModelError(f"cannot read {path}: {error}. Make the model again with `samestory fit`.") from None


def check_rows(path: Path, rows: int, *arrays: NDArray[Any]) -> None:
    """Kernels index these arrays by word without checking bounds."""
    if any(len(array) != rows for array in arrays):
        raise ModelError(f"{path} was fitted for another vocabulary. Make the model again with `samestory fit`.")


def unit(vectors: NDArray[Any]) -> F32:
    """Each row at length 1; a row of zeros stays so."""
    rows = vectors.astype(np.float32)
    rows /= np.maximum(np.linalg.norm(rows, axis=1, keepdims=True), 1e-12)
    return rows


def quantise(vectors: NDArray[Any]) -> I8:
    """Each row at length 127."""
    return np.ascontiguousarray(np.rint(unit(vectors) * 127), dtype=np.int8)
