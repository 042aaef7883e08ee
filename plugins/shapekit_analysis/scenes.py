"""Shapes that change along a slider: in the viewer's window, or as rows of a figure."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

import shapekit
from shapekit.files import PathLike
from shapekit.viewer.figures import PLAIN, draw_legend, draw_mesh, panels
from shapekit.viewer.palette import Legend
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
        shown = shapekit.Shape(self._pose(shape.vertices), shape.polygons, shape.appearance)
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


def plot_morphs(
    path: PathLike, morphs: Sequence[Morph], times: np.ndarray, relief: bool = False
) -> None:
    """A row a morph, all from one side and at one scale.

    With `relief`, a mesh is coloured by how far it stands out from the middle frame.
    """
    pose = _pose_of(middle := morphs[0].shape(0.5))
    places = np.array([[morph.shape(time).vertices for time in times] for morph in morphs])
    frames = pose(places)
    frames -= (frames.max(axis=2, keepdims=True) + frames.min(axis=2, keepdims=True)) / 2
    frames /= 2 * np.abs(frames[..., :2]).max()
    colors = np.broadcast_to(PLAIN, frames.shape)
    with panels(path, len(morphs), len(times), (2.1, 2.2)) as grid:
        if relief and not middle.is_cloud:
            heights = np.sum((places - middle.vertices) * middle.normals, axis=3).ravel()
            legend = Legend.fitting("outward from the mean", heights)
            colors = legend.colors(heights).reshape(frames.shape)
            draw_legend(grid, legend).set_label(legend.title)
        for (row, column), axes in np.ndenumerate(grid):
            points, caption = frames[row, column], morphs[row].caption(times[column])
            draw_mesh(axes, points, middle.faces, colors[row, column], caption)
            if middle.is_cloud and len(points) < MOST_TRAILS:  # from the middle frame
                axes.plot(
                    *np.array([frames[row, len(times) // 2], points]).transpose(2, 0, 1)[:2], "r"
                )
        for axes, morph in zip(grid[:, 0], morphs, strict=True):
            axes.set_ylabel(morph.title)


def _pose_of(shape: shapekit.Shape) -> Callable[[np.ndarray], np.ndarray]:
    """The motion that stands this shape up for viewing, to apply to other points."""
    centre, placed = shape.vertices.mean(axis=0), posed(shape)
    turn = shapekit.geometry.closest_rotation((shape.vertices - centre).T @ placed)
    scale = placed.std(axis=0).sum() / (shape.vertices @ turn).std(axis=0).sum()
    return lambda points: scale * (points - centre) @ turn + placed.mean(axis=0)
