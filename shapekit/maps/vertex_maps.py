"""A full `Correspondence` from bare vertex indices, such as another tool's or a ground truth."""

from dataclasses import replace

import numpy as np
from scipy.sparse.csgraph import dijkstra

from .. import geometry
from ..errors import ShapekitError
from ..io import OneWay, StoredMap
from ..shape import Shape
from .correspondence import Correspondence


def between_vertices(source: Shape, target: Shape, indices: np.ndarray) -> Correspondence:
    """The way back takes each target vertex to the source vertex that lands closest to it."""
    source, target = source.surface, target.surface
    indices = target.checked_indices(np.maximum(indices, 0), "match") - (np.asarray(indices) < 0)
    if indices.shape != (len(source.vertices),) or indices.max() < 0:
        raise ShapekitError(
            f"give a target vertex for each of {len(source.vertices)} on the source"
        )
    senders = np.flatnonzero(indices >= 0)
    clean, welded = target.clean, target.repair.clean_vertex
    sender_at = np.full(len(clean.vertices), -1)
    sender_at[welded[indices[senders]]] = senders
    edges = geometry.edge_graph(clean.vertices, clean.faces)
    landed = np.flatnonzero(sender_at >= 0)
    # What a partial map does not come near has no way back.
    is_partial = np.any(indices[source.repair.kept] < 0)
    reach = 3 * (target.area / len(landed)) ** 0.5 if is_partial else np.inf
    closest = dijkstra(edges, False, landed, True, limit=reach, min_only=True)[2]
    back = np.where(closest >= 0, sender_at[np.maximum(closest, 0)], -1)
    back = np.where(target.repair.kept, target.lift(back), -1)
    both = _at_vertices(source, target, indices), _at_vertices(target, source, back)
    return Correspondence(
        StoredMap(*both, mirrored=_reflects(source, target, indices)), source, target
    )


def _reflects(source: Shape, target: Shape, indices: np.ndarray) -> bool:
    """Whether the source's triangles mostly land facing inward."""
    images = indices[source.repair.original_vertex][source.clean.faces]
    images = images[images.min(axis=1) >= 0]
    facing = geometry.normalised(geometry.area_vectors(target.vertices, images))
    agreement = np.sum(facing * target.normals[images[:, 0]], axis=1)
    return bool(agreement.sum() < -0.3 * np.abs(agreement).sum())


def _at_vertices(source: Shape, target: Shape, indices: np.ndarray) -> OneWay:
    bare = OneWay.of_indices(indices)
    slot_of = np.full(len(target.vertices) + 1, -1)
    slot_of[target.faces.ravel()] = np.arange(target.faces.size)
    slots = slot_of[indices]
    on_face = (slots >= 0)[:, None]
    return replace(
        bare,
        hash=source.hash,
        triangles=slots // 3,
        corners=np.where(on_face, target.faces[slots // 3], bare.corners),
        weights=np.where(on_face, np.eye(3)[slots % 3], bare.weights),
        points=np.where(indices[:, None] >= 0, target.vertices[indices], np.nan),
    )
