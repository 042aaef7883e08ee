import json
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pytest
import scipy.spatial
import trimesh
from sklearn.decomposition import PCA

import shapekit
import shapekit_analysis as analysis
from conftest import ROOT, disguised, grid, moved, relative, soup, with_junk
from shapekit import geometry, maps
from shapekit_analysis.scenes import MorphScene
from shapekit_analysis.testing import check_global_descriptor


def bent(angle, width=1.0):
    """A strip whose middle fifth is rolled through this angle, with no stretch along it."""
    flat = grid(21)
    x, y, _ = flat.vertices.T
    headings = angle * np.clip((np.arange(20) - 7.5) / 4, 0, 1)
    steps = np.column_stack([np.cos(headings), np.sin(headings)]) / 20
    along = np.vstack([[0, 0], steps.cumsum(axis=0)])[np.round(20 * x).astype(int)]
    return shapekit.Shape(np.column_stack([along, 0.2 * width * y]), flat.faces)


def disparity(points, others):
    return scipy.spatial.procrustes(points, others)[2]


@pytest.fixture(scope="module")
def classes(tmp_path_factory):
    folder = tmp_path_factory.mktemp("classes")
    for name, length, count in (("long", 2, 3), ("round", 0.8, 3), ("lone", 5, 1)):
        (folder / name / "deeper").mkdir(parents=True)
        for seed in range(count):
            shape = relative(seed)
            copy = moved(shape.vertices * [length, 1, 1], seed), shape.faces
            shapekit.save(copy, folder / name / "deeper" / f"{name}{seed}.ply")
    return folder


def test_procrustes_undoes_motion_and_reflection(blob):
    points = blob.vertices
    copies = [points, moved(points), moved(points * [1, -1, 1], 1)]
    found = analysis.procrustes(copies, [False, False, True])
    size = np.sqrt(np.sum((points - points.mean(axis=0)) ** 2))
    assert np.allclose(found.centroid_sizes, [size, 7 * size, 7 * size])
    assert np.allclose(found.points, found.mean)
    assert analysis.procrustes(copies).distances[2] > 0.1
    kept = analysis.procrustes(copies[:2], keep_size=True).points
    assert np.allclose(kept[1], 7 * kept[0])


def test_pca_and_its_measures_agree_with_scikit_learn():
    shapes = [relative(seed) for seed in range(7)]
    mirrored = moved(shapes[2].vertices * [-1, 1, 1]), shapes[2].faces
    model = analysis.shape_model([*shapes[:2], mirrored, *shapes[3:]])
    assert np.flatnonzero(model.specimens.mirrored).tolist() == [2]
    rows = model.alignment.points.reshape(7, -1) / 1026**0.5
    peer = PCA(6, svd_solver="full")
    assert np.allclose(np.abs(model.scores), np.abs(peer.fit_transform(rows)))
    assert np.allclose(model.evaluation.compactness, peer.explained_variance_ratio_.cumsum()[:5])
    assert np.allclose(model.shape_at(model.scores[4]).vertices, model.alignment.points[4])
    errors = []
    for at, row in enumerate(rows):
        peer = PCA(2, svd_solver="full").fit(np.delete(rows, at, axis=0))
        errors.append(np.linalg.norm(peer.inverse_transform(peer.transform([row])) - row))
    assert model.evaluation.generalisation[1] == pytest.approx(np.mean(errors))


def test_specificity_of_two_clusters():
    model = analysis.shape_model([relative(seed % 2) for seed in range(4)])
    draws = np.random.default_rng(1).normal(0, model.variances[0] ** 0.5, 10**5)
    expected = np.abs(np.abs(draws) - np.abs(model.scores[0, 0])).mean()
    assert model.evaluation.specificity == pytest.approx([expected], rel=0.1)


def test_geodesic_modes_are_a_pose_and_a_build():
    angles, widths = np.array([(a, w) for a in (0.5, 1.5, 2.5) for w in (0.98, 1.02)]).T
    model = analysis.shape_model(map(bent, angles, widths), "pose", keep_size=True)
    assert model.explained[:2].sum() > 0.999
    for cause in (angles, widths):
        assert np.abs(np.corrcoef(cause, model.scores.T[:2])[0, 1:]).max() > 0.999
    assert disparity(model.shape_at(model.scores[5]).vertices, bent(2.5, 1.02).vertices) < 1e-9
    assert disparity(model.mean.vertices, bent(1.5).vertices) < 1e-6


