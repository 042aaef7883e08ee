"""NTU RGB+D's `.skeleton` files."""

from pathlib import Path

import numpy as np

from shapekit import ShapekitError

from .lines import Line, count_in, damaged, numbered_lines, numbers_in
from .motion import Motion

JOINTS, COLUMNS, MOST_BODIES = 25, 12, 100
PHANTOM = 0.25  # a body that moves less than this share of what the actor does


def read_ntu(path: Path) -> Motion:
    """The actor first, and then a second person if one moves too."""
    lines = numbered_lines(path) or [(1, "")]
    rest = iter(lines)

    def take() -> Line:
        if (line := next(rest, None)) is None:
            raise damaged(lines[-1][0], "the file ends before its last frame does")
        return line

    count, sightings = count_in(take()), dict[str, dict[int, list[Line]]]()
    for frame in range(count):
        for _ in range(count_in(take())):
            identity = take()[1].split()[0]
            if count_in(line := take()) != JOINTS:
                raise damaged(line[0], f"a body should have {JOINTS} joints")
            sightings.setdefault(identity, {})[frame] = [take() for _ in range(JOINTS)]
    if not 0 < len(sightings) <= MOST_BODIES:
        raise ShapekitError(f"it has {len(sightings)} bodies; leave this clip out")
    bodies = np.full((len(sightings), count, JOINTS, 3), np.nan)
    for body, seen in zip(bodies, sightings.values(), strict=True):
        rows = numbers_in([line for each in seen.values() for line in each], COLUMNS)
        body[list(seen)] = rows[:, :3].reshape(-1, JOINTS, 3)
    return Motion(_actors(bodies), "kinect-v2")


def _actors(bodies: np.ndarray) -> np.ndarray:
    """The liveliest two. One who is lost and found again under a new number is joined up."""
    ranked = sorted(bodies, key=_liveliness, reverse=True)
    people: list[np.ndarray] = []
    for body in ranked:
        seen = ~np.isnan(body[:, 0, 0])
        if earlier := [each for each in people if np.isnan(each[seen]).all()]:
            earlier[0][seen] = body[seen]
        elif not _liveliness(body) < PHANTOM * _liveliness(ranked[0]):
            people.append(body)
    return np.array(people[:2])


def _liveliness(body: np.ndarray) -> float:
    """How far its joints range over the clip, less their jitter from frame to frame."""
    seen = body[~np.isnan(body[:, 0, 0])]
    if len(seen) < 3:
        return 0.0
    steady = seen.var(axis=0).sum() - np.diff(seen, axis=0).var(axis=0).sum() / 2
    return len(seen) * max(steady, 0) ** 0.5
