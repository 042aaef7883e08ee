"""Prepare two shapes, run a matcher on them, and lift its map."""

import os
from functools import partial
from typing import Any

import numpy as np

from .. import io, maps
from ..errors import ShapekitError, blaming_the_plugin, naming
from ..options import name_of
from ..parallel import in_parallel, single_threaded_blas
from ..registry import plugins
from ..shape import Shape
from .loading import ShapeLike, load


def match(
    source: ShapeLike,
    target: ShapeLike,
    method: Any = "auto",
    *,
    landmarks: Any = None,
    progress: "maps.Progress | None" = None,
    **options: Any,
) -> "maps.Correspondence":
    """For each vertex of `source`, its place on `target`.

    `landmarks` are known (source vertex, target vertex) pairs, or a file of them. `progress` is
    called with the name of each step. Other keywords are options of the method.
    """
    matcher = plugins().create("matcher", method, **options)
    report = progress or str
    report("Reading the meshes")
    shapes = load(source), load(target)
    pins = checked_landmarks(landmarks, *shapes)

    report("Preparing the meshes")
    with single_threaded_blas():
        proxies = in_parallel(partial(proxy_for, matcher), shapes, pins.T)
        on_proxies = [p.home_of(v) for p, v in zip(proxies, pins.T, strict=True)]
        pair = maps.Pair(proxies[0], proxies[1], np.column_stack(on_proxies), report)
        with blaming_the_plugin(f"matcher {name_of(matcher)}"):
            found = maps.checked_map(matcher(pair), pair).on(pair)
        report("Lifting the map to every vertex")
        return maps.lift(found, pins)


def proxy_for(component: Any, shape: Shape, keep: Any = ()) -> "maps.Proxy":
    """Of the size that the component's options ask for."""
    names = (name for name in ("vertices", "eigenfunctions") if hasattr(component, name))
    sizes = {name: getattr(component, name) for name in names}
    return maps.prepare(shape.surface, keep=keep, **sizes)


def checked_landmarks(landmarks: Any, source: Shape, target: Shape, first: int = 0) -> np.ndarray:
    """(l, 2) distinct pairs of vertices, from an array or a file that counts from `first`."""
    origin = "landmarks"
    if isinstance(landmarks, str | os.PathLike):
        origin, table = os.fspath(landmarks), io.read_table(landmarks)
        landmarks = table.values(table.titled("source|src|from", "target|tgt|to"))
    try:
        pairs = np.array([] if landmarks is None else landmarks, float)
    except (TypeError, ValueError):
        pairs = np.zeros(1)
    if not pairs.size:
        return np.empty((0, 2), int)
    if pairs.ndim != 2 or pairs.shape[1] != 2:
        raise ShapekitError(f"{origin}: give two numbers a row, a source and a target vertex")
    with naming(origin):
        columns = [
            s.checked_indices(v, "landmark", first)
            for s, v in zip((source, target), pairs.T, strict=True)
        ]
    pairs = np.unique(np.column_stack(columns), axis=0)
    if repeats := pairs[1:, 0][np.diff(pairs[:, 0]) == 0].tolist():
        raise ShapekitError(
            f"{origin}: source vertex {repeats[0] + first} has two targets; keep one"
        )
    return pairs
