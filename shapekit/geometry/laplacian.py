"""The Laplace-Beltrami operator of Sharp and Crane (2020), which any triangle mesh has."""

import numpy as np
import robust_laplacian
import scipy.sparse


def laplace_beltrami(
    vertices: np.ndarray, faces: np.ndarray
) -> tuple[scipy.sparse.csr_array, np.ndarray]:
    """The (n, n) positive semi-definite stiffness matrix and the (n,) vertex areas."""
    stiffness, mass = robust_laplacian.mesh_laplacian(vertices, faces)
    return scipy.sparse.csr_array(stiffness.T), mass.diagonal()
