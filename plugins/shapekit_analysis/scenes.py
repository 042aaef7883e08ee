"""Shapes that change along a slider: in the viewer's window, or as rows of a figure."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

import shapekit
from shapekit.files import PathLike
from shapekit.viewer.figures import draw_mesh, panels
from shapekit.viewer.picture import Panel, Picture, Slider
from shapekit.viewer.posing import posed

STEP = 0.05
MOST_TRAILS = 300


class Morph(NamedTuple):
    """A shape, and a caption, for each time from 0 to 1."""

    title: str
    shape: Callable[[float], shapekit.Shape]
    caption: Callable[[float], str]


class MorphScene:
    def __init__(self, morphs: Sequence[Morph]) -> None:
        self.morphs, self.number, self.time, self.status = morphs, 0, 0.5, ""
        self._pose = _pose_of(morphs[0].shape(0.5))

    def picture(self) -> Picture:
        morph = self.morphs[self.number]
        shape = morph.shape(self.time)
        title = f"{morph.title}: {morph.caption(self.time)}"
        shown = shapekit.Shape(self._pose(shape), shape.polygons, shape.appearance)
        return Picture(
            [Panel(shown, title)], slider=Slider("position", self.time, 1, False, self._go)
        )

    def keys(self) -> dict[str, tuple[str, Callable[[], None]]]:
        slides = {
            "Left": ("back", lambda: self._go(self.time - STEP)),
            "Right": ("forward", lambda: self._go(self.time + STEP)),
        }
        turns = {
            "Up": ("previous mode", lambda: self._turn(-1)),
            "Down": ("next mode", lambda: self._turn(1)),
        }
        return slides | turns if len(self.morphs) > 1 else slides

    def click(self, panel: int, vertex: int | None) -> None:
        self.status = "" if vertex is None else f"vertex {vertex}"

    def _go(self, time: float) -> None:
        self.time = min(max(time, 0), 1)

    def _turn(self, step: int) -> None:
        self.number = (self.number + step) % len(self.morphs)


def show(morphs: Sequence[Morph]) -> None:
    shapekit.viewer.show_scene(MorphScene(morphs))


def plot_morphs(path: PathLike, morphs: Sequence[Morph], times: np.ndarray) -> None:
    """A row a morph, all from one side and at one scale."""
    pose = _pose_of(middle := morphs[0].shape(0.5))
    frames = np.array([[pose(morph.shape(time)) for time in times] for morph in morphs])
    frames -= (frames.max(axis=2, keepdims=True) + frames.min(axis=2, keepdims=True)) / 2
    frames /= 2 * np.abs(frames[..., :2]).max()
    with panels(path, len(morphs), len(times), (2.1, 2.2)) as grid:
        for row, morph, shapes in zip(grid, morphs, frames, strict=True):
            for axes, time, points in zip(row, times, shapes, strict=True):
                draw_mesh(axes, points, middle.faces, title=morph.caption(time))
                if middle.is_cloud and len(points) < MOST_TRAILS:  # from the middle frame
                    axes.plot(
                        *np.array([shapes[len(times) // 2], points]).transpose(2, 0, 1)[:2], "r"
                    )
            row[0].set_ylabel(morph.title)


def _pose_of(shape: shapekit.Shape) -> Callable[[shapekit.Shape], np.ndarray]:
    """The motion that stands this shape up for viewing, to apply to others."""
    centre, placed = shape.vertices.mean(axis=0), posed(shape)
    turn = shapekit.geometry.closest_rotation((shape.vertices - centre).T @ placed)
    scale = placed.std(axis=0).sum() / (shape.vertices @ turn).std(axis=0).sum()
    return lambda other: scale * (other.vertices - centre) @ turn + placed.mean(axis=0)
