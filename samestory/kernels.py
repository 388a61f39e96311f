"""Array types, the compiler decorator and the stable hash that every kernel shares."""

from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numba.core.caching import FunctionCache
from numba.core.runtime import rtsys
from numba.extending import register_jitable
from numpy.typing import NDArray

Bools = NDArray[np.bool_]
I8 = NDArray[np.int8]
I32 = NDArray[np.int32]
I64 = NDArray[np.int64]
U8 = NDArray[np.uint8]
U32 = NDArray[np.uint32]
F32 = NDArray[np.float32]
F64 = NDArray[np.float64]

_PACKAGE = Path(__file__).parent
_SHARED = [_PACKAGE / name for name in ("kernels.py", "lanes.py", "features", "store/interface.py")]

Function = TypeVar("Function", bound=Callable[..., Any])


class _Cache(FunctionCache):  # type: ignore[misc]
    def __init__(self, function: Callable[..., Any]) -> None:
        """Numba watches only a kernel's own file, so after an edit or a pull it would run the others' old code."""
        super().__init__(function)
        own = Path(function.__code__.co_filename)
        drawn_on = [*_SHARED, *(folder for folder in own.parents if folder.parent == _PACKAGE)]
        # An index of another version is not even unpickled, which would fail if it named a class that is gone.
        self._cache_file._version = numba.__version__, *map(_last_change, [own, *drawn_on])

    def load_overload(self, signature: Any, context: Any) -> Any:
        """Numba's own first imports the whole compiler, and SciPy. Cached code needs only the runtime."""
        rtsys.initialize(context)
        return self._load_overload(signature, context)


@cache
def _last_change(place: Path) -> float:
    return max(path.stat().st_mtime for path in (place.rglob("*.py") if place.is_dir() else [place]))


def kernel(function: Function) -> Function:
    """Compile on first use and cache on disk."""
    compiled = numba.njit(nogil=True, error_model="numpy")(function)
    compiled._cache = _Cache(function)
    return cast(Function, compiled)


def inner(function: Function) -> Function:
    """For kernels alone to call. It allocates nothing, and so needs no reference counts, which cost more than it."""
    return cast(
        Function, register_jitable(_nrt=False, forceinline=True, error_model="numpy", no_cfunc_wrapper=True)(function)
    )


def slicer(function: Function) -> Function:
    """For a function that returns part of an array, which without reference counts it can do only when inlined."""
    return cast(Function, numba.njit(inline="always")(function))


def distinct(numbers: I64) -> I64:
    """Sorted. NumPy's `unique` goes through a hash table, which is several times slower here."""
    ordered = np.sort(numbers)
    first = np.ones(len(ordered), np.bool_)
    np.not_equal(ordered[1:], ordered[:-1], first[1:])
    return ordered[first]


@kernel
def mix(a: int, b: int) -> int:
    """Hash two 64-bit integers into one. Stored state depends on these exact values.

    Hashes are signed throughout, because Numba turns arithmetic on a signed and an unsigned integer into floats.
    The constants are those of SplitMix64 (Steele, Lea and Flood, 2014).
    """
    x: Any = np.uint64(a) * np.uint64(0x9E3779B97F4A7C15) + np.uint64(b)
    x = (x ^ (x >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    x = (x ^ (x >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    hashed: Any = np.int64(x ^ (x >> np.uint64(31)))
    return hashed  # type: ignore[no-any-return]


@inner
def stir(state: int, value: int) -> int:
    """A cheaper step than `mix`, whose high bits alone are good. Unsigned, since a signed overflow is undefined."""
    stirred: Any = np.int64((np.uint64(state) + np.uint64(value)) * np.uint64(0x2545F4914F6CDD1D))
    return stirred  # type: ignore[no-any-return]
