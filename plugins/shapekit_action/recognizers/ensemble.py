"""The default recognizer: many summaries of the motion, with equal say, in one ridge regression."""

from collections.abc import Sequence

import numpy as np
import scipy.linalg

from shapekit import geometry
from shapekit.parallel import in_parallel

from ..parts import features
from ..parts.classifiers import State, principal_axes
from ..parts.timing import resampled
from ..parts.variation import varied
from ..spaces.space import Poses
from ..trajectory import Trajectory
from .estimator import Estimator

FRAMES, CHANNELS = 48, 48
RIDGE = 0.01
MIRROR_SAY = 0.5  # how far a mirror image counts as its clip: left and right may yet differ
LIVELY = 6  # joints that get summaries of their own
PLENTY = 1200  # clips, from which no altered copies are added
TIMES = np.linspace(-1, 1, FRAMES)[:, None]
COPIES = 2


class Ensemble(Estimator):
    def learn(self, paths: Sequence[Trajectory], classes: np.ndarray) -> State:
        state, copies, mirrored = _channels(paths), list(paths), 0
        if isinstance(paths[0].space, Poses) and len(paths) < PLENTY:
            random = np.random.default_rng(0)
            copies += [_varied(path, random) for _ in range(COPIES) for path in paths]
            if paths[0].space.twins != tuple(sorted(paths[0].space.twins)):
                copies += list(map(_mirrored, paths))
                mirrored = len(paths)
        sizes = list(map(len, _summaries(paths[0], state)))
        rows = np.empty((len(copies), sum(sizes)), np.float32)
        in_parallel(
            lambda row, path: np.concatenate(_summaries(path, state), out=row), rows, copies
        )
        centre = rows[: len(paths)].mean(axis=0)
        rows -= centre
        energies = np.add.reduceat(np.einsum("ij,ij->j", rows, rows), np.cumsum([0, *sizes[:-1]]))
        scales = np.repeat(np.sqrt(len(rows) / len(sizes) / (energies + 1e-6)), sizes)
        rows *= scales

        plain = len(rows) - mirrored
        products = (rows @ rows.T).astype(float)
        products[plain:, :plain] *= MIRROR_SAY
        products[:plain, plain:] *= MIRROR_SAY
        answers = np.eye(classes.max() + 1)[np.resize(classes, len(rows))]
        # So that a class with few clips is not outvoted.
        ridges = RIDGE * answers.sum(axis=0)[answers.argmax(axis=1)] / answers.sum(axis=0).mean()
        products[np.diag_indices(len(rows))] += ridges
        duals = scipy.linalg.solve(products + 1, answers, assume_a="pos")
        offsets, duals[plain:] = duals.sum(axis=0), MIRROR_SAY * duals[plain:]
        weights = (duals.T.astype(np.float32) @ rows * scales).astype(np.float32)
        return state | {"weights": weights, "offsets": offsets - weights @ centre}

    def scores(self, paths: Sequence[Trajectory]) -> np.ndarray:
        def score(path: Trajectory) -> np.ndarray:
            return self.state_["weights"] @ np.concatenate(
                _summaries(path, self.state_), dtype=np.float32
            )

        return np.array(in_parallel(score, paths)) + self.state_["offsets"]


def _channels(paths: Sequence[Trajectory]) -> State:
    """Which joints move most; or the principal axes of the shapes and of their pictures."""
    space = paths[0].space
    if not isinstance(space, Poses):
        pictures = np.vstack(
            [_pictures(path)[::4] - _pictures(path).mean(axis=0) for path in paths]
        )
        vectors = np.vstack([path.vectors[::4] for path in paths])
        return {
            "pictures": principal_axes(pictures, CHANNELS),
            "shapes": principal_axes(vectors, 24),
        }
    ranges = np.mean([path.poses.std(axis=0).sum(axis=1) for path in paths], axis=0)
    lively = np.argsort(-ranges - ranges[list(space.twins)], kind="stable")[:LIVELY]
    bases = []
    for joint in lively:
        while joint in lively and space.parents[joint] >= 0:
            joint = space.parents[joint]
        bases.append(joint)
    state = {"lively": lively, "bases": np.array(bases)}
    if len(space.parents) > CHANNELS:
        state["shapes"] = principal_axes(
            np.vstack([path.vectors[::4] for path in paths]), 2 * CHANNELS
        )
    return state


