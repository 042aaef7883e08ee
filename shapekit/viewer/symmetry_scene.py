"""One mesh and its symmetries."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np

from ..appearance import Appearance, with_grey
from ..errors import ShapekitError
from ..shape import Shape
from ..symmetry import Symmetry
from .palette import Legend, smooth_colors
from .picture import PICKED, Panel, Picture, title_of

MODES = ("colors", "sides", "asymmetry", "confidence")
_SIDES = np.array([(90, 150, 230), (240, 160, 70)])


@dataclass
class SymmetryScene:
    dominant: Symmetry
    points: np.ndarray  # posed
    mode: str = "colors"
    rigid: bool = False
    number: int = 0  # of the symmetry that is shown
    picked: int | None = None
    status: str = ""

    def __post_init__(self) -> None:
        if self.mode not in MODES:
            raise ShapekitError(f"there is no mode {self.mode!r}; choose from {', '.join(MODES)}")

    @property
    def shown(self) -> Symmetry:
        return [self.dominant, *self.dominant.others][self.number]

    def picture(self) -> Picture:
        found, shape = self.shown, self.dominant.shape
        title = f"{title_of(shape, 'shape')}: {found.kind if found.found else 'no symmetry found'}"
        title += f" of order {found.order}" if "rot" in found.kind else ""
        colors, legend = self._painted() if found.found else (None, None)
        ends = [] if self.picked is None else [self.picked, int(found.indices[self.picked])]
        curves = found.midline if found.kind == "reflection" else []
        # Posing is affine, so the vertices say where it takes the curves.
        pose = np.linalg.lstsq(np.insert(shape.vertices, 3, 1, axis=1), self.points)[0]
        panel = Panel(
            Shape(self.points, shape.polygons, Appearance(colors)),
            title,
            [(vertex, PICKED) for vertex in ends if vertex >= 0],
            [curve @ pose[:3] + pose[3] for curve in curves],
        )
        return Picture([panel], legend)

    def keys(self) -> dict[str, tuple[str, Callable[[], None]]]:
        keys: dict[str, tuple[str, Callable[[], None]]] = {
            str(number): (mode + "  <" * (mode == self.mode), partial(setattr, self, "mode", mode))
            for number, mode in enumerate(MODES if self.dominant.found else (), 1)
        }
        if self.dominant.others:
            keys["Left"] = "previous symmetry", partial(self._step, -1)
            keys["Right"] = "next symmetry", partial(self._step, 1)
        return keys

    def click(self, panel: int, vertex: int | None) -> None:
        self.picked, self.status = vertex, ""
        if vertex is not None:
            twin = self.shown.indices[vertex]
            self.status = f"vertex {vertex} has " + (f"twin {twin}" if twin >= 0 else "no twin")

    def _step(self, by: int) -> None:
        self.number = (self.number + by) % (1 + len(self.dominant.others))
        self.click(0, self.picked)

    def _painted(self) -> tuple[np.ndarray, Legend | None]:
        found = self.shown
        grey_if_alone = np.where(found.map.matched, 1, np.nan)
        if self.mode == "asymmetry":
            measured = found.asymmetry(self.rigid)
            peak = max(np.nanmax(np.abs(measured.values)), 1e-3 * found.shape.area**0.5)
            legend = Legend(f"asymmetry (overall {measured.overall:.3g})", -peak, peak, "coolwarm")
            return legend.colors(measured.values), legend
        if self.mode == "confidence":
            legend = Legend("confidence", 0, 1)
            return legend.colors(found.confidence * grey_if_alone), legend
        if self.mode == "sides" and found.kind == "reflection":
            return with_grey(_SIDES[found.sides] * grey_if_alone[:, None]), None
        # A point's images have the same mean, so twins get one colour.
        orbit = [found.shape.vertices]
        for _ in range(1, found.order):
            images = found.map.pull(orbit[-1])
            orbit.append(np.where(np.isnan(images), orbit[-1], images))
        centres = np.mean(orbit, axis=0)
        spreads = np.linalg.norm(orbit - centres, axis=2).mean(axis=0)
        colors = smooth_colors(found.shape, np.column_stack([centres, 2 * spreads]))
        return with_grey(colors * grey_if_alone[:, None]), None
