"""Compactness, generalisation and specificity: the measures of a shape model (Davies 2002)."""

from typing import NamedTuple

import numpy as np
from scipy.spatial.distance import cdist

MOST_MODES, MOST_FOLDS, SAMPLES = 30, 50, 1000


class Evaluation(NamedTuple):
    """Entry i is for a model of i + 1 modes. The errors are distances in the model's space."""

    compactness: np.ndarray  # the share of the variance
    generalisation: np.ndarray  # the mean error on a specimen that was left out
    specificity: np.ndarray  # the mean distance from a random shape to the closest specimen


def evaluate(scores: np.ndarray) -> Evaluation:
    """From the (s, k) scores on all modes, which keep every distance between specimens."""
    count = min(len(scores) - 2, scores.shape[1], MOST_MODES)
    variances, errors = scores.var(axis=0, ddof=1), []
    for left_out in np.linspace(0, len(scores) - 1, min(len(scores), MOST_FOLDS)).astype(int):
        others = np.delete(scores, left_out, axis=0)
        offset = scores[left_out] - others.mean(axis=0)
        modes = np.linalg.svd(others - others.mean(axis=0), full_matrices=False)[2][:count]
        errors.append((offset @ offset - np.cumsum((modes @ offset) ** 2)).clip(0) ** 0.5)
    samples = np.random.default_rng(0).normal(0, variances**0.5, (SAMPLES, len(variances)))
    gaps = [
        cdist(samples * (np.arange(len(variances)) <= last), scores).min(axis=1).mean()
        for last in range(count)
    ]
    shares = np.cumsum(variances)[:count] / variances.sum()
    return Evaluation(shares, np.mean(errors, axis=0), np.array(gaps))