def _summaries(path: Trajectory, state: State) -> list[np.ndarray]:
    vectors = path.vectors @ state["shapes"] if "shapes" in state else path.vectors
    whole = _in_threes(features.smoothed(np.hstack([path.travel, vectors]), FRAMES))
    if "lively" in state:
        poses = features.smoothed(path.poses, FRAMES)
        above, below = path.skeleton.bones.T
        part = (poses[:, state["lively"]] - poses[:, state["bases"]]).reshape(FRAMES, -1)
        directions = geometry.normalised(poses[:, below] - poses[:, above])
        others = [features.fourier_pyramid(each, 0.2) for each in (directions, whole)]
    else:
        pictures = _pictures(path)
        part = _in_threes(features.smoothed(pictures @ state["pictures"], FRAMES) / 8)
        others = _motion_pictures(pictures, path.extras["way"][0])
    stance = np.hstack([3 * (whole - 0.6 * whole.mean(axis=0)), 4 * _roots(whole), TIMES, TIMES**0])
    peaks = features.evenly_paced(part, FRAMES), _roots(part), _centred(whole)
    return [
        features.log_moments(stance, 0.03),
        *_dynamics(whole, (0, 4)),
        *_dynamics(part, (0, 2, 4, 6)),
        *map(features.convolution_peaks, peaks),
        *others,
    ]


def _dynamics(frames: np.ndarray, delays: tuple[int, ...]) -> list[np.ndarray]:
    """Whatever its size: where and when a movement goes which way, and what follows what."""
    changes, steps = _unit_size(_centred(frames)), np.diff(frames, axis=0)
    timed = np.hstack([changes, _unit_size(_roots(frames)), 3 * TIMES, 3 * TIMES**2 - 1])
    delayed = np.hstack([steps[at : len(steps) - delays[-1] + at] for at in delays])
    peaks = features.convolution_peaks(features.evenly_paced(changes, FRAMES))
    return [features.log_moments(timed, 0.3), features.log_moments(delayed, 0.2), peaks]


def _in_threes(frames: np.ndarray) -> np.ndarray:
    return np.pad(frames, [(0, 0), (0, -frames.shape[1] % 3)])


def _centred(frames: np.ndarray) -> np.ndarray:
    return frames - frames.mean(axis=0)


def _roots(frames: np.ndarray) -> np.ndarray:
    return features.root_velocities(frames.reshape(FRAMES, -1, 3)).reshape(FRAMES, -1)


def _unit_size(values: np.ndarray) -> np.ndarray:
    return values / np.sqrt(np.mean(values**2) + 1e-9)


def _pictures(path: Trajectory) -> np.ndarray:
    return path.extras["pictures"].reshape(len(path), -1) / np.float32(255)


def _motion_pictures(pictures: np.ndarray, way: int) -> list[np.ndarray]:
    """Where the figure reaches beyond its usual outline, and which way its edges move."""
    side = round(pictures.shape[1] ** 0.5)
    frames = resampled(pictures, FRAMES + 1).astype(np.float32).reshape(-1, side, side)
    beyond = np.maximum(frames[1:] - np.median(frames, axis=0), 0)
    changes = np.diff(frames, axis=0)
    slopes = np.gradient(frames[1:] + frames[:-1], axis=(1, 2))
    flows = np.stack(
        [np.maximum(sign * changes * slope, 0) for slope in slopes for sign in (1, -1)], 1
    )

    def pooled(values: np.ndarray, spans: int) -> np.ndarray:
        from scipy.ndimage import gaussian_filter

        means = values.reshape(spans, -1, *values.shape[1:]).mean(axis=1)
        cells = np.sqrt(gaussian_filter(means, 1, axes=(-2, -1))[..., ::2, ::2]).ravel()
        return cells / (np.linalg.norm(cells) + 1e-9)

    return [pooled(beyond, 1), pooled(flows, 1), np.append(pooled(flows, 3), 0.2 * way)]


def _mirrored(path: Trajectory) -> Trajectory:
    flip = np.array([-1, 1, 1])
    return path.moved_to(path.poses[:, path.skeleton.twins] * flip, path.travel * flip)


def _varied(path: Trajectory, random: np.random.Generator) -> Trajectory:
    both = varied(np.hstack([path.poses, path.travel[:, None]]), len(path), random)
    return path.moved_to(both[:, :-1], both[:, -1] - both[0, -1])
