"""Areas, normals and gradients of a triangle mesh: (n, 3) vertices and (m, 3) faces."""

import numpy as np

from .connectivity import incidence


def lengths(vectors: np.ndarray) -> np.ndarray:
    """Along the last axis, several times faster than `np.linalg.norm`."""
    return np.sqrt(np.einsum("...i,...i->...", vectors, vectors))


def normalised(vectors: np.ndarray) -> np.ndarray:
    """The rows scaled to unit length. Zero rows stay zero."""
    sizes = lengths(vectors)[..., None]
    return vectors / np.where(sizes > 0, sizes, 1)


def area_vectors(vertices: np.ndarray, faces: np.ndarray) -> np.ndarray:
    """(m, 3) face normals, each as long as its face is large."""
    a, b, c = vertices.take(faces.T, axis=0)
    return np.cross(b - a, c - a) / 2


def face_areas(vertices: np.ndarray, faces: np.ndarray) -> np.ndarray:
    """(m,) areas."""
    return lengths(area_vectors(vertices, faces))


def sum_at_vertices(per_face: np.ndarray, faces: np.ndarray, count: int) -> np.ndarray:
    """For each of `count` vertices, the sum of (m, ...) values over its faces."""
    sums = incidence(faces, count) @ per_face.reshape(len(faces), -1)
    return sums.reshape(count, *per_face.shape[1:])


def vertex_normals(vertices: np.ndarray, faces: np.ndarray) -> np.ndarray:
    """(n, 3) unit normals, weighted by face area."""
    return normalised(sum_at_vertices(area_vectors(vertices, faces), faces, len(vertices)))


def vertex_gradients(vertices: np.ndarray, faces: np.ndarray, values: np.ndarray) -> np.ndarray:
    """(n, d, 3) gradients of (n, d) piecewise linear functions, averaged around each vertex."""
    vectors = area_vectors(vertices, faces)
    corners = vertices[faces]
    opposite_edges = np.roll(corners, 1, axis=1) - np.roll(corners, -1, axis=1)
    hat_gradients = np.cross(normalised(vectors)[:, None], opposite_edges) / 2  # times the area
    integrals = sum_at_vertices(values[faces].swapaxes(1, 2) @ hat_gradients, faces, len(vertices))
    areas = sum_at_vertices(lengths(vectors), faces, len(vertices))
    return integrals / np.where(areas > 0, areas, 1)[:, None, None]
