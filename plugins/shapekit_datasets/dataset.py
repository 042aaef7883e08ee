"""A folder of meshes, with whatever is known to be true of them."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from itertools import permutations
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

import shapekit
from shapekit.errors import blaming_the_plugin
from shapekit.files import PathLike
from shapekit.options import name_of


class Truth(NamedTuple):
    """Vertex `vertices[i]` lies at the template's point number `points[i]`."""

    vertices: np.ndarray
    points: np.ndarray

    def paired_with(self, other: Truth) -> tuple[np.ndarray, np.ndarray]:
        """The vertices here and there that lie at the same points."""
        there = np.full(max(self.points.max(), other.points.max()) + 1, -1)
        there[other.points] = other.vertices
        shared = there[self.points] >= 0
        return self.vertices[shared], there[self.points[shared]]


def same_order(shape: shapekit.Shape) -> Truth:
    """The truth of meshes that share their vertex order."""
    vertices = np.flatnonzero(shape.repair.kept)
    return Truth(vertices, vertices)


@dataclass(frozen=True, eq=False)
class Specimen:
    """One mesh. The functions take it, loaded, so that nothing is read until it is needed."""

    name: str
    path: Path
    truth: Callable[[shapekit.Shape], Truth] | None = None
    template: str = ""  # specimens with one template correspond
    split: str = ""  # "train", "test", or neither
    twins: Callable[[shapekit.Shape], tuple[np.ndarray, np.ndarray]] | None = None  # by symmetry
    label: str | None = None  # its class
    labels: Path | None = None  # a file with a label for each vertex

    def load(self) -> shapekit.Shape:
        return shapekit.load(self.path)


Pairs = list[tuple[Specimen, Specimen]]


@dataclass(frozen=True, eq=False, repr=False)
class Dataset:
    """`pairs` are those that it is scored on. One has failed if its error is over `failure`."""

    name: str
    specimens: list[Specimen]
    pairs: Pairs = field(default_factory=list)
    failure: float = 10.0
    # What to tell someone who needs pairs, if it has none
    remedy: str = "give meshes with the same triangles, or a .vts or landmark file named after each"

    def __repr__(self) -> str:
        return f"<Dataset {self.name}: {len(self.specimens)} shapes, {len(self.pairs)} pairs>"

    @property
    def training(self) -> list[Specimen]:
        """All but the test shapes."""
        return [each for each in self.specimens if each.split != "test"]

    @property
    def test(self) -> list[Specimen]:
        """The test shapes, or all of them if it has no split."""
        return tested(self.specimens)


def tested(specimens: list[Specimen]) -> list[Specimen]:
    return [each for each in specimens if each.split == "test"] or specimens


def all_pairs(specimens: Iterable[Specimen]) -> Pairs:
    """Every ordered pair that has a ground truth."""
    known = (each for each in specimens if each.truth)
    return [(a, b) for a, b in permutations(known, 2) if a.template == b.template]


def load_dataset(dataset: Any, folder: PathLike | None = None) -> Dataset:
    """The dataset of this name in this folder. Given only a folder, it recognises the layout."""
    if isinstance(dataset, Dataset):
        return dataset
    if folder is None:
        dataset, folder = _recognised(Path(dataset)), dataset
    read = shapekit.plugins().create("dataset", dataset)
    with blaming_the_plugin(f"dataset {name_of(read)}"):
        return read(Path(folder))


def _recognised(folder: Path) -> str:
    readers = shapekit.plugins().components("dataset")
    able = (name for name, kind in readers.items() if hasattr(kind, "recognises"))
    found = [name for name in able if shapekit.plugins().create("dataset", name).recognises(folder)]
    if len(found) > 1:
        raise shapekit.ShapekitError(
            f"{folder}: it holds several datasets ({', '.join(found)}); give the folder of one"
        )
    return found[0] if found else "folder"
