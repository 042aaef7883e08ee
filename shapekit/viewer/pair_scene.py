"""Two meshes and the map between them."""

import itertools
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from .. import geometry, io, maps
from ..api.describing import describe
from ..api.matching import match
from ..appearance import Appearance
from ..cache import cached
from ..errors import ShapekitError
from ..options import name_of
from ..shape import Shape
from . import palette
from .palette import Legend
from .picture import PICKED, Links, Marker, Panel, Picture, Slider, title_of
from .posing import facing_alike

MODES = ("colors", "checker", "lines", "confidence", "error", "morph")
LINES = 40
_LANDMARKS = [(0, 0, 0), (255, 255, 255), (255, 140, 0), (0, 90, 255), (0, 150, 0), (200, 0, 200)]


@dataclass
class PairScene:
    found: maps.Correspondence
    target_points: np.ndarray  # posed
    mode: str = "colors"
    truth: maps.Correspondence | None = None
    descriptor: Any = "wks"
    landmarks: list[tuple[int, int]] = field(default_factory=list)
    matcher: Any = "auto"
    output: Path | None = None
    morph: float = 0.5
    one_based: bool = False  # for what is saved as text
    picked: tuple[int, int] | None = None  # a panel and a vertex
    is_marking: bool = False
    status: str = ""

    def __post_init__(self) -> None:
        self.points = facing_alike(self.found, self.target_points), self.target_points

    def picture(self) -> Picture:
        looks, legend = self._painted()
        points, slider, links = list(self.points), None, None
        if self.mode == "morph":
            goals = self.found.pull(self.target_points) * [-1 if self.found.mirrored else 1, 1, 1]
            points[0] = points[0] + self.morph * np.nan_to_num(goals - points[0])
            slider = Slider(
                "source to target", self.morph, 1, False, partial(setattr, self, "morph")
            )
        if self.mode == "lines":
            links = self._links()
        panels = [
            Panel(
                Shape(points[side], shape.polygons, looks[side]),
                title_of(shape, role),
                self._markers(side),
            )
            for side, (shape, role) in enumerate(
                zip(self.found.shapes, ("source", "target"), strict=True)
            )
        ]
        return Picture(panels, legend, links, slider)

    def keys(self) -> dict[str, tuple[str, Callable[[], None]]]:
        keys: dict[str, tuple[str, Callable[[], None]]] = {
            str(number): (
                f"{mode}  <" if mode == self.mode else mode,
                partial(self._set_mode, mode),
            )
            for number, mode in enumerate(MODES, 1)
        }
        keys["l"] = (
            "set landmarks  <" if self.is_marking else "set landmarks",
            self._toggle_marking,
        )
        if self.landmarks:
            keys["u"] = ("undo landmark", self._undo)
        return keys | {"m": ("rematch", self._rematch), "s": ("save", self._save)}

    def click(self, panel: int, vertex: int | None) -> None:
        earlier = self.picked
        self.picked = None if vertex is None else (panel, vertex)
        if vertex is None:
            self.status = ""
        elif not self.is_marking:
            way = self._ways[panel]
            here, there = ("source", "target")[:: -1 if panel else 1]
            self.status = f"{here} vertex {vertex} " + (
                f"matches {there} vertex {way.indices[vertex]}"
                if way.matched[vertex]
                else "has no match"
            )
            if way.confidence[vertex] > 0:
                self.status += f", with confidence {way.confidence[vertex]:.2f}"
        elif earlier and earlier[0] != panel:
            pair = (earlier[1], vertex) if panel else (vertex, earlier[1])
            self.landmarks = [*(known for known in self.landmarks if known[0] != pair[0]), pair]
            self.picked = None
            self.status = f"landmark {len(self.landmarks)}: source {pair[0]} to target {pair[1]}"
        else:
            self.status = "now click the same point on the other shape"

    @property
    def _ways(self) -> tuple[maps.Correspondence, maps.Correspondence]:
        return self.found, self.found.reverse

    @cached
    def _features(self) -> list[np.ndarray]:
        return [describe(shape, self.descriptor).astype(np.float32) for shape in self.found.shapes]

    def _painted(self) -> tuple[list[Appearance], Legend | None]:
        colors, legend = list(palette.map_colors(self.found)), None
        if self.picked and not self.is_marking:
            panel, vertex = self.picked
            gaps = geometry.lengths(self._features[1 - panel] - self._features[panel][vertex])
            name = self.descriptor if isinstance(self.descriptor, str) else name_of(self.descriptor)
            legend = Legend(f"{name} distance", 0, float(np.percentile(gaps, 70)), "magma_r")
            colors[1 - panel] = legend.colors(gaps)
        elif self.mode == "checker":
            return self._checkered(colors), None
        elif self.mode == "confidence":
            legend = Legend("confidence", 0, 1)
            colors = [
                legend.colors(np.where(way.matched, way.confidence, np.nan)) for way in self._ways
            ]
        elif self.mode == "error" and self.truth:
            errors = maps.geodesic_errors(self.found, self.truth)
            legend = Legend(f"geodesic error x100 (mean {np.nanmean(errors):.2f})", 0, 10, "YlOrRd")
            colors = [legend.colors(each) for each in (errors, self.truth.reverse.pull(errors))]
        return [Appearance(each) for each in colors], legend

    def _checkered(self, colors: list[np.ndarray]) -> list[Appearance]:
        """A checker projected on the target from the front, and carried to the source."""
        on_target = self.target_points[:, :2] + 0.5
        material, looks = palette.checker(), []
        for way, shape, uvs, paint in zip(
            self._ways,
            self.found.shapes,
            (self.found.pull(on_target), on_target),
            colors,
            strict=True,
        ):
            if shape.is_cloud:
                looks.append(Appearance((paint * palette.checker_at(uvs)).astype(np.uint8)))
                continue
            sizes, corners = shape.polygons
            gaps = np.bincount(
                np.repeat(np.arange(len(sizes)), sizes), ~way.matched[corners], len(sizes)
            )
            looks.append(
                Appearance(paint, np.nan_to_num(uvs)[corners], (material,), np.where(gaps, -1, 0))
            )
        return looks

    def _links(self) -> Links:
        source = self.found.shapes[0]
        starts = source.farthest_points(min(LINES, len(source.clean.vertices)))
        starts = starts[self.found.matched[starts]]
        colors = palette.map_colors(self.found)[0][starts] * 0.7
        ends = self.found.pull(self.target_points)[starts]
        return Links(self.points[0][starts], ends, colors.astype(np.uint8))

    def _markers(self, side: int) -> list[Marker]:
        markers = [
            (pair[side], color) for pair, color in zip(self.landmarks, itertools.cycle(_LANDMARKS))
        ]
        if self.picked:
            panel, vertex = self.picked
            if panel == side:
                markers.append((vertex, PICKED))
            elif not self.is_marking and self._ways[panel].matched[vertex]:
                markers.append((int(self._ways[panel].indices[vertex]), PICKED))
        return markers

    def _set_mode(self, mode: str) -> None:
        if mode == "error" and self.truth is None:
            raise ShapekitError("the error needs a ground-truth map; give one with --truth")
        self.mode, self.picked, self.status = mode, None, ""

    def _toggle_marking(self) -> None:
        self.is_marking, self.picked = not self.is_marking, None
        self.status = "click a point on each shape, then press m" if self.is_marking else ""

    def _undo(self) -> None:
        self.landmarks.pop()
        self.status = f"landmarks left: {len(self.landmarks)}"

    def _rematch(self) -> None:
        self.found = match(*self.found.shapes, self.matcher, landmarks=self.landmarks)
        self.__post_init__()
        self.picked = None
        self.status = (
            f"rematched: quality {self.found.quality:.2f}, landmarks {len(self.landmarks)}"
        )

    def _save(self) -> None:
        if self.output is None:  # a name that no earlier session's work has
            names = (Path(f"map-{number}.npz") for number in itertools.count(1))
            self.output = next(n for n in names if not n.exists() and not _landmarks_of(n).exists())
        self.found.save(self.output, self.one_based)
        self.status = f"saved {self.output}"
        if self.landmarks:
            rows = (np.array(self.landmarks) + self.one_based).tolist()
            io.write_table(_landmarks_of(self.output), [("source", "target"), *rows])
            self.status += f" and {_landmarks_of(self.output)}"


def _landmarks_of(output: Path) -> Path:
    return output.with_suffix(".landmarks.txt")
