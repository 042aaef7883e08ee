"""The eigenbasis, as spectral networks use it."""

import numpy as np

from shapekit import maps

from ..learned import Operators

SLOPE_SCALE = 1 / 15  # brings the eigenfunctions' gradients to about 1


def eigenbasis(proxy: maps.Proxy) -> Operators:
    """(k,) `values`, the (n, k) `basis`, and (n, 2k) `slopes`: along one tangent, then the next."""
    slopes = (proxy.gradient @ proxy.basis).reshape(len(proxy), -1)
    return {
        "values": proxy.eigenvalues.astype(np.float32),
        "basis": proxy.basis,
        "slopes": SLOPE_SCALE * slopes,
        "clustered": np.argsort(proxy.coarse.home, kind="stable"),  # neighbours side by side
    }


def spline_bands(values: np.ndarray, count: int) -> np.ndarray:
    """(k, count) cubic B-splines at a unit-area shape's eigenvalues, evenly spaced in frequency."""
    from scipy.interpolate import BSpline  # slow to import, and a match has no use for it

    highest = 4 * np.pi * len(values)  # by Weyl's law, so the same on every shape
    knots = (np.arange(count + 4) - 3) / (count - 3)
    frequencies = np.sqrt(np.clip(values / highest, 0, 1))
    return BSpline.design_matrix(frequencies, knots, 3).toarray().astype(np.float32)


def thinned(operators: Operators, count: int, random: np.random.Generator) -> Operators:
    """The operators at `count` evenly spread `rows`: enough to carry functions of the basis.

    `gram_inverse` makes the projection from those rows a least-squares fit.
    """
    stride = len(operators["areas"]) / count
    strata = (np.arange(count) + random.random(count)) * stride
    rows = operators["clustered"][strata.astype(int)]
    few = {name: operators[name][rows] for name in ("inputs", "areas", "basis", "slopes")}
    basis = few["basis"].astype(np.float32)
    few["areas"] = few["areas"] / few["areas"].sum()
    gram = (basis.T * few["areas"]) @ basis
    ridge = 0.02 * np.eye(len(gram), dtype=np.float32)
    return operators | few | {"rows": rows, "gram_inverse": 1.02 * np.linalg.inv(gram + ridge)}
