"""The features that every network starts from. No rigid motion, scale or reflection alters them."""

import numpy as np

from shapekit import geometry, maps

HEAT_TIMES = np.geomspace(1.5e-3, 0.4, 10)
DETAIL_TIMES = 1e-5, 1e-4, 1e-3
FORM_TIMES = 3e-3, 1e-2


def input_features(proxy: maps.Proxy) -> np.ndarray:
    """(n, 30): heat kernel signatures, curvatures and relief at several scales, and rims."""
    normals, basis = proxy.shape.normals, proxy.basis
    heat = basis**2 @ np.exp(-np.outer(proxy.eigenvalues, HEAT_TIMES)).astype(np.float32)
    surface = np.hstack([proxy.points, normals])
    columns = [*np.log(heat).T, np.tanh(10 * proxy.blur(proxy.on_rim, 1e-4))]

    def relief(smooth: np.ndarray, time: float) -> list[np.ndarray]:
        heights = np.einsum("ij,ij->i", proxy.points - smooth[:, :3], normals)
        return [np.arcsinh(heights / time**0.5), geometry.lengths(smooth[:, 3:])]

    for time in DETAIL_TIMES:
        smooth = proxy.blur(surface, time)
        columns += [*relief(smooth, time), *_curvatures(proxy, smooth[:, 3:])]
    coefficients = basis.T @ (surface * proxy.areas[:, None]).astype(np.float32)
    for time in FORM_TIMES:
        smooth = basis @ (np.exp(-time * proxy.eigenvalues[:, None]) * coefficients)
        offsets = geometry.lengths(proxy.points - smooth[:, :3]) / time**0.5
        columns += [*relief(smooth, time), offsets]
    outward = proxy.points / np.sqrt(proxy.areas @ geometry.lengths(proxy.points) ** 2)
    columns.append(np.einsum("ij,ij->i", outward, normals))
    return np.column_stack(columns).astype(np.float32)


def _curvatures(proxy: maps.Proxy, normals: np.ndarray) -> list[np.ndarray]:
    """The principal curvatures that smoothed normals have, with sharp ones tamed."""
    turning = (proxy.gradient @ normals).reshape(-1, 2, 3)
    (a, b), (c, d) = np.einsum("nik,jnk->ijn", turning, proxy.frames)
    mean, spread = (a + d) / 2, np.hypot(a - d, b + c) / 2
    return [np.arcsinh((mean + sign * spread) / 10) for sign in (-1, 1)]
