"""Find a folder's meshes, and the files that go with each."""

import os
import re
from collections import Counter
from collections.abc import Iterable
from pathlib import Path

import shapekit
from shapekit.api.loading import is_mesh

PREFERRED = ".ply", ".off", ".obj", ".mat", ".vert"  # of one mesh in several formats


class Listing:
    """Every file under `folder`, in natural order, except hidden ones and an archiver's litter."""

    def __init__(self, folder: Path) -> None:
        self.folder, self.files = folder, sorted(_files(folder), key=natural)
        self._named: dict[str, list[Path]] = {}
        for path in self.files:
            self._named.setdefault(path.name.lower(), []).append(path)

    def meshes(self, pattern: str = ".*") -> list[Path]:
        """Those whose stems match, each in one format."""
        found: dict[Path, list[Path]] = {}
        for path in self.files:
            if re.fullmatch(pattern, path.stem, re.I | re.S) and is_mesh(path):
                found.setdefault(path.with_suffix(""), []).append(path)
        return [min(formats, key=_preference) for formats in found.values()]

    def one_copy(self, pattern: str) -> list[Path]:
        """As `meshes`. Where names repeat, the copies in the folder that has the most."""
        meshes = self.meshes(pattern)
        copies: dict[str, list[Path]] = {}
        for path in meshes:
            copies.setdefault(path.stem.lower(), []).append(path)
        for repeated in (each for each in copies.values() if len(each) > 1):
            sizes = [sum(path.parent == copy.parent for path in meshes) for copy in repeated]
            if sizes.count(max(sizes)) > 1:
                raise shapekit.ShapekitError(
                    f"{repeated[0].stem} is in both {repeated[0].parent} and "
                    f"{repeated[1].parent}; give the folder of one version"
                )
            repeated[:] = [repeated[sizes.index(max(sizes))]]
        return [each[0] for each in copies.values()]

    def beside(self, mesh: Path, *endings: str) -> list[Path]:
        """The files named as `mesh` is with one of these endings, the closest to it first."""
        found = [p for e in endings for p in self._named.get((mesh.stem + e).lower(), ())]
        return sorted(found, key=lambda path: -_kinship(path, mesh))

    def closest(self, file: Path, meshes: list[Path]) -> Path:
        """Which of several meshes with one name a file belongs to."""
        return max(meshes, key=lambda mesh: _kinship(file, mesh))

    def companion(self, mesh: Path, *endings: str) -> Path | None:
        return next(iter(self.beside(mesh, *endings)), None)

    def named(self, name: str) -> Path | None:
        return next(iter(self._named.get(name, ())), None)

    def folders_above(self, path: Path) -> list[str]:
        return list(path.relative_to(self.folder).parts[:-1])


def natural(path: Path) -> list[str | int]:
    """Sorts cat2 before cat10."""
    pieces = re.split(r"([0-9]+)", str(path))
    return [int(piece) if at % 2 else piece for at, piece in enumerate(pieces)]


def _files(folder: Path) -> Iterable[Path]:
    for parent, folders, names in os.walk(folder, followlinks=True):
        here = Path(parent).resolve()
        folders[:] = [
            name
            for name in folders  # a link to a folder above would never end
            if not name.startswith((".", "__MACOSX"))
            and not here.is_relative_to((here / name).resolve())
        ]
        yield from (Path(parent, name) for name in names if not name.startswith("."))


def _kinship(file: Path, mesh: Path) -> int:
    """The folders that they share: meshes/a/x.ply goes with labels/a/x.txt."""
    return (Counter(file.parent.parts) & Counter(mesh.parent.parts)).total()


def _preference(path: Path) -> int:
    suffix = path.suffix.lower()
    return PREFERRED.index(suffix) if suffix in PREFERRED else len(PREFERRED)
