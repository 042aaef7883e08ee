"""The scene that the arguments of `shapekit.view` ask for."""

import os
from pathlib import Path
from typing import Any

import numpy as np

from .. import io, maps
from ..api.describing import as_descriptor, describe
from ..api.loading import ShapeLike, load
from ..api.matching import checked_landmarks, match
from ..api.stored import load_map
from ..api.symmetries import find_symmetry
from ..errors import ShapekitError
from ..files import PathLike, check_output
from ..options import name_of
from ..registry import plugins
from ..shape import Shape
from ..symmetry import Symmetry
from .mesh_scene import MeshScene
from .pair_scene import MODES, PairScene
from .picture import Scene
from .posing import posed
from .symmetry_scene import SymmetryScene


def scene_of(subject: Any, target: ShapeLike, symmetry: bool = False, **options: Any) -> Scene:
    if symmetry or isinstance(subject, Symmetry):
        return _symmetry_scene(subject, target, **options)
    if target is not None or isinstance(subject, maps.Correspondence):
        return _pair_scene(subject, target, **options)
    return _mesh_scene(load(subject), **options)


def _mesh_scene(
    shape: Shape,
    *,
    descriptor: Any = None,
    model: Any = None,
    eigenfunctions: int | None = None,
    values: Any = None,
    channel: int | None = None,
    up: str | None = None,
    turn: float = 0,
    **others: Any,
) -> Scene:
    _refuse(others, "one shape")
    if descriptor is not None or model is not None:
        descriptor = as_descriptor(descriptor, model=model)
    if sum(each is not None for each in (descriptor, eigenfunctions, values)) > 1:
        raise ShapekitError("colour by only one of a descriptor, eigenfunctions and values")
    name, header = "value", list[str]()
    if descriptor is not None:
        name, values = name_of(descriptor), describe(shape, descriptor)
        labels = getattr(getattr(descriptor, "model", None), "about", {}).get("labels", ())
        header = [f"probability of {label}" for label in labels]
    elif eigenfunctions is not None:
        name, values = "eigenfunction", shape.spectrum(eigenfunctions).vectors
        channel = min(1, eigenfunctions - 1) if channel is None else channel  # 0 is constant
    elif isinstance(values, str | os.PathLike):
        name = Path(values).name
        values, header = io.read_field(values, shape, labels=True)
    if values is None:
        return MeshScene(shape, posed(shape, up, turn), None, [], 0)
    values = np.atleast_1d(values)
    if len(values) != len(shape.vertices):
        raise ShapekitError(
            f"give a value for each of {len(shape.vertices)} vertices, not {len(values)}"
        )
    if values.dtype.kind not in "biuf":  # names
        values = np.unique(values, return_inverse=True)[1]
    values = values.reshape(len(values), -1).astype(float)
    count = values.shape[1]
    titles = header or ([f"{name} {number}" for number in range(count)] if count > 1 else [name])
    return MeshScene(shape, posed(shape, up, turn), values, titles, channel or 0)


def _pair_scene(
    subject: Any,
    target: ShapeLike,
    *,
    map: PathLike | None = None,
    mode: str | None = None,
    truth: Any = None,
    descriptor: Any = None,
    model: Any = None,
    landmarks: Any = None,
    method: Any = "auto",
    output: PathLike | None = None,
    morph: float = 0.5,
    one_based: bool = False,
    up: str | None = None,
    turn: float = 0,
    **others: Any,
) -> Scene:
    _refuse(others, "two shapes")
    mode = mode or ("colors" if truth is None else "error")
    if mode not in MODES:
        raise ShapekitError(f"there is no mode {mode!r}; choose from {', '.join(MODES)}")
    if mode == "error" and truth is None:
        raise ShapekitError("the error needs a ground-truth map; give one with --truth")
    descriptor = as_descriptor(descriptor, "wks", model=model)
    if model is not None:
        method = plugins().create("matcher", method, model=model)
    found = subject if isinstance(subject, maps.Correspondence) else None
    shapes = found.shapes if found else (load(subject), load(target))
    points = posed(shapes[1], up, turn)
    pins = checked_landmarks(landmarks, *shapes, first=one_based)
    if output:
        check_output(output, [shape.path for shape in shapes])
    if isinstance(truth, str) and truth == "same-order":
        if len(shapes[0].vertices) != len(shapes[1].vertices):
            raise ShapekitError("same-order needs two shapes with the same number of vertices")
        truth = np.arange(len(points))
    if isinstance(truth, str | os.PathLike):
        truth = load_map(truth, *shapes, one_based=one_based)
    elif truth is not None and not isinstance(truth, maps.Correspondence):
        truth = maps.between_vertices(*shapes, truth)
    if map is not None:
        found = load_map(map, *shapes, one_based=one_based)
    found = found or match(*shapes, method, landmarks=pins)
    pairs = [(a, b) for a, b in pins.tolist()]
    return PairScene(
        found,
        points,
        mode,
        truth,
        descriptor,
        pairs,
        method,
        Path(output) if output else None,
        morph,
        one_based,
    )


def _symmetry_scene(
    subject: Any,
    target: ShapeLike,
    *,
    mode: str = "colors",
    method: Any = "self-match",
    rigid: bool = False,
    up: str | None = None,
    turn: float = 0,
    **others: Any,
) -> Scene:
    _refuse(others if target is None else {"target": target}, "a symmetry")
    found = subject if isinstance(subject, Symmetry) else find_symmetry(subject, method)
    return SymmetryScene(found, posed(found.shape, up, turn), mode, rigid)


def _refuse(options: dict[str, Any], subject: str) -> None:
    if options:
        raise ShapekitError(
            f"a view of {subject} has no option {next(iter(options))!r}; leave it out"
        )
