"""Find and check what a run is given: its meshes, template, landmarks and corrections."""

import os
import unicodedata
from dataclasses import dataclass, replace
from pathlib import Path

import shapekit
from shapekit import ShapekitError, io
from shapekit.api.loading import is_mesh
from shapekit.files import PathLike, reading
from shapekit.fingerprint import digest, digest_of
from shapekit_datasets.listing import Listing

from .jobs.work import HIDDEN, Keyed


@dataclass(frozen=True, eq=False)
class Correction:
    """A specimen's own `landmarks`, with their rows among the template's; or else vertex pairs."""

    path: Path
    landmarks: io.Landmarks | None = None
    rows: list[int] | None = None


def meshes_in(folder: Path) -> dict[str, Path]:
    """By stem, at any depth, apart from those in the output of a run."""
    listing = Listing(folder)
    found: dict[str, Path] = {}
    for path in filter(is_mesh, listing.files):
        above = path.parents[: len(listing.folders_above(path))]
        is_half = path.suffix.lower() == ".tri" and listing.beside(path, ".vert")
        if is_half or any((each / HIDDEN).is_dir() for each in above):
            continue
        if (first := found.setdefault(_folded(path.stem), path)) != path:
            raise ShapekitError(
                f"{first} and {path} have one stem, so their maps would too; rename or move one"
            )
    if not found:
        cause = "it holds no meshes" if folder.is_dir() else "no such folder"
        raise ShapekitError(f"{folder}: {cause}; give a folder of mesh files")
    return {path.stem: path for path in found.values()}


def template_among(files: dict[str, Path], template: PathLike) -> Path:
    """A file anywhere, or the name of one of these with or without its suffix."""
    if Path(template).is_file():
        return Path(template)
    named = (path for path in files.values() if os.fspath(template) in (path.stem, path.name))
    return next(named, Path(template))


def template_points(path: PathLike, template: Path, one_based: bool) -> Keyed:
    """Named `Landmarks` in the template's own coordinates."""
    given, shape = io.read_landmarks(path), shapekit.load(template).surface
    with reading(path):
        points = shapekit.transfer.locate_landmarks(given, shape, one_based)[0]
    names = given.names or [""] * len(points)
    names = [
        name if name and names.count(name) == 1 else f"{name or 'LM'}{number}"
        for number, name in enumerate(names, 1)
    ]
    key = digest(points.tolist(), names, given.descriptions)
    return Keyed(key, io.Landmarks(points, names, given.descriptions))


def corrections_in(folder: Path, files: dict[str, Path], points: Keyed | None) -> dict[str, Keyed]:
    """By the name of the specimen that each file is for."""
    names, found = {_folded(name): name for name in files}, dict[str, Keyed]()
    for path in Listing(folder).files:
        name = names.get(_folded(stem_of(path)))
        if name is None:
            raise ShapekitError(
                f"{path}: no mesh has this name; name a correction as its mesh is, or remove it"
            )
        if name in found:
            raise ShapekitError(f"{found[name].value.path} and {path} are for one mesh; keep one")
        correction = _read_correction(path, points and points.value)  # type: ignore[arg-type]
        found[name] = Keyed(
            digest_of(path) + path.suffix, replace(correction, path=path.absolute())
        )
    return found


def stem_of(path: Path) -> str:
    return path.stem.removesuffix(".mrk")


def _read_correction(path: Path, points: io.Landmarks | None) -> Correction:
    is_table = not io.is_slicer(path) and path.suffix.lower() != ".npy"
    if is_table and len(io.read_table(path).numeric) == 2:
        return Correction(path)
    given = io.read_landmarks(path)
    if points is None:
        raise ShapekitError(f"{path}: it corrects landmarks; give the template's with --points")
    known = [name in points.names for name in given.names]
    if known and all(known) and len(set(given.names)) == len(known):
        return Correction(path, given, [points.names.index(name) for name in given.names])
    if len(given.values) == len(points.values) and not any(known):
        return Correction(path, given, list(range(len(points.values))))
    strangers = [name for name in given.names if name not in points.names]
    cause = f"the template has no point {strangers[0]!r}" if strangers else "its points are unclear"
    raise ShapekitError(
        f"{path}: {cause}; name each once, as in {', '.join(points.names[:3])}, or give all "
        f"{len(points.values)} in order, with NA for those to leave alone"
    )


def _folded(stem: str) -> str:
    """As file systems that ignore case compare names."""
    return unicodedata.normalize("NFC", stem).casefold()
