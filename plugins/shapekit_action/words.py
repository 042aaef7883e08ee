"""Small tables of names, as people and spreadsheets save them."""

import re
from pathlib import Path

from shapekit.io.tables import read_lines, split_cells


def read_words(path: Path, *headings: str) -> list[tuple[int, list[str]]]:
    """Each row's line number, and its cells under these patterns, or else its first cells."""
    lines = read_lines(path)
    ending = "".join(line for _, line in lines[-3:])
    separator = next((each for each in "\t;|," if each in ending), " ")
    rows = [
        (n, line.split() if separator == " " and '"' not in line else split_cells(line, separator))
        for n, line in lines
    ]
    columns = list(range(len(headings)))
    for at, (_, cells) in enumerate(rows):
        found = [
            [i for i, cell in enumerate(cells) if re.fullmatch(h, cell, re.I)] for h in headings
        ]
        if all(found):
            rows, columns = rows[at + 1 :], [each[0] for each in found]
            break
    return [
        (number, [cells[i] if i < len(cells) else "" for i in columns]) for number, cells in rows
    ]
