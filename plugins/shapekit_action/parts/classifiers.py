"""Classifiers of vectors, whose fitted form is bare arrays. Classes are numbered from 0."""

import numpy as np
from scipy.special import log_softmax

from ..spaces.space import Space

State = dict[str, np.ndarray]


def fit_svm(vectors: np.ndarray, classes: np.ndarray, strength: float = 1.0) -> State:
    """One linear SVM for each class against the rest, on centred vectors of mean length 1."""
    from sklearn.svm import SVC

    centre = vectors.mean(axis=0)
    centred = (vectors - centre).astype(np.float32)
    products = (centred @ centred.T).astype(float)
    scale = np.trace(products) / len(products) + 1e-300
    duals = np.zeros((classes.max() + 1, len(classes)), np.float32)
    offsets = []
    for number, dual in enumerate(duals):
        svm = SVC(kernel="precomputed", C=strength).fit(products / scale, classes == number)
        dual[svm.support_] = svm.dual_coef_[0] / scale
        offsets.append(svm.intercept_[0])
    weights = duals @ centred
    return {"weights": weights, "offsets": offsets - weights @ centre}


def svm_scores(state: State, vectors: np.ndarray) -> np.ndarray:
    return vectors @ state["weights"].T + state["offsets"]


def principal_axes(rows: np.ndarray, count: int) -> np.ndarray:
    """(d, count) directions of most variance."""
    from sklearn.utils.extmath import randomized_svd

    few = rows[:: -(-len(rows) // 4000)].astype(np.float32)
    return randomized_svd(few - few.mean(axis=0), min(count, *few.shape), random_state=0)[2].T


def squared_distances(these: np.ndarray, those: np.ndarray) -> np.ndarray:
    return Space().distances(these, those) ** 2


def least_by_class(costs: np.ndarray, classes: np.ndarray) -> np.ndarray:
    """(rows, classes) from (rows, examples)."""
    return np.column_stack([costs[:, classes == c].min(axis=1) for c in range(classes.max() + 1)])


def fit_sharpness(scores: np.ndarray, classes: np.ndarray) -> tuple[float, float]:
    """The factor on held-out scores that makes their softmax likeliest, and that log likelihood.

    As in Platt's method the targets are a little soft, so a few faultless clips are not certainty.
    """
    doubt, size = 1 / (len(classes) + 2), scores.shape[1]
    targets = np.where(np.arange(size) == classes[:, None], 1 - doubt, doubt / (size - 1))
    factors = np.geomspace(0.01, 300, 120) / (scores.std(axis=1).mean() + 1e-12)
    fits = [np.sum(targets * log_softmax(factor * scores, axis=1)) for factor in factors]
    return float(factors[np.argmax(fits)]), float(np.max(fits))


def fit_says(scores: np.ndarray, classes: np.ndarray) -> np.ndarray:
    """The weights of (sources, clips, classes) held-out scores whose sum is likeliest."""
    says = np.ones(len(scores))
    for at in range(1, len(scores)):
        tries = np.geomspace(1 / 16, 16, 17)
        sums = np.tensordot(says[:at], scores[:at], 1) + tries[:, None, None] * scores[at]
        says[at] = tries[np.argmax([fit_sharpness(each, classes)[1] for each in sums])]
    return says
