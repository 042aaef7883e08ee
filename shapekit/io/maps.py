"""Map files. docs/formats.md specifies them."""

from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any

import numpy as np

from ..errors import ShapekitError, blaming_the_file
from ..files import PathLike, reading, writing
from .fields import read_npy
from .tables import parse_table
from .text import format_lines

FORMAT, VERSION = "shapekit-map", 1


@dataclass(frozen=True, eq=False)
class OneWay:
    """For each vertex of the shape with this hash, a place on the other shape."""

    hash: str
    indices: np.ndarray
    triangles: np.ndarray
    corners: np.ndarray  # (n, 3) those triangles' vertices
    weights: np.ndarray
    points: np.ndarray
    confidence: np.ndarray

    @classmethod
    def of_indices(cls, indices: np.ndarray) -> "OneWay":
        """All that can be said without the shapes."""
        count = len(indices)
        weights = np.where(indices[:, None] >= 0, [1.0, 0, 0], np.nan)
        corners = np.tile(indices[:, None], 3)
        unknown = np.full((count, 3), np.nan)
        return cls("", indices, np.full(count, -1), corners, weights, unknown, unknown[:, 0])


@dataclass(frozen=True, eq=False)
class StoredMap:
    forward: OneWay
    backward: OneWay | None = None
    quality: float = np.nan
    mirrored: bool = False


def write_map(path: PathLike, stored: StoredMap, one_based: bool = False) -> None:
    suffix = Path(path).suffix.lower()
    indices = stored.forward.indices + one_based
    with writing(path) as file:
        if suffix == ".npz":
            sides = {"source": stored.forward, "target": stored.backward}
            arrays = {
                f"{side}_{k}": v for side, way in sides.items() if way for k, v in vars(way).items()
            }
            about: dict[str, Any] = {"quality": stored.quality, "mirrored": stored.mirrored}
            np.savez(file, format=FORMAT, version=VERSION, **about | arrays)
        elif suffix == ".npy":
            np.save(file, indices)
        else:
            file.write(format_lines(indices, 1))


def read_map(path: PathLike, one_based: bool = False) -> StoredMap:
    with reading(path) as file:
        if file.suffix.lower() == ".npz":
            return _read_npz(file)
        if file.suffix.lower() == ".npy":
            array = read_npy(file)
            if array.dtype.kind not in "iuf" or not array.size:
                raise ShapekitError("it does not hold vertex numbers; give a map")
            rows = array.reshape(len(array), -1)
        else:
            table = parse_table(file)
            rows = table.values(table.without_row_numbers())
        if rows.shape[1] != 1:
            raise ShapekitError(
                f"it has {rows.shape[1]} columns; a map has one target vertex a line"
            )
        values = rows[:, 0]
        wrong = ~((values >= -1) & (values < 2**53) & (values == np.round(values)))
        if wrong.any():
            raise ShapekitError(f"{values[wrong][0]:g} is not a vertex number or -1; mend the map")
        return StoredMap(OneWay.of_indices(np.maximum(values.astype(np.int64) - one_based, -1)))


def _read_npz(path: Path) -> StoredMap:
    with (
        blaming_the_file("a shapekit map"),
        path.open("rb") as file,
        np.lib.npyio.NpzFile(file) as archive,
    ):
        if archive.get("format") != FORMAT:
            raise ShapekitError("it is not a shapekit map; write one with `shapekit match`")
        if archive["version"] > VERSION:
            raise ShapekitError(f"it is a version {archive['version']} map; upgrade shapekit")

        def one_way(side: str) -> OneWay:
            arrays = [archive[f"{side}_{field.name}"] for field in fields(OneWay)]
            return OneWay(str(arrays[0]), *arrays[1:])

        backward = one_way("target") if "target_hash" in archive else None
        about = float(archive["quality"]), bool(archive["mirrored"])
        return StoredMap(one_way("source"), backward, *about)
