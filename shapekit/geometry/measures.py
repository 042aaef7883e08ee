"""Areas, normals and gradients of a triangle mesh: (n, 3) vertices and (m, 3) faces."""

import numpy as np
import scipy.sparse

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


def tangent_frames(normals: np.ndarray) -> np.ndarray:
    """(2, n, 3) unit tangents, the second a quarter turn anticlockwise from the first."""
    first = normalised(np.cross(normals, np.eye(3)[np.abs(normals).argmin(axis=1)]))
    return np.array([first, np.cross(normals, first)])


def hat_gradients(vertices: np.ndarray, faces: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """(m, 3, 3) gradients of each corner's hat function times the face's area, and (m,) areas."""
    vectors, corners = area_vectors(vertices, faces), vertices[faces]
    opposite_edges = np.roll(corners, 1, axis=1) - np.roll(corners, -1, axis=1)
    return np.cross(normalised(vectors)[:, None], opposite_edges) / 2, lengths(vectors)


def vertex_gradients(vertices: np.ndarray, faces: np.ndarray, values: np.ndarray) -> np.ndarray:
    """(n, d, 3) gradients of (n, d) piecewise linear functions, averaged around each vertex."""
    hats, areas = hat_gradients(vertices, faces)
    integrals = sum_at_vertices(values[faces].swapaxes(1, 2) @ hats, faces, len(vertices))
    areas = sum_at_vertices(areas, faces, len(vertices))
    return integrals / np.where(areas > 0, areas, 1)[:, None, None]


def gradient_matrix(
    vertices: np.ndarray, faces: np.ndarray, frames: np.ndarray
) -> scipy.sparse.csr_array:
    """The (2n, n) matrix of `vertex_gradients` in tangent frames: rows 2i and 2i + 1 are at i."""
    hats, areas = hat_gradients(vertices, faces)
    count = len(vertices)
    areas = sum_at_vertices(areas, faces, count)
    axes = (frames / np.where(areas > 0, areas, 1)[:, None]).swapaxes(0, 1)
    entries = axes[faces].reshape(-1, 6, 3) @ hats.swapaxes(1, 2)
    rows = np.repeat(2 * faces[..., None] + [0, 1], 3)
    columns = np.tile(faces, 6).ravel()
    return scipy.sparse.csr_array((entries.ravel(), (rows, columns)), (2 * count, count))
