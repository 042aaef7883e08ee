"""A shape's Laplace-Beltrami eigenpairs, as a basis for functions on it."""

from dataclasses import dataclass

import numpy as np

EIGENFUNCTIONS = 100  # the default of descriptors and matchers alike, so that they share one solve


@dataclass(frozen=True, eq=False)
class Spectrum:
    """(k,) ascending `values`, and (n, k) `vectors` that are orthonormal under the (n,) `areas`."""

    values: np.ndarray
    vectors: np.ndarray
    areas: np.ndarray

    def project(self, functions: np.ndarray) -> np.ndarray:
        """The (k, ...) coefficients of (n, ...) functions."""
        return self.vectors.T @ (np.asarray(functions).T * self.areas).T

    def reconstruct(self, coefficients: np.ndarray) -> np.ndarray:
        """The (n, ...) functions with these (k, ...) coefficients."""
        return self.vectors @ coefficients

    def diffuse(self, functions: np.ndarray, time: float) -> np.ndarray:
        """(n, ...) functions after heat has flowed for `time`, in squared units of length."""
        return self.reconstruct((self.project(functions).T * np.exp(-time * self.values)).T)
