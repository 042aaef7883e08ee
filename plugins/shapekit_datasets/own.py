"""A user's own folder: whichever ground truth, labels and classes it turns out to hold."""

from __future__ import annotations

import re
from collections import Counter
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import shapekit
from shapekit import io
from shapekit.files import reading
from shapekit.io.tables import read_lines

from .dataset import Dataset, Specimen, all_pairs, tested
from .listing import Listing
from .truths import by_shared_order, landmark_truth, with_vts

TABLES = ".txt", ".csv", ".tsv", ".npy"
LANDMARK_FILES = ".fcsv", ".mrk.json", *(f"{s}landmarks{t}" for s in "._-" for t in TABLES)
LABEL_FILES = ".seg", ".labels", *(f"{s}labels{t}" for s in "._-" for t in TABLES)
SPLITS = {"train": r"train(ing)?|val(id|idation)?", "test": r"test(ing)?"}


@dataclass(frozen=True)
class Folder:
    """Your own meshes, with a shared vertex order, .vts files, landmarks, labels or classes."""

    name = "folder"

    def __call__(self, folder: Path) -> Dataset:
        listing = Listing(folder)
        if not (meshes := listing.meshes()):
            cause = "it holds no meshes" if folder.is_dir() else "no such folder"
            raise shapekit.ShapekitError(f"{folder}: {cause}; give a folder of mesh files")
        stems = Counter(path.stem.lower() for path in meshes)
        specimens = [_specimen(path, listing, stems[path.stem.lower()] > 1) for path in meshes]
        if len({each.label for each in specimens}) == 1:
            specimens = [replace(each, label=None) for each in specimens]
        landmarks, labels = _companions(specimens, listing)
        specimens = [replace(each, labels=labels.get(each.path)) for each in specimens]
        specimens = (
            with_vts(specimens, listing)
            or _with_landmarks(specimens, landmarks)
            or by_shared_order(specimens)
        )
        return Dataset(self.name, specimens, all_pairs(tested(specimens)))


def _specimen(path: Path, listing: Listing, stem_repeats: bool) -> Specimen:
    folders = listing.folders_above(path)
    splits = [_split(name) for name in folders]
    classes = [name for name, split in zip(folders, splits, strict=True) if not split]
    name = "-".join([*folders, path.stem]) if stem_repeats else path.stem
    return Specimen(name, path, split=next(filter(None, splits), ""), label=[*classes, None][0])


def _split(folder: str) -> str:
    fitting = (s for s, word in SPLITS.items() if re.fullmatch(rf"(\w+_)?({word})", folder, re.I))
    return next(fitting, "")


def _companions(specimens: list[Specimen], listing: Listing) -> tuple[dict[Path, Path], ...]:
    """Each mesh's file of landmarks, and its file of labels."""
    landmarks, labels = dict[Path, Path](), dict[Path, Path]()
    meshes = [each.path for each in specimens]
    for mesh in meshes:
        twins = [other for other in meshes if other.stem == mesh.stem]
        for file in reversed(listing.beside(mesh, *LANDMARK_FILES, *LABEL_FILES, *TABLES)):
            if len(twins) > 1 and listing.closest(file, twins) != mesh:
                continue
            (labels if _holds_labels(file, mesh, listing) else landmarks)[mesh] = file
    return landmarks, labels


def _holds_labels(file: Path, mesh: Path, listing: Listing) -> bool:
    """By its name or its folder's; failing those, by having a row for each vertex."""
    hint = "/".join([*listing.folders_above(file)[-1:], file.name[len(mesh.stem) :]]).lower()
    if re.search(r"landmark|\.fcsv|\.mrk", hint) or re.search("label|seg", hint):
        return not re.search(r"landmark|\.fcsv|\.mrk", hint)
    with reading(file):
        rows = io.read_npy(file) if file.suffix.lower() == ".npy" else read_lines(file)
    return 2 * len(rows) > len(shapekit.load(mesh).vertices)


def _with_landmarks(specimens: list[Specimen], files: dict[Path, Path]) -> list[Specimen] | None:
    """Points pair up by name if the files share their names, or else by their order."""
    if len(files) < 2:
        return None
    read = {file: io.read_landmarks(file) for file in files.values()}
    first, model = next(iter(read.items()))
    names = list(dict.fromkeys(model.names))
    alike = all(sorted(each.names) == sorted(names) for each in read.values())
    for file, each in read.items():
        if len(each.values) != len(model.values):
            raise shapekit.ShapekitError(
                f"{file}: it has {len(each.values)} points, but {first} has "
                f"{len(model.values)}; give the same points in each, with NA for a missing one"
            )
    return [
        replace(each, truth=partial(landmark_truth, files[each.path], names if alike else []))
        if each.path in files
        else each
        for each in specimens
    ]
