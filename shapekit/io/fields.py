"""Files with a row for each vertex: values, or labels."""

import re
from collections.abc import Sequence
from itertools import pairwise, zip_longest
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ..errors import ShapekitError, blaming_the_file
from ..files import PathLike, reading, writing
from ..shape import Shape
from .tables import is_number, parse_table, read_lines, split_cells, write_table

_LABEL_TITLE = r"(?i)label|part|class|region|segment"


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
    """Labels that are words, beside no numbers but the rows'. None if the labels are numbers."""
    lines = [line for _, line in read_lines(path)]
    separator = next((each for each in "\t;|," if each in "".join(lines[-1:])), None)
    if separator is None and _counts([line.split()[0] for line in lines[-count:][-50:]]):
        rows = [line.split(maxsplit=1) for line in lines]
    else:
        rows = [split_cells(line, separator or "\t") for line in lines]
    columns = [
        list(column)
        for column in zip_longest(*rows, fillvalue="")
        if any(column[-count:]) and not _counts(column[-count:][-50:])
    ]
    if not columns or any(_holds_numbers(column[-count:][-50:]) for column in columns):
        return None
    if len(columns) > 1:
        columns = [c for c in columns if re.search(_LABEL_TITLE, "".join(c[:-count][-1:]))]
        if len(columns) != 1:
            raise ShapekitError("it has several columns of text; head one of them 'label'")
    titles, body = columns[0][:-count], columns[0][-count:]
    if set(titles) & set(body) - {""} or len(titles) > 5:  # not titles, but too many rows
        titles, body = [], columns[0]
    return Field(np.array(body), [title for title in titles[-1:] if title])


def _holds_numbers(cells: Sequence[str]) -> bool:
    filled = [cell.split() for cell in cells if cell]
    return 0 < len(filled) <= 2 * sum(all(map(is_number, words)) for words in filled)


def _counts(cells: Sequence[str]) -> bool:
    try:
        numbers = [float(cell.replace(",", ".")) for cell in cells]
    except ValueError:
        return False
    return len(numbers) > 1 and all(b - a == 1 for a, b in pairwise(numbers))


def write_field(path: PathLike, values: np.ndarray, header: list[str] | None = None) -> None:
    """`.npy`, or else a table."""
    if Path(path).suffix.lower() == ".npy":
        with writing(path) as file:
            np.save(file, values)
        return
    titles = [header] if header else []
    rows, kind = values.reshape(len(values), -1), values.dtype.kind
    if kind == "i" or (kind == "f" and not np.isinf(rows).any()):
        write_table(path, titles, numbers=rows.astype(float if kind == "f" else np.int64))
    else:
        write_table(path, titles + (rows.astype(str) if kind == "S" else rows).tolist())
