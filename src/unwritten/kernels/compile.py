"""How every hot loop is compiled: cached on disk, and free of the interpreter's lock."""

from collections.abc import Callable
from typing import TypeVar, cast

import numba

F = TypeVar("F", bound=Callable[..., object])

# Sums may be reordered, so that they vectorise, but infinities must keep their meaning.
_ARITHMETIC = {"reassoc", "contract", "arcp", "nsz"}


def kernel(function: F) -> F:
    compiler = numba.njit(cache=True, nogil=True, error_model="numpy", fastmath=_ARITHMETIC)
    return cast(F, compiler(function))
