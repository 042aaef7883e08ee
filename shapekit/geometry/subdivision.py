"""Split every triangle in four."""

import numpy as np

from .connectivity import distinct_rows, half_edges


def subdivide(vertices: np.ndarray, faces: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The same surface with a vertex added on each edge, after the original vertices.

    Returns its vertices, its faces, and for each vertex an original one at or beside it.
    """
    ends = np.sort(np.column_stack(half_edges(faces)), axis=1)
    firsts, edge_numbers = distinct_rows(ends)
    a, b, c = faces.T
    ab, bc, ca = (len(vertices) + edge_numbers.reshape(-1, 3)).T
    return (
        np.vstack([vertices, vertices[ends[firsts]].mean(axis=1)]),
        np.column_stack([a, ab, ca, b, bc, ab, c, ca, bc, ab, bc, ca]).reshape(-1, 3),
        np.r_[np.arange(len(vertices)), ends[firsts, 0]],
    )
