import numpy as np
import pytest

import shapekit
from conftest import soup


@pytest.mark.parametrize("name", ["hks", "wks"])
def test_signatures_average_to_one_and_are_flat_on_a_sphere(name, sphere, blob):
    assert blob.vertex_areas @ shapekit.describe(blob, name) / blob.area == pytest.approx(
        1, abs=0.01
    )
    assert shapekit.describe(sphere, name) == pytest.approx(1, abs=0.08)


def test_hks_is_the_diagonal_of_the_heat_kernel(blob):
    spectrum = blob.spectrum(100)
    pulse = np.eye(1026)[5] / blob.vertex_areas[5]
    time = 4 * np.log(10) / spectrum.values[-1]
    expected = spectrum.diffuse(pulse, time)[5] * blob.area / np.exp(-time * spectrum.values).sum()
    assert shapekit.describe(blob, "hks")[5, 0] == pytest.approx(expected)


def test_sihks_starts_with_the_whole_fall_of_log_heat(blob):
    spectrum = blob.spectrum(100)
    at_first = spectrum.vectors**2 @ np.exp(-spectrum.values * blob.area * 2.0**-16)
    assert shapekit.describe(blob, "sihks")[:, 0] == pytest.approx(
        np.log(at_first * blob.area), abs=0.01
    )


def test_curvature_features_of_a_sphere(sphere):
    root = np.sqrt(4 * np.pi)
    values = shapekit.describe(sphere, "curvature", scales=2)
    assert values.mean(axis=0) == pytest.approx([root, root**2, 1, root] * 2, rel=0.02)


def test_results_come_back_for_each_file_vertex(blob):
    expected = shapekit.describe(blob, "wks", channels=7)[blob.faces.ravel()]
    assert shapekit.describe(soup(blob), "wks", channels=7) == pytest.approx(expected, rel=0.01)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"channels": 0}, "1 or more"),
        ({"channels": "many"}, "takes int"),
        ({"colour": 1}, "no option"),
    ],
)
def test_bad_options(blob, options, cause):
    with pytest.raises(shapekit.ShapekitError, match=cause):
        shapekit.describe(blob, "hks", **options)
