"""Run independent jobs on threads. Our kernels, BLAS and SciPy's solvers release the GIL."""

import os
import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from functools import cache
from typing import Any, TypeVar

Result = TypeVar("Result")

_lock = threading.Lock()
_limit = ExitStack()
_holders = 0


def in_parallel(job: Callable[..., Result], *arguments: Iterable[Any]) -> list[Result]:
    """`list(map(job, *arguments))`, with a thread a core or as `OMP_NUM_THREADS` says."""
    asked = os.environ.get("OMP_NUM_THREADS", "")
    threads = (int(asked) if asked.isdecimal() else 0) or os.cpu_count()
    with single_threaded_blas(), ThreadPoolExecutor(threads) as pool:
        return list(pool.map(job, *arguments))


@contextmanager
def single_threaded_blas() -> Iterator[None]:
    """Stop BLAS's threads from spinning against ours, and from changing how sums round."""
    global _holders
    with _lock:  # the limit is process-wide, so the last one out lifts it
        if not _holders:
            _limit.enter_context(_blas().limit(limits=1, user_api="blas"))
        _holders += 1
    try:
        yield
    finally:
        with _lock:
            _holders -= 1
            if not _holders:
                _limit.close()


@cache
def _blas() -> Any:
    import scipy.linalg  # noqa: F401  (its BLAS must be loaded to be found)
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController()
