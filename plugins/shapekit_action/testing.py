"""A conformance check for recognizers, and the small generated clips that it uses."""

from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

import shapekit
from shapekit.options import name_of

from .model import ActionModel
from .skeletons.layout import downward, load_layout
from .skeletons.motion import Motion
from .storing import restored

# For each action: the joint that turns, about which axis, how far in radians, and how often.
ACTIONS = {
    "wave": ("right shoulder", 2, -2.2, 2),
    "kick": ("left hip", 0, -1.2, 1),
    "bow": ("spine", 0, 1.0, 1),
}
_BONES = {
    "spine": (0, 0.2, 0),
    "neck": (0, 0.3, 0),
    "head": (0, 0.2, 0.02),
    "shoulder": (0.18, -0.04, 0),
    "elbow": (0.04, -0.28, 0),
    "wrist": (0.02, -0.25, 0.04),
    "hand": (0, -0.08, 0.02),
    "hip": (0.1, -0.06, 0),
    "knee": (0.01, -0.42, 0.02),
    "ankle": (0, -0.4, -0.03),
    "foot": (0.01, -0.06, 0.14),
}


def sample_motion(action: str, seed: int = 0) -> Motion:
    """A stick figure of random build doing one of `ACTIONS`, somewhere, facing some way."""
    from scipy.spatial.transform import Rotation

    layout = load_layout("kinect-v1")
    random = np.random.default_rng([seed, len(action)])
    mover, axis, reach, times = ACTIONS[action]
    count = random.integers(25, 45)
    meanings = {at: name for name, at in layout.meanings.items()}
    angles = reach * random.uniform(0.8, 1.2) * np.sin(np.linspace(0, times * np.pi, count)) ** 2
    swing = Rotation.from_rotvec(np.outer(angles, np.eye(3)[axis]))
    heading = random.uniform(0, 6)
    points = np.zeros((count, len(meanings), 3))
    moving = {layout.meanings[mover]}
    for joint in downward(layout.parents)[1:]:
        side, _, part = meanings[joint].rpartition(" ")
        bone = np.multiply(_BONES[part], [-1 if side == "right" else 1, 1, 1]) * random.normal(
            1, 0.05
        )
        if (parent := layout.parents[joint]) in moving:
            bone, moving = swing.apply(bone), moving | {joint}
        points[:, joint] = points[:, parent] + bone
    turn = Rotation.from_rotvec([0, heading, 0]).as_matrix()
    return Motion(points @ turn + random.normal(0, 0.004, points.shape) + [1, 0, 3], layout)


def check_recognizer(recognizer: Any) -> None:
    """It tells three plain actions apart, its probabilities sum to 1, and it survives saving.

    Raises an `AssertionError` that says what is wrong.
    """
    options = shapekit.plugins().create("recognizer", recognizer)
    labels = np.repeat(list(ACTIONS), 8)
    clips = [sample_motion(label, seed) for seed, label in enumerate(labels)]
    model = ActionModel(options, calibrate=False).fit(clips[::2], labels[::2])
    chances = model.predict_proba(clips[1::2])
    with TemporaryDirectory() as folder:
        model.save(path := Path(folder, "saved"))
        again = restored(shapekit.load_model(path), ActionModel(options)).predict_proba(clips[1::2])
    faults = {
        "gives probabilities that do not sum to 1": not np.allclose(chances.sum(axis=1), 1),
        "confuses a wave, a kick and a bow": model.score(clips[1::2], labels[1::2]) < 0.8,
        "answers differently once saved": not np.allclose(again, chances, atol=1e-4),
    }
    for fault, is_there in faults.items():
        if is_there:
            raise AssertionError(f"{name_of(options)} {fault}")
