"""A full `Correspondence` from bare vertex indices, such as another tool's or a ground truth."""

from dataclasses import replace

import numpy as np
from scipy.sparse.csgraph import dijkstra

from .. import geometry
from ..io import OneWay, StoredMap
from ..shape import Shape
from .correspondence import Correspondence


def between_vertices(source: Shape, target: Shape, indices: np.ndarray) -> Correspondence:
    """The way back takes each target vertex to the source vertex that lands closest to it."""
    senders = np.flatnonzero(indices >= 0)
    clean, welded = target.clean, target.repair.clean_vertex
    sender_at = np.full(len(clean.vertices), -1)
    sender_at[welded[indices[senders]]] = senders
    edges = geometry.edge_graph(clean.vertices, clean.faces)
    landed = np.flatnonzero(sender_at >= 0)
    closest = dijkstra(edges, False, landed, return_predecessors=True, min_only=True)[2]
    back = np.where(closest >= 0, sender_at[np.maximum(closest, 0)], -1)
    back = np.where(target.repair.kept, target.lift(back), -1)
    stored = StoredMap(_at_vertices(source, target, indices), _at_vertices(target, source, back))
    return Correspondence(stored, source, target)


def _at_vertices(source: Shape, target: Shape, indices: np.ndarray) -> OneWay:
    bare, slot_of = OneWay.of_indices(indices), np.full(len(target.vertices) + 1, -1)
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
