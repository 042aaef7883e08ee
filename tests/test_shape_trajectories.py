import json
from pathlib import Path

import cv2
import numpy as np
import pytest
from PIL import Image
from scipy.spatial.transform import Rotation

import shapekit
import shapekit_action as action
from conftest import STANDING, WAVING, relative
from shapekit_action.silhouettes.footage import read_outline
from shapekit_action.spaces import elastic
from shapekit_action.testing import ACTIONS, sample_motion

SPACE = action.ClosedCurves(64, starts=None)


def flower(petals, depth=0.3, turn=0.0):
    angles = np.linspace(0, 2 * np.pi, 300, endpoint=False)
    corners = (1 + depth * np.cos(petals * angles)) * np.exp(1j * (angles + turn))
    return np.column_stack([corners.real, corners.imag])


def masks(label, seed):
    motion = sample_motion(label, seed)
    points = motion.positions[0, ::2] - motion.positions[0, 0, 0]
    left = points[0, 12] - points[0, 16]
    facing = Rotation.from_rotvec([0, np.arctan2(left[2], left[0]) + 0.7, 0]).as_matrix()
    pixels = ((points @ facing.T)[..., :2] * [30, -30] + 48).astype(int)
    frames = np.zeros((len(pixels), 96, 96), np.uint8)
    for frame, pose in zip(frames, pixels.tolist(), strict=True):
        for joint, parent in list(enumerate(motion.layout.parents))[1:]:
            cv2.line(frame, pose[joint], pose[parent], 255, 3)
    return frames


def test_the_distance_ignores_place_size_start_and_direction_but_not_uprightness():
    outline = flower(2)
    points = SPACE.from_outlines(
        [outline, 5 * np.roll(outline, 77, axis=0)[::-1] + 3, flower(2, turn=1)]
    )
    assert SPACE.distances(points[:1], points)[0, 1] < 0.01
    assert SPACE.distances(points[:1], points)[0, 2] > 0.25
    assert action.ClosedCurves(64, rotation=True).distances(points[:1], points).max() < 0.06


def test_a_warp_achieves_the_product_that_the_programme_promises():
    one, *others = SPACE.from_outlines([flower(3), flower(4), flower(2)]).reshape(3, -1, 2)
    others = np.array(others)
    warped = elastic.warped(others, elastic.best_warps(one, others, 12))
    products = elastic.best_products(one, others, 12)
    assert np.sum(warped * one, axis=(1, 2)) == pytest.approx(products, abs=1e-5)
    assert np.all(products > np.sum(others * one, axis=(1, 2)))


def test_geodesics_stay_closed_and_exp_undoes_log():
    start, end = SPACE.from_outlines([flower(3), flower(2, 0.5)])
    path, distance = SPACE.geodesic(start, end, 9), SPACE.distances(start[None], end[None]).item()
    roots = path.view(complex)
    assert abs(np.sum(roots * abs(roots), axis=1)).max() < 1e-6
    steps = np.arccos(np.sum(path[1:] * path[:-1], axis=1))
    assert steps == pytest.approx(distance / 8, rel=0.1)
    assert SPACE.exp(start, SPACE.log(start, end[None]))[0] @ path[-1] > 0.999


def test_the_mean_and_first_mode_of_a_family():
    points = SPACE.from_outlines([flower(3, depth) for depth in np.linspace(0.1, 0.3, 7)])
    mean, _, spreads = SPACE.modes(points)
    assert SPACE.distances(mean[None], points).argmin() == 3
    assert spreads[0] > 2 * spreads[1]


def test_kendalls_space_ignores_similarities():
    space, points = action.Kendall(), np.random.default_rng(0).normal(size=(2, 9, 3))
    a, b, moved = space.from_points(
        np.array([*points, 3 * Rotation.random(None, 1).apply(points[1]) + 1])
    )
    assert space.exp(a, space.log(a, moved[None]))[0] == pytest.approx(space.aligned(a, b[None])[0])


def test_frames_that_are_empty_or_in_pieces():
    frames = masks("wave", 0)
    clean = action.load_clip(frames).silhouettes
    frames[[0, 3]], frames[6, 44:46], frames[8, :5, :5] = 0, 0, 255
    damaged = action.load_clip(frames).silhouettes
    assert len(damaged) == len(clean)
    assert np.ptp(damaged.outlines[[6, 8]], axis=1) == pytest.approx(
        np.ptp(clean.outlines[[6, 8]], axis=1), abs=1
    )
    with pytest.raises(shapekit.ShapekitError, match="no frame shows a figure"):
        action.load_clip(0 * frames)


def test_images_depth_and_video_give_the_masks_silhouettes(tmp_path):
    frames = np.array(
        [
            np.roll(np.pad(f, [(0, 0), (0, 96)]), 6 * at, 1)
            for at, f in enumerate(masks("wave", 1)[:16])
        ]
    )
    wall = np.random.default_rng(0).integers(140, 220, (96, 192, 3), np.uint8)
    video = cv2.VideoWriter(
        str(tmp_path / "clip.avi"), cv2.VideoWriter.fourcc(*"FFV1"), 25, (192, 96)
    )
    for number, frame in enumerate(frames):
        Image.fromarray(255 - frame).save(tmp_path / f"frame{number}.PNG")
        video.write(np.where(frame[..., None], np.uint8([90, 10, 10]), wall))
    video.release()
    depth = np.where(frames, 1500, 3000 + 8 * np.arange(192)).astype(np.uint16)
    expected = action.load_clip(frames).silhouettes.centres
    for given in (tmp_path, depth, tmp_path / "clip.avi"):
        assert action.load_clip(given).silhouettes.centres == pytest.approx(expected, abs=1)


