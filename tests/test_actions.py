import json
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from scipy.spatial.transform import Rotation
from sklearn.model_selection import cross_val_score

import shapekit
import shapekit_action as action
from conftest import ROOT
from shapekit_action.explaining import explain
from shapekit_action.parts import markov, relative
from shapekit_action.parts.timing import warp
from shapekit_action.testing import ACTIONS, sample_motion

LABELS = np.repeat(list(ACTIONS), 6)
CLIPS = [sample_motion(label, seed) for seed, label in enumerate(LABELS)]
KICK = sample_motion("kick", 99)


@pytest.fixture(scope="module")
def model():
    return action.ActionModel().fit(CLIPS, LABELS)


@pytest.fixture
def folder(tmp_path):
    for number, (clip, label) in enumerate(zip(CLIPS, LABELS, strict=True)):
        (deep := tmp_path / "clips" / label / "day 1").mkdir(parents=True, exist_ok=True)
        np.save(deep / f"p{number % 3}_take{number}.npy", clip.positions[0])
    (deep / "README.txt").write_text("Recorded on Monday")
    return tmp_path / "clips"


@pytest.mark.parametrize(
    ("name", "options"),
    [
        *((name, {}) for name in ("auto", "lie-group", "gram-hankel", "covariance", "moving-pose")),
        *((name, {}) for name in ("eigenjoints", "elastic", "shape-dtw", "shape-hmm")),
        ("lie-group", {"rolling": True}),
        ("lie-group", {"features": "dual-quaternion"}),
        ("st-lstm", {"epochs": 60, "width": 24}),
        ("skeleton-cnn", {"epochs": 30, "width": 16}),
        ("st-gcn", {"epochs": 30, "width": 8}),
        ("st-gcn", {"epochs": 30, "width": 8, "adaptive": True, "multi_scale": True}),
    ],
)
def test_recognizers_conform(name, options):
    action.check_recognizer(shapekit.plugins().create("recognizer", name, **options))


def test_it_is_a_scikit_learn_classifier():
    assert (
        cross_val_score(action.ActionModel("elastic", calibrate=False), CLIPS, LABELS, cv=2).min()
        == 1
    )


def test_other_layouts_are_converted_by_meaning(model):
    for name in ("kinect-v1-msr", "coco", "mediapipe"):
        layout = action.load_layout(name)
        points = KICK.positions[:, :, layout.sources_in(KICK.layout)]
        assert model.predict([action.Motion(points, layout)]) == ["kick"]


def test_a_clip_that_cannot_be_converted_names_both_layouts(model):
    with pytest.raises(shapekit.ShapekitError, match=r"unknown layout \(7 joints\).*kinect-v1"):
        model.predict([KICK.positions[0, :, :7]])
    order = action.load_layout("kinect-v1-msr").sources_in(KICK.layout)
    with pytest.raises(shapekit.ShapekitError, match="not in the order"):
        model.predict([KICK.positions[0][:, order]])
    with pytest.raises(shapekit.ShapekitError, match="in 2D"):
        model.predict([KICK.positions[0, ..., :2]])


def test_flat_clips_and_pairs_of_people_train():
    for change in (lambda p: p[..., :2], lambda p: np.vstack([p, p[:, ::-1] + 1])):
        clips = [action.Motion(change(clip.positions), clip.layout) for clip in CLIPS]
        model = action.ActionModel(calibrate=False).fit(clips[::2], LABELS[::2])
        assert model.score(clips[1::2], LABELS[1::2]) == 1


def test_a_timeline_finds_each_action_in_turn(model):
    parts = [sample_motion(label, 50) for label in ("wave", "bow", "kick")]
    poses = [model.trajectories([part])[0]["skeleton"].poses + 5 for part in parts]
    spans = action.timeline(model, np.vstack(poses))
    assert [span.label for span in spans] == ["wave", "bow", "kick"]
    assert spans[1].start < len(poses[0]) + len(poses[1]) / 2 < spans[1].stop


def test_the_joints_that_moved_decided(model):
    why = explain(model, KICK)
    assert max(why.weights, key=why.weights.get) in ("left_knee", "left_ankle", "left_foot")
    assert model.classes_[why.nearest.number] == "kick"


