"""Why a clip got its label."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from .model import ActionModel
from .parts.timing import warp
from .reader import Example, glimpse
from .trajectory import Trajectory


@dataclass(frozen=True, eq=False)
class Explanation:
    label: Any
    probability: float
    path: Trajectory
    nearest: Example  # of the training clips with that label
    beside: np.ndarray  # its frame for each of the path's: a point, and then its travel
    weights: dict[str, float]  # for each joint, from 0 to 1: how much its motion mattered


def explain(model: ActionModel, clip: Any) -> Explanation:
    """A joint's weight is the fall in the label's lead when that joint is held still."""
    (paths,) = model.trajectories([clip])
    (chances,) = model.predict_proba([clip])
    kind, path = next(iter(paths.items()))
    best = chances.argmax()
    own = glimpse(path)[:, :-3]
    kin = [each for each in model.examples_ if each.number == best]
    warps = [warp(path.space.distances(own, each.frames[kind][:, :-3]) ** 2) for each in kin]
    closest = int(np.argmin([cost for cost, _ in warps]))
    times = np.interp(np.linspace(0, len(own) - 1, len(path)), *warps[closest][1].T)
    beside, weights = kin[closest].frames[kind][times.round().astype(int)], {}
    if kind == "skeleton":
        held = np.eye(path.poses.shape[1], dtype=bool)[..., None]
        stilled = [
            path.moved_to(np.where(j, path.poses.mean(axis=0), path.poses), path.travel)
            for j in held
        ]
        scores = model.scores([{kind: each} for each in (path, *stilled)])
        leads = scores[:, best] - scores.mean(axis=1)
        falls = np.maximum(leads[0] - leads[1:], 0)
        body = model.reader_.charts[kind]
        names = [f"{who}{body.layout.joints[at]}" for who in ("", "other's ") for at in body.kept]
        weights = dict(zip(names, (falls / (falls.max() + 1e-12)).tolist(), strict=False))
    return Explanation(
        model.classes_[best].item(), float(chances[best]), path, kin[closest], beside, weights
    )
