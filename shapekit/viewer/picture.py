"""What a scene looks like at one moment, for a window or an exporter to draw."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple, Protocol

import numpy as np

from ..shape import Shape
from .palette import Legend

PLAIN = (0.78, 0.8, 0.84)  # a mesh with no colour
MARKER_RADIUS, CURVE_RADIUS = 0.011, 0.002
PICKED = (230, 30, 30)

Marker = tuple[int, tuple[int, int, int]]  # a vertex and a colour


@dataclass(frozen=True)
class Panel:
    shape: Shape  # posed and painted
    title: str
    markers: list[Marker] = field(default_factory=list)
    curves: list[np.ndarray] = field(default_factory=list)  # of (p, 3) points, drawn in black


class Links(NamedTuple):
    """Lines from (l, 3) points in the first panel to points in the second, with their colours."""

    starts: np.ndarray
    ends: np.ndarray
    colors: np.ndarray


class Slider(NamedTuple):
    title: str
    value: float
    high: float
    whole: bool  # whether it stops only at integers
    move: Callable[[float], None]


@dataclass(frozen=True)
class Picture:
    panels: list[Panel]
    legend: Legend | None = None
    links: Links | None = None
    slider: Slider | None = None


class Scene(Protocol):
    status: str  # a line on what happened last

    def picture(self) -> Picture: ...

    def keys(self) -> dict[str, tuple[str, Callable[[], None]]]:
        """For each key that does something now, what it is called and the action."""

    def click(self, panel: int, vertex: int | None) -> None: ...


def as_typed(text: str) -> str:
    """For VTK, which would typeset a dollar sign or a bar in a file's name as mathematics."""
    return text.replace("$", r"\$").replace("|", "/")


def title_of(shape: Shape, otherwise: str) -> str:
    return shape.path.name if shape.path else otherwise
