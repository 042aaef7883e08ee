"""Poses as the relative geometry of every pair of body parts (Vemulapalli et al. 2014, 2016).

Rotations are unit quaternions (x, y, z, w) throughout.
"""

import numpy as np

from shapekit import geometry
from shapekit.geometry.quaternions import conjugate, exp, log, product, rotated

from ..trajectory import Trajectory


def relative_geometry(
    path: Trajectory, poses: np.ndarray, lengths: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The (frames, pairs, 4) rotations and (frames, pairs, 3) shifts that take one part to another,
    in the first's own axes. Bones are given these lengths first.
    """
    above, below = path.skeleton.bones.T
    along = geometry.normalised(poses[:, below] - poses[:, above]).astype(np.float32)
    ancestry = np.linalg.inv(np.eye(len(below)) - (above[:, None] == below)) - np.eye(len(below))
    starts = (ancestry * lengths).astype(np.float32) @ along
    axes = conjugate(_rotation_from_x(along))
    basis = np.stack([rotated(axes, each) for each in np.eye(3, dtype=np.float32)], axis=2)
    pairs = ~np.eye(len(below), dtype=bool)
    seen = (along[:, None] @ basis)[:, pairs]
    shifts = ((starts[:, None] - starts[:, :, None]) @ basis)[:, pairs]
    return _rotation_from_x(seen), shifts


def as_feature(name: str, turns: np.ndarray, shifts: np.ndarray) -> np.ndarray:
    """(frames, d) in one of the representations of R3DG."""
    if name == "se3":
        vectors = _shortest(turns)
        angles = np.linalg.norm(vectors, axis=-1, keepdims=True).clip(1e-2)
        once = np.cross(vectors, shifts)
        weight = (1 - angles / 2 / np.tan(angles / 2)) / angles**2
        parts = [vectors, shifts - once / 2 + weight * np.cross(vectors, once)]
    elif name == "dual-quaternion":
        parts = [turns, product(np.pad(shifts / 2, [(0, 0), (0, 0), (0, 1)]), turns)]
    else:
        parts = [_shortest(turns) if name.startswith("so3") else turns] + [shifts] * name.endswith(
            "r3"
        )
    return np.concatenate(parts, axis=-1).reshape(len(turns), -1)


def unwrapped(turns: np.ndarray, nominal: np.ndarray) -> np.ndarray:
    """(frames, pairs, 3): the curve laid out flat while SO(3) rolls along `nominal`.

    Each point is the nominal curve's development plus the logarithm from it, carried back to the
    start by parallel transport.
    """
    steps = _shortest(product(conjugate(nominal[:-1]), nominal[1:]))
    offsets = _shortest(product(conjugate(nominal), turns))
    carried = np.zeros_like(nominal[0]) + np.eye(4, dtype=np.float32)[3]
    place = _shortest(nominal[0])
    flat = [place + offsets[0]]
    for step, half, offset in zip(steps, exp(steps / 2), offsets[1:], strict=True):
        place, carried = place + rotated(carried, step), product(carried, half)
        flat.append(place + rotated(carried, offset))
    return np.array(flat)


def _shortest(turns: np.ndarray) -> np.ndarray:
    """Rotation vectors of at most half a turn."""
    return log(turns * np.copysign(1, turns[..., 3:]))


def _rotation_from_x(directions: np.ndarray) -> np.ndarray:
    x, y, z = np.moveaxis(directions, -1, 0)
    turns = np.stack([0 * x, -z, y + np.float32(1e-9), 1 + x], axis=-1)
    return turns / np.linalg.norm(turns, axis=-1, keepdims=True)
