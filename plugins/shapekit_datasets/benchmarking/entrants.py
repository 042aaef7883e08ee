"""What can be scored: a matcher, a bare descriptor, a detector, or another tool's maps."""

from __future__ import annotations

import time
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

import shapekit
from shapekit import Shape, geometry
from shapekit.api.describing import as_descriptor
from shapekit.cache import cached
from shapekit.files import PathLike
from shapekit.fingerprint import digest_of, fingerprint
from shapekit.options import name_of, option_names

from ..dataset import Specimen
from ..listing import Listing

MAP_SUFFIXES = ".txt", ".npz", ".npy", ".csv", ".map", ".corr"
JOINERS = "_", "-", "__", "_to_", "-to-"


@dataclass(frozen=True)
class Copy:
    """A specimen as entrants see it: its vertex i is vertex `order[i]` of `original`."""

    specimen: Specimen
    original: Shape
    shape: Shape
    order: np.ndarray

    @classmethod
    def of(cls, specimen: Specimen, shape: Shape, random: Any, scale: float) -> Copy:
        """Turned, scaled and shuffled, unless `random` is None."""
        if random is None:
            return cls(
                specimen, shape, Shape(shape.vertices, shape.faces), np.arange(len(shape.vertices))
            )
        order = random.permutation(len(shape.vertices))
        turn = geometry.closest_rotation(random.normal(size=(3, 3)))
        faces = random.permutation(np.argsort(order)[shape.faces])
        moved = Shape(scale * shape.vertices[order] @ turn, faces, path=shape.path)
        return cls(specimen, shape, moved, order)

    def restored(self, values: np.ndarray) -> np.ndarray:
        return values[np.argsort(self.order)]

    def restored_map(self, indices: np.ndarray, target: Copy) -> np.ndarray:
        return self.restored(np.where(indices < 0, -1, target.order[indices]))


@dataclass(frozen=True)
class Attempt:
    """In the files' own vertex numbers."""

    indices: np.ndarray
    seconds: float = np.nan
    features: tuple[np.ndarray, ...] = ()


@dataclass(frozen=True)
class Entrant:
    name: str
    component: Any

    def __call__(self, source: Copy, target: Copy) -> Attempt:
        start = time.perf_counter()
        found = shapekit.match(source.shape, target.shape, self.component)
        return Attempt(source.restored_map(found.indices, target), time.perf_counter() - start)

    def identity(self, source: Specimen, target: Specimen) -> str:
        """Changes with its options, its model and its code."""
        return self._fingerprint

    @cached
    def _fingerprint(self) -> str:
        return fingerprint(self.component)


@dataclass(frozen=True)
class BareDescriptor(Entrant):
    """Nearest neighbours, with no refinement."""

    def __call__(self, source: Copy, target: Copy) -> Attempt:
        start = time.perf_counter()
        features = [
            c.restored(shapekit.describe(c.shape, self.component)) for c in (source, target)
        ]
        kept = np.flatnonzero(target.original.repair.kept)
        indices = kept[geometry.nearest(features[0].astype(float), features[1][kept].astype(float))]
        return Attempt(
            indices, time.perf_counter() - start, tuple(f.astype(float) for f in features)
        )


@dataclass(frozen=True)
class Detector(Entrant):
    """Of symmetry, so the source is the target."""

    def __call__(self, source: Copy, target: Copy) -> Attempt:
        start = time.perf_counter()
        indices = shapekit.find_symmetry(source.shape, self.component).indices
        return Attempt(source.restored_map(indices, source), time.perf_counter() - start)


@dataclass(frozen=True)
class StoredMaps(Entrant):
    """`component` is the folder."""

    one_based: bool = False
    files: dict[tuple[Specimen, Specimen], Path] = field(default_factory=dict)

    @classmethod
    def find(cls, folder: Path, pairs: list, usual: list, one_based: bool) -> StoredMaps:
        """Named SOURCE_TARGET, or just SOURCE if that has only one of the `usual` pairs."""
        paths = (path for path in Listing(folder).files if path.suffix.lower() in MAP_SUFFIXES)
        named = {path.stem.lower(): path for path in paths}
        sources, files = [source for source, _ in usual], {}
        for source, target in pairs:
            stems = [f"{source.name}{joiner}{target.name}".lower() for joiner in JOINERS]
            if source.name.lower() in named and sources.count(source) == 1:
                stems += [source.name.lower()] * ((source, target) in usual)
            if found := [named[stem] for stem in stems if stem in named]:
                files[source, target] = found[0]
        if not files:
            raise shapekit.ShapekitError(
                f"{folder}: it holds no map of a pair with a ground truth; "
                f"name them like {usual[0][0].name}_{usual[0][1].name}.txt"
            )
        return cls(folder.resolve().name, folder, one_based, files)

    def __call__(self, source: Copy, target: Copy) -> Attempt:
        path = self.files[source.specimen, target.specimen]
        shapes = (source.original, target.original)
        return Attempt(shapekit.load_map(path, *shapes, one_based=self.one_based).indices)

    def identity(self, source: Specimen, target: Specimen) -> str:
        return f"{digest_of(self.files[source, target])} {self.one_based}"


def chosen_entrants(
    methods: Iterable[Any], descriptors: Iterable[Any], models: Iterable[PathLike | shapekit.Model]
) -> list[Entrant]:
    """Each method with each descriptor or model that it can take. The rest are scored bare."""
    create = shapekit.plugins().create
    trained = [as_descriptor(model=each) for each in models]
    # A model brings its own descriptor, so naming that one too adds nothing.
    plain = [each for each in descriptors if str(each).lower() not in map(name_of, trained)]
    features = [*(create("descriptor", each) for each in plain), *trained]
    entrants, unused = [], list(features)
    for matcher in (create("matcher", each) for each in methods):
        options = option_names(matcher)
        usable = features if "descriptor" in options else trained if "model" in options else []
        for each in usable:
            given = {"descriptor": each} if "descriptor" in options else {"model": each.model}
            name = f"{name_of(matcher)} + {_title(each)}"
            entrants.append(Entrant(name, create("matcher", matcher, **given)))
        entrants += [] if usable else [Entrant(name_of(matcher), matcher)]
        unused = [each for each in unused if each not in usable]
    return [*entrants, *(BareDescriptor(_title(each), each) for each in unused)]


def _title(descriptor: Any) -> str:
    path = getattr(getattr(descriptor, "model", None), "path", None)
    return path.stem if path else name_of(descriptor)
