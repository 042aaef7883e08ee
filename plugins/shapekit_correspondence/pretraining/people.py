"""People of every age and build, from `anny` (Apache-2.0, on MakeHuman's CC0 assets)."""

import re
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np
import scipy.ndimage

from shapekit import geometry

from .bodies import Body, Rig, as_places, mirrored, turn, waves
from .voxels import Grid

VOXELS = 0.004, 0.006, 0.009  # metres: from separate fingers to mittens
SKIN_VERTICES = 10_000
CHIN = 0.6  # the height above which the mouth and the eye sockets are filled
X, Y, Z = np.eye(3)
# Bones whose length and girth change together, with how far; and how an ape's differ.
PROPORTIONS = {
    "upperarm": (0.08, 0.1, 1.25, 1.5),
    "lowerarm": (0.08, 0.1, 1.35, 1.6),
    "wrist|finger|metacarpal": (0.1, 0.1, 1.3, 1.4),
    "upperleg": (0.08, 0.08, 0.7, 1.15),
    "lowerleg": (0.08, 0.1, 0.65, 1.2),
    "foot|toe": (0.1, 0.1, 1.1, 1.2),
    "spine|clavicle|shoulder": (0.06, 0.06, 1.1, 1.4),
    "neck": (0.2, 0.1, 0.5, 1.8),
    "head|eye": (0.08, 0.08, 1.15, 1.25),
}


@dataclass(frozen=True)
class _Skin:
    """An even mesh over the default body, tied to anny's own vertices."""

    body: Body
    corners: np.ndarray
    weights: np.ndarray
    offsets: np.ndarray
    bone_weights: np.ndarray


def person(random: np.random.Generator) -> Body:
    skin = _skin(VOXELS[random.choice(3, p=[0.45, 0.35, 0.2])])
    vertices, joints = _rest(*_build(random))
    rest = geometry.interpolate(vertices, skin.corners, skin.weights) + skin.offsets
    body = skin.body.moved_to(rest)
    if random.random() < 0.3:
        body = _dressed(body, skin.body.vertices, random)
    rig = Rig(body, joints, list(_anny().bone_parents), skin.bone_weights)
    return rig.posed(random_pose(joints, random), _stretches(rig, random))


def rigged(random: np.random.Generator | None = None) -> Rig:
    """A bare body at rest, always with the same faces. With no `random`, the default one."""
    skin = _skin(VOXELS[1])
    vertices, joints = _rest(*(_build(random) if random else ({}, {})))
    rest = geometry.interpolate(vertices, skin.corners, skin.weights) + skin.offsets
    return Rig(skin.body.moved_to(rest), joints, list(_anny().bone_parents), skin.bone_weights)


def bone_names() -> list[str]:
    return list(_anny().bone_labels)


@cache
def _anny() -> Any:
    import anny
    import torch

    # The default topology is the CC0 one; those of SMPL are not free to use.
    model = anny.Anny(topology="anny", local_changes="default", phenotypes="all")
    return model.to(dtype=torch.float32)


def _rest(phenotype: dict[str, float], changes: dict[str, float]) -> tuple[np.ndarray, ...]:
    output = _anny()(phenotype_kwargs=phenotype, local_changes_kwargs=changes)
    upright = np.array([X, Z, -Y]).T
    return tuple(output[key][0].numpy() @ upright for key in ("rest_vertices", "rest_bone_heads"))


@cache
def _skin(voxel: float) -> _Skin:
    model, vertices = _anny(), _rest({}, {})[0]
    bone_weights = np.zeros((len(vertices), model.bone_count), np.float32)
    rows = np.arange(len(vertices))[:, None]
    np.add.at(bone_weights, (rows, model.vertex_bone_indices.numpy()), model.vertex_bone_weights)
    outer = Body(vertices, model.faces.numpy().astype(np.int64), rows[:, 0]).largest_piece()
    grid = Grid.around(vertices, voxel)
    inside = grid.filled(outer.vertices, outer.faces)
    head = inside[:, int((CHIN - grid.corner[1]) / voxel) :]
    head[:] = scipy.ndimage.grey_closing(head, round(0.02 / voxel) | 1)
    points, faces = grid.surface(scipy.ndimage.gaussian_filter(inside, 0.8), 0.47)
    skin = Body(points, faces, points).largest_piece().decimated(SKIN_VERTICES)
    triangles, weights = outer.shape.closest_points(skin.vertices)
    corners = outer.places[outer.faces[triangles]]
    offsets = skin.smoothed(skin.vertices - geometry.interpolate(vertices, corners, weights), 2)
    normals = geometry.normalised(skin.smoothed(skin.shape.normals, 3))
    area = geometry.face_areas(outer.vertices, outer.faces).sum()
    body = Body(skin.vertices, skin.faces, as_places(skin.vertices, normals, area))
    bone_weights = skin.smoothed(geometry.interpolate(bone_weights, corners, weights), 2)
    return _Skin(body, corners, weights, offsets, bone_weights)


def _build(random: np.random.Generator) -> tuple[dict[str, float], dict[str, float]]:
    phenotype = {name: random.beta(1.3, 1.3) for name in _anny().phenotype_labels}
    phenotype["gender"] = random.beta(0.5, 0.5)
    phenotype["age"] = random.uniform(0.5, 1) if random.random() < 0.75 else random.uniform(0, 0.5)
    spread, changes = random.uniform(0.1, 0.55), dict[str, float]()
    for name in _anny().local_change_labels:
        if "-trans-" not in name:
            twin = re.sub("^[lr]-", lambda side: "l-" if side[0] == "r-" else "r-", name)
            changes[name] = changes.get(twin, float(np.clip(random.normal(0, spread), -1, 1)))
    return phenotype, changes


