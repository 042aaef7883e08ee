import json
from collections import Counter
from pathlib import Path

import numpy as np
import pytest
import trimesh

import shapekit
from conftest import STANDING, WAVING, disguised, moved, soup, with_junk
from shapekit import find_symmetry, geometry
from shapekit.testing import sample_shape
from shapekit.viewer.posing import posed
from shapekit.viewer.symmetry_scene import MODES, SymmetryScene
from shapekit_datasets import benchmark
from symmetric import lumpy, starfish, table

MIRROR = np.array([-1, 1, 1])


@pytest.fixture(scope="module")
def standing():
    return find_symmetry(STANDING)


def with_bump(shape, vertex, height):
    reach = shape.geodesic_distances(vertex) / shape.area**0.5
    lift = height * np.exp(-((reach / 0.03) ** 2))
    return shapekit.Shape(shape.vertices + lift[:, None] * shape.normals, shape.faces)


def test_a_person_has_one_mirror(standing):
    vertices = standing.shape.vertices
    assert (standing.kind, standing.order, standing.extent) == ("reflection", 2, 1)
    assert not standing.others
    assert geometry.lengths(standing.map.points - vertices * MIRROR).mean() < 0.005
    assert standing.plane.direction == pytest.approx([1, 0, 0], abs=0.01)
    assert standing.plane.point[0] == pytest.approx(0, abs=0.002)
    clear = np.abs(vertices[:, 0]) > 0.01
    assert np.array_equal(standing.sides[clear], vertices[clear, 0] > 0)
    (curve,) = standing.midline
    assert np.array_equal(curve[0], curve[-1])
    assert np.abs(curve[:, 0]).max() < 0.01
    assert curve[:, 1].max() == pytest.approx(vertices[:, 1].max(), abs=0.005)


def test_a_rigid_motion_is_found_from_a_map_of_full_size(standing):
    motion = shapekit.symmetry.rigid_motion(standing.detected[0], standing.pair.source)
    assert motion.matrix == pytest.approx(np.diag([-1, 1, 1]), abs=0.01)


def test_a_posed_person_is_mirrored_limb_to_limb(standing, people):
    found = find_symmetry(WAVING)
    vertices = found.shape.vertices
    assert found.plane is None
    assert geometry.lengths(vertices[found.indices[found.indices]] - vertices).mean() < 0.01
    through_standing = people.reverse.pull(standing.map.pull(people.points))
    assert geometry.lengths(found.map.points - through_standing).mean() < 0.03


@pytest.mark.parametrize(
    ("make", "reflections", "rotations"),
    [
        (trimesh.creation.box, 9, {2: 9, 3: 8, 4: 6}),
        (lambda: trimesh.creation.box((1, 2, 3)), 3, {2: 3}),
        (table, 2, {2: 1}),
        (starfish, 5, {5: 4}),
        (lambda: starfish((0.5, -0.4, 0, 0.6, 0.3)), 5, {5: 4}),
    ],
    ids=["cube", "box", "table", "starfish", "bent starfish"],
)
def test_whole_groups(make, reflections, rotations):
    found = find_symmetry(disguised(shapekit.load(make()))[0])
    members = [found, *found.others]
    assert (found.kind, found.continuous) == ("reflection", None)
    assert sum(each.kind == "reflection" for each in members) == reflections
    assert Counter(each.order for each in members if each.kind == "rotation") == rotations


def test_a_further_symmetry_has_its_axis_and_its_map():
    shape = table()
    turn = next(each for each in find_symmetry(shape).others if each.kind == "rotation")
    assert turn.axis.direction == pytest.approx([0, 0, 1], abs=0.01)
    assert turn.axis.point[:2] == pytest.approx([0, 0], abs=0.01)
    assert geometry.lengths(turn.map.points - shape.vertices * [-1, -1, 1]).mean() < 0.01
    with pytest.raises(shapekit.ShapekitError, match="no reflection"):
        _ = turn.sides


@pytest.mark.parametrize("seed", range(3))
def test_a_table_has_both_its_mirrors_in_any_pose(seed):
    found = find_symmetry((moved(table().vertices, seed), table().faces))
    assert [each.kind for each in found.others] == ["reflection", "rotation"]


def test_round_shapes_are_continuously_symmetric(sphere):
    assert (find_symmetry(sphere).continuous, find_symmetry(sphere).others) == ("point", [])
    for mesh in (trimesh.creation.cylinder(1, 3), trimesh.creation.torus(2, 0.5)):
        found = find_symmetry((moved(mesh.vertices), mesh.faces))
        assert (found.continuous, found.others) == ("axis", [])
        assert found.quality > 0.5
        along = np.diff(moved(np.outer([0, 1 / 7], [0, 0, 1])), axis=0)[0]
        assert abs(found.axis.direction @ along) == pytest.approx(1, abs=1e-3)


def test_a_body_that_lacks_an_arm(standing):
    vertices, faces = standing.shape.vertices, standing.shape.faces
    hand = vertices[:, 0].argmax()
    reach = standing.shape.geodesic_distances(hand)
    found = find_symmetry((vertices, faces[(reach[faces] > 0.5).all(axis=1)]))
    twins_reach = reach[standing.indices]
    assert np.all(found.indices[twins_reach < 0.42] == -1)
    rest = np.minimum(reach, twins_reach) > 0.58
    assert geometry.lengths(found.map.points - vertices * MIRROR)[rest].mean() < 0.01
    assert 0.85 < found.extent < 0.97


