"""Figures: a confusion matrix, rows of poses, and a path through shape space."""

from typing import Any

import numpy as np
from matplotlib import colormaps
from matplotlib.collections import LineCollection

from shapekit import ShapekitError
from shapekit.files import PathLike
from shapekit.viewer.figures import plot

from ..evaluation import Evaluation
from ..model import ActionModel
from ..parts.timing import thinned
from ..silhouettes.figure import SPACE
from ..spaces.space import Space
from ..trajectory import Trajectory

IN_A_ROW, MOST_ROWS = 14, 40


def segments(space: Any, point: np.ndarray) -> np.ndarray:
    """(lines, 2, 3) that draw a pose, or an outline about as large."""
    if hasattr(space, "bones"):
        return point.reshape(-1, 3)[space.bones]
    corners = np.pad(7 * space.outlines(point[None])[0], [(0, 0), (0, 1)])
    return np.stack([corners, np.roll(corners, -1, axis=0)], axis=1)


def plot_confusion(result: Evaluation, title: str, path: PathLike) -> None:
    counts, names = result.confusion, list(map(str, result.classes))
    side = min(3 + 0.28 * len(names), 24)
    with plot(path, side, side) as panel:
        shares = counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)
        panel.imshow(shares, cmap="Blues", vmin=0, vmax=1)
        for row, column in np.argwhere(counts):
            color = "white" if shares[row, column] > 0.5 else "black"
            panel.text(
                column, row, counts[row, column], ha="center", va="center", color=color, size=8
            )
        panel.set_xticks(range(len(names)), names, rotation=60, ha="right", rotation_mode="anchor")
        panel.set_yticks(range(len(names)), names)
        panel.set(xlabel="predicted", ylabel="true", title=f"{title}: {result.accuracy:.1%}")


def plot_rows(space: Space, rows: list[tuple[str, np.ndarray]], path: PathLike) -> None:
    """A titled row of drawings for each array of points."""
    drawn = [[segments(space, point)[..., :2] for point in points] for _, points in rows]
    cell = 1.05 * np.max([np.ptp(lines, axis=(0, 1)) for row in drawn for lines in row], axis=0)
    count = max(map(len, drawn))
    size = 2 + count * cell[0] / cell.max(), 0.2 + len(rows) * cell[1] / cell.max()
    with plot(path, *size) as panel:
        for down, row in enumerate(drawn):
            for across, lines in enumerate(row):
                middle = (lines.min(axis=(0, 1)) + lines.max(axis=(0, 1))) / 2
                colors = colormaps["viridis"](np.linspace(0, 0.85, len(lines)))
                panel.add_collection(
                    LineCollection(list(lines - middle + cell * [across, -down]), colors=colors)
                )
        panel.set_yticks(-cell[1] * np.arange(len(rows)), [title for title, _ in rows])
        panel.set(xticks=[], aspect="equal", frame_on=False, xmargin=0.01, ymargin=0.01)
        panel.tick_params(length=0)
        panel.autoscale_view()


def plot_model(model: ActionModel, path: PathLike) -> None:
    """`shape-dtw`'s templates, or `shape-hmm`'s pose clusters by the class that uses each most."""
    kind, estimator = list(model.estimators_.items())[-1]
    state, names = estimator.state_, list(map(str, model.classes_))
    if model.options_.name == "shape-dtw":
        rows = [state[str(number)] for number in range(len(names))]
    elif model.options_.name == "shape-hmm":
        owners = state["transitions"][:, -1].argmax(axis=0)
        rows = [state["means"][owners == number] for number in range(len(names))]
    else:
        raise ShapekitError(f"{model.options_.name} learns no shapes; train shape-dtw or shape-hmm")
    space = model.reader_.charts[kind].space if kind == "skeleton" else SPACE
    titled = [(name, thinned(row, IN_A_ROW)[:, :-3]) for name, row in zip(names, rows, strict=True)]
    plot_rows(space, titled[:MOST_ROWS], path)


def plot_trajectory(trajectory: Trajectory, path: PathLike) -> None:
    with plot(path, 5, 4) as panel:
        places = trajectory.vectors[:, :2]
        panel.plot(*places.T, color="0.7", zorder=0)
        panel.figure.colorbar(
            panel.scatter(places[:, 0], places[:, 1], c=range(len(places))), label="frame"
        )
        panel.set(xlabel="first mode (radians)", ylabel="second mode (radians)")