def test_train_evaluate_and_predict(run, folder):
    assert "accuracy: 100.0%" in run(
        "action", "train", folder, "-o", "m", "--subjects", "p{subject}_"
    )
    np.save("kick.npy", KICK.positions)
    (row,) = json.loads(run("action", "predict", "m", "kick.npy", "--json", "-o", "out.csv"))
    assert (row["file"], row["label"]) == ("kick.npy", "kick")
    assert 0.7 < row["probability"] < 0.99
    rows = [f"{path.name.upper()};{path.name[:2]}" for path in folder.rglob("*.npy")]
    Path("who.csv").write_text("\n".join(["Who did what", "File;Subject", *rows]))
    arguments = (
        "--subjects",
        "who.csv",
        "--recognizer",
        "covariance",
        "-o",
        "confusion.png",
        "--json",
    )
    facts = json.loads(run("action", "evaluate", folder, *arguments))
    assert (facts["accuracy"], facts["protocol"], facts["tests"]) == (1, "folds-of-subjects", 18)
    assert Image.open("confusion.png").width > 300


def test_no_subject_is_on_both_sides(folder):
    found = action.load_folder(folder, r"p(\d)")
    for training, test in found.folds()[1]:
        assert not set(found.subjects[training]) & set(found.subjects[test])


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["train", "clips/wave", "-o", "m"], "two or more subfolders"),
        (["train", "clips", "-o", "m", "--subjects", "q(.)"], "no subject for"),
        (["train", "clips", "-o", "m", "--layout", "coco"], "has 20 joints"),
        (["train", "clips", "-o", "clips/wave/day 1/p0_take0.npy"], "also an input"),
        (["evaluate", "utkinect", "clips"], "from its authors"),
        (["evaluate", "clips", "--protocol", "best"], "choose from"),
        (["predict", ROOT / "tests/stored/labels-v1.model", "x.bvh"], "not an action model"),
    ],
)
def test_bad_input(run, folder, arguments, cause):
    assert cause in run("action", *arguments, fails=True)


def test_view_writes_a_gif(run, model, needs_opengl):
    model.save("m")
    np.save("kick.npy", KICK.positions[:, ::4])
    run("action", "view", "m", "kick.npy", "-o", "kick.gif")
    with Image.open("kick.gif") as gif:
        assert gif.n_frames > 4


def test_a_stored_model_of_version_1_opens():
    model = action.load_action_model(ROOT / "tests" / "stored" / "action-v1.model")
    hands = [sample_motion(label, 7).positions[:, :, [0, 3, 11, 15]] for label in ACTIONS]
    assert model.predict(hands).tolist() == list(ACTIONS)


def test_time_warping_undoes_a_change_of_pace():
    slow, fast = np.repeat(np.arange(5.0), [1, 3, 1, 2, 1]), np.arange(5.0)
    cost, path = warp(abs(slow[:, None] - fast))
    assert cost == 0
    assert np.array_equal(path[:, 1], slow)
    raised = np.append(fast[:-1], 7)
    assert action.dtw_distances([slow, fast, raised])[0] == pytest.approx([0, 0, 3], abs=1e-6)


def test_the_forward_algorithm_sums_over_all_paths():
    random = np.random.default_rng(0)
    chain, odds = random.dirichlet(np.ones(3), 4), random.random((3, 3))
    total = np.einsum("a,a,ab,b,bc,c->", chain[-1], odds[0], chain[:3], odds[1], chain[:3], odds[2])
    assert markov.likelihood(chain, np.log(odds)) == pytest.approx(np.log(total))


def test_the_logarithm_of_se3_and_rolling_along_a_geodesic():
    from scipy.linalg import logm

    turn, shift, matrix = Rotation.from_rotvec([0.3, -1.1, 0.7]), np.array([1.0, 2, 3]), np.eye(4)
    matrix[:3] = np.column_stack([turn.as_matrix(), shift])
    twist = relative.as_feature("se3", turn.as_quat()[None, None], shift[None, None])[0]
    assert twist == pytest.approx([0.3, -1.1, 0.7, *logm(matrix)[:3, 3]])
    line = np.outer(np.linspace(0, 8, 20), [0.6, 0.8, 0])[:, None]
    assert relative.unwrapped(relative.exp(line), relative.exp(line)) == pytest.approx(
        line, abs=1e-6
    )


@pytest.mark.parametrize(
    ("name", "folder", "count"),
    [("msr-action3d", "MSRAction3D", 557), ("utkinect", "UTKinect", 199)],
)
def test_real_skeletons(data, name, folder, count):
    found = action.load_dataset(name, data / folder)
    assert len(found.clips) == count
    assert action.evaluate(found, protocol="odd-subjects").accuracy > 0.9