def test_no_symmetry_is_invented(run):
    shapekit.save(lumpy(0), "lumps.ply")
    found = find_symmetry("lumps.ply")
    assert (found.found, found.kind, found.indices.max(), found.quality) == (False, "none", -1, 0)
    assert "No symmetry was found" in run("symmetry", "lumps.ply", "-o", "map.txt")
    assert np.loadtxt("map.txt").max() == -1
    assert "no symmetry" in run("symmetry", "lumps.ply", "--sides", "s.txt", fails=True)
    run("view", "lumps.ply", "--symmetry", "--export", "lumps.glb")


@pytest.mark.parametrize("rigid", [False, True])
def test_a_bump_is_located_and_measured(standing, rigid):
    shape = standing.shape
    vertex = geometry.lengths(shape.vertices - [0.14, -0.2, 0.12]).argmin()
    measured = find_symmetry(with_bump(shape, vertex, 0.02)).asymmetry(rigid)
    peak, dent = measured.values.argmax(), measured.values.argmin()
    assert np.linalg.norm(shape.vertices[peak] - shape.vertices[vertex]) < 0.03
    assert np.linalg.norm(shape.vertices[dent] - shape.vertices[vertex] * MIRROR) < 0.03
    assert measured.values[peak] == pytest.approx(0.02, rel=0.25)
    assert measured.overall > standing.asymmetry(rigid).overall


@pytest.mark.parametrize("mesh", [trimesh.creation.box(), trimesh.creation.cylinder(1, 3)])
def test_a_coarse_symmetric_mesh_has_no_asymmetry(mesh):
    assert find_symmetry(mesh).asymmetry().overall < 0.01


def test_a_bump_is_located_on_a_posed_body():
    shape = shapekit.load(WAVING)
    vertex = geometry.lengths(shape.vertices - [0.1, 0.35, 0.2]).argmin()
    values = find_symmetry(with_bump(shape, vertex, 0.04)).asymmetry().values
    values = values - find_symmetry(shape).asymmetry().values  # a bent knee stands out too
    assert np.linalg.norm(shape.vertices[values.argmax()] - shape.vertices[vertex]) < 0.03


def test_a_left_shape_against_its_right_twin(run, blob):
    left = with_bump(blob, 500, 0.08)
    shapekit.save(left, "left.ply")
    shapekit.save((moved(blob.vertices * MIRROR) / 7, blob.faces[:, ::-1]), "right.ply")
    facts = json.loads(run("symmetry", "left.ply", "right.ply", "--asymmetry", "a.npy", "--json"))
    assert facts["mirrored"]
    bump = geometry.lengths(left.vertices - blob.vertices)
    assert np.load("a.npy") == pytest.approx(bump, abs=0.02)


def test_the_command_mirrors_points_and_labels(run, standing):
    vertices = standing.shape.vertices
    np.savetxt("half.txt", np.where(vertices[:, 0] > 0.3, "arm", "none"), "%s")
    arguments = "--points", STANDING.with_suffix(".csv"), "twins.csv", "--midline", "mid.csv"
    arguments += "--labels", "half.txt", "both.txt", "--sides", "sides.npy", "-o", "map.npz"
    facts = json.loads(run("symmetry", STANDING, *arguments, "--json"))
    assert (facts["kind"], facts["others"], facts["axis"]) == ("reflection", [], None)
    marks = shapekit.io.read_landmarks(STANDING.with_suffix(".csv")).values
    assert shapekit.io.read_landmarks("twins.csv").values == pytest.approx(marks * MIRROR, abs=0.02)
    assert np.mean((np.loadtxt("both.txt", str) == "arm") == (abs(vertices[:, 0]) > 0.3)) > 0.99
    assert np.array_equal(shapekit.load_map("map.npz").indices, standing.indices)
    assert np.array_equal(np.load("sides.npy"), standing.sides)
    assert Path("mid.csv").read_text().startswith("curve,x,y,z\n0,")


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["-o", "a.txt", "--sides", "a.txt"], "two outputs"),
        (["-o", "a.ply"], "this is a table"),
        ([WAVING, "--sides", "a.txt"], "no midline"),
        (["--method", "auto"], "choose from self-match"),
    ],
)
def test_bad_arguments(run, arguments, cause):
    assert cause in run("symmetry", STANDING, *arguments, fails=True)


def test_a_dirty_file_keeps_its_vertices():
    shape = with_junk(soup(sample_shape(symmetric=True)))
    found = find_symmetry(shape)
    assert found.indices[0] == -1
    assert found.extent == 1
    assert found.map.points[1:-3] == pytest.approx(shape.vertices[1:-3] * MIRROR, abs=0.1)
    assert np.isnan(found.asymmetry().values[0])


def test_the_scene(standing, run, needs_opengl):
    scene = SymmetryScene(standing, posed(standing.shape))
    scene.click(0, 10)
    assert scene.status == f"vertex 10 has twin {standing.indices[10]}"
    (panel,) = scene.picture().panels
    assert [vertex for vertex, _ in panel.markers] == [10, standing.indices[10]]
    colors = panel.shape.appearance.colors.astype(int)
    assert np.abs(colors - colors[standing.indices]).mean() < 3
    assert np.abs(panel.curves[0][:, 0]).max() < 0.01
    for mode in MODES:
        standing.show(mode=mode, screenshot=f"{mode}.png", size=(200, 200))
    assert len({Path(f"{mode}.png").read_bytes() for mode in MODES}) == len(MODES)
    run("view", STANDING, "--symmetry", "--export", "mirror.html")


@pytest.mark.parametrize(("folder", "most"), [("FAUST_r", 2.8), ("TOSCA_r", 2.5), ("TOPKIDS", 6)])
def test_real_shapes(data, folder, most):
    (result,) = benchmark(data / folder, detectors="self-match", pairs=3)
    assert result.summary["median"] < most


def test_a_real_femur_has_none(data):
    assert not find_symmetry(data / "Femurs/meshes/z001_L.ply").found
