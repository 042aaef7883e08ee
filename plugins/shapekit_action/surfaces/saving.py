"""A tracked sequence as a folder of files."""

from pathlib import Path

import numpy as np

import shapekit
from shapekit import ShapekitError, io
from shapekit.appearance import Appearance
from shapekit.files import PathLike, output_folder, together

from ..pictures.plots import plot_trajectory
from ..skeletons.bvh import write_bvh
from .sequence import MeshSequence

FLOW, SKELETON = "flow.npy", "skeleton.bvh"
MODES = 10


def save_tracking(sequence: MeshSequence, output: PathLike) -> list[str]:
    """Replaces what an earlier run wrote there. Returns the names in the folder."""
    output = Path(output)
    earlier = [*output.glob(f"frames/{'[0-9]' * 6}.ply"), *output.glob(SKELETON)]
    ours = output.resolve(), (output / "frames").resolve()
    if sequence.first.path and sequence.first.path.parent.resolve() in ours:
        raise ShapekitError(f"{output}: the frames are read from there; choose another output")
    if earlier and not (output / FLOW).is_file():
        raise ShapekitError(f"{earlier[0]}: it would be replaced; choose another output")
    folder, first = output_folder(output / "frames"), sequence.first
    written = [folder / f"{number:06}.ply" for number in range(len(sequence))]
    modes = sequence.trajectory.vectors[:, :MODES]
    with together():
        for name, points in zip(written, sequence.positions, strict=True):
            shapekit.save(
                shapekit.Shape(points, first.polygons, Appearance(first.appearance.colors)), name
            )
        io.write_field(output / FLOW, sequence.flow.astype(np.float32))
        titles = [f"mode {number + 1}" for number in range(modes.shape[1])]
        io.write_field(output / "trajectory.csv", modes, titles)
        plot_trajectory(sequence.trajectory, output / "trajectory.png")
        if sequence.is_person:
            write_bvh(output / SKELETON, sequence.skeleton)
            written.append(output / SKELETON)
    for stale in set(earlier) - set(written):
        stale.unlink()
    return ["frames/", FLOW, "trajectory.csv", "trajectory.png"] + [SKELETON] * sequence.is_person
