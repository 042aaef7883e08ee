"""Tables, as people and spreadsheets save them."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from io import StringIO
from itertools import zip_longest
from pathlib import Path

import numpy as np

from ..errors import ShapekitError
from ..files import PathLike, reading, writing
from .text import format_lines

_NUMBER = re.compile(r"[-+]?((\d+[.,]?\d*|[.,]\d+)(e[-+]?\d+)?|nan?|inf)", re.I | re.A)
_THOUSANDS = re.compile(r"[1-9]\d{0,2},000")  # as a decimal, it would pass for a vertex
_FORMULA = re.compile(r"'*[=+\-@\t\r]")


@dataclass(frozen=True)
class Table:
    rows: list[list[str]]  # all of one length
    header: list[str]  # or empty
    numeric: list[int]  # the columns that hold numbers
    separator: str

    def values(self, columns: Sequence[int] | None = None) -> np.ndarray:
        """(rows, columns) numbers, by default from every column of numbers. NA is NaN."""
        columns = self.numeric if columns is None else columns
        cells = [row[i] for row in self.rows for i in columns]
        commas = [cell for cell in cells if "," in cell]
        if commas and all(map(_THOUSANDS.fullmatch, commas)) and any(map(str.isdecimal, cells)):
            raise ShapekitError(f"{commas[0]} may be thousands or a decimal; leave out its comma")
        cells = [cell.replace(",", ".").lower() for cell in cells]
        numbers = ["nan" if cell in ("", "na") else cell for cell in cells]
        return np.array(numbers, float).reshape(len(self.rows), len(columns))

    def titled(self, *patterns: str) -> list[int] | None:
        """The columns of numbers whose headings hold these words, if each has exactly one."""
        words = [re.findall(r"[a-z]+", heading.lower()) for heading in self.header]
        found = [
            [i for i in self.numeric if words and any(re.fullmatch(pattern, w) for w in words[i])]
            for pattern in patterns
        ]
        return [each[0] for each in found] if all(len(each) == 1 for each in found) else None

    def without_row_numbers(self) -> list[int]:
        """The columns of numbers, less a first one that only counts the rows."""
        first = self.values(self.numeric[:1])[:, 0]
        counts = len(first) > 1 and any(np.all(first == np.arange(len(first)) + i) for i in (0, 1))
        return self.numeric[1:] if counts and len(self.numeric) > 1 else self.numeric


def read_table(path: PathLike) -> Table:
    """Numbers in columns, parted by commas, semicolons, tabs, bars or spaces.

    Titles, a header, `#` comments, empty rows and columns, and columns of text may be there.
    """
    with reading(path) as file:
        return parse_table(file)


def read_lines(path: Path) -> list[tuple[int, str]]:
    """The numbered lines that hold something."""
    try:
        text = path.read_text(encoding="utf-8-sig").replace("\N{MINUS SIGN}", "-")
    except UnicodeDecodeError:
        raise ShapekitError("it is not UTF-8 text; save it as CSV in UTF-8") from None
    return [
        (number, line)
        for number, line in enumerate(text.split("\n"), 1)
        if line.strip(' \t,;|"`\xa0\x1a') and not re.match(r'\s*"?#(\s|#|$)', line)
    ]


def parse_table(path: Path, gaps: bool = False) -> Table:
    """With `gaps`, a cell left empty among numbers is NaN."""
    lines = read_lines(path)
    separator = _separator([line for _, line in lines[len(lines) // 2 :][:50]])
    rows = [split_cells(line, separator) for _, line in lines]
    if gaps:
        _mark_gaps(rows, [line.count(separator) + 1 for _, line in lines])
    kinds = [tuple(i for i, cell in enumerate(row) if is_number(cell)) for row in rows]
    if not any(kinds):
        raise ShapekitError("it holds no numbers; give a row of numbers a line")
    # Titles come first, so on a tie the later kind of row is the table's.
    numeric = Counter(filter(None, reversed(kinds))).most_common(1)[0][0]
    model = len(kinds) - 1 - kinds[::-1].index(numeric)

    first = next(i for i, row in enumerate(rows) if not _is_title(row, rows[model]))
    width = max(map(len, rows[first:]))
    titles = rows[first - 1] if first else []
    header = (titles + [""] * width)[:width] if numeric[-1] < len(titles) else []
    always = set.intersection(*map(set, filter(None, set(kinds[first:]))))
    numeric = tuple(i for i in numeric if i in always or not _holds_names(i, header, numeric))
    for (number, line), row, kind in zip(lines[first:], rows[first:], kinds[first:], strict=True):
        is_name = not kind and len(row) == 1 and 0 not in numeric
        left_blank = is_name and separator * len(numeric) in line
        if line.count('"') % 2:
            raise ShapekitError(f"line {number} has an unclosed quote; keep each row on one line")
        shifted = not header and len(row) > len(rows[model]) and kind != numeric
        if not left_blank and (shifted or not numeric or not set(numeric) <= set(kind)):
            raise ShapekitError(
                f"line {number} ({line.strip()[:40]}) does not have numbers in the same columns "
                f"as line {lines[model][0]}; mend or delete one of them"
            )
    body = [row + [""] * (width - len(row)) for row in rows[first:]]
    return Table(body, header, list(numeric), separator)


def _mark_gaps(rows: list[list[str]], widths: list[int]) -> None:
    counts = [sum(map(is_number, row)) for row in rows[:50]]
    first = next((at for at, count in enumerate(counts) if 2 * count >= max(counts) > 0), len(rows))
    if first > 1 and 2 * len(set(rows[first - 1])) <= len(rows[first - 1]) + 1:
        # Under the headings is a row of units, or of axes.
        both = zip_longest(rows[first - 2], rows[first - 1], fillvalue="")
        if len(rows[first - 2]) >= len(rows[first - 1]):
            rows[first - 1] = [f"{a} {b}" if b.lower() in ("x", "y", "z") else a for a, b in both]
    last = max(map(len, rows[max(first - 1, 0) :]), default=0)
    for row, width in zip(rows[first:], widths[first:], strict=True):
        row[:] = [cell or "nan" for cell in row] + ["nan"] * (last - len(row)) * (width >= last)


def is_number(cell: str) -> bool:
    return cell.isdecimal() or bool(_NUMBER.fullmatch(cell))


def _is_title(row: list[str], model: list[str]) -> bool:
    """Whether a line above the table is prose. One that may be a damaged row is not."""
    numbers, wanted = sum(map(is_number, row)), sum(map(is_number, model))
    if not any(letter.isalpha() for cell in row if not is_number(cell) for letter in cell):
        return numbers == 0
    if wanted == 1 == sum(map(bool, model)):
        return True
    return numbers < max(wanted - 1, 1)


def _holds_names(column: int, header: list[str], numeric: tuple[int, ...]) -> bool:
    """For a column of numbers and words: whether those are names, rather than slips."""
    if header:
        return bool(re.search(r"name|label|id$|landmark|note|comment", header[column].lower()))
    return column == 0 and len(numeric) == 4


def _separator(sample: list[str]) -> str:
    bare = [re.sub(r'"[^"]*"', "", line).strip() for line in sample]
    if any(re.search(r"(^|\t)[-+.\d]+ +[-+.\d]+(\s|$)", line) for line in bare):
        return " "  # spaces between numbers, whatever tabs there are too
    for separator in ";|\t":
        if any(separator in line for line in bare):
            return separator
    if not any("," in line for line in bare):
        return " "
    words = [line.split() for line in bare]
    if all(len(row) > 1 and all(map(is_number, row[-2:])) for row in words):
        # Decimal commas between spaces, unless each space only follows a comma.
        return "," if any(", " in line for line in bare) else " "
    return ","


def split_cells(line: str, separator: str) -> list[str]:
    if line.isdecimal():  # a map's rows, by the million
        return [line]
    if separator == " ":
        line = " ".join(line.split())
    if '"' in line:
        cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True))
    else:
        cells = re.split(r"\s#\s", line)[0].split(separator)
    cells = [cell.strip() for cell in cells]
    while cells and not cells[-1]:
        cells.pop()
    words = next((i for i, cell in enumerate(cells) if is_number(cell)), 0)
    if separator == " " and words > 1:
        cells[:words] = [" ".join(cells[:words])]  # a name with spaces in it
    return [cell[1:] if cell[:1] == "'" and _FORMULA.match(cell) else cell for cell in cells]


def write_table(
    path: PathLike,
    rows: Iterable[Sequence[object]],
    separator: str = " ",
    numbers: np.ndarray | None = None,
) -> None:
    """The rows, and then those of `numbers`, which is quicker for many but holds no infinity.

    `.csv` and `.tsv` choose their own separator. Text never becomes a spreadsheet's formula.
    """
    suffix = Path(path).suffix.lower()
    if suffix == ".tsv" or (suffix == ".csv" and separator not in ",;"):
        separator = "\t" if suffix == ".tsv" else ","

    def guarded(cell: object) -> object:
        risky = isinstance(cell, str) and _FORMULA.match(cell) and not is_number(cell)
        return f"'{cell}" if risky else cell

    text = StringIO()
    csv.writer(text, delimiter=separator, lineterminator="\n").writerows(
        map(guarded, row) for row in rows
    )
    with writing(path) as file:
        file.write(text.getvalue().encode(errors="replace"))  # a file's name need not be text
        if numbers is not None:
            file.write(format_lines(numbers, numbers.shape[1], between=separator.encode()))
