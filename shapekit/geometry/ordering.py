"""Morton's order, in which neighbours in space are mostly neighbours in memory."""

import numpy as np


def spatial_order(points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The (n,) points' indices in that order, and each point's place in it."""
    cells = ((points - points.min(axis=0)) * (1023 / np.ptp(points, axis=0).max())).astype(int)
    spread = sum((np.arange(1024) >> bit & 1) << 3 * bit for bit in range(10))
    order = np.argsort(np.take(spread, cells) @ [1, 2, 4], kind="stable")
    place = np.empty_like(order)
    place[order] = np.arange(len(order))
    return order, place
