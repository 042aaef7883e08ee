"""Rows of numbers of any length, parsed without a Python loop over the numbers."""

import codecs
import warnings
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ..errors import ShapekitError


def read_ascii(path: Path) -> bytes:
    return path.read_bytes().removeprefix(codecs.BOM_UTF8)


def cut_short(promised: int, what: str) -> ShapekitError:
    return ShapekitError(f"it ends before its {promised} {what} do; save or copy it again")


def runs(starts: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    """The ranges from each start, of each size, laid end to end."""
    return np.arange(sizes.sum()) + np.repeat(starts - np.cumsum(sizes) + sizes, sizes)


def format_rows(prefix: str, rows: np.ndarray) -> str:
    """A line for each row, with every digit that its numbers need."""
    line = prefix + " ".join(["%r"] * rows.shape[1]) + "\n"
    return line * len(rows) % tuple(rows.ravel().tolist())


def format_polygons(prefixes: list[str], sizes: np.ndarray, corners: list[str]) -> str:
    """A line for each polygon."""
    ends = np.cumsum(sizes).tolist()
    spans = zip(prefixes, [0, *ends], ends, strict=False)
    return "".join(f"{prefix} {' '.join(corners[start:end])}\n" for prefix, start, end in spans)


class Rows(NamedTuple):
    """Row i is the `sizes[i]` values from `starts[i]`."""

    values: np.ndarray
    starts: np.ndarray
    sizes: np.ndarray

    @classmethod
    def parse(cls, text: bytes) -> "Rows":
        """A row for each line that is not blank."""
        characters = np.frombuffer(b"\n" + text, np.uint8)
        blank = characters <= ord(" ")
        words = np.flatnonzero(blank[:-1] > blank[1:])
        breaks = np.flatnonzero((characters == ord("\n")) | (characters == ord("\r")))
        starts = np.searchsorted(words, breaks)
        sizes = np.diff(starts, append=len(words))
        return cls(_parse_numbers(text, len(words)), starts[sizes > 0], sizes[sizes > 0])

    def section(self, first: int, count: int, what: str) -> "Rows":
        if first + count > len(self.starts):
            raise cut_short(count, what)
        rows = slice(first, first + count)
        return Rows(self.values, self.starts[rows], self.sizes[rows])

    def take(self, skip: np.ndarray | int, counts: np.ndarray | int, what: str) -> np.ndarray:
        """From each row, `counts` values after the first `skip`, laid end to end."""
        wrong = ~((counts >= 0) & (skip + counts <= self.sizes))
        if wrong.any():
            raise ShapekitError(
                f"row {wrong.argmax() + 1} of its {what} has too few numbers; "
                "the file is damaged or cut short, so save or copy it again"
            )
        counts = np.broadcast_to(counts, self.sizes.shape).astype(np.int64)
        return self.values[runs(self.starts + skip, counts)]

    def columns(self, first: int, count: int, what: str) -> np.ndarray:
        return self.take(first, count, what).reshape(-1, count)


def _parse_numbers(text: bytes, count: int) -> np.ndarray:
    if count == 0:
        return np.empty(0)
    try:
        with warnings.catch_warnings(action="ignore", category=DeprecationWarning):
            values = np.fromstring(text, sep=" ")
        if len(values) == count:
            return values
    except ValueError:
        pass
    return np.array([_parse_number(word) for word in text.split()])


def _parse_number(word: bytes) -> float:
    try:
        return float(word.replace(b",", b"."))  # exporters follow the locale's decimal comma
    except ValueError:
        shown = word[:20].decode(errors="replace")
        raise ShapekitError(f"{shown!r} stands where a number should; export it again") from None
