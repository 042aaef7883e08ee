"""Numbered lines of numbers, so that a damaged one can be named."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import numpy as np

from shapekit import ShapekitError

Line = tuple[int, str]


def numbered_lines(path: Path) -> list[Line]:
    lines = path.read_text(encoding="utf-8-sig", errors="replace").split("\n")
    return [(number, line) for number, line in enumerate(lines, 1) if line.strip()]


def damaged(number: int, cause: str) -> ShapekitError:
    return ShapekitError(f"line {number}: {cause}; mend it, or export the clip again")


def numbers_in(lines: Sequence[Line], width: int) -> np.ndarray:
    """(lines, width) numbers."""
    texts = [line.replace(",", ".") for _, line in lines]
    with suppress(ValueError):
        rows = np.loadtxt(texts, ndmin=2, comments=None) if lines else np.empty((0, width))
        if rows.shape == (len(lines), width):
            return rows
    if len(lines) > 1:
        halves = lines[: len(lines) // 2], lines[len(lines) // 2 :]
        return np.vstack([numbers_in(half, width) for half in halves])
    raise damaged(lines[0][0], f"it should hold {width} numbers, not {texts[0].strip()[:40]!r}")


def count_in(line: Line) -> int:
    if not line[1].strip().isdecimal():
        raise damaged(line[0], f"it should hold a count, not {line[1].strip()[:40]!r}")
    return int(line[1][:18])
