"""Learn a linear map of geometry vectors from positive and negative pairs."""

from collections.abc import Iterator

import numpy as np
import scipy.linalg
from scipy.spatial import KDTree
from scipy.spatial.distance import cdist

from .lesson import Example, Lesson
from .operators.spectral import spline_bands

PAIRS, POINTS = 300, 500  # of shapes for the closed form, and on each pair
NEAR, TOLERANCE = 0.02, 0.01  # on a template of unit area: a positive pair's largest and usual gap
STEPS, QUERIES, OPTIONS = 200, 128, 700  # in an epoch; vertices that pick, and those picked from
RATE, FIRST_SCALE = 0.01, 0.2
JITTER = 0.06  # of each eigenvalue, as between one body and another


def discriminant(lesson: Lesson, channels: int, random: np.random.Generator) -> np.ndarray:
    """The (bands, channels) responses in which negative pairs differ most for positive ones'."""
    scatters = [_scatters(*_pair(lesson, random), random) for _ in range(PAIRS)]
    positive, negative = np.mean(scatters, axis=0)
    ridge = 1e-5 * np.trace(positive + 1e-3 * negative) / len(positive)
    responses = scipy.linalg.eigh(negative, positive + ridge * np.eye(len(positive)))[1]
    return responses[:, -channels:].astype(np.float32)


def descend(
    lesson: Lesson, start: np.ndarray, epochs: int, random: np.random.Generator
) -> Iterator[tuple[np.ndarray, float]]:
    """Better responses and their loss after each epoch, from each vertex picking its partner."""
    mixing = FIRST_SCALE * np.eye(start.shape[1])
    momentum = np.zeros(1)
    power = 0.0
    for epoch in range(epochs):
        losses = []
        for step in range(epoch * STEPS, (epoch + 1) * STEPS):
            both = zip(_pair(lesson, random), (QUERIES, OPTIONS), strict=True)
            (x, here), (y, there) = (_sample(each, count, start, random) for each, count in both)
            loss, gradient = _picking_loss(x, y, cdist(here, there), mixing)
            momentum = 0.9 * momentum + 0.1 * gradient
            power += (np.mean(gradient**2) - power) / min(step + 1, 100)
            mixing -= RATE * (1 - step / (epochs * STEPS)) * momentum / np.sqrt(power + 1e-30)
            losses.append(loss)
        yield (start @ mixing).astype(np.float32), float(np.mean(losses))


def _picking_loss(
    x: np.ndarray, y: np.ndarray, gaps: np.ndarray, mixing: np.ndarray
) -> tuple[float, np.ndarray]:
    """The cross entropy under odds of (1 + distance^2)^-2, whose tails are long; its gradient."""
    p, q, nearest = x @ mixing, y @ mixing, gaps.min(axis=1, keepdims=True)
    closeness = 1 / (1 + np.maximum(np.sum(p**2, 1)[:, None] + np.sum(q**2, 1) - 2 * p @ q.T, 0))
    right = np.exp(np.maximum((nearest**2 - gaps**2) / (2 * TOLERANCE**2), -30))
    right, chosen = (each / each.sum(axis=1, keepdims=True) for each in (right, closeness**2))
    has_partner = nearest < 3 * NEAR
    pulls = has_partner * (right - chosen) * closeness
    gradient = x.T @ (pulls.sum(1)[:, None] * p - pulls @ q)
    gradient += y.T @ (pulls.sum(0)[:, None] * q - pulls.T @ p)
    return float(-np.sum(has_partner * right * np.log(chosen)) / len(x)), 4 * gradient / len(x)


def _pair(lesson: Lesson, random: np.random.Generator) -> tuple[Example, Example]:
    source = lesson.training[random.integers(len(lesson.training))]
    kin = [each for each in lesson.training if each.group == source.group]
    return source, kin[random.integers(len(kin))]


def _known(example: Example) -> np.ndarray:
    return np.flatnonzero(np.isfinite(example.answer[:, 0]))


def _sample(
    example: Example, count: int, responses: np.ndarray, random: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """Some vertices' descriptors under a jittered spectrum, and their places."""
    rows = random.choice(_known(example), count)
    values = example.operators["values"]
    bands = spline_bands(values * np.exp(random.normal(0, JITTER, len(values))), len(responses))
    return example.operators["squares"][rows] @ (bands @ responses), example.answer[rows]


def _scatters(source: Example, target: Example, random: np.random.Generator) -> np.ndarray:
    """The covariances of differences between points that correspond, and between random ones."""
    here, there = random.choice(_known(source), POINTS), _known(target)
    gaps, partners = KDTree(target.answer[there]).query(source.answer[here])
    inputs = source.operators["inputs"][here].astype(float)
    alike = (inputs - target.operators["inputs"][there[partners]])[gaps < NEAR]
    unlike = inputs - target.operators["inputs"][random.choice(there, POINTS)]
    return np.array([each.T @ each / max(len(each), 1) for each in (alike, unlike)])
