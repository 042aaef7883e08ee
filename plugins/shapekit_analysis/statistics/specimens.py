"""Points that correspond across specimens: from `match-all`, or from meshes in one vertex order."""

import os
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

import shapekit
from shapekit import ShapekitError
from shapekit_correspondence.collection import Collection, load_collection
from shapekit_correspondence.collection.inputs import meshes_in
from shapekit_correspondence.collection.jobs.work import HIDDEN

FEWEST = 3


class Specimens(NamedTuple):
    """(s, n, 3) `points` for the vertices of `template`, which has no faces for landmarks."""

    names: list[str]
    points: np.ndarray
    mirrored: np.ndarray
    template: shapekit.Shape
    original: shapekit.Shape | None  # the mesh that `template` is the whole clean copy of
    missing: float = 0.0  # the share of the points that some specimen lacked


def gathered(source: Any, landmarks: bool = False, exclude: Iterable[str] = ()) -> Specimens:
    if isinstance(source, str | os.PathLike) and Path(source, HIDDEN).is_dir():
        source = load_collection(source)
    if isinstance(source, Collection):
        return _matched(source, landmarks, _chosen(source.names, exclude, str(source.folder)))
    if landmarks:
        raise ShapekitError("landmarks come from `shapekit match-all --points`; give its output")
    if isinstance(source, str | os.PathLike):
        named: dict[str, Any] = meshes_in(Path(source))
    else:
        named = {str(number): each for number, each in enumerate(source)}
        source = "the shapes"
    names = _chosen(list(named), exclude, str(source))
    first = shapekit.load(named[names[0]])
    points, kept = [], first.surface.repair.original_vertex
    for shape in (shapekit.load(named[name]) for name in names):
        if len(shape.vertices) != len(first.vertices) or not _same_triangles(shape, first):
            raise ShapekitError(
                f"{shape.name} and {first.name} do not share their vertices and faces; run "
                "`shapekit match-all`, and give its output"
            )
        points.append(shape.vertices[kept])
    return Specimens(names, np.array(points), _are_mirrored(points, first), first.clean, first)


def _matched(collection: Collection, landmarks: bool, names: list[str]) -> Specimens:
    rows = [collection.names.index(name) for name in names]
    if landmarks:
        if not collection.landmark_names:
            raise ShapekitError(f"{collection.folder}: it has no landmarks; match with --points")
        points, faces = collection.landmarks[rows], np.empty((0, 3), int)
        rest = points[0] * [-1 if collection.members[rows[0]].mirrored else 1, 1, 1]
    else:
        template = collection.template.surface
        rest = template.clean.vertices
        faces = template.clean.faces
        kept = template.repair.original_vertex
        points = np.array([collection.map(name).points[kept] for name in names])
    known = np.isfinite(points).all(axis=2)
    common = known.all(axis=0)
    if not landmarks:
        faces = faces[common[faces].all(axis=1)]
        common = np.isin(np.arange(len(rest)), faces)
    if common.sum() < FEWEST:
        raise ShapekitError(
            f"{collection.folder}: too little is matched on every specimen; leave out "
            f"{names[known.sum(axis=1).argmin()]}, which has the least, with --exclude"
        )
    shape = shapekit.Shape(
        rest[common], (np.cumsum(common) - 1)[faces], path=Path(collection.template_file)
    )
    mirrored = np.array([collection.members[row].mirrored for row in rows])
    original = template if common.all() and not landmarks else None
    return Specimens(names, points[:, common], mirrored, shape, original, 1 - common.mean())


def _chosen(names: Sequence[str], exclude: Iterable[str], origin: str) -> list[str]:
    left_out = {exclude} if isinstance(exclude, str) else set(exclude)
    if unknown := sorted(left_out - set(names)):
        raise ShapekitError(f"{origin}: no specimen is named {unknown[0]!r}; give a file's stem")
    if len(chosen := [name for name in names if name not in left_out]) < FEWEST:
        raise ShapekitError(f"{origin}: statistics need {FEWEST} specimens or more; add some")
    return chosen


def _same_triangles(shape: shapekit.Shape, other: shapekit.Shape) -> bool:
    ours, theirs = (np.unique(np.sort(each.faces), axis=0) for each in (shape, other))
    return np.array_equal(ours, theirs)


def _are_mirrored(points: list[np.ndarray], first: shapekit.Shape) -> np.ndarray:
    """A mirror image in the same vertex order is inside out, and a reflection fits it better."""
    faces = first.surface.clean.faces
    centred = [each - each.mean(axis=0) for each in points]
    volumes = np.array([np.linalg.det(each[faces]).sum() for each in centred])
    hands = np.array([np.linalg.det(each.T @ centred[0]) for each in centred])
    return (volumes * volumes[0] < 0) & (hands < 0)
