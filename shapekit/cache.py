"""Keep operators: on the object that owns them, and on disk under a hash of their inputs."""

import hashlib
import os
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, Generic, TypeVar

import numpy as np
import platformdirs

from .errors import ShapekitError
from .files import writing

Value = TypeVar("Value")

MAX_BYTES = 2**30
ABANDONED = 3600  # seconds after which a half-written entry is a killed process's
VERSION = 3  # raise it when a cached operator's result changes

_bypasses: list[None] = []


class cached(Generic[Value]):
    """Like `functools.cached_property`, whose lock makes two shapes take turns in Python 3.11."""

    def __init__(self, compute: Callable[[Any], Value]) -> None:
        self._compute, self.__doc__ = compute, compute.__doc__

    def __get__(self, instance: Any, owner: type | None = None) -> Value:
        if instance is None:
            return self  # type: ignore[return-value]
        return vars(instance).setdefault(self._compute.__name__, frozen(self._compute(instance)))


def frozen(value: Value) -> Value:
    """`value`, made read-only if it is an array: callers share what is cached."""
    if isinstance(value, np.ndarray):
        value.flags.writeable = False
    return value


def content_hash(*arrays: np.ndarray) -> str:
    digest = hashlib.sha256()
    for array in arrays:
        digest.update(f"{array.dtype.str}{array.shape}".encode())
        digest.update(np.ascontiguousarray(array).ravel().data)
    return digest.hexdigest()


def cache_folder() -> Path:
    root = os.environ.get("SHAPEKIT_CACHE_DIR") or platformdirs.user_cache_dir("shapekit")
    return Path(root)


@contextmanager
def uncached() -> Iterator[None]:
    """Leave the disk alone in all threads, for meshes that will not come again."""
    _bypasses.append(None)
    try:
        yield
    finally:
        _bypasses.pop()


def on_disk(key: str, compute: Callable[[], tuple[np.ndarray, ...]]) -> tuple[np.ndarray, ...]:
    """`compute()`, or its stored result. A cache that is damaged or read-only only costs time."""
    if _bypasses:
        return compute()
    path = cache_folder() / f"{key}-v{VERSION}.operator"
    with suppress(Exception):  # a damaged archive may raise anything
        with path.open("rb") as file, np.lib.npyio.NpzFile(file) as stored:
            seal, *found = stored.values()
            is_whole = stored.zip and stored.zip.testzip() is None
        if is_whole and seal == f"{key} {len(found)}":
            with suppress(OSError):
                os.utime(path)
            return tuple(found)
    arrays = compute()
    if sum(array.nbytes for array in arrays) <= MAX_BYTES // 2:
        with suppress(OSError, ShapekitError):
            path.parent.mkdir(parents=True, exist_ok=True)
            with writing(path) as output:
                np.savez(output, f"{key} {len(arrays)}", *arrays)
            _drop_least_recent(path.parent)
    return arrays


def _drop_least_recent(folder: Path) -> None:
    for path in folder.glob(".*.partial"):
        if path.stat().st_mtime < time.time() - ABANDONED:
            path.unlink(missing_ok=True)
    entries = [(path.stat(), path) for path in folder.glob("*.operator")]
    total = 0
    for status, path in sorted(entries, key=lambda entry: -entry[0].st_mtime_ns):
        total += status.st_size
        if total > MAX_BYTES:
            path.unlink(missing_ok=True)
