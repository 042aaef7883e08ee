"""A folder of shapes to search, and the standard scores of retrieval on its classes."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

import shapekit
from shapekit.api.loading import ShapeLike
from shapekit.cache import cached
from shapekit.files import PathLike
from shapekit.options import name_of
from shapekit.parallel import in_parallel
from shapekit.viewer.figures import draw_shape, panels, plot
from shapekit_datasets import Specimen, load_dataset

from .describing import as_global_descriptor, describe_globally, distances_between

RECALLS = np.linspace(0.05, 1, 20)


class Hit(NamedTuple):
    name: str
    file: Path
    label: str | None
    distance: float


class Scores(NamedTuple):
    """Means over the `queries`: the shapes whose class has another. All are from 0 to 1."""

    queries: int
    nearest_neighbour: float
    first_tier: float
    second_tier: float
    mean_average_precision: float
    precisions: np.ndarray  # at each of RECALLS
    mistakes: dict[str, str]  # the shapes whose nearest is of another class, and that one


@dataclass(frozen=True, eq=False, repr=False)
class ShapeIndex:
    """A row of `vectors` for each specimen."""

    folder: Path
    descriptor: Any
    specimens: list[Specimen]
    vectors: np.ndarray

    def distances(self, vectors: np.ndarray) -> np.ndarray:
        """From each of (q, d) vectors to every specimen."""
        return distances_between(self.descriptor, vectors, self.vectors)

    def nearest(self, query: ShapeLike, count: int = 5) -> list[Hit]:
        """The closest shapes first. The query's own file is not among them."""
        shape = shapekit.load(query)
        gaps = self.distances(describe_globally(shape, self.descriptor)[None])[0]
        ranked = ((self.specimens[row], float(gaps[row])) for row in gaps.argsort(kind="stable"))
        own = shape.path and shape.path.resolve()
        return [Hit(s.name, s.path, s.label, gap) for s, gap in ranked if s.path.resolve() != own][
            :count
        ]

    @cached
    def scores(self) -> Scores:
        """Each shape in turn is the query, among all the others."""
        labels = np.array([s.label for s in self.specimens])
        rows = []
        curves = []
        mistakes = {}
        for row in queries_among(self.specimens, self.folder):
            same = labels == labels[row]
            # Ties go against it, or a constant descriptor would gain from the files' order.
            ranked = np.lexsort([same, self.distances(self.vectors[[row]])[0]])
            ranked = ranked[ranked != row]
            ranks = 1 + np.flatnonzero(same[ranked])
            precisions = np.arange(1, len(ranks) + 1) / ranks
            tiers = (np.mean(ranks <= tier * len(ranks)) for tier in (1, 2))
            rows.append([ranks[0] == 1, *tiers, precisions.mean()])
            curves.append(precisions[np.ceil(RECALLS * len(ranks) - 1e-9).astype(int) - 1])
            if ranks[0] > 1:
                mistakes[self.specimens[row].name] = self.specimens[ranked[0]].name
        nearest, first, second, average = np.mean(rows, axis=0).tolist()
        return Scores(len(rows), nearest, first, second, average, np.mean(curves, axis=0), mistakes)

    def plot(self, path: PathLike, query: ShapeLike = None, count: int = 5) -> None:
        """Precision against recall; or else a query beside the closest shapes."""
        if query is None:
            with plot(path, 4.5, 3.6) as axes:
                axes.plot(RECALLS, self.scores.precisions, ".-")
                axes.set(xlabel="recall", ylabel="precision", xlim=(0, 1.02), ylim=(0, 1.02))
                axes.set_title(f"{name_of(self.descriptor)} on {self.folder.resolve().name}")
                axes.grid(alpha=0.3)
            return
        shown = [(query, "query")]
        shown += [(h.file, f"{h.name} ({h.distance:.3g})") for h in self.nearest(query, count)]
        columns = min(len(shown), 6)
        with panels(path, -(-len(shown) // columns), columns, (2, 2.2)) as grid:
            for axes in grid.flat:
                axes.set_axis_off()
            for axes, (shape, title) in zip(grid.flat, shown, strict=False):
                draw_shape(axes, shapekit.load(shape).surface, title=title)


def retrieve(
    folder: PathLike,
    descriptor: Any = None,
    *,
    dataset: Any = None,
    progress: Callable[[str], object] | None = None,
    **options: Any,
) -> ShapeIndex:
    """Describe every mesh under `folder`. A subfolder is a class, except in a known dataset."""
    compute = as_global_descriptor(descriptor, **options)
    specimens = (load_dataset(dataset, folder) if dataset else load_dataset(folder)).specimens

    def describe(number: int) -> np.ndarray:
        (progress or str)(f"Describing the meshes: {number + 1} of {len(specimens)}")
        return describe_globally(specimens[number].path, compute)

    run = in_parallel if getattr(compute, "thread_safe", False) else map
    vectors = list(run(describe, range(len(specimens))))
    if len(set(map(len, vectors))) > 1:
        raise shapekit.ShapekitError(
            f"global descriptor {name_of(compute)} gave vectors of several lengths; it must give "
            "every shape the same number of values"
        )
    return ShapeIndex(Path(folder), compute, specimens, np.array(vectors))


def queries_among(specimens: list[Specimen], folder: Path) -> list[int]:
    labels = [each.label for each in specimens]
    rows = [row for row, label in enumerate(labels) if label and labels.count(label) > 1]
    if not rows or len(set(labels)) < 2:
        raise shapekit.ShapekitError(
            f"{folder}: it has no classes to score; put each class's meshes in a subfolder, or "
            "search it with --query MESH"
        )
    return rows
