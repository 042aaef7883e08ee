import numpy as np
import pytest
import trimesh
from hypothesis import given, settings
from hypothesis import strategies as st

import shapekit
from conftest import STANDING, grid, soup, with_junk
from shapekit import geometry
from shapekit.testing import sample_shape


def euler(shape):
    return trimesh.Trimesh(shape.vertices, shape.faces, process=False).euler_number


def test_geodesics_on_a_sphere_are_great_circles(sphere):
    exact = np.arccos(np.clip(sphere.vertices[[0, 700]] @ sphere.vertices.T, -1, 1))
    assert sphere.geodesic_distances([0, 700]) == pytest.approx(exact, abs=0.05)


def test_geodesics_on_a_plane_are_straight():
    square = grid()
    exact = np.linalg.norm(square.vertices - square.vertices[40], axis=1)
    assert square.geodesic_distances(40) == pytest.approx(exact, abs=1e-3)


def test_paired_distances_equal_whole_fields(blob):
    starts, goals = np.random.default_rng(0).integers(0, 1000, (2, 50))
    clean = blob.clean
    paired = geometry.paired_distances(
        clean.vertices, clean.faces, clean.faces_around, starts, goals
    )
    assert paired == pytest.approx(blob.geodesic_distances(starts)[np.arange(50), goals], rel=0.01)


def test_farthest_points_start_at_the_extremities():
    shape = shapekit.load(STANDING)
    tips = shape.vertices[shape.farthest_points(5)]
    marks = shapekit.io.read_landmarks(STANDING.with_suffix(".csv")).values
    assert np.linalg.norm(tips[:, None] - marks, axis=2).min(axis=0).max() < 0.15


def test_curvatures_of_a_torus():
    torus = shapekit.load(trimesh.creation.torus(2, 0.5, 120, 60))
    radius = np.hypot(*torus.vertices[:, :2].T)
    assert torus.curvatures.maximum == pytest.approx(2, abs=0.05)
    assert torus.curvatures.minimum == pytest.approx((radius - 2) / 0.5 / radius, abs=0.03)


def test_gauss_bonnet(sphere):
    egg = shapekit.Shape(sphere.vertices * [1, 1.5, 2], sphere.faces)
    assert egg.vertex_areas @ egg.curvatures.gaussian == pytest.approx(4 * np.pi, rel=0.02)


def test_gradient_of_a_linear_function():
    square = grid()
    gradients = geometry.vertex_gradients(
        square.vertices, square.faces, square.vertices @ [[2], [-3], [5]]
    )
    assert gradients[:, 0] == pytest.approx(np.tile([2, -3, 0], (900, 1)))


def test_closest_points_agree_with_trying_every_triangle(blob):
    points = np.random.default_rng(0).normal(size=(40, 3)) * 1.5
    found = np.linalg.norm(blob.point_at(*blob.closest_points(points)) - points, axis=1)
    mesh = trimesh.Trimesh(blob.vertices, blob.faces, process=False)
    assert found == pytest.approx(trimesh.proximity.closest_point_naive(mesh, points)[1], abs=1e-3)


def test_nearest_agrees_with_all_distances():
    queries, items = np.random.default_rng(0).normal(size=(2, 900, 7)) + 1000
    expected = np.linalg.norm(queries[:, None] - items, axis=2).argmin(axis=1)
    assert np.array_equal(geometry.nearest(queries, items), expected)


@pytest.mark.parametrize("mesh", [trimesh.creation.torus(2, 0.5, 90, 40), grid(60)])
def test_decimation_keeps_topology_area_and_chosen_vertices(mesh):
    shape = shapekit.load(mesh).clean
    kept, faces, merged_into = geometry.decimate(shape.vertices, shape.faces, 400, keep=[77, 1234])
    small = shapekit.Shape(shape.vertices[kept], faces)
    assert len(kept) == 400
    assert {77, 1234} <= set(kept)
    assert euler(small) == euler(shape)
    assert small.area == pytest.approx(shape.area, rel=0.04)
    assert np.array_equal(merged_into[kept], np.arange(400))


def test_decimation_leaves_no_vertex_without_a_face(blob):
    corners = blob.vertices[blob.faces[:600]]
    loose = (0.9 * corners + 0.1 * corners.mean(axis=1, keepdims=True)).reshape(-1, 3)
    faces = geometry.bridge_pieces(loose, np.arange(1800).reshape(-1, 3))
    kept, faces, _ = geometry.decimate(loose, faces, 100)
    assert np.array_equal(np.unique(faces), np.arange(len(kept)))


class TestRepair:
    def test_a_soup_is_welded_and_duplicates_share_values(self, blob):
        loose = soup(blob)
        assert len(loose.clean.vertices) == len(blob.vertices)
        assert loose.normals == pytest.approx(blob.normals[blob.faces.ravel()])

    def test_closed_sheets_that_touch_stay_apart(self):
        box = trimesh.creation.box()
        pair = trimesh.util.concatenate([box, box.copy().apply_translation([1, 0, 0])])
        assert len(shapekit.load(pair).clean.vertices) == 16

    def test_dropped_vertices_take_their_neighbours_values(self, blob):
        shape = with_junk(blob)
        assert shape.repair.kept.tolist() == [False] + [True] * 1026 + [False] * 3
        nearest = np.linalg.norm(blob.vertices - 9, axis=1).argmin()
        assert shape.normals[0] == pytest.approx(blob.normals[nearest])

    def test_an_open_cap_faces_its_convex_side(self, sphere):
        cap = sphere.faces[sphere.vertices[sphere.faces, 2].min(axis=1) > 0.5]
        clean = shapekit.Shape(sphere.vertices, cap[:, ::-1]).clean
        assert np.sum(clean.normals * clean.vertices, axis=1).min() > 0.99

    @settings(max_examples=20)
    @given(seed=st.integers(0, 999), share=st.floats(0, 1))
    def test_any_winding_and_repeated_faces_give_the_same_surface(self, seed, share):
        shape, random = sample_shape(), np.random.default_rng(seed)
        faces = np.vstack([shape.faces, shape.faces[:50], [[3, 3, 8]]])
        faces = np.where(random.random((len(faces), 1)) < share, faces[:, ::-1], faces)
        damaged = shapekit.Shape(shape.vertices, random.permutation(faces))
        assert damaged.normals == pytest.approx(shape.normals)


def test_a_shape_cannot_be_changed(blob):
    with pytest.raises(ValueError, match="read-only"):
        blob.vertices[0] = 0
    with pytest.raises(AttributeError):
        blob.vertices = None
