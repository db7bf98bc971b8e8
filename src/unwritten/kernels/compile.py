"""How every hot loop is compiled: cached on disk, and free of the interpreter's lock."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba

F = TypeVar("F", bound=Callable[..., object])

# Sums may be reordered, so that they vectorise, but infinities must keep their meaning.
_ARITHMETIC = {"reassoc", "contract", "arcp", "nsz"}


_OPTIONS: Any = {"cache": True, "nogil": True, "error_model": "numpy", "fastmath": _ARITHMETIC}


def kernel(function: F) -> F:
    return cast(F, numba.njit(**_OPTIONS)(function))


def step(function: F) -> F:
    """A small part of a kernel. Inlined, it spares the counting of references to its arrays."""
    return cast(F, numba.njit(**_OPTIONS | {"forceinline": True})(function))
