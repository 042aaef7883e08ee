"""Each network's operator, against its closed form."""

import numpy as np
import pytest
import torch
from scipy.special import kv

from conftest import grid
from shapekit import maps
from shapekit_learning.layers import patches as layers
from shapekit_learning.layers.spectral import SpectralConvolution, WindowedFourier
from shapekit_learning.operators import anisotropic, patches, spectral

SIDE = 81


@pytest.fixture(scope="module")
def plane():
    return maps.prepare(grid(SIDE), SIDE**2, 30)


@pytest.fixture(scope="module")
def patch(plane):
    """Patches whose angle 0 is along x, the middle one's number, and its members' offsets."""
    centres = plane.shape.farthest_points(256)
    found = patches.polar_patches(plane, centres, plane.points[:, 0])
    middle = np.linalg.norm(plane.points[centres], axis=1).argmin()
    offsets = plane.points[centres[found.members[middle]]] - plane.points[centres[middle]]
    return found, middle, (offsets @ [1, 1j, 0]) / found.radius


def test_polar_coordinates_on_a_plane(patch):
    found, middle, offsets = patch
    distances, angles = found.polar[middle].T
    assert distances * np.exp(1j * angles) == pytest.approx(offsets, abs=0.04)


@pytest.mark.parametrize("learned", [False, True], ids=["gcnn", "monet"])
def test_gaussian_weights_on_a_plane(patch, learned):
    found, middle, offsets = patch
    kernels = layers.PolarGaussians(learned)
    if learned:
        kernels.means.data += 0.2
        kernels.log_widths.data += 0.3
    weights = kernels({"polar0": torch.tensor(found.polar)}, 0)[middle].detach().numpy()
    (rings, rays), widths = kernels.means.data.numpy().T, kernels.log_widths.data.exp().numpy()
    gaps = abs(offsets) - rings[:, None], np.angle(offsets * np.exp(-1j * rays[:, None]))
    expected = np.exp(-np.sum((gaps / widths.T[..., None]) ** 2, axis=0) / 2) * (offsets != 0)
    assert weights == pytest.approx(expected / expected.sum(axis=1, keepdims=True), abs=0.04)
    assert kernels.means.requires_grad == learned


def test_anisotropic_heat_kernels_on_a_plane(plane, patch):
    """k implicit steps give a Matern kernel of order k - 1, in the stretched distance."""
    found, middle, offsets = patch
    (weights,) = anisotropic.heat_weights(plane, plane.points[:, 0], [found])
    for at, (direction, step) in enumerate(np.ndindex(anisotropic.DIRECTIONS, 2)):
        turned = offsets * np.exp(-1j * np.pi * direction / anisotropic.DIRECTIONS)
        stretched = np.hypot(turned.real, anisotropic.ANISOTROPY**0.5 * turned.imag)
        reach, order = stretched / anisotropic.STEP_TIME**0.5 + 1e-6, anisotropic.STEPS[step] - 1
        expected = reach**order * kv(order, reach)
        assert weights[middle, at] == pytest.approx(expected / expected.sum(), abs=0.07)


def test_angular_max_pooling_ignores_where_angle_0_is(patch):
    torch.manual_seed(0)
    members, polar = torch.tensor(patch[0].members), torch.tensor(patch[0].polar)
    kernels, values = layers.PolarGaussians(False), torch.randn(256, 8)
    turned = polar + torch.tensor([0, 2 * np.pi / layers.RAYS]) * torch.randint(8, (256, 1, 1))
    for turns in (layers.RAYS, 1):
        convolve = layers.PatchConvolution(8, kernels.count, turns)
        both = [convolve(values, members, kernels({"polar0": p}, 0)) for p in (polar, turned)]
        assert torch.allclose(*both, atol=1e-4) == (turns > 1)


@pytest.fixture
def operators(plane):
    arrays = {"basis": plane.basis, "projection": plane.basis.T * plane.areas}
    arrays["bands"] = spectral.spline_bands(plane.eigenvalues, 12)
    return {name: torch.tensor(array).float() for name, array in arrays.items()}


def test_a_flat_spectral_filter_passes_the_basis(operators):
    layer = SpectralConvolution(30, 12)
    layer.multipliers.weight.data = torch.eye(30).repeat(1, 12)
    assert torch.allclose(layer(operators["basis"], operators), operators["basis"], atol=2e-3)


def test_the_windowed_fourier_transform_is_its_definition(plane, operators):
    layer, vertex = WindowedFourier(16, 5, 12), 2000
    found = layer.transform(operators["basis"][:, :16] ** 2, operators)[vertex].detach().numpy()
    spectra = (operators["bands"] @ layer.windows).detach().numpy()
    windows = plane.basis @ (spectra * plane.basis[vertex, :, None])
    expected = (windows * plane.basis[:, :16] ** 2).T * plane.areas @ plane.basis[:, :5]
    assert found == pytest.approx(expected, abs=1e-3)
