"""How inner loops are compiled."""

from collections.abc import Callable
from typing import Any, TypeVar

import numba

Function = TypeVar("Function", bound=Callable[..., Any])


def kernel(function: Function) -> Function:
    """Compile with numba: cached on disk, free of the GIL, and still aware of inf and NaN."""
    safe_fast_math = {"reassoc", "contract", "nsz", "arcp"}
    options = {"cache": True, "nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True}
    return numba.njit(fastmath=safe_fast_math, **options)(function)
