"""Join the pieces of a mesh, so that distances and eigenfunctions span all of it."""

import numpy as np
import scipy

from .connectivity import neighbours, pieces


def bridge_pieces(vertices: np.ndarray, faces: np.ndarray) -> np.ndarray:
    """`faces`, with one more triangle across each of the shortest gaps that connect them."""
    while (labels := pieces(faces, len(vertices))).max() > 0:
        starts, adjacent = neighbours(faces, len(vertices))
        gaps, across = np.full(len(vertices), np.inf), np.zeros(len(vertices), np.int64)
        # Two labels differ in some bit, so these searches see every other piece.
        for bit in range(int(labels.max()).bit_length()):
            sides = [np.flatnonzero(labels >> bit & 1 == side) for side in (0, 1)]
            for here, there in (sides, sides[::-1]):
                distances, nearest = scipy.spatial.KDTree(vertices[there]).query(vertices[here])
                closer = distances < gaps[here]
                gaps[here[closer]], across[here[closer]] = distances[closer], there[nearest[closer]]
        by_gap = np.argsort(gaps, kind="stable")
        ends = by_gap[np.unique(labels[by_gap], return_index=True)[1]]
        faces = np.vstack([faces, np.column_stack([ends, adjacent[starts[ends]], across[ends]])])
    return faces
