"""Files with a row for each vertex: values, or labels."""

from pathlib import Path
from typing import NamedTuple

import numpy as np

from ..errors import ShapekitError, blaming_the_file
from ..files import PathLike, reading, writing
from ..shape import Shape
from .tables import is_number, parse_table, read_lines, split_cells, write_table


class Field(NamedTuple):
    values: np.ndarray
    header: list[str]


def read_npy(path: Path) -> np.ndarray:
    with blaming_the_file("a NumPy array"), path.open("rb") as file:
        return np.atleast_1d(np.lib.format.read_array(file))


def read_field(path: PathLike, shape: Shape, labels: bool = False) -> Field:
    """A `.npy` array or a table with a row for each of the shape's vertices."""
    count = len(shape.vertices)
    with reading(path) as file:
        if file.suffix.lower() == ".npy":
            field = Field(read_npy(file), [])
            if field.values.dtype.kind not in ("biufUS" if labels else "biuf"):
                raise ShapekitError("it does not hold numbers; give names as --labels")
        else:
            field = (_read_names(file, count) if labels else None) or _read_numbers(file, labels)
        if len(field.values) != count:
            raise ShapekitError(
                f"it has {len(field.values)} rows, but {shape.name} has {count} vertices; "
                "give a row for each vertex of that mesh"
            )
    return field


def _read_numbers(path: Path, labels: bool) -> Field:
    table = parse_table(path)
    columns = table.without_row_numbers() if labels or table.header[:1] == [""] else table.numeric
    values = table.values(columns)
    if labels and np.all((np.abs(values) < 2**53) & (values == np.round(values))):
        values = values.astype(np.int64)
    header = [table.header[i] for i in columns] if table.header else []
    return Field(values[:, 0] if len(columns) == 1 else values, header)


def _read_names(path: Path, count: int) -> Field | None:
    """Labels that are words, alone or after the rows' numbers. None if the labels are numbers."""
    lines = [line for _, line in read_lines(path)]
    separator = next((each for each in "\t;|," if each in "".join(lines[-1:])), "\t")
    rows = [split_cells(line, separator) or [""] for line in lines]
    sample = rows[-count:][-50:]
    if 2 * sum(all(map(is_number, row[-1].split())) for row in sample) >= len(sample):
        return None
    if any(len(row) > 1 for row in sample):
        counters = [int(row[0]) if len(row) == 2 and row[0].isdecimal() else 0 for row in sample]
        if np.any(np.diff(counters) != 1):
            return None
    names = [row[-1] for row in rows]
    titles, body = names[:-count], names[-count:]
    if set(titles) & set(body) or len(titles) > 5:  # not titles, but too many rows
        titles, body = [], names
    return Field(np.array(body), titles[-1:])


def write_field(path: PathLike, values: np.ndarray, header: list[str] | None = None) -> None:
    """`.npy`, or else a table."""
    if Path(path).suffix.lower() == ".npy":
        with writing(path) as file:
            np.save(file, values)
    else:
        rows = values.astype(str) if values.dtype.kind == "S" else values
        write_table(path, ([header] if header else []) + rows.reshape(len(rows), -1).tolist())
