"""Landmark files: tables of coordinates or vertex numbers, and 3D Slicer's two formats."""

import csv
import json
import re
from dataclasses import dataclass, field
from io import StringIO
from pathlib import Path

import numpy as np

from ..errors import ShapekitError, blaming_the_file
from ..files import PathLike, reading, writing
from .fields import read_npy, write_field
from .tables import Table, parse_table, write_table

_FCSV_COLUMNS = "id,x,y,z,ow,ox,oy,oz,vis,sel,lock,label,desc,associatedNodeID"
_SCHEMA = (
    "https://raw.githubusercontent.com/slicer/slicer/master/Modules/Loadable/Markups/Resources/"
    "Schema/markups-schema-v1.0.0.json#"
)


@dataclass(frozen=True, eq=False)
class Landmarks:
    """Points with their names, and what it takes to write them back in the same form."""

    values: np.ndarray  # (l, 3) coordinates or (l, 1) vertex numbers; NaN where missing
    names: list[str] = field(default_factory=list)
    descriptions: list[str] = field(default_factory=list)
    space: str | None = None  # Slicer's "RAS" or "LPS"; None means the mesh's own coordinates
    table: Table | None = None
    columns: list[int] = field(default_factory=list)  # of the table, that the values came from


def is_slicer(path: PathLike) -> bool:
    return Path(path).suffix.lower() in (".fcsv", ".json")


def read_landmarks(path: PathLike) -> Landmarks:
    with reading(path) as file:
        readers = {".fcsv": _read_fcsv, ".json": _read_markups, ".npy": _read_array}
        landmarks = readers.get(file.suffix.lower(), _read_table)(file)
        if not np.isfinite(landmarks.values).all(axis=1).any():
            raise ShapekitError("it holds no points; place some and save it again")
    return landmarks


def write_landmarks(path: PathLike, landmarks: Landmarks) -> None:
    """In the form that the suffix asks for. A table keeps its other columns."""
    suffix = Path(path).suffix.lower()
    values = landmarks.values
    table = landmarks.table
    if suffix == ".npy":
        return write_field(path, values if values.shape[1] == 3 else values[:, 0])
    if is_slicer(path):
        with writing(path) as file:
            file.write((_as_fcsv if suffix == ".fcsv" else _as_markups)(landmarks).encode())
        return None
    cells = [[f"{value:.12g}" for value in row] for row in values]
    if table is None:
        if not landmarks.names:
            return write_table(path, cells)
        named = [[name, *row] for name, row in zip(landmarks.names, cells, strict=True)]
        return write_table(path, [["name", "x", "y", "z"], *named])
    rows = [list(row) for row in table.rows]
    for row, new in zip(rows, cells, strict=True):
        for column, cell in zip(landmarks.columns, new, strict=True):
            row[column] = cell
    return write_table(path, ([table.header] if table.header else []) + rows, table.separator)


def _read_array(path: Path) -> Landmarks:
    array = read_npy(path)
    if array.dtype.kind not in "iuf" or array.shape[1:] not in ((), (1,), (3,)):
        raise ShapekitError(f"it is {array.shape}; give (l, 3) points or (l,) vertex numbers")
    return Landmarks(array.astype(float).reshape(len(array), -1))


def _read_table(path: Path) -> Landmarks:
    table = parse_table(path)
    columns, space = table.titled("x", "y", "z"), None
    for name in ("RAS", "LPS"):  # Slicer's own CSV
        if columns is None and (columns := table.titled(*name.lower())):
            space = name
    if columns is None:
        columns = table.numeric if len(table.numeric) in (1, 3) else table.without_row_numbers()
        columns = columns if len(columns) == 3 else table.titled("vertex") or columns
    if len(columns) not in (1, 3):
        raise ShapekitError(
            f"it has {len(columns)} columns of numbers; give x, y and z, or one vertex number a "
            "line, or a header that names the columns x, y and z"
        )
    others = [
        i for i in range(len(table.rows[0])) if i not in columns and any(r[i] for r in table.rows)
    ]
    others.sort(key=lambda i: i in table.numeric)
    names = [row[others[0]] for row in table.rows] if others else []
    if names and names[-1].lower().rstrip(":") in ("total", "sum", "average", "mean"):
        raise ShapekitError(f"its last row, {names[-1]!r}, is not a point; delete or rename it")
    return Landmarks(table.values(columns), names, [], space, table, columns)


