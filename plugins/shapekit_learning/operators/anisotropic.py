"""Anisotropic heat kernels (Boscaini et al. 2016), as the weights of patches."""

import numpy as np
import scipy.sparse

from shapekit import geometry, maps

from .patches import Patches

DIRECTIONS = 6  # over half a turn
ANISOTROPY = 8.0  # how much faster heat flows along a direction than across it
STEPS = 2, 4  # of implicit heat flow: a kernel for each
STEP_TIME = 0.05  # in squared radii of the patch


def anisotropic_laplacian(
    proxy: maps.Proxy, heading: np.ndarray, angle: float
) -> scipy.sparse.csr_array:
    """The stiffness matrix that conducts fully at `angle` from the gradient of `heading`."""
    faces = proxy.shape.faces
    hats, areas = geometry.hat_gradients(proxy.points, faces)
    zero = geometry.normalised(np.einsum("fc,fck->fk", heading[faces], hats))
    normals = geometry.normalised(geometry.area_vectors(proxy.points, faces))
    along = hats @ (np.cos(angle) * zero + np.sin(angle) * np.cross(normals, zero))[..., None]
    entries = hats @ hats.swapaxes(1, 2) + (ANISOTROPY - 1) * along @ along.swapaxes(1, 2)
    # A sliver's entries are bounded, or they would swamp single precision.
    entries /= ANISOTROPY * np.maximum(areas, 1e-3 * areas.mean())[:, None, None]
    places = np.repeat(faces, 3), np.tile(faces, 3).ravel()
    return scipy.sparse.csr_array((entries.ravel(), places), (len(proxy),) * 2)


def heat_weights(proxy: maps.Proxy, heading: np.ndarray, levels: list[Patches]) -> list[np.ndarray]:
    """For each level, (s, kernels, NEIGHBOURS) weights: by direction, and within that by time."""
    kernels: list[list[np.ndarray]] = [[] for _ in levels]
    areas = proxy.areas.astype(np.float32)[:, None]
    for angle in np.arange(DIRECTIONS) * np.pi / DIRECTIONS:
        laplacian = anisotropic_laplacian(proxy, heading, angle)
        for patches, found in zip(levels, kernels, strict=True):
            time, columns = STEP_TIME * patches.radius**2, np.arange(len(patches.centres))
            solver = geometry.Cholesky(scipy.sparse.diags_array(proxy.areas) + time * laplacian)
            heat = np.full((len(proxy), len(columns)), 1e-20, np.float32)  # no denormal numbers
            heat[patches.centres, columns] = 1
            for step in range(1, max(STEPS) + 1):
                heat = solver.solve(heat)
                if step in STEPS:
                    found.append(heat[patches.centres[patches.members], columns[:, None]])
                heat *= areas
    weights = [np.maximum(np.stack(found, axis=1), 1e-12) for found in kernels]
    return [each / each.sum(axis=2, keepdims=True) for each in weights]
