"""Normals for a point cloud, all on one side of its surface."""

import numpy as np
import scipy.sparse
from scipy.sparse.csgraph import connected_components
from scipy.spatial import KDTree

from .connectivity import graph
from .measures import normalised

NEIGHBOURS = 10, 20, 40, 80  # tried in turn, until noise no longer hides the surface
FLAT = 0.1  # a neighbourhood's variance across the surface, over its least along it


def fit_normals(points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """(n, 3) unit normals of either sign, and the (n, k) neighbours whose plane gave each."""
    tree = KDTree(points)
    for count in NEIGHBOURS:
        beside = tree.query(points, min(count, len(points)))[1]
        variances, axes = principal_axes(points[beside])
        across, narrow, wide = variances.T
        if np.mean((across < FLAT * narrow) & (narrow > FLAT * wide)) > 0.5:
            break
    return axes[:, :, 0], beside


def principal_axes(groups: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For (n, k, 3) points, each group's (n, 3) ascending spreads and their axes as columns."""
    offsets = groups - groups.mean(axis=1, keepdims=True)
    return np.linalg.eigh(offsets.swapaxes(1, 2) @ offsets)


def orient_normals(points: np.ndarray, normals: np.ndarray, beside: np.ndarray) -> np.ndarray:
    """The normals, reversed where need be to agree with those `beside` them.

    Patches merge in rounds, each with the one that it is surest about along their whole border,
    so that a few misleading pairs are outvoted.
    """
    count, each = beside.shape
    tails, heads = np.repeat(np.arange(count), each), beside.ravel()
    chords = normalised(points[heads] - points[tails])
    here, there = (np.einsum("ij,ij->i", normals[ends], chords) for ends in (tails, heads))
    # Along an arc, each normal is the other's reflection. That holds across a thin plate too.
    agreement = np.einsum("ij,ij->i", normals[tails], normals[heads]) - 2 * here * there
    weights = agreement**5 * (1 - np.maximum(here**2, there**2)) ** 2
    votes = scipy.sparse.csr_array((weights, (tails, heads)), (count, count))
    votes, signs, patch = votes + votes.T, np.ones(count), np.arange(count)
    while True:
        votes.setdiag(0)
        votes.eliminate_zeros()
        if not votes.nnz:
            return normals * signs[:, None]
        merged, turns = _merge_surest(votes)
        signs, patch = signs * turns[patch], merged[patch]
        members = scipy.sparse.csr_array((turns, (np.arange(len(merged)), merged)))
        votes = (members.T @ votes @ members).tocsr()


def _merge_surest(votes: scipy.sparse.csr_array) -> tuple[np.ndarray, np.ndarray]:
    """Each patch's new number, and the sign by which it joins."""
    count, strength = votes.shape[0], abs(votes)
    surest = strength.max(axis=1).toarray()
    eager = np.flatnonzero(surest >= np.median(surest[surest > 0]))  # doubtful ones wait
    partners = strength.argmax(axis=1)[eager]
    clash = votes[eager, partners] < 0
    # Nodes p and p + count are patch p as it is and reversed.
    tails = np.r_[eager, eager + count]
    heads = np.r_[partners + count * clash, partners + count * ~clash]
    sides = connected_components(graph(tails, heads, (2 * count,) * 2), directed=False)[1]
    front, back = sides[:count], sides[count:]
    merged = np.unique(np.minimum(front, back), return_inverse=True)[1]
    return merged, np.where(front <= back, 1.0, -1.0)
