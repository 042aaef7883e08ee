import pickle

import numpy as np
import pytest
import trimesh

import shapekit
from conftest import STANDING, WAVING, disguised, moved, soup, with_junk
from shapekit import maps
from shapekit_correspondence.proposals import Extremities
from shapekit_correspondence.proposals.learned import SHIPPED


def mirror_image(shape):
    return shapekit.Shape(shape.vertices * [-1, 1, 1], shape.faces[:, ::-1])


def test_a_moved_and_shuffled_copy_is_matched_exactly(blob):
    copy, places = disguised(blob)
    found = shapekit.match(blob, copy)
    assert np.array_equal(found.indices, places)
    assert np.array_equal(found.reverse.indices, np.argsort(places))
    assert found.quality > 0.95
    assert not found.mirrored


def test_the_samples_match_limb_to_limb(people):
    marks = shapekit.io.read_landmarks(STANDING.with_suffix(".csv")).values
    crown, left_hand, right_hand, left_toe, right_toe = shapekit.transfer.carry_points(
        people, marks
    )
    assert right_hand[1] > crown[1] > 0.8
    assert left_hand[0] > 0.6
    assert left_toe[0] > 0.4 > -0.2 > right_toe[0]
    assert people.quality > 0.8


def test_results_agree_with_each_other(people):
    target = people.target
    assert people.points == pytest.approx(target.point_at(people.triangles, people.weights))
    assert people.points == pytest.approx(people.pull(target.vertices))
    assert np.all((people.indices[:, None] == target.faces[people.triangles]).any(axis=1))
    assert people.weights.min() >= 0
    assert 0 <= people.confidence.min() < people.confidence.max() <= 1
    there_and_back = people.pull(people.reverse.points)
    assert np.linalg.norm(there_and_back - people.source.vertices, axis=1).mean() < 0.005


def test_the_same_input_gives_the_same_map(people):
    assert np.array_equal(shapekit.match(STANDING, WAVING).points, people.points)


def test_a_handed_shape_matches_its_mirror_image(blob):
    found = shapekit.match(blob, mirror_image(blob))
    assert found.mirrored
    assert np.array_equal(found.indices, np.arange(1026))


def test_a_person_is_never_mirrored_unless_landmarks_say_so(people):
    waving = people.target
    assert not shapekit.match(waving, mirror_image(waving)).mirrored
    tips = waving.farthest_points(5)
    found = shapekit.match(waving, mirror_image(waving), landmarks=np.column_stack([tips, tips]))
    assert found.mirrored
    assert np.mean(found.indices == np.arange(5000)) > 0.9


def test_unlike_shapes_are_a_poor_match(blob):
    assert shapekit.match(blob, STANDING).quality < 0.5


def test_the_command_says_that_a_teapot_is_no_person(data, run):
    teapot = next((data / "wild").glob("teapot.*"))
    assert "a poor match" in run("match", teapot, STANDING, "-o", "map.txt")


def test_the_shipped_model_alone_matches_people(people):
    found = shapekit.match(STANDING, WAVING, "descriptor", model=SHIPPED, refine=False)
    assert np.mean(maps.geodesic_errors(found, people)) < 2
    assert SHIPPED.stat().st_size < 10e6


def test_a_conclusive_map_stops_the_searches_but_not_a_plugin(monkeypatch):
    calls = []

    class Mine:
        name = "mine"

        def __call__(self, pair):
            calls.append(pair)
            return []

    plugin = type("Plugin", (), {"shapekit_proposals": shapekit.hookimpl(lambda _: [Mine])})
    shapekit.plugins().register(plugin(), "mine")
    monkeypatch.setattr(Extremities, "__call__", Mine.__call__)
    assert shapekit.match(STANDING, WAVING).quality > 0.9
    assert len(calls) == 1


def test_confidence_is_lowest_where_the_shapes_differ(people):
    shape = people.source
    spot = shape.geodesic_distances(np.linalg.norm(shape.vertices - [0, 0.2, 0.2], axis=1).argmin())
    growth = 0.25 * np.exp(-((spot / 0.07) ** 2))[:, None] * shape.normals
    confidence = shapekit.match((shape.vertices + growth, shape.faces), WAVING).confidence
    assert confidence[spot < 0.07].mean() < 0.6 * np.median(confidence)


def test_dirty_files_are_matched_by_their_own_vertices(blob):
    inside_out = shapekit.Shape(moved(blob.vertices), blob.faces[:, ::-1])
    found = shapekit.match(with_junk(blob), soup(inside_out))
    assert found.matched.tolist() == [False] + [True] * 1026 + [False] * 3
    assert found.points[1:-3] == pytest.approx(inside_out.vertices, abs=0.05)
    assert np.isnan(found.points[0]).all()
    assert found.pull(np.ones(len(found.target.vertices), np.uint8), labels=True)[:2].tolist() == [
        -1,
        1,
    ]
    assert np.array_equal(found.reverse.indices, inside_out.faces.ravel() + 1)


