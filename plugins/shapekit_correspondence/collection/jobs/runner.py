"""Run a stage's steps on the workers, skipping those that are done and noting those that fail."""

import gc
import time
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor
from dataclasses import dataclass, field
from functools import lru_cache, partial
from typing import Any

from shapekit import ShapekitError
from shapekit.cache import uncached
from shapekit.parallel import single_threaded_blas

from .recipe import Recipe
from .work import HIDDEN, Keyed, Work
from .workers import completed

TIDY_SECONDS = 3

Call = tuple[Any, ...]  # a step, then its arguments


@dataclass(frozen=True)
class Job:
    """All that a step needs besides its arguments. It is called as `step(job, draft, ...)`."""

    work: Work
    recipe: Recipe

    def once(self, step: Callable[..., Any], *arguments: Any) -> tuple[Keyed, bool]:
        return self.work.once(
            lambda draft: step(self, draft, *arguments), step.__name__, *arguments
        )


class ClusterError(ShapekitError):
    """A fault of the workers, and not of one file."""


@dataclass
class Runner:
    job: Job
    executor: Executor
    width: int
    progress: Callable[[str], object]
    used: set[str] = field(default_factory=set)
    reused: int = 0

    def each(
        self,
        title: str,
        count: int,
        calls: Iterable[tuple[Any, Call]],
        failures: dict[Any, str],
        how: Callable[..., tuple[Keyed, bool]] = Job.once,
    ) -> Iterator[tuple[Any, Keyed]]:
        """Each label with its result, in any order. The causes of the rest go into `failures`."""
        if count:
            self.progress(f"{title}: 0 of {count}")
        jobs = ((label, partial(_perform, how, self.job, *call)) for label, call in calls)
        for done, (label, future) in enumerate(completed(self.executor, self.width, jobs), 1):
            try:
                result = self.noted(*future.result())
            except ClusterError:
                raise
            except Exception as error:
                kind = "" if isinstance(error, ShapekitError) else f"{type(error).__name__}: "
                failures[label] = f"{kind}{error}"
            else:
                yield label, result
            self.progress(f"{title}: {done} of {count}")

    def all(self, title: str, calls: dict[Any, Call], failures: dict[Any, str]) -> dict[Any, Keyed]:
        """As `each`, in the order given."""
        found = dict(self.each(title, len(calls), calls.items(), failures))
        return {label: found[label] for label in calls if label in found}

    def here(self, *call: Any) -> Keyed:
        """One step, in this process."""
        return self.noted(*_perform(Job.once, self.job, *call))

    def noted(self, result: Keyed, was_done: bool) -> Keyed:
        self.reused += was_done and result.key not in self.used
        self.used.add(result.key)
        return result


def _perform(how: Callable[..., tuple[Keyed, bool]], job: Job, *call: Any) -> tuple[Keyed, bool]:
    try:
        job.recipe.adopt()
    except Exception as error:
        raise ClusterError(f"a worker cannot load the matcher: {error}") from error
    if not (job.work.folder / HIDDEN).is_dir():
        raise ClusterError(
            f"{job.work.folder}: a worker cannot see it; put the meshes and the output on a file "
            "system that every worker has at the same path"
        )
    _tidy(time.monotonic() // TIDY_SECONDS)
    with uncached(), single_threaded_blas():  # the output folder keeps the operators
        return how(job, *call)


@lru_cache(1)
def _tidy(period: float) -> None:
    """Old proxies refer to themselves, and Python's own schedule ignores their size."""
    gc.collect()
