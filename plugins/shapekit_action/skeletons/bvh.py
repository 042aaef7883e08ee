"""BVH files. Any joint may have any channels, which the libraries for the format do not allow."""

from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
from scipy.spatial.transform import Rotation

from shapekit import ShapekitError, geometry
from shapekit.files import PathLike, writing

from .body import filled
from .layout import Layout, downward
from .lines import Line, count_in, damaged, numbered_lines, numbers_in
from .motion import Motion

CHANNELS = [f"{axis}{kind}" for kind in ("position", "rotation") for axis in "xyz"]


@dataclass
class _Joint:
    name: str
    parent: int
    offset: np.ndarray = field(default_factory=lambda: np.zeros(3))
    channels: list[str] = field(default_factory=list)


def read_bvh(path: Path) -> Motion:
    """Each joint's positions. An End Site is a joint named after its parent: `HeadEnd`."""
    lines = numbered_lines(path) or [(1, "")]
    start = next((at for at, (_, line) in enumerate(lines) if line.strip().upper() == "MOTION"), 0)
    if not 0 < start < len(lines) - 2:
        raise damaged(lines[-1][0], "the file ends with no MOTION section")
    joints = _hierarchy(lines[: start + 1])
    frames, step = ((number, line.partition(":")[2]) for number, line in lines[start + 1 :][:2])
    rows = numbers_in(lines[start + 3 :], sum(len(joint.channels) for joint in joints))
    if len(rows) < count_in(frames):
        raise damaged(lines[-1][0], f"the file ends after {len(rows)} of {count_in(frames)} frames")
    if not 0 < (seconds := numbers_in([step], 1).item()) < np.inf:
        raise damaged(step[0], "the frame time should be positive")
    names, parents = zip(*((joint.name, joint.parent) for joint in joints), strict=True)
    rows[np.isinf(rows)] = np.nan
    return Motion(_positions(joints, rows), Layout("BVH", names, parents), 1 / seconds)


def _hierarchy(lines: list[Line]) -> list[_Joint]:
    joints: list[_Joint] = []
    inside: list[int] = []
    for number, line in lines:
        for statement in filter(
            str.strip, line.replace("{", "\n").replace("}", "\n}\n").split("\n")
        ):
            key, *words = statement.split()
            key = key.upper()
            if (key == "ROOT" and not inside) or (key in ("JOINT", "END") and inside):
                name = f"{joints[inside[-1]].name}End" if key == "END" else " ".join(words)
                joints.append(_Joint(name, inside[-1] if inside else -1))
                inside.append(len(joints) - 1)
            elif key == "}" and inside:
                inside.pop()
            elif key == "OFFSET" and inside:
                joints[inside[-1]].offset = numbers_in([(number, " ".join(words) or "?")], 3)[0]
            elif key == "CHANNELS" and inside:
                channels = joints[inside[-1]].channels = [word.lower() for word in words[1:]]
                if words[:1] != [str(len(channels))] or not set(channels) <= set(CHANNELS):
                    raise damaged(number, "it should count its channels, and then name them")
            elif key != "HIERARCHY" and (key != "MOTION" or inside or not joints):
                raise damaged(number, f"{statement.strip()[:40]!r} is out of place in a hierarchy")
    return joints


def _positions(joints: list[_Joint], rows: np.ndarray) -> np.ndarray:
    columns = iter(rows.T)
    positions = list[np.ndarray]()
    turns = list[np.ndarray]()
    for joint in joints:
        turn = turns[joint.parent] if joint.parent >= 0 else np.tile(np.eye(3), (len(rows), 1, 1))
        offset, own = np.tile(joint.offset, (len(rows), 1)), turn.copy()
        for channel, values in zip(joint.channels, columns, strict=False):
            axis = "xyz".index(channel[0])
            if channel.endswith("position"):
                offset[:, axis] = values
            else:
                cos, sin = (wave(np.radians(values))[:, None] for wave in (np.cos, np.sin))
                a, b = own[..., (axis + 1) % 3], own[..., (axis + 2) % 3]
                a[:], b[:] = cos * a + sin * b, cos * b - sin * a
        base = positions[joint.parent] if joint.parent >= 0 else 0
        positions.append(base + np.einsum("fij,fj->fi", turn, offset))
        turns.append(own)
    return np.stack(positions, axis=1)


def write_bvh(path: PathLike, motion: Motion) -> None:
    """The first person, with bones of their median lengths and the first frame as the rest pose."""
    parents, names = motion.layout.parents, motion.layout.joints
    points = filled(motion.positions[0])
    if parents.count(-1) != 1 or points.shape[2] != 3 or np.isnan(points).any():
        raise ShapekitError(f"{path}: BVH needs every joint in 3D, and a layout with one root")
    bones = points - points[:, parents]
    offsets = geometry.normalised(bones[0]) * np.median(geometry.lengths(bones), axis=0)[:, None]
    root = downward(parents)[0]
    text, columns = ["HIERARCHY"], [points[:, root]]

    def add(joint: int, place: np.ndarray, above: np.ndarray, indent: str) -> None:
        children = [at for at, parent in enumerate(parents) if parent == joint]
        # A little of the parent's rotation settles the twist about a single bone.
        pulls = (points[:, children] - place[:, None]).swapaxes(1, 2) @ offsets[children]
        turn = geometry.closest_rotation(
            pulls / (np.sum(offsets[children] ** 2) or 1) + 1e-3 * above
        )
        local = Rotation.from_matrix(above.swapaxes(1, 2) @ turn)
        columns.append(np.degrees(np.unwrap(local.as_euler("ZXY"), axis=0)))
        kind, moves = (
            ("ROOT", "6 Xposition Yposition Zposition") if joint == root else ("JOINT", "3")
        )
        offset = " ".join(f"{value:.7g}" for value in offsets[joint] * (joint != root))
        head = f"{kind} {'_'.join(names[joint].split())}", "{", f"  OFFSET {offset}"
        text.extend(indent + line for line in head)
        text.append(f"{indent}  CHANNELS {moves} Zrotation Xrotation Yrotation")
        for child in children:
            add(child, place + turn @ offsets[child], turn, indent + "  ")
        tip = () if children else ("  End Site", "  {", "    OFFSET 0 0 0", "  }")
        text.extend(indent + line for line in (*tip, "}"))

    add(root, points[:, root], np.tile(np.eye(3), (len(points), 1, 1)), "")
    text += ["MOTION", f"Frames: {len(points)}", f"Frame Time: {1 / motion.fps:.7g}"]
    with writing(path) as file:
        np.savetxt(
            file, np.hstack(columns), "%.7g", header="\n".join(text), comments="", encoding="utf-8"
        )
