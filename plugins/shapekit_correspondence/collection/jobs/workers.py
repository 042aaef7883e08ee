"""Where steps run: in this process, in processes of their own, or on a Dask cluster."""

import threading
import warnings
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Executor, Future, ThreadPoolExecutor, wait
from contextlib import contextmanager
from itertools import islice
from typing import Any, TypeVar

# Unlike Python's own pool, it does not run the user's script again in each worker.
from joblib.externals import loky  # type: ignore[import-untyped]

from shapekit import ShapekitError
from shapekit.extras import require_extra

Label = TypeVar("Label")

ONE_CORE = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
IDLE_SECONDS = 60  # after which a worker ends, even if its parent was killed
CONNECT_SECONDS = 10
QUEUED = 4  # calls for each worker


class Processes(ThreadPoolExecutor):
    """A thread tends each process, so that a crash costs one call and not every worker's."""

    def __init__(self, count: int) -> None:
        super().__init__(count)
        self._pools: dict[int, Any] = {}
        self._is_closing = False
        # loky replaces a worker whose memory has grown. That is welcome, and loses nothing.
        warnings.filterwarnings("ignore", "A worker stopped while some jobs", UserWarning)

    def submit(self, call: Callable[..., Any], /, *arguments: Any, **_: Any) -> Future:
        return super().submit(self._relay, call, *arguments)

    def shutdown(self, wait: bool = True, *, cancel_futures: bool = True) -> None:
        self._is_closing = True
        super().shutdown(False, cancel_futures=cancel_futures)
        for pool in list(self._pools.values()):
            pool.shutdown(wait, kill_workers=True)

    def _relay(self, call: Callable[..., Any], *arguments: Any) -> Any:
        thread = threading.get_ident()
        for _ in range(2):  # the first death may be no fault of this call's
            if thread not in self._pools and not self._is_closing:
                self._pools[thread] = loky.ProcessPoolExecutor(
                    1, timeout=IDLE_SECONDS, env=ONE_CORE
                )
            try:
                return self._pools[thread].submit(call, *arguments).result()
            except loky.BrokenProcessPool:
                del self._pools[thread]
        raise ShapekitError("its worker died twice, perhaps short of memory; use fewer --workers")


@contextmanager
def executing(workers: int | None, scheduler: str | None) -> Iterator[tuple[Executor, int]]:
    """An executor, and how many calls it runs at once."""
    if scheduler is not None:
        if workers is not None:
            raise ShapekitError("a cluster has its own workers; give --scheduler or --workers")
        with _connected(scheduler) as client:  # closing it cancels what is left
            yield client.get_executor(pure=False), max(sum(client.nthreads().values()), 16)
        return
    if workers is None:
        workers = loky.cpu_count()
    if workers < 0:
        raise ShapekitError(f"ask for 1 or more workers, or 0 for this process, not {workers}")
    executor = Processes(workers) if workers else ThreadPoolExecutor(1)
    try:
        yield executor, workers or 1
    finally:
        executor.shutdown(cancel_futures=True)


def completed(
    executor: Executor, width: int, calls: Iterable[tuple[Label, Callable[[], Any]]]
) -> Iterator[tuple[Label, Future]]:
    """Each call's label and future as it ends. Only a few wait at once, however many there are."""
    calls, pending = iter(calls), dict[Future, Label]()
    while True:
        for label, call in islice(calls, QUEUED * width - len(pending)):
            pending[executor.submit(call)] = label
        if not pending:
            return
        for future in wait(pending, return_when=FIRST_COMPLETED).done:
            yield pending.pop(future), future


def _connected(scheduler: str) -> Any:
    require_extra("cluster", "--scheduler")
    from distributed import Client

    try:
        return Client(scheduler, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise ShapekitError(
            f"{scheduler}: no Dask scheduler answers there ({error}); start `dask scheduler`, "
            "and give the address that it prints"
        ) from error
