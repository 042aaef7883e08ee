"""Open a saved map, and join it to its shapes."""

import numpy as np

from .. import io, maps
from ..errors import ShapekitError
from ..files import PathLike
from ..shape import Shape
from .loading import ShapeLike, load


def load_map(
    path: PathLike, source: ShapeLike = None, target: ShapeLike = None, *, one_based: bool = False
) -> "maps.Correspondence":
    """A saved map. Given its shapes, it runs from `source` to `target`, however it was saved.

    A text map holds only vertices, one way; its shapes supply the points and the way back.
    """
    stored = io.read_map(path, one_based)
    if source is None and target is None:
        return maps.Correspondence(stored)
    if source is None or target is None:
        raise ShapekitError("give load_map both of the map's shapes, or neither")
    source, target = load(source), load(target)
    if stored.backward is None:
        indices = stored.forward.indices
        if len(target.vertices) == len(indices) != len(source.vertices):
            return _completed(path, indices, target, source, one_based).reverse
        return _completed(path, indices, source, target, one_based)
    hashes = stored.forward.hash, stored.backward.hash
    if hashes == (source.hash, target.hash):
        return maps.Correspondence(stored, source, target)
    if hashes == (target.hash, source.hash):
        return maps.Correspondence(stored, target, source).reverse
    stranger = target if source.hash in hashes else source
    raise ShapekitError(f"{path}: this map was not made with {stranger.name}; match them again")


def _completed(
    path: PathLike, indices: np.ndarray, source: Shape, target: Shape, one_based: bool
) -> "maps.Correspondence":
    if len(indices) != len(source.vertices):
        raise ShapekitError(
            f"{path}: it has {len(indices)} rows, but {source.name} has {len(source.vertices)} "
            "vertices; give the map that was made for it"
        )
    if indices.max() >= len(target.vertices):
        could_be_matlab = not one_based and indices.max() == len(target.vertices)
        remedy = "if it counts from 1, pass --one-based" if could_be_matlab else "check the target"
        raise ShapekitError(
            f"{path}: it names vertex {indices.max() + one_based}, but {target.name} has only "
            f"{len(target.vertices)}; {remedy}"
        )
    if indices.max() < 0:
        raise ShapekitError(f"{path}: it matches no vertex; match the shapes again")
    return maps.between_vertices(source, target, indices)
