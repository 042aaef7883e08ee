"""Point clouds as text: x, y and z first on each line."""

from pathlib import Path

from ..shape import Shape
from .tables import parse_table


def read_xyz(path: Path) -> Shape:
    return Shape(parse_table(path).values()[:, :3], [], path=path)
