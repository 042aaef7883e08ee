"""The collection as tables: a row a specimen, and its landmarks for geomorph."""

import re
from collections.abc import Iterable

from shapekit import io

from .jobs.runner import Job
from .jobs.work import Draft, Keyed
from .result import LANDMARKS, Collection

TABLES = SPECIMENS, WIDE, TPS = "specimens.csv", f"{LANDMARKS}.csv", f"{LANDMARKS}.tps"


def write_tables(job: Job, draft: Draft, given: Keyed) -> None:
    collection: Collection = given.value
    header = "name", "file", "quality", "mirrored", "matched", "how", "routes", "agreeing"
    rows = [
        (printable(m.name), printable(m.file), round(m.quality, 4), int(m.mirrored),
         round(m.matched, 4), m.how, m.routes, m.agreeing)
        for m in collection.members
    ]  # fmt: skip
    io.write_table(draft.output(SPECIMENS), [header, *rows])
    if not collection.landmark_names:
        return
    titles = [f"{name}_{axis}" for name in collection.landmark_names for axis in "xyz"]
    wide, blocks = [["name", *titles]], []
    for member in collection.members:
        name = printable(member.name)
        cells = [_cells(point) for point in member.landmarks]
        wide.append([name, *(cell for point in cells for cell in point)])
        # An equals sign would start another of the format's fields.
        blocks += [f"LM3={len(cells)}", *map(" ".join, cells), f"ID={name.replace('=', '_')}"]
    io.write_table(draft.output(WIDE), wide)
    draft.output(TPS).write_text("\n".join([*blocks, ""]), encoding="utf-8")


def printable(name: str) -> str:
    """A file's name may hold control characters, or bytes that are not text."""
    return re.sub(r"[\x00-\x1f\ud800-\udfff]", "?", name)


def _cells(point: Iterable[float | None]) -> list[str]:
    return ["NA" if value is None else f"{value:.12g}" for value in point]
