"""Tables of numbers, as people and spreadsheets save them."""

import csv
import re
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ..errors import ShapekitError
from ..files import PathLike, reading

_NUMBER = re.compile(r"[-+]?((\d+\.?\d*|\.\d+)(e[-+]?\d+)?|nan|inf)", re.I)


class Table(NamedTuple):
    values: np.ndarray  # (rows, columns of numbers)
    header: list[str]  # those columns' titles in lower case, or empty
    names: list[str]  # the first column of text, or empty

    def columns(self, *titles: str) -> np.ndarray:
        """The columns whose headings start with these titles, or else all, as they stand."""
        found = [[i for i, head in enumerate(self.header) if head.startswith(t)] for t in titles]
        return self.values[:, np.ravel(found)] if all(len(f) == 1 for f in found) else self.values


def read_table(path: PathLike) -> Table:
    """Numbers in columns, parted by commas, semicolons, tabs, bars or spaces.

    Titles, a header, `#` comments, empty rows and columns, and columns of text may be there.
    """
    with reading(path) as file:
        return parse_table(file)


def parse_table(path: Path) -> Table:
    text = path.read_text(encoding="utf-8-sig", errors="replace").replace("\N{MINUS SIGN}", "-")
    if "\0" in text:
        raise ShapekitError("it is not UTF-8 text; save it as CSV in UTF-8")
    lines = [
        (number, line)
        for number, line in enumerate(text.splitlines(), 1)
        if line.strip(' \t,;|"\xa0') and not line.lstrip(' "').startswith("#")
    ]
    last = lines[-1][1].strip() if lines else ""
    separator = next((each for each in "\t;|" if each in last), ",")
    if separator == "," and ("," not in last or re.fullmatch(r"(\S+ +)+-?\d+,\d+", last.replace(", ", ","))
                             and re.search(r"\d,\d+ +-?\d", last)):
        separator = " "
    rows = [(number, _cells(line, separator)) for number, line in lines]

    numeric = [i for i, cell in enumerate(rows[-1][1]) if _is_number(cell)] if rows else []
    if not numeric:
        where = f"line {rows[-1][0]}, its last, has" if rows else "it has"
        raise ShapekitError(f"{where} no numbers; give a row of numbers a line")

    def is_heading(cells: list[str]) -> bool:
        holds_numbers = any(_is_number(cells[i]) for i in numeric if i < len(cells))
        is_prose = numeric[0] == 0 and not _is_number(cells[0]) and len(cells) != len(rows[-1][1])
        return not holds_numbers or is_prose

    first = next(i for i, (_, cells) in enumerate(rows) if not is_heading(cells))
    for number, cells in rows[first:]:
        found = [i for i, cell in enumerate(cells) if _is_number(cell)]
        if not set(numeric) <= set(found) or (len(cells) > len(rows[-1][1]) and found != numeric):
            raise ShapekitError(
                f"line {number} ({' '.join(cells)[:40]}) does not have the same columns of numbers "
                f"as line {rows[-1][0]}; mend one of them"
            )
    body = [cells for _, cells in rows[first:]]
    values = np.array([[cells[i].replace(",", ".") for i in numeric] for cells in body], float)
    titles = rows[first - 1][1] if first else []
    header = [titles[i].lower() for i in numeric] if len(titles) > numeric[-1] else []
    labels = [i for i, cell in enumerate(body[-1]) if cell and i not in numeric]
    names = ["".join(cells[labels[0] : labels[0] + 1]) for cells in body] if labels else []
    return Table(values, header, names)


def _cells(line: str, separator: str) -> list[str]:
    line = line.partition(" #")[0]
    if separator == " ":
        line = " ".join(line.split())
    if '"' not in line:
        return [cell.strip() for cell in line.split(separator)]
    return [cell.strip() for cell in next(csv.reader([line], delimiter=separator, skipinitialspace=True))]


def _is_number(cell: str) -> bool:
    return bool(_NUMBER.fullmatch(cell.replace(",", ".")))
