"""Anisotropic heat kernels (Boscaini et al. 2016), as the weights of patches."""

import numpy as np
import scipy.sparse

from shapekit import geometry, maps
from shapekit.geometry.lanes import LANES, aligned_rows
from shapekit.parallel import in_parallel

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

    def along(angle: float) -> list[np.ndarray]:
        laplacian = anisotropic_laplacian(proxy, heading, angle)
        return [_kernels(proxy, laplacian, patches) for patches in levels]

    directions = in_parallel(along, np.arange(DIRECTIONS) * np.pi / DIRECTIONS)
    weights = [np.maximum(np.hstack(level), 1e-12) for level in zip(*directions, strict=True)]
    return [each / each.sum(axis=2, keepdims=True) for each in weights]


def _kernels(proxy: maps.Proxy, laplacian: scipy.sparse.csr_array, patches: Patches) -> np.ndarray:
    """(s, steps, NEIGHBOURS) heat from each centre, at its patch's members."""
    time, count = STEP_TIME * patches.radius**2, len(patches.centres)
    solver = geometry.Cholesky(scipy.sparse.diags_array(proxy.areas) + time * laplacian)
    # Working in the solver's own order, a block at a time, keeps the heat in the cache.
    rows = solver.places[patches.centres]
    heat = aligned_rows(len(proxy))
    areas = np.repeat(proxy.areas[solver.order, None], LANES, axis=1).astype(np.float32)
    kernels = np.empty((count, len(STEPS), patches.members.shape[1]), np.float32)
    for centres in np.split(np.arange(count), range(LANES, count, LANES)):
        heat[:] = 1e-20  # no denormal numbers
        heat[rows[centres], centres % LANES] = 1
        members = rows[patches.members[centres]], centres[:, None] % LANES
        for step in range(1, max(STEPS) + 1):
            solver.solve_in_place(heat)
            if step in STEPS:
                kernels[centres, STEPS.index(step)] = heat[members]
            heat *= areas
    return kernels
