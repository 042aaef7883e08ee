"""What the plots share: a figure that is saved whole, and meshes drawn on its panels."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np

import shapekit
from shapekit import geometry
from shapekit.files import PathLike, check_output, writing
from shapekit.viewer.palette import Legend
from shapekit.viewer.posing import posed
from shapekit_correspondence.collection.sketch import PLAIN, sketch

SUFFIXES = ".png", ".pdf", ".svg", ".jpg"
MOST_DRAWN = 20_000  # vertices
MOST_NAMED = 40  # points in a scatter plot


def check_plot(path: PathLike, inputs: Sequence[PathLike | None] = ()) -> None:
    check_output(path, inputs)
    if Path(path).suffix.lower() not in SUFFIXES:
        raise shapekit.ShapekitError(f"{path}: name a plot with one of {', '.join(SUFFIXES)}")


@contextmanager
def panels(
    path: PathLike, rows: int, columns: int, each: tuple[float, float] = (3.6, 3.2)
) -> Iterator[np.ndarray]:
    """A (rows, columns) array of axes, `each` inches large, that is saved when the block ends."""
    import matplotlib
    from matplotlib.figure import Figure

    check_plot(path)
    with matplotlib.rc_context({"text.parse_math": False, "font.size": 9}):  # $ stays a dollar
        figure = Figure((each[0] * columns, each[1] * rows), dpi=200, layout="constrained")
        yield figure.subplots(rows, columns, squeeze=False)
        with writing(path) as file:
            figure.savefig(file, format=Path(path).suffix[1:].lower())


def draw_mesh(
    axes: Any, points: np.ndarray, faces: np.ndarray, colors: Any = PLAIN, title: str = ""
) -> None:
    """Points that are about 1 across, seen from +z. The axes take their coordinates.

    With no faces, they are drawn as dots.
    """
    colors, dots = np.broadcast_to(colors, points.shape), points[: 0 if len(faces) else None]
    if len(faces) > 6 * MOST_DRAWN:
        kept, faces, _ = geometry.decimate(points, faces, MOST_DRAWN)
        points, colors = points[kept], colors[kept]
    image = sketch(points / 1.04, faces, colors, dots / 1.04, pixels=600)
    axes.imshow(image, extent=(-0.52, 0.52, -0.52, 0.52))
    axes.set(title=title, xticks=[], yticks=[], frame_on=False)


def draw_shape(
    axes: Any, shape: shapekit.Shape, values: np.ndarray | None = None, title: str = ""
) -> None:
    """Upright, and coloured by a value for each vertex if there are any."""
    kept, colors = shape.repair.original_vertex, np.array(PLAIN)
    if values is not None:
        legend = Legend.fitting(title, values[kept])
        colors = legend.colors(values[kept])
        draw_legend(axes, legend)
    draw_mesh(axes, posed(shape)[kept], shape.clean.faces, colors, title)


def draw_legend(axes: Any, legend: Legend) -> None:
    from matplotlib.cm import ScalarMappable
    from matplotlib.colors import Normalize

    scale = ScalarMappable(Normalize(legend.low, legend.high), legend.colormap)
    axes.figure.colorbar(scale, ax=axes, shrink=0.6)


def scatter(
    axes: Any, places: np.ndarray, names: Sequence[str], classes: Sequence[str | None] = ()
) -> None:
    """The first two columns of `places`: in a colour a class, or else named if they are few."""
    places = np.column_stack([places, np.zeros((len(places), 2))])[:, :2]
    kinds = np.array([each or "" for each in classes or [""] * len(names)])
    known = list(dict.fromkeys(kinds))
    marks = [
        axes.scatter(*places[kinds == kind].T, 14, f"C{at % 10}", "os^Dv"[at // 10 % 5])
        for at, kind in enumerate(known)
    ]
    if len(known) > 1:
        columns = 1 + len(known) // 21
        axes.figure.legend(marks, known, loc="outside right center", fontsize=7, ncols=columns)
    elif len(names) <= MOST_NAMED:
        axes.margins(0.12)
        for name, place in zip(names, places, strict=True):
            axes.annotate(name, place, (3, 2), textcoords="offset points", fontsize=6)
