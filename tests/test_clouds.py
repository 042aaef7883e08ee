from pathlib import Path

import numpy as np
import pytest
import trimesh
from scipy.spatial import KDTree

import shapekit
from conftest import STANDING, WAVING, grid, moved
from shapekit import geometry
from shapekit.appearance import Appearance
from shapekit.geometry import reconstruction


def sampled(shape, count):
    mesh = trimesh.Trimesh(shape.vertices, shape.faces, process=False)
    return np.array(trimesh.sample.sample_surface(mesh, count, seed=0)[0])


@pytest.fixture(scope="module")
def cloud(tmp_path_factory):
    points = sampled(shapekit.load(WAVING), 5000)
    colors = np.random.default_rng(0).integers(0, 255, points.shape, np.uint8)
    path = tmp_path_factory.mktemp("cloud") / "cloud.ply"
    shapekit.save(shapekit.Shape(points, appearance=Appearance(colors)), path)
    return shapekit.load(path)


@pytest.fixture(scope="module")
def onto_cloud(cloud):
    return shapekit.match(STANDING, cloud)


@pytest.mark.parametrize(("noise", "guides"), [(0, 30_000), (0.02, 30_000), (0.02, 1000)])
def test_points_on_a_sphere_have_its_normals_and_spectrum(sphere, noise, guides, monkeypatch):
    monkeypatch.setattr(reconstruction, "GUIDES", guides)
    points = sampled(sphere, 4000)
    shape = shapekit.Shape(points + np.random.default_rng(0).normal(0, noise, points.shape))
    assert not len(geometry.boundary_vertices(shape.clean.faces))
    assert np.sum(shape.normals * points, axis=1).mean() > 0.98
    assert shape.spectrum(9).values[1:] == pytest.approx([2] * 3 + [6] * 5, rel=0.04)


def test_outliers_do_not_bend_the_surface(sphere):
    outliers = np.random.default_rng(0).uniform(-1.5, 1.5, (80, 3))
    clean = shapekit.Shape(np.vstack([sampled(sphere, 4000), outliers])).clean
    assert np.abs(geometry.lengths(clean.vertices) - 1).max() < 0.056  # the points' spacing


@pytest.mark.parametrize("side", [6, 30])
def test_a_flat_grid_stays_one_open_sheet(side):
    shape = shapekit.Shape(moved(grid(side).vertices))
    assert shape.area == pytest.approx(49)
    assert len(shape.clean.vertices) == side**2


def test_spheres_that_nearly_touch_stay_apart(sphere):
    points = np.vstack([sphere.vertices, sphere.vertices + np.array([2.03, 0, 0])])
    sides = shapekit.Shape(points).surface.faces // len(sphere.vertices)
    assert np.all(sides == sides[:, :1])


def test_repeated_points_share_a_value_and_strays_are_dropped(blob):
    shape = shapekit.Shape(np.vstack([blob.vertices, blob.vertices[:5], [[90, 0, 0]]]) + 1e6)
    assert shape.repair.kept.tolist() == [True] * (len(blob.vertices) + 5) + [False]
    assert np.array_equal(shape.normals[-6:-1], shape.normals[:5])
    assert shape.area == pytest.approx(blob.area, rel=0.03)


@pytest.mark.parametrize(
    "points", [np.zeros((9, 3)), np.outer(range(50), [1, 2, 3]), np.eye(3)[:2]]
)
def test_points_with_no_surface_are_refused(points):
    with pytest.raises(shapekit.ShapekitError, match="do not form a surface"):
        shapekit.describe((points, []))


def test_a_cloud_matches_as_its_mesh_does_on_either_side(people, cloud, onto_cloud):
    waving = people.target
    there = geometry.lengths(onto_cloud.points - people.points)
    mesh_vertices = KDTree(waving.vertices).query(cloud.vertices)[1]
    back = geometry.lengths(onto_cloud.reverse.points - people.reverse.points[mesh_vertices])
    assert np.nanmean(there) < 0.02 * waving.area**0.5
    assert np.nanmean(back) < 0.03 * people.source.area**0.5
    assert min(onto_cloud.matched.mean(), onto_cloud.reverse.matched.mean()) > 0.98
    assert not len(cloud.faces)
    assert onto_cloud.pull(cloud.vertices) == pytest.approx(onto_cloud.points, nan_ok=True)


@pytest.mark.parametrize("name", ["map.npz", "map.txt"])
def test_a_saved_map_moves_things_to_and_from_a_cloud(run, cloud, onto_cloud, name):
    onto_cloud.save(name)
    run("transfer", cloud.path, STANDING, "--map", name, "--colors", "-o", "colors.ply")
    assert shapekit.load("colors.ply").appearance.colors.std() > 30
    np.save("heights.npy", onto_cloud.source.vertices[:, 1])
    run("transfer", STANDING, cloud.path, "--map", name, "--values", "heights.npy", "-o", "out.npy")
    expected = onto_cloud.reverse.points[:, 1]
    assert np.nanmean(np.abs(np.load("out.npy") - expected)) < 0.02 * np.nanmax(np.abs(expected))


def test_a_cloud_wraps_as_a_cloud(onto_cloud):
    wrapped, mesh = shapekit.transfer.wrap(onto_cloud.reverse), onto_cloud.source
    assert wrapped.is_cloud
    gaps = mesh.point_at(*mesh.closest_points(wrapped.vertices)) - wrapped.vertices
    assert geometry.lengths(gaps).mean() < 0.002 * mesh.area**0.5


def test_a_cloud_has_a_symmetry(cloud):
    mirror = shapekit.find_symmetry(cloud)
    assert mirror.kind == "reflection"
    assert mirror.sides.mean() == pytest.approx(0.5, abs=0.05)
    assert mirror.asymmetry().overall < 0.02 * cloud.area**0.5


@pytest.mark.parametrize("mode", ["checker", "lines", "morph"])
def test_a_match_with_a_cloud_is_drawn(onto_cloud, tmp_path, needs_opengl, mode):
    from PIL import Image

    onto_cloud.show(mode=mode, screenshot=tmp_path / "a.png", size=(400, 300))
    assert np.mean(np.asarray(Image.open(tmp_path / "a.png"))[:, 200:] < 200) > 0.02


@pytest.mark.parametrize("suffix", [".ply", ".off", ".obj", ".glb", ".vtp", ".vtk"])
def test_a_cloud_is_written_as_a_cloud(cloud, tmp_path, suffix):
    shapekit.save(cloud.surface, tmp_path / f"a{suffix}")
    again = shapekit.load(tmp_path / f"a{suffix}")
    assert again.is_cloud
    assert again.vertices == pytest.approx(cloud.vertices, abs=1e-5)
    assert np.array_equal(again.appearance.colors, cloud.appearance.colors)


def test_what_needs_faces_says_so(run, cloud):
    Path("a.obj").write_text("v 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\nf 1/1 2/1 3/1\n")
    error = run("transfer", "a.obj", cloud.path, "--texture", "-o", "out.obj", fails=True)
    assert "cloud.ply: a point cloud has no faces to texture" in error
    with pytest.raises(shapekit.ShapekitError, match="STL cannot hold a point cloud"):
        shapekit.save(cloud, "a.stl")
