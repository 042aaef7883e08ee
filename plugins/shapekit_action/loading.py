"""Open a clip of any kind."""

import os
from collections.abc import Sequence
from dataclasses import replace
from itertools import count
from pathlib import Path
from typing import Any

import numpy as np

from shapekit import ShapekitError
from shapekit.api.loading import is_mesh
from shapekit.errors import blaming_the_file
from shapekit.files import reading
from shapekit.io import read_npy
from shapekit.parallel import in_parallel
from shapekit_datasets.listing import natural

from .clip import Clip
from .limits import USUAL_FPS, check_frames
from .silhouettes.contours import Silhouettes
from .silhouettes.footage import IMAGES, VIDEOS, read_images, read_video
from .skeletons.layout import Layout, load_layout
from .skeletons.lines import damaged, numbered_lines, numbers_in
from .skeletons.motion import Motion
from .surfaces.sequence import MeshSequence

TABLES, ARRAYS = (".csv", ".tsv", ".txt"), (".npy", ".npz", ".mat")
CLIP_FILES = ".bvh", ".skeleton", *TABLES, *ARRAYS, *VIDEOS
_KIND_OF = {Motion: "skeleton", Silhouettes: "silhouettes", MeshSequence: "meshes"}


def load_clip(
    clip: Any, layout: Any = None, fps: float | None = None, name: str = "the clip"
) -> Clip:
    """From a file, a folder of frames, an array, one of the forms, or a tuple of several.

    `layout` names joints that the file does not, and `fps` replaces the rate that it states.
    """
    if isinstance(clip, Clip):
        return clip
    if isinstance(clip, tuple):
        return joined([load_clip(each, layout, fps, name) for each in clip])
    layout = None if layout is None else load_layout(layout)
    if isinstance(clip, str | os.PathLike):
        name, forms = os.fspath(clip), _read(Path(clip), layout)
    else:
        forms = [clip if type(clip) in _KIND_OF else _from_array(np.asarray(clip), layout)]
    if fps is not None:
        check_frames(len(forms[0]), fps)
        forms = [form[:] for form in forms]
        for form in forms:
            vars(form)["fps"] = fps
    return Clip(name, **{_KIND_OF[type(form)]: form for form in forms})


def load_clips(clips: Sequence[Any], layout: Any = None, fps: float | None = None) -> list[Clip]:
    if isinstance(clips, str | os.PathLike | Clip | Motion | Silhouettes | MeshSequence):
        raise ShapekitError("give a list of clips, even of one")
    return in_parallel(lambda at, clip: load_clip(clip, layout, fps, f"clip {at}"), count(), clips)


def joined(clips: Sequence[Clip]) -> Clip:
    """One clip with the forms of all."""
    forms = {kind: form for clip in clips for kind, form in clip.forms.items()}
    if len(forms) < sum(len(clip.forms) for clip in clips):
        names = " and ".join(clip.name for clip in clips)
        raise ShapekitError(f"{names}: they are of one kind, so they cannot be one clip")
    return replace(clips[0], **forms)


def is_frame(path: Path) -> bool:
    """Whether it is an image or a mesh, of which a clip is a whole folder."""
    return path.suffix.lower() not in CLIP_FILES and (
        path.suffix.lower() in IMAGES or is_mesh(path)
    )


def _read(path: Path, layout: Layout | None) -> list[Any]:
    if path.is_dir():
        return [_read_frames(path)]
    with reading(path) as file:
        suffix = file.suffix.lower()
        if suffix == ".bvh":
            from .skeletons.bvh import read_bvh

            return [read_bvh(file)]
        if suffix == ".skeleton":
            from .skeletons.ntu import read_ntu

            return [read_ntu(file)]
        if file.name.lower().endswith("_skeleton3d.txt"):
            return [_read_msr(file)]
        if suffix in TABLES:
            from .skeletons.tables import read_motion_table

            return [read_motion_table(file, layout)]
        if suffix in VIDEOS:
            return [read_video(file)]
        if suffix in ARRAYS:
            return _read_arrays(file, layout)
        raise ShapekitError(f"a clip is a folder of frames, or one of {' '.join(CLIP_FILES)}")


def _read_frames(folder: Path) -> Any:
    files = [p for p in sorted(folder.iterdir(), key=natural) if not p.name.startswith(".")]
    meshes = [path for path in files if is_mesh(path) and path.suffix.lower() not in TABLES]
    images = [path for path in files if path.suffix.lower() in IMAGES]
    if max(len(meshes), len(images)) < 2:
        raise ShapekitError(f"{folder}: a clip's folder should hold a mesh or an image a frame")
    return MeshSequence(meshes) if len(meshes) > 1 else read_images(images)


def _read_msr(path: Path) -> Motion:
    rows = numbers_in(lines := numbered_lines(path), 4)
    if len(rows) % 20:
        raise damaged(lines[-1][0], "the file ends within a frame of 20 joints")
    return Motion(rows[:, :3].reshape(-1, 20, 3), "kinect-v1-msr", fps=15)


def _read_arrays(path: Path, layout: Layout | None) -> list[Any]:
    if path.suffix.lower() == ".npy":
        return [_from_array(read_npy(path), layout)]
    with blaming_the_file("arrays"):
        if path.suffix.lower() == ".npz":
            with path.open("rb") as file, np.lib.npyio.NpzFile(file) as stored:
                arrays = dict(stored)
        else:
            import scipy.io

            # MATLAB's users put the frames last.
            stored = scipy.io.loadmat(path)
            arrays = {k: np.moveaxis(v, -1, 0) for k, v in stored.items() if not k.startswith("__")}
            layout = layout or (load_layout("kinect-v1-utd") if "d_skel" in arrays else None)
        fps = float(arrays.pop("fps").item()) if "fps" in arrays else USUAL_FPS
    large = {k: v for k, v in arrays.items() if v.ndim >= 3}
    large = large or {k: v for k, v in arrays.items() if v.ndim == 2}
    forms = [_from_array(array, layout, fps) for array in large.values()]
    if not forms or len(set(map(type, forms))) < len(forms):
        raise ShapekitError(
            f"its arrays are {', '.join(arrays) or 'none'}; keep one of joints or one of masks"
        )
    return forms


def _from_array(array: np.ndarray, layout: Layout | None, fps: float = USUAL_FPS) -> Any:
    if array.ndim == 3 and min(array.shape[1:]) > 4 and array.dtype.kind in "biuf":
        return Silhouettes.from_frames(array, fps)
    return Motion(array, layout, fps)
