"""How inner loops are compiled."""

import logging
from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar

import numba
import numba.cpython.hashing  # defines symbols that cached code may refer to
import numpy as np
from numba.core import event
from numba.core.caching import FunctionCache
from numba.core.runtime import rtsys
from numba.extending import register_jitable

from ..cache import frozen

Function = TypeVar("Function", bound=Callable[..., Any])

COMPILING = "compiling for this machine, which takes some seconds on a feature's first use"
_ARITHMETIC = {"fastmath": {"reassoc", "contract", "nsz", "arcp"}, "error_model": "numpy"}


class _ForgivingCache(FunctionCache):
    """A damaged file or a full disk costs a compilation, and not the run."""

    def load_overload(self, signature: Any, context: Any) -> Any:
        try:
            # numba's own would first import its whole compiler, which is a tenth of a command.
            rtsys.initialize(context)
            return self._load_overload(signature, context)
        except Exception:
            with suppress(OSError):
                self.flush()
            return None

    def save_overload(self, *arguments: Any) -> None:
        with suppress(Exception):
            super().save_overload(*arguments)


class _Notice(event.Listener):
    """Logs why a first run is slow."""

    is_given = False

    def on_start(self, _: object) -> None:
        if not self.is_given:
            self.is_given = True
            logging.getLogger("shapekit").info(COMPILING)

    def on_end(self, _: object) -> None:
        pass


event.register("numba:compile", _Notice())


def kernel(function: Function) -> Function:
    """Compile with numba: cached on disk, free of the GIL, and still aware of inf and NaN."""
    compiled = numba.njit(nogil=True, no_cfunc_wrapper=True, **_ARITHMETIC)(function)
    with suppress(RuntimeError):  # neither the package's folder nor the user's can be written
        compiled._cache = _ForgivingCache(function)
    return compiled


def subroutine(function: Function) -> Function:
    """For what only kernels call. It compiles sooner, since it needs no way in from Python."""
    return register_jitable(**_ARITHMETIC)(function)


def read_only(*arrays: np.ndarray) -> list[np.ndarray]:
    """Views for a kernel that gets both kinds, and would else be compiled once for each."""
    return [frozen(array.view()) for array in arrays]
