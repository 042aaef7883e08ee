"""The local step of as-rigid-as-possible deformation (Sorkine and Alexa 2007).

It departs from theirs in one way: neighbourhoods are blurred before rotations are fitted, so
that limbs resist twisting and the surface does not crumple.
"""

from collections.abc import Callable

import numpy as np
import scipy.sparse

from .jit import kernel, subroutine
from .measures import tangent_frames
from .vectors import Vector, cross, dot, vector


class RigidFit:
    """Fits rotations, or reflections if `mirrored`, from a mesh at rest to deformed copies."""

    def __init__(
        self,
        rest: np.ndarray,
        normals: np.ndarray,
        laplacian: scipy.sparse.csr_array,
        mirrored: bool,
    ) -> None:
        self._frames = np.vstack([*tangent_frames(normals), normals])
        self._edges = laplacian.indptr.astype(np.int64), laplacian.indices.astype(np.int64)
        tails = np.repeat(np.arange(len(rest)), np.diff(laplacian.indptr))
        self._spokes = (rest[laplacian.indices] - rest[tails]) * laplacian.data[:, None]
        self._handedness = -1.0 if mirrored else 1.0

    def __call__(
        self, deformed: np.ndarray, spread: Callable[[np.ndarray], np.ndarray]
    ) -> tuple[np.ndarray, np.ndarray]:
        """The (n, 3) normals of `deformed`, and what `laplacian @ deformed` would be if rigid.

        `spread` blurs (n, 9) integrals over the mesh.
        """
        count = len(deformed)
        covariances = np.zeros((count, 9), np.float32)
        rotations = np.empty((count, 9))
        normals, rigid = np.empty((count, 3)), np.zeros((count, 3))
        _covariances(*self._edges, self._spokes, deformed, covariances)
        blurred = spread(covariances)
        _rotations(covariances, blurred, self._frames, self._handedness, rotations, normals)
        _rotated_spokes(*self._edges, self._spokes, rotations, rigid)
        return normals, rigid


@kernel
def _covariances(
    starts: np.ndarray, heads: np.ndarray, spokes: np.ndarray, points: np.ndarray, out: np.ndarray
) -> None:
    for i in range(len(points)):
        for row in range(3):
            x = y = z = 0.0
            for at in range(starts[i], starts[i + 1]):
                step = points[i, row] - points[heads[at], row]
                x += step * spokes[at, 0]
                y += step * spokes[at, 1]
                z += step * spokes[at, 2]
            out[i, 3 * row], out[i, 3 * row + 1], out[i, 3 * row + 2] = x, y, z


@kernel
def _rotations(
    covariances: np.ndarray,
    blurred: np.ndarray,
    frames: np.ndarray,
    handedness: float,
    rotations: np.ndarray,
    normals: np.ndarray,
) -> None:
    count = len(normals)
    for i in range(count):
        s = vector(frames, i)
        t = vector(frames, count + i)
        n = vector(frames, 2 * count + i)
        normal = _unit(cross(_times(covariances, i, s), _times(covariances, i, t)))
        # The closest rotation to a map between two planes has a closed form.
        a, b = _times(blurred, i, s), _times(blurred, i, t)
        w = _unit(cross(a, b))
        turned = cross(b, w)
        u = _unit((a[0] + turned[0], a[1] + turned[1], a[2] + turned[2]))
        v = cross(w, u)
        for row in range(3):
            normals[i, row] = handedness * normal[row]
            for column in range(3):
                rotations[i, 3 * row + column] = (
                    u[row] * s[column] + v[row] * t[column] + handedness * w[row] * n[column]
                )


@kernel
def _rotated_spokes(
    starts: np.ndarray,
    heads: np.ndarray,
    spokes: np.ndarray,
    rotations: np.ndarray,
    out: np.ndarray,
) -> None:
    for i in range(len(out)):
        for at in range(starts[i], starts[i + 1]):
            spoke = vector(spokes, at)
            here = _times(rotations, i, spoke)
            there = _times(rotations, heads[at], spoke)
            for axis in range(3):
                out[i, axis] += (here[axis] + there[axis]) / 2


@subroutine
def _times(m: np.ndarray, i: int, v: Vector) -> Vector:
    return (
        m[i, 0] * v[0] + m[i, 1] * v[1] + m[i, 2] * v[2],
        m[i, 3] * v[0] + m[i, 4] * v[1] + m[i, 5] * v[2],
        m[i, 6] * v[0] + m[i, 7] * v[1] + m[i, 8] * v[2],
    )


@subroutine
def _unit(v: Vector) -> Vector:
    scale = 1 / np.sqrt(dot(v, v) + 1e-200)
    return scale * v[0], scale * v[1], scale * v[2]
