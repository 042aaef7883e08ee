"""Tracking and joints: synthetic bodies driven by CMU's clips, and FAUST's real people.

python benchmarks/sequences.py [cmu] [faust] [speed] [scans]     with the `pretraining` extra
"""

import csv
import sys
import time
from itertools import pairwise

import numpy as np
from matplotlib.figure import Figure
from scipy.spatial.transform import Rotation

import shapekit
from common import arrays, data, shuffled, timed
from shapekit import geometry
from shapekit.viewer.posing import posed
from shapekit_action import ActionModel, MeshSequence, load_clip, load_layout
from shapekit_action.surfaces.joints import LAYOUT
from shapekit_action.surfaces.make_template import template_bones
from shapekit_correspondence.pretraining import people
from shapekit_correspondence.pretraining.bodies import waves

FRAMES, STEP = 24, 8  # 1.6 s at 15 frames a second
LIMBS = [("shoulder", "elbow"), ("elbow", "wrist"), ("hip", "knee"), ("knee", "ankle")]


def driven(motion, random: np.random.Generator) -> tuple[list[shapekit.Shape], np.ndarray]:
    """A random adult that moves as the clip does, meshed anew in each frame; and its joints."""
    while np.ptp((rig := people.rigged(random)).body.vertices[:, 1]) < 1.5:
        pass
    bones, ours = template_bones(), load_layout(LAYOUT).meanings
    rest = {meaning: rig.joints[bones[at]] for meaning, at in ours.items()}
    points = motion.positions[0, 1:]
    # The liveliest stretch, since a jump is mostly standing.
    lively = np.convolve(
        abs(np.diff(points, axis=0)).sum(axis=(1, 2)), np.ones(FRAMES * STEP), "valid"
    )
    start = lively.argmax() if len(points) > FRAMES * STEP else 0
    frames, joints = [], []
    for pose in points[start::STEP][:FRAMES]:
        goal = {meaning: pose[at] for meaning, at in motion.layout.meanings.items()}
        legs = [geometry.lengths(p["left hip"] - p["left knee"]) for p in (rest, goal)]
        moved = rig.moved(_turns(rig, rest, goal, {m: bones[at] for m, at in ours.items()}))
        shift = goal["hips"] * legs[0] / legs[1] - moved.joints[bones[ours["hips"]]]
        guide = moved.body.vertices + 0.01 * waves(moved.body.vertices, 0.06, random, 3)
        body = moved.body.decimated(int(random.integers(4000, 6000)), guide)
        order = random.permutation(len(body.vertices))
        frames.append(shapekit.Shape(body.vertices[order] + shift, np.argsort(order)[body.faces]))
        joints.append(moved.joints[bones] + shift)
    return frames, np.array(joints)


def _turns(rig, rest: dict, goal: dict, bone_at: dict) -> np.ndarray:
    def aligning(*spans: tuple[str, str], start=None) -> np.ndarray:
        ways = [
            geometry.normalised(np.array([p[b] - p[a] for a, b in spans])) for p in (goal, rest)
        ]
        start = np.eye(3) if start is None else start
        return Rotation.align_vectors(ways[0], ways[1] @ start.T)[0].as_matrix() @ start

    trunk = ("hips", "neck")
    whole = {0: aligning(trunk, ("right hip", "left hip"))}
    whole[bone_at["spine"]] = aligning(trunk, ("right shoulder", "left shoulder"))
    for side in ("left", "right"):
        for turn, chain in ((whole[bone_at["spine"]], LIMBS[:2]), (whole[0], LIMBS[2:])):
            for above, below in chain:
                turn = aligning((f"{side} {above}", f"{side} {below}"), start=turn)
                whole[bone_at[f"{side} {above}"]] = turn
    turns = []
    for bone, parent in enumerate(rig.parents):
        above = whole[parent] if parent >= 0 else np.eye(3)
        turns.append(above.T @ whole.setdefault(bone, above))
    return np.array(turns)


def halves() -> tuple[list, list]:
    """Every other clip of each class."""
    (table,) = data("CMU/labels.csv")
    rows = sorted(
        (row["label"], table.parent / row["file"]) for row in csv.DictReader(table.open())
    )
    return rows[::2], rows[1::2]


def cmu() -> None:
    training, test = halves()
    model = ActionModel(calibrate=False).fit(
        [path for _, path in training], [c for c, _ in training]
    )
    errors, hits = [], {}
    for number, (label, path) in enumerate(test):
        frames, truth = driven(load_clip(path).skeleton, np.random.default_rng(number))
        sequence = MeshSequence(frames, 120 / STEP)
        errors.append(100 * geometry.lengths(sequence.skeleton.positions[0] - truth).mean())
        hits.setdefault(label, []).append((found := model.predict([sequence])[0]) == label)
        print(f"{path.stem} {label}: {found}, {errors[-1]:.1f} cm", file=sys.stderr)
    balanced = np.mean([np.mean(each) for each in hits.values()])
    print(
        f"Joints: {np.mean(errors):.2f} cm, worst clip {max(errors):.2f}. Balanced: {balanced:.1%}"
    )


def faust() -> None:
    for subject in (8, 9):
        paths = np.random.default_rng(0).permutation(data(f"FAUST/registrations/*0{subject}?.ply"))
        frames = [shuffled(*arrays(path), seed) for seed, path in enumerate(paths)]
        motion = MeshSequence(frames).skeleton
        ends = [
            [motion.positions[0][:, motion.layout.having(end)] for end in limb] for limb in LIMBS
        ]
        lengths = np.hstack([geometry.lengths(a - b) for a, b in ends])
        print(
            f"FAUST subject {subject}, % by limb:",
            (100 * lengths.std(0) / lengths.mean(0)).round(1),
        )


def scans() -> None:
    """Draws the joints on FAUST's scans in scans.png."""
    panels = (figure := Figure((20, 4.5), layout="constrained")).subplots(1, 10)
    for panel, path in zip(panels, data("FAUST_scans/*"), strict=True):
        scan = shapekit.load(path)
        points = posed(scan, None, 0)
        motion = MeshSequence([(points, scan.faces)] * 2).skeleton
        panel.plot(*points[:, :2].T, ",", color="0.5")
        for bone in list(enumerate(motion.layout.parents))[1:]:
            panel.plot(*motion.positions[0, 0, bone, :2].T, "r.-")
        panel.set_aspect(1)
        panel.axis("off")
    figure.savefig("scans.png")


def speed() -> None:
    frames = driven(load_clip(halves()[1][-1][1]).skeleton, np.random.default_rng(0))[0]
    frames = [(frame.vertices, frame.faces) for frame in frames]
    _ = MeshSequence(frames[:3]).positions
    each = np.median([timed(shapekit.match, *pair)[0] for pair in pairwise(frames[:6])])
    start, _ = time.perf_counter(), MeshSequence(frames).positions
    seconds = (time.perf_counter() - start) / (len(frames) - 1)
    print(f"A frame: {seconds:.3f} s. A match: {each:.3f} s. Ratio {each / seconds:.1f}")


if __name__ == "__main__":
    for name in sys.argv[1:] or ("cmu", "faust", "speed"):
        globals()[name]()
