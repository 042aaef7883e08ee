"""Hidden Markov models whose emissions are given, as (frames, states) log densities.

A chain is a (states + 1, states) matrix of transitions, whose last row is the start.
"""

import numpy as np

ROUNDS, SMOOTHING = 3, 0.02


def fit_transitions(emissions: list[np.ndarray]) -> np.ndarray:
    """By Baum-Welch. A clip may start in any state that the action passes through."""
    count = emissions[0].shape[1]
    chain = np.full((count + 1, count), 1 / count)
    for _ in range(ROUNDS):
        counts = np.zeros((count, count))
        for each in emissions:
            forward, scales = _forward(chain, each)
            odds = _odds(each)
            backward = np.ones_like(forward)
            for at in range(len(each) - 1, 0, -1):
                backward[at - 1] = chain[:-1] @ (odds[at] * backward[at]) / scales[at]
            counts += chain[:-1] * (forward[:-1].T @ (odds * backward / scales[:, None])[1:])
        visits = (1 - SMOOTHING) * counts.sum(axis=0) / (counts.sum() + 1e-300) + SMOOTHING / count
        # A state that the class seldom reaches leads back to those that it does.
        chain = np.vstack([counts + 2 * visits, visits])
        chain /= chain.sum(axis=1, keepdims=True)
    return chain


def likelihood(chain: np.ndarray, emissions: np.ndarray) -> float:
    """The logarithm of the density of the whole sequence."""
    return float(np.log(_forward(chain, emissions)[1]).sum() + emissions.max(axis=1).sum())


def _odds(emissions: np.ndarray) -> np.ndarray:
    return np.exp(emissions - emissions.max(axis=1, keepdims=True))


def _forward(chain: np.ndarray, emissions: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    forward = _odds(emissions)
    scales = np.empty(len(emissions))
    expected = chain[-1]
    for at, row in enumerate(forward):
        row *= expected
        scales[at] = row.sum()
        row /= scales[at]
        expected = row @ chain[:-1]
    return forward, scales
