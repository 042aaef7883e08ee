"""How inner loops are compiled."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar

import numba
from numba.core.caching import FunctionCache

Function = TypeVar("Function", bound=Callable[..., Any])


class _ForgivingCache(FunctionCache):
    """A damaged file or a full disk costs a compilation, and not the run."""

    def load_overload(self, *arguments: Any) -> Any:
        try:
            return super().load_overload(*arguments)
        except Exception:
            with suppress(OSError):
                self.flush()
            return None

    def save_overload(self, *arguments: Any) -> None:
        with suppress(Exception):
            super().save_overload(*arguments)


def kernel(function: Function) -> Function:
    """Compile with numba: cached on disk, free of the GIL, and still aware of inf and NaN."""
    safe_fast_math = {"reassoc", "contract", "nsz", "arcp"}
    options = {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True}
    compiled = numba.njit(fastmath=safe_fast_math, **options)(function)
    with suppress(RuntimeError):  # neither the package's folder nor the user's can be written
        compiled._cache = _ForgivingCache(function)
    return compiled