@pytest.mark.parametrize("angle", [2.5, 4.5])
def test_interpolation_keeps_lengths_even_past_a_half_turn(angle):
    ends = with_junk(bent(0)), with_junk(bent(angle))
    path = analysis.interpolate(*ends, same_order=True)
    assert np.allclose(path(0).vertices[1:-3], bent(0).vertices, atol=1e-6)
    for time in (0.5, 1):
        assert disparity(path(time).vertices[1:-3], bent(time * angle).vertices) < 1e-9
        assert path(time).area == pytest.approx(0.2)


def test_the_slider_moves_along_each_mode(family, needs_opengl):
    from shapekit.viewer.window import Window

    model = analysis.shape_model(family)
    scene = MorphScene(model.morphs())
    scene.keys()["Down"][1]()
    scene.picture().slider.move(1)
    (panel,) = scene.picture().panels
    assert panel.title == f"mode 2 ({model.explained[1]:.0%}): +3.0 SD"
    assert disparity(panel.shape.vertices, model.along(1, 3).vertices) < 1e-12
    assert np.mean(Window(scene, (300, 200), interactive=False).screenshot() < 250) > 0.1


def test_faust_modes_are_poses_and_builds(data):
    files = sorted(data.glob("FAUST/registrations/*.ply"))
    model = analysis.shape_model(
        [files[10 * who + pose] for who in (0, 1, 8) for pose in (0, 5, 9)], "pose"
    )
    scores = model.scores.reshape(3, 3, -1)[..., :3]
    by_pose, by_person = (scores.mean(axis=a).var(axis=0) / scores.var(axis=(0, 1)) for a in (0, 1))
    assert by_pose.max() > 0.8 < by_person.max()


def test_an_isometry_makes_no_difference(blob):
    copy, places = disguised(blob)
    found = maps.between_vertices(blob, copy, places)
    same = analysis.shape_differences(found, eigenfunctions=20)
    assert np.allclose([same.area, same.conformal], np.eye(20), atol=2e-3)
    larger = analysis.shape_differences(found, eigenfunctions=20, keep_size=True)
    assert np.allclose(larger.area_change, np.log2(49), atol=2e-3)
    assert np.allclose(larger.conformal_change, 0, atol=2e-3)


def test_a_conformal_map_changes_only_areas(sphere):
    shift = np.array([0, 0, 0.2])
    squares = np.sum((sphere.vertices + shift) ** 2, axis=1)
    points = 0.96 * (sphere.vertices + shift) / squares[:, None] + shift
    every, image = np.arange(len(points)), shapekit.Shape(points, sphere.faces)
    found = analysis.shape_differences(maps.between_vertices(sphere, image, every), None, 49)
    assert np.abs(found.conformal_change).max() < 0.03
    assert np.allclose(found.area_change, 2 * np.log2(0.96 / squares), atol=0.2)


@pytest.mark.parametrize("name", shapekit.plugins().components("global_descriptor"))
def test_global_descriptors_conform(name):
    check_global_descriptor(name)


def test_the_check_catches_a_false_claim():
    @dataclass(frozen=True)
    class Area:
        """The area."""

        name, invariant_to = "area", ("scale",)

        def __call__(self, shape):
            return [shape.area]

    with pytest.raises(AssertionError, match="with scale"):
        check_global_descriptor(Area)


def test_global_descriptors_of_the_sphere(sphere):
    values = np.exp(analysis.describe_globally(sphere, "shape-dna", count=8))
    assert np.allclose(values, 4 * np.pi * np.array([2] * 3 + [6] * 5), rtol=0.01)
    values = np.exp(analysis.describe_globally(sphere, "geodesic-spectrum", count=4))
    assert np.allclose(values * (4 * np.pi) ** 0.5, [np.pi / 2] + [np.pi / 8] * 3, rtol=0.03)
    assert np.allclose(analysis.describe_globally(sphere, "pooled-hks", p=1), 0, atol=1e-3)


def test_retrieve(classes, run):
    facts = json.loads(run("retrieve", classes, "--json", "--plot", "curve.pdf"))
    assert (facts["shapes"], facts["queries"], facts["nearest_neighbour"]) == (7, 6, 1)
    query = classes / "long" / "deeper" / "long1.ply"
    hits = json.loads(run("retrieve", classes, "--query", query, "--count", 2, "--json"))["nearest"]
    assert {hit["name"] for hit in hits} == {"long0", "long2"}
    assert Path("curve.pdf").read_bytes().startswith(b"%PDF")