@pytest.mark.parametrize("name", ["auto", "shape-dtw", "shape-hmm", "gram-hankel", "moving-pose"])
def test_silhouettes_are_recognised(run, name):
    labels = np.repeat(list(ACTIONS), 4)
    clips = [masks(label, seed) for seed, label in enumerate(labels)]
    model = action.ActionModel(name, calibrate=False).fit(clips[::2], labels[::2])
    model.save("m")
    score = action.load_action_model("m").score(clips[1::2], labels[1::2])
    assert score > 0.8 if name == "moving-pose" else score == 1
    if name.startswith("shape"):
        run("action", "shapes", "m", "-o", "shapes.png")
        assert Image.open("shapes.png").height > 200


def test_a_clip_in_two_forms_is_one_clip(run):
    for seed, label in enumerate(np.repeat(list(ACTIONS), 2)):
        Path("clips", label).mkdir(parents=True, exist_ok=True)
        np.savez(f"clips/{label}/{seed}_mask.npz", masks=masks(label, seed))
        np.save(f"clips/{label}/{seed}_skeleton.npy", sample_motion(label, seed).positions)
    assert json.loads(run("action", "train", "clips", "-o", "m", "--json"))["clips"] == 6
    both = sorted(Path("clips/kick").glob("2_*"))
    for arguments in (both, [*both, "--together"]):
        assert {
            row["label"] for row in json.loads(run("action", "predict", "m", *arguments, "--json"))
        } == {"kick"}


def test_tracking_follows_shuffled_frames_there_and_back():
    start, end, random = relative(0), relative(1), np.random.default_rng(0)
    truth = [
        start.vertices + share * (end.vertices - start.vertices) + share
        for share in (0, 0.5, 1, 0.5, 0)
    ]
    orders = [
        np.arange(len(start.vertices)),
        *(random.permutation(len(start.vertices)) for _ in truth[1:]),
    ]
    frames = [
        (points[order], np.argsort(order)[start.faces])
        for points, order in zip(truth, orders, strict=True)
    ]
    errors = np.linalg.norm(action.MeshSequence(frames).positions - truth, axis=2).mean(axis=1)
    assert errors.max() < 0.01 * start.area**0.5
    assert errors[-1] < 0.003 * start.area**0.5


def test_a_person_gets_a_skeleton_that_a_skeleton_model_reads(run):
    Path("frames").mkdir()
    for number, mesh in enumerate((STANDING, WAVING, STANDING)):
        shapekit.save(shapekit.load(mesh), f"frames/{number}.obj")
    assert json.loads(run("action", "track", "frames", "-o", "out", "--json"))["person"]
    assert np.load("out/flow.npy").shape == (2, 6000, 3)
    motion = action.load_clip("out/skeleton.bvh").skeleton
    head, knee, ankle = (
        motion.positions[0, 0, motion.layout.having(p)[0], 1] for p in ("head", "knee", "ankle")
    )
    assert head > knee > ankle
    labels = np.repeat(list(ACTIONS), 3)
    model = action.ActionModel(calibrate=False).fit(
        [sample_motion(c, s) for s, c in enumerate(labels)], labels
    )
    assert model.predict(["out/frames"]) == ["wave"]
    assert "read from there" in run("action", "track", "out/frames", "-o", "out", fails=True)
    Path("mine").mkdir()
    Path("mine/skeleton.bvh").write_text("no earlier run's")
    assert "would be replaced" in run("action", "track", "frames", "-o", "mine", fails=True)


def test_other_creatures_train_by_markers(tmp_path):
    shape = relative(0)

    def stretching(axis, reach):
        scales = 1 + reach * np.outer([0, 0.5, 1, 0.5], np.eye(3)[axis])
        return action.MeshSequence([(shape.vertices * each, shape.faces) for each in scales])

    model = action.ActionModel(calibrate=False).fit(
        [stretching(0, 0.3), stretching(2, 0.3)], ["wide", "deep"]
    )
    model.save(tmp_path / "m")
    assert action.load_action_model(tmp_path / "m").predict([stretching(2, 0.2)]) == ["deep"]


def test_real_silhouettes(data, run):
    names, classes = np.loadtxt(data / "Kimia99" / "labels.csv", str, delimiter=",", skiprows=1).T
    space = action.ClosedCurves(rotation=True)
    points = space.from_outlines([read_outline(data / "Kimia99" / name) for name in names])
    assert np.sum(classes[np.argsort(space.distances(points, points))[:, 1]] == classes) >= 98
    run("action", "geodesic", *(data / "Kimia99" / name for name in names[:2]), "-o", "path.png")
    walk = action.load_clip(data / "Weizmann" / "ido_walk.avi").silhouettes
    assert np.ptp(walk.centres[:, 0]) > walk.height > 55
