"""Abdelkader et al.'s two models of a trajectory, for any space with a distance and a log map."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from shapekit.parallel import in_parallel

from ..parts import markov
from ..parts.classifiers import State
from ..parts.features import smoothed
from ..parts.timing import template, thinned, warp
from ..spaces.space import Space
from ..trajectory import Trajectory
from .estimator import Estimator, by_class

MOST_FRAMES = 60  # of a clip
SPEED_WEIGHT = 6.0  # of travel in a frame, against the distance between poses
CLUSTERED, MODES = 900, 4  # frames; directions of variation in a cluster
SAME_EXEMPLAR = 0.5  # the quantile of likeness at which a frame would rather stand alone


@dataclass(frozen=True)
class Moving(Space):
    """A point of `space`, and then three numbers for its speed."""

    space: Space

    def distances(self, these: np.ndarray, those: np.ndarray) -> np.ndarray:
        poses = self.space.distances(these[:, :-3], those[:, :-3])
        return np.hypot(poses, super().distances(these[:, -3:], those[:, -3:]))

    def log(self, base: np.ndarray, points: np.ndarray) -> np.ndarray:
        return np.hstack([self.space.log(base[:-3], points[:, :-3]), points[:, -3:] - base[-3:]])

    def exp(self, base: np.ndarray, vectors: np.ndarray) -> np.ndarray:
        return np.hstack([self.space.exp(base[:-3], vectors[:, :-3]), base[-3:] + vectors[:, -3:]])


def moving_points(path: Trajectory) -> np.ndarray:
    speeds = SPEED_WEIGHT * smoothed(np.gradient(path.travel, axis=0))
    return thinned(np.hstack([path.points, speeds]), MOST_FRAMES)


class ShapeDtw(Estimator):
    def learn(self, paths: Sequence[Trajectory], classes: np.ndarray) -> State:
        space = Moving(paths[0].space)

        def mean_of(own: list[Trajectory]) -> np.ndarray:
            sequences = [moving_points(path) for path in own]
            start = sorted(sequences, key=len)[len(own) // 2]
            return template(space, sequences, start, self.options.rounds, cyclic=True)

        return {
            str(c): each for c, each in enumerate(in_parallel(mean_of, by_class(paths, classes)))
        }

    def scores(self, paths: Sequence[Trajectory]) -> np.ndarray:
        templates = [self.state_[str(number)] for number in range(len(self.classes_))]
        ends = np.cumsum([len(each) for each in templates])[:-1]

        def costs(path: Trajectory) -> list[float]:
            squares = Moving(path.space).distances(moving_points(path), np.vstack(templates)) ** 2
            return [warp(each, cyclic=True)[0] for each in np.split(squares, ends, axis=1)]

        return -np.log(np.array([costs(path) for path in paths]) + 1e-12)


class ShapeHmm(Estimator):
    """The states are pose clusters that all classes share; each class has its own transitions."""

    def learn(self, paths: Sequence[Trajectory], classes: np.ndarray) -> State:
        space = Moving(paths[0].space)
        sequences = [moving_points(path) for path in paths]
        shares = by_class(sequences, classes)
        frames = np.vstack(
            [thinned(np.vstack(own), max(CLUSTERED // len(shares), 8)) for own in shares]
        )
        means, modes, spreads = [], [], []
        for exemplar, members in _clusters(space, frames):
            means.append(space.mean(members, exemplar, 2))
            _, sizes, directions = np.linalg.svd(space.log(means[-1], members), full_matrices=False)
            modes.append(np.pad(directions, [(0, MODES), (0, 0)])[:MODES])
            spreads.append(np.pad(sizes**2 / len(members), (0, MODES))[:MODES])
        state = {"means": np.array(means), "modes": np.array(modes), "spreads": np.array(spreads)}
        few = [thinned(np.arange(len(own)), 12) for own in shares]
        shares = [[own[at] for at in chosen] for own, chosen in zip(shares, few, strict=True)]
        state["noise"] = np.mean(space.distances(frames[::4], state["means"]).min(axis=1) ** 2)
        state["noise"] = np.array(state["noise"] / self.options.sharpness + 1e-9)
        state["transitions"] = np.array(
            [markov.fit_transitions(_emissions(space, state, own)) for own in shares]
        )
        return state

    def scores(self, paths: Sequence[Trajectory]) -> np.ndarray:
        emissions = _emissions(Moving(paths[0].space), self.state_, list(map(moving_points, paths)))
        chains = self.state_["transitions"]
        return np.array([[markov.likelihood(c, e) / len(e) for c in chains] for e in emissions])


def _clusters(space: Space, frames: np.ndarray) -> list[tuple[np.ndarray, np.ndarray]]:
    """Each exemplar and its members, by affinity propagation."""
    import warnings

    from sklearn.cluster import affinity_propagation

    likeness = -(space.distances(frames, frames) ** 2)
    likeness = (likeness + likeness.T) / 2
    preference = np.quantile(likeness, SAME_EXEMPLAR)
    with warnings.catch_warnings(action="ignore"):  # of slow convergence, which does no harm
        exemplars, _ = affinity_propagation(
            likeness, preference=preference, damping=0.8, max_iter=80, random_state=0
        )
    exemplars = exemplars if len(exemplars) else thinned(np.arange(len(frames)), 20)
    closest = likeness[:, exemplars].argmax(axis=1)
    return [(frames[exemplars[at]], frames[closest == at]) for at in np.unique(closest)]


def _emissions(space: Space, state: State, sequences: list[np.ndarray]) -> list[np.ndarray]:
    """Each sequence's (frames, clusters) log densities: Gaussians in each mean's tangent space."""
    frames, noise = np.vstack(sequences), state["noise"]
    squares = space.distances(state["means"], frames).T ** 2
    densities = -squares / noise / 2 - np.log1p(state["spreads"] / noise).sum(axis=1) / 2
    # Variation is only worked out for each frame's closest clusters, since a log map is costly.
    closest = np.argsort(squares, axis=1)[:, :3]
    for at in np.unique(closest):
        rows = np.flatnonzero((closest == at).any(axis=1))
        spreads = state["spreads"][at]
        along = space.log(state["means"][at], frames[rows]) @ state["modes"][at].T
        densities[rows, at] += along**2 @ (1 / noise - 1 / (noise + spreads)) / 2
    return np.split(densities, np.cumsum([len(each) for each in sequences])[:-1])
