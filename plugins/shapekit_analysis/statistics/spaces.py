"""Shape spaces. Each has a `mean`, `log` from points to a tangent vector there, and `exp` back."""

import numpy as np
import scipy.sparse
from scipy.sparse import csgraph
from scipy.sparse.linalg import splu
from scipy.spatial.transform import Rotation

from shapekit import geometry
from shapekit.geometry import quaternions

from .alignment import turned_onto

MOST_STRETCH = 20.0  # or a crushed triangle would lie infinitely far from all others
SLIVER = 1e-9  # of the mean area
MEAN_STEPS = 6
MOST_GAIN = 10.0
_UPPER = [0, 1, 0], [0, 1, 1]
_UPPER_WEIGHTS = np.array([1, 1, 2**0.5])  # with these, lengths are Frobenius norms


class LinearSpace:
    """Aligned coordinates as they are. A tangent's length is the RMS displacement."""

    def __init__(self, specimens: np.ndarray) -> None:
        self.mean = specimens.mean(axis=0)

    def log(self, points: np.ndarray) -> np.ndarray:
        return (points - self.mean).ravel() / len(self.mean) ** 0.5

    def exp(self, tangent: np.ndarray) -> np.ndarray:
        return self.mean + tangent.reshape(-1, 3) * len(self.mean) ** 0.5


class PoseSpace:
    """Each triangle's rotation and stretch from the mesh `rest`, weighted by its area.

    These are the differential coordinates of von Tycowicz et al. (2018), with two departures:
    stretch is measured in the triangle's plane, and rotations are unit quaternions whose signs
    agree over the mesh, so that a limb can turn past half a circle without tearing.

    Stretch is weighted up to vary as much as rotation does, or poses would hide every build.
    """

    def __init__(self, specimens: np.ndarray, rest: np.ndarray, faces: np.ndarray) -> None:
        areas = geometry.face_areas(rest, faces)
        faces = geometry.bridge_pieces(rest, faces[areas > SLIVER * areas.mean()])
        self._rest = rest
        self._adjacent = geometry.pair_half_edges(faces)[1].T // 3
        hats, areas = geometry.hat_gradients(rest, faces)
        areas = np.maximum(areas, SLIVER * areas.mean())
        self._shares = areas / areas.sum()
        normals = geometry.normalised(geometry.area_vectors(rest, faces))
        self._frames = np.stack([*geometry.tangent_frames(normals), normals], axis=1)
        entries = self._frames[:, :2] @ hats.swapaxes(1, 2) / areas[:, None, None]
        places = np.repeat(np.arange(2 * len(faces)), 3), np.tile(faces, 2).ravel()
        self._gradient = scipy.sparse.csr_array(
            (entries.ravel(), places), (2 * len(faces), len(rest))
        )
        self._divergence = self._gradient.T * np.repeat(areas, 2)
        loose = 1e-12 * scipy.sparse.eye_array(len(rest))  # fixes the translation
        self._poisson = splu((self._divergence @ self._gradient + loose).tocsc())

        turns, stretches = map(np.array, zip(*map(self._coordinates, specimens), strict=True))
        self._stretch = stretches.mean(axis=0)
        self._turn = geometry.normalised(turns.sum(axis=0))
        for _ in range(MEAN_STEPS):  # towards the Frechet mean
            step = np.mean([_sphere_log(self._turn, each) for each in turns], axis=0)
            self._turn = _sphere_exp(self._turn, step)
        bending = sum(self._shares @ np.sum(_sphere_log(self._turn, t) ** 2, 1) for t in turns)
        stretching = self._shares @ np.sum((stretches - self._stretch) ** 2, axis=(0, 2))
        gain = np.clip(8 * bending / (stretching + 1e-300), 1, MOST_GAIN**2) ** 0.5
        self._weights = np.outer(self._shares**0.5, [8**0.5] * 3 + [gain] * 3)
        self.mean = self.exp(np.zeros(6 * len(faces)))

    def log(self, points: np.ndarray) -> np.ndarray:
        turn, stretch = self._coordinates(points)
        parts = _sphere_log(self._turn, turn), stretch - self._stretch
        return (np.hstack(parts) * self._weights).ravel()

    def exp(self, tangent: np.ndarray) -> np.ndarray:
        parts = tangent.reshape(-1, 6) / self._weights
        turns = Rotation.from_quat(_sphere_exp(self._turn, parts[:, :3])).as_matrix()
        upper = (self._stretch + parts[:, 3:]) / _UPPER_WEIGHTS
        logs, axes = np.linalg.eigh(upper[:, [[0, 2], [2, 1]]])
        stretches = (axes * np.exp(logs)[:, None]) @ axes.swapaxes(1, 2)
        gradients = stretches @ self._frames[:, :2] @ turns.swapaxes(1, 2)
        points = self._poisson.solve(self._divergence @ gradients.reshape(-1, 3))
        return points - points.mean(axis=0) + self._rest.mean(axis=0)

    def _coordinates(self, points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """(m, 4) quaternions, and (m, 3) entries of the stretches' logarithms."""
        gradients = (self._gradient @ turned_onto(points, self._rest)).reshape(-1, 2, 3)
        axes, sizes, directions = np.linalg.svd(gradients, full_matrices=False)
        tangents = axes @ directions
        frames = np.hstack([tangents, np.cross(tangents[:, :1], tangents[:, 1:])])
        turns = Rotation.from_matrix(frames.swapaxes(1, 2) @ self._frames).as_quat()
        logs = np.log(sizes.clip(1 / MOST_STRETCH, MOST_STRETCH))
        stretches = (axes * logs[:, None]) @ axes.swapaxes(1, 2)
        return self._with_agreeing_signs(turns), stretches[:, *_UPPER] * _UPPER_WEIGHTS

    def _with_agreeing_signs(self, turns: np.ndarray) -> np.ndarray:
        """Signs spread from the least turned triangle, along the tree of the smallest bends."""
        count = len(turns)
        bends = 2 - np.abs(np.einsum("ij,ij->i", *turns[self._adjacent]))
        # One more node, the identity, is joined to each piece where it has turned least.
        weights = np.concatenate([bends, 4 - np.abs(turns[:, 3])])
        links = np.hstack([self._adjacent, [np.arange(count), np.full(count, count)]])
        graph = scipy.sparse.csr_matrix((weights, links), (count + 1, count + 1))
        parents = csgraph.breadth_first_order(csgraph.minimum_spanning_tree(graph), count, False)[1]
        parents[count], nodes = count, np.vstack([turns, [0, 0, 0, 1]])
        flipped = np.einsum("ij,ij->i", nodes, nodes[parents]) < 0
        while (parents != count).any():
            flipped, parents = flipped ^ flipped[parents], parents[parents]
        return np.where(flipped[:count, None], -turns, turns)


def _sphere_log(bases: np.ndarray, turns: np.ndarray) -> np.ndarray:
    """(m, 3) half rotation vectors from unit quaternions to others, up to a whole turn apart."""
    return quaternions.log(quaternions.product(turns, quaternions.conjugate(bases))) / 2


def _sphere_exp(bases: np.ndarray, vectors: np.ndarray) -> np.ndarray:
    return quaternions.product(quaternions.exp(2 * vectors), bases)
