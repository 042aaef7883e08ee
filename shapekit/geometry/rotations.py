"""The orthogonal Procrustes problem."""

import numpy as np


def closest_rotation(matrices: np.ndarray, mirrored: np.ndarray | bool = False) -> np.ndarray:
    """The rotations nearest to (..., 3, 3) matrices, or the reflections where `mirrored`.

    For centred (n, 3) points, `closest_rotation(goals.T @ points)` best turns them to the goals.
    """
    left, _, right = np.linalg.svd(matrices)
    wrong_hand = (np.linalg.det(left @ right) < 0) != mirrored
    left[..., 2] *= np.where(wrong_hand, -1, 1)[..., None]
    return left @ right