def test_a_shape_in_pieces(blob):
    ball = trimesh.creation.icosphere(2, 0.4).apply_translation([4, 0, 0])
    shape = shapekit.load(trimesh.Trimesh(blob.vertices, blob.faces) + ball)
    found = shapekit.match(shape, disguised(shape)[0])
    assert found.points[:1026] == pytest.approx(moved(blob.vertices), abs=0.5)
    assert np.linalg.norm(found.points[1026:] - moved(np.array([4, 0, 0])), axis=1).max() < 3


@pytest.mark.parametrize("method", ["auto", "functional-map", "descriptor"])
def test_a_tetrahedron(method):
    shape = (
        [[0, 0, 0], [1, 0, 0], [0, 2, 0], [0, 0, 3]],
        [[0, 2, 1], [0, 1, 3], [0, 3, 2], [1, 2, 3]],
    )
    assert shapekit.match(shape, shape, method).indices.tolist() == [0, 1, 2, 3]


@pytest.mark.parametrize("method", ["auto", "functional-map", "descriptor"])
def test_landmarks_are_met_and_guide_the_rest(people, method):
    tips = people.source.farthest_points(8)
    pairs = np.column_stack([tips, people.indices[tips]])
    found = shapekit.match(STANDING, WAVING, method, landmarks=pairs)
    assert np.array_equal(found.indices[tips], pairs[:, 1])
    assert np.median(maps.geodesic_errors(found, people)) < 3


def test_landmarks_settle_a_symmetric_shape(sphere):
    pairs = [(5, 5), (300, 300), (1200, 1200)]
    found = shapekit.match(sphere, (moved(sphere.vertices), sphere.faces), landmarks=pairs)
    assert np.linalg.norm(found.points - moved(sphere.vertices), axis=1).mean() < 0.5


def test_bare_nearest_neighbours_are_just_that(blob):
    other = shapekit.Shape(blob.vertices * [1, 1.2, 0.9], blob.faces)
    found = shapekit.match(blob, other, "descriptor", descriptor="hks", refine=False)
    gaps = np.linalg.norm(shapekit.describe(blob)[:, None] - shapekit.describe(other), axis=2)
    assert np.mean(found.indices == gaps.argmin(axis=1)) > 0.99


def test_zoomout_and_registration_mend_a_noisy_map(blob):
    copy, places = disguised(blob)
    pair = maps.Pair(maps.prepare(blob), maps.prepare(copy))
    exact = maps.ProxyMap(pair, places, np.argsort(places))
    assert np.abs(maps.to_functional(exact, 20)) == pytest.approx(np.eye(20), abs=0.02)
    random = np.random.default_rng(0)
    noisy = maps.from_indices(
        pair, np.where(random.random(1026) < 0.3, random.permutation(places), places)
    )
    assert maps.score(exact) > 0.99 > maps.score(noisy)
    assert np.mean(maps.zoomout(noisy, range(10, 60, 5)).forward == places) > 0.99
    registered = maps.register(noisy).deformed
    assert np.linalg.norm(registered - pair.target.points[places], axis=1).mean() < 0.02


def test_progress_and_pickling(blob):
    steps = []
    found = shapekit.match(blob, blob, progress=steps.append)
    assert len(steps) > 3
    assert np.array_equal(pickle.loads(pickle.dumps(found)).reverse.indices, np.arange(1026))


def test_pull_says_which_way_it_runs(people):
    with pytest.raises(shapekit.ShapekitError, match=r"\.reverse\.pull"):
        people.pull(people.source.vertices)


@pytest.mark.parametrize(
    ("source", "target", "most"),
    [
        ("FAUST/registrations/tr_reg_081.ply", "FAUST/registrations/tr_reg_097.ply", 2.0),
        ("KIDS/0001.isometry.1.off", "KIDS/0002.isometry.3.off", 2.5),
        ("Sumner/cat-01.obj", "Sumner/cat-03.obj", 3.0),
    ],
)
def test_real_pairs_with_shared_vertex_order(data, source, target, most):
    shape = shapekit.load(data / source)
    copy, places = disguised(shapekit.load(data / target))
    found = shapekit.match(shape, copy)
    assert (
        np.nanmean(maps.geodesic_errors(found, maps.between_vertices(shape, copy, places))) < most
    )
    assert not found.mirrored


@pytest.mark.parametrize(("target", "mirrored"), [("z062_R", True), ("z036_L", False)])
def test_real_femurs(data, target, mirrored):
    found = shapekit.match(*(data / "Femurs/meshes" / f"{name}.ply" for name in ("z001_L", target)))
    marks, truth = (
        np.loadtxt(data / "Femurs/landmarks" / f"{name}.txt") for name in ("z001_L", target)
    )
    assert found.mirrored == mirrored
    assert np.linalg.norm(shapekit.transfer.carry_points(found, marks) - truth, axis=1).mean() < 4