def test_retrieval_scores_by_hand(classes):
    index = analysis.retrieve(classes, lambda shape: [1])
    assert index.scores.nearest_neighbour == 0
    places = np.array([[99], [0], [1], [5], [3.5], [7], [8.0]])  # lone, 3 long, 3 round
    scores = analysis.ShapeIndex(classes, None, index.specimens, places).scores
    assert scores.mistakes == {"long2": "round0", "round0": "long2"}
    assert scores.first_tier == pytest.approx(4 * 0.5 / 6)


def test_tosca_is_read_once_a_shape(data):
    index = analysis.retrieve(data / "TOSCA_lowres", lambda shape: [len(shape.faces)])
    assert (len(index.specimens), index.scores.queries) == (148, 147)


def test_eigenmaps(sphere, classes):
    coordinates = analysis.shape_eigenmap(sphere).coordinates
    assert np.allclose(geometry.lengths(coordinates), 3**0.5, rtol=0.01)
    found = analysis.collection_eigenmap(classes, neighbours=2)
    gaps = geometry.lengths(found.coordinates[:, None] - found.coordinates) + 9 * np.eye(7)
    assert [found.labels[row] for row in gaps.argmin(axis=1)][1:] == found.labels[1:]


def test_mapper_graphs_have_the_shapes_loops(sphere, run):
    graph = analysis.mapper_graph(soup(sphere), soup(sphere).vertices[:, 0], intervals=6)
    assert (len(graph.nodes), graph.ends, graph.loops) == (6, 2, 0)
    shapekit.save(torus := trimesh.creation.torus(2, 0.5, 64, 24), "torus.ply")
    np.savetxt("values.csv", torus.vertices, delimiter=",")
    command = "structure mapper torus.ply --values values.csv --channel 1 -o g.json --json"
    assert json.loads(run(*command.split()))["loops"] == 1
    nodes = json.loads(Path("g.json").read_text())["nodes"]
    assert {v for node in nodes for v in node["vertices"]} == set(range(len(torus.vertices)))


def test_a_cap_is_flattened_as_by_stereographic_projection():
    x, y, _ = 2 * grid(41).vertices.T - 1
    disc = np.column_stack([x * np.sqrt(1 - y**2 / 2), y * np.sqrt(1 - x**2 / 2)])
    squares = np.sum(disc**2, axis=1, keepdims=True)
    cap = np.hstack([2 * disc, 1 - squares]) / (1 + squares)
    found = analysis.conformal_map((cap, grid(41).faces))
    assert (found.domain, found.folded) == ("disc", 0)
    assert np.allclose(geometry.lengths(found.points), geometry.lengths(disc), atol=0.01)


def test_closed_shapes_keep_their_angles_on_the_sphere(sphere, blob):
    assert disparity(analysis.conformal_map(sphere).points, sphere.vertices) < 1e-4
    for shape in (blob, shapekit.Shape(sphere.vertices * [5, 1, 1], sphere.faces)):
        found = analysis.conformal_map(shape)
        assert (found.domain, found.folded) == ("sphere", 0)
        assert found.angle_error < 4
        assert np.allclose(geometry.lengths(found.points), 1)
        assert np.allclose(shape.vertex_areas @ found.points, 0, atol=1e-5)


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("stats {family}", "give -o"),
        ("stats {family} -o out --space bent", "choose from linear, pose"),
        ("stats {family} -o out --landmarks", "match-all --points"),
        ("stats {family} -o out --exclude 0 --exclude 1", "3 specimens"),
        ("stats mixed -o out", "do not share their vertices"),
        ("retrieve {family} --descriptor shape-dna", "no classes"),
        ("retrieve {family} --descriptor hks", "shape-dna"),
        ("retrieve {family} --plot x.txt", ".png"),
        ("interpolate mixed/0.ply mixed/torus.ply --same-order -o out", "numbers of vertices"),
        ("differences mixed/0.ply mixed/1.ply -o mixed/1.ply", "also an input"),
        ("structure conformal mixed/torus.ply", "handles"),
        ("structure mapper mixed/0.ply --descriptor hks --channel 99", "0 to 15"),
        ("structure eigenmap {family} -o x.csv --dimensions 4", "1 to 3 dimensions"),
    ],
)
def test_bad_input(run, family, blob, command, message):
    Path("mixed").mkdir()
    for name, shape in (("0", blob), ("1", blob), ("torus", trimesh.creation.torus(2, 1))):
        shapekit.save(shape, f"mixed/{name}.ply")
    assert message in run(*(word.format(family=family) for word in command.split()), fails=True)


def test_the_hook_is_documented():
    assert "def shapekit_global_descriptors()" in (ROOT / "docs" / "analysis.md").read_text("utf-8")