def _dressed(body: Body, default: np.ndarray, random: np.random.Generator) -> Body:
    """With a shirt, trousers, shoes and hair, or some of them, as offsets with creases."""
    across, up, forward = np.abs(default[:, 0]), default[:, 1], default[:, 2]
    garments = [
        (up > random.uniform(-0.05, 0.15)) & (up < 0.55) & (across < random.uniform(0.18, 0.43)),
        (up < 0.12) & (up > random.uniform(-0.75, -0.1)) & (across < 0.3),
        up < random.uniform(-0.76, -0.6),
        up - 0.9 * forward > random.uniform(0.6, 0.68),
    ]
    worn = random.uniform(0.003, 0.025, 4) * (random.random(4) < 0.7)
    creases = 0.4 * waves(default, 0.1, random) + 0.25 * waves(default * [1, 2, 1], 0.025, random)
    depths = body.smoothed((worn @ garments)[:, None], 2) * np.maximum(1 + creases, 0)
    lift = np.ptp(body.vertices[:, 1]) / np.ptp(up) * depths
    loose = body.vertices + (depths > 0.002) * (body.smoothed(body.vertices, 6) - body.vertices)
    return body.moved_to(loose + lift * body.smoothed(body.shape.normals, 6))


def _stretches(rig: Rig, random: np.random.Generator) -> np.ndarray:
    """From true to life, to cartoons and apes."""
    names = _anny().bone_labels
    stretches = np.tile(np.eye(3), (len(rig.joints), 1, 1))
    caricature = random.choice([0.3, 1, 2], p=[0.6, 0.3, 0.1])
    ape = random.uniform(0.3, 1.2) * (random.random() < 0.12)
    for pattern, (*spreads, ape_length, ape_girth) in PROPORTIONS.items():
        length, girth = np.exp(caricature * random.normal(0, spreads))
        length, girth = length * ape_length**ape, girth * ape_girth**ape
        for bone in (bone for bone, name in enumerate(names) if re.match(pattern, name)):
            stretches[bone] *= girth
            if bone in rig.parents and names[bone] != "head":
                axis = geometry.normalised(rig.joints[rig.parents.index(bone)] - rig.joints[bone])
                stretches[bone] += (length - girth) * np.outer(axis, axis)
    return stretches


def random_pose(joints: np.ndarray, random: np.random.Generator) -> np.ndarray:
    names = _anny().bone_labels
    effort = random.choice([0.3, 0.6, 1], p=[0.25, 0.35, 0.4])

    def angle(least: float, usual: float, most: float) -> float:
        reach = random.random() ** (1 / effort)
        return usual + reach * ((most if random.random() < 0.6 else least) - usual)

    def along(start: str, end: str) -> np.ndarray:
        return joints[names.index(f"{end}.L")] - joints[names.index(f"{start}.L")]

    def swivel(bend: float, lean: float, twist: float, back: float = 1) -> np.ndarray:
        bent = turn(X, angle(-back * bend, 0, bend))
        return bent @ turn(Z, random.normal(0, lean * effort)) @ turn(Y, random.normal(0, twist))

    def side() -> dict[str, np.ndarray]:
        upper, fore = along("upperarm01", "lowerarm01"), along("lowerarm01", "wrist")
        raised = angle(-40, random.uniform(-38, 40), 125)
        swung = angle(-45, 0, 100)
        curl = random.beta(0.6, 1.2) * 85
        knuckles = along("finger2-1", "finger5-1")
        arm, wrist, leg = random.normal(0, [28, 35, 16])
        turns = {
            "clavicle": turn(Y, -0.12 * swung) @ turn(Z, 0.1 * raised),
            "shoulder01": turn(Z, 0.12 * raised),
            "upperarm01": turn(Y, -0.88 * swung) @ turn(Z, 0.78 * raised) @ turn(upper, arm / 2),
            "upperarm02": turn(upper, arm / 2),
            "lowerarm01": turn(np.cross(upper, fore), angle(-45, random.uniform(-35, 0), 100)),
            "lowerarm02": turn(fore, wrist / 2),
            "wrist": turn(fore, wrist / 2) @ turn(random.normal(size=3), angle(-50, 0, 50)),
            "upperleg01": turn(X, -angle(-35, 0, 115)) @ turn(Z, angle(-12, -2, 45)),
            "upperleg02": turn(Y, leg),
            "lowerleg01": turn(X, angle(-4, 3, 140)),
            "foot": turn(X, angle(-25, 0, 50)) @ turn(Y, random.normal(0, 8)),
        }
        for finger, joint in np.ndindex(4, 3):
            turns[f"finger{finger + 2}-{joint + 1}"] = turn(knuckles, curl + random.normal(-8, 7))
        return turns | {"finger1-1": turn(random.normal(size=3), 20 * random.random())}

    spine, neck = swivel(16, 4, 5 * effort, back=0.5), swivel(13, 5, 8)
    turns = {name: spine for name in names if name.startswith("spine")}
    turns |= {name: neck for name in names if name.startswith(("neck", "head"))}
    left = side()
    right = left if random.random() < 0.2 else side()
    turns |= {f"{name}.L": matrix for name, matrix in left.items()}
    turns |= {f"{name}.R": mirrored(matrix) for name, matrix in right.items()}
    return np.array([turns.get(name, np.eye(3)) for name in names])
