"""Point clouds as text: x, y and z first on each line."""

import warnings
from pathlib import Path

import numpy as np

from ..shape import Shape
from .tables import parse_table


def read_xyz(path: Path) -> Shape:
    try:  # bare numbers, as scanners write them by the million
        with warnings.catch_warnings(action="ignore"):
            rows = np.loadtxt(path, ndmin=2, encoding="utf-8-sig")
    except ValueError:
        rows = parse_table(path).values()
    return Shape(rows[:, :3], path=path)