def _read_fcsv(path: Path) -> Landmarks:
    with blaming_the_file("a Slicer .fcsv file"):
        lines = [
            line for line in path.read_text(encoding="utf-8-sig").split("\n") if line.strip(", ")
        ]
        settings = dict(re.findall(r"(?m)^\W*#\s*(\w+)\s*=\s*(.*)", "\n".join(lines).lower()))
        titles = [title.strip() for title in settings.get("columns", _FCSV_COLUMNS).split(",")]
        body = csv.reader(line for line in lines if not line.lstrip(' "').startswith("#"))
        rows = [dict(zip(titles, row, strict=False)) for row in body]
        values = np.array([[row[axis].strip() or "nan" for axis in "xyz"] for row in rows], float)
        space = _space(settings.get("coordinatesystem", "ras"))
    names, descriptions = ([row.get(key, "") for row in rows] for key in ("label", "desc"))
    return Landmarks(values.reshape(-1, 3), names, descriptions, space)


def _read_markups(path: Path) -> Landmarks:
    with blaming_the_file("a Slicer .mrk.json file"):
        markups = json.loads(path.read_bytes())["markups"]
        spaces = {_space(markup.get("coordinateSystem", "LPS")) for markup in markups}
        if len(spaces) > 1:
            raise ShapekitError("it mixes RAS and LPS; save each list of points on its own")
        points = [point for markup in markups for point in markup.get("controlPoints", [])]
        placed = [point.get("positionStatus", "defined") == "defined" for point in points]
        rows = [p["position"] if ok else [np.nan] * 3 for p, ok in zip(points, placed, strict=True)]
        values = np.array(rows, float).reshape(len(rows), 3)
        names, descriptions = (
            [str(p.get(key, "")) for p in points] for key in ("label", "description")
        )
    return Landmarks(values, names, descriptions, min(spaces, default=None))


def _space(text: str) -> str:
    name = text.strip(' ,"').upper()
    if name not in ("RAS", "LPS", "0", "1"):
        raise ShapekitError(f"its coordinate system is {name}; save it as RAS or LPS")
    return {"0": "RAS", "1": "LPS"}.get(name, name)


def _entries(landmarks: Landmarks) -> list[tuple[int, str, str, list[float]]]:
    count = len(landmarks.values)
    names = landmarks.names or [f"F-{number + 1}" for number in range(count)]
    columns = names, landmarks.descriptions or [""] * count, landmarks.values.tolist()
    return list(zip(range(1, count + 1), *columns, strict=True))


def _as_fcsv(landmarks: Landmarks) -> str:
    text = StringIO()
    text.write("# Markups fiducial file version = 4.11\n")
    text.write(f"# CoordinateSystem = {landmarks.space}\n# columns = {_FCSV_COLUMNS}\n")
    csv.writer(text, lineterminator="\n").writerows(
        [number, *point, 0, 0, 0, 1, 1, 1, 0, name, about, ""]
        for number, name, about, point in _entries(landmarks)
    )
    return text.getvalue()


def _as_markups(landmarks: Landmarks) -> str:
    points = [
        {"id": str(number), "label": name, "description": about}
        | (
            {"position": point, "positionStatus": "defined"}
            if np.isfinite(point).all()
            else {"positionStatus": "missing"}
        )
        for number, name, about, point in _entries(landmarks)
    ]
    markup = {"type": "Fiducial", "coordinateSystem": landmarks.space, "controlPoints": points}
    return (
        json.dumps({"@schema": _SCHEMA, "markups": [markup]}, indent=2, ensure_ascii=False) + "\n"
    )
