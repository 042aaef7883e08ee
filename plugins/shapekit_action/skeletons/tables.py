"""Skeleton clips in tables: a row a frame, or a row for each joint of each frame."""

import re
from pathlib import Path

import numpy as np

from shapekit import ShapekitError
from shapekit.io.tables import Table, parse_table

from ..limits import USUAL_FPS, check_frames
from .layout import Layout
from .motion import Motion

_AXIS_LAST = re.compile(r"(.*?)[\s._:-]*(?:pos(?:ition)?[\s._]*)?([xyz])(?:\s*[(\[].*)?", re.I)
_AXIS_FIRST = re.compile(r"([xyz])(?:[\s._:-]+|(?=\d))(.+)", re.I)
LONGEST_GAP = 30  # frames; a column with longer steps is a clock


def read_motion_table(path: Path, layout: Layout | None) -> Motion:
    table = parse_table(path, gaps=True)
    joints = _joint_columns(table)
    if list(joints) == [""]:
        positions, names, firsts = _long(table, joints[""], layout)
    elif joints:
        columns = np.array(list(joints.values()))
        positions = table.values(columns.ravel().tolist()).reshape(-1, *columns.shape)
        names, firsts = list(joints), np.arange(len(positions))
    else:
        return _untitled(table, layout)
    if any(not re.fullmatch(r"(?i)(j|p|kp|joint|point|landmark)?[\s_]*\d+", n) for n in names):
        named = Layout.of_names(names)
        if layout and {name.lower() for name in layout.joints} == {name.lower() for name in names}:
            order = [[name.lower() for name in names].index(n.lower()) for n in layout.joints]
            positions = positions[..., order, :]
        elif not layout or len(named.meanings) > len(names) / 3:
            layout = named
    return Motion(positions, layout, _frame_rate(table, firsts))


def _joint_columns(table: Table) -> dict[str, list[int]]:
    """For each joint that the header names, its columns of x, y and any z."""
    axes: dict[str, dict[str, int]] = {}
    for column, title in enumerate(table.header):
        if parts := _AXIS_FIRST.fullmatch(title):
            axes.setdefault(parts[2].lower(), {})[parts[1].lower()] = column
        elif parts := _AXIS_LAST.fullmatch(title):
            axes.setdefault(parts[1].lower(), {})[parts[2].lower()] = column
    joints = {name: found for name, found in axes.items() if len(found) > 1}
    wanted = sorted({axis for found in joints.values() for axis in found})
    for name, found in joints.items():
        if lacking := [axis for axis in wanted if found.get(axis) not in table.numeric]:
            raise ShapekitError(
                f"the column {name} {lacking[0]} is missing, or holds text; mend it"
            )
    return {name: [found[axis] for axis in wanted] for name, found in joints.items()}


def _long(
    table: Table, columns: list[int], layout: Layout | None
) -> tuple[np.ndarray, list[str], np.ndarray]:
    """The positions, the joints' names and each frame's first row."""

    def keys(pattern: str) -> tuple[list[str], np.ndarray]:
        at = [i for i, title in enumerate(table.header) if re.match(pattern, title, re.I)]
        cells = [row[at[0]] if at else "" for row in table.rows]
        distinct = list(dict.fromkeys(cells))
        if at and at[0] in table.numeric:
            distinct.sort(key=lambda cell: float(cell.replace(",", ".")))
        rank = {cell: number for number, cell in enumerate(distinct)}
        return distinct, np.array([rank[cell] for cell in cells])

    people, person = keys("person|body_?id|track")
    frames, frame = keys("frame|time|t$")
    names, joint = keys("joint|landmark|keypoint|name|body_?part|marker")
    if len(frames) == 1 or len(names) == 1:
        return _stacked(table.values(columns), layout), [], np.arange(0)
    size = len(people), len(frames), len(names)
    places = np.ravel_multi_index((person, frame, joint), size)
    if len(np.unique(places)) < len(places) or np.prod(size) > 100 * len(places):
        raise ShapekitError("give each joint one row a frame, and several people a `person` column")
    positions = np.full((*size, len(columns)), np.nan)
    positions[person, frame, joint] = table.values(columns)
    return positions, names, np.unique(frame, return_index=True)[1]


def _stacked(rows: np.ndarray, layout: Layout | None) -> np.ndarray:
    if not layout or len(rows) % len(layout.joints):
        remedy = (
            f"its {len(rows)} rows are not whole frames of {layout}" if layout else "give --layout"
        )
        raise ShapekitError(f"it has a row a joint, and no `frame` and `joint` columns; {remedy}")
    return rows.reshape(-1, len(layout.joints), rows.shape[1])


def _untitled(table: Table, layout: Layout | None) -> Motion:
    values = table.values()
    values = values[:, ~np.isnan(values).all(axis=0)]
    if values.shape[1] <= 4:
        return Motion(_stacked(values, layout), layout)
    count = len(layout.joints) if layout else 3
    leading, steps = values.shape[1] % count, np.diff(values[:, 0])
    if leading > 2 or not np.all(np.diff(values[:, :leading], axis=0) >= 0):
        return Motion(values, layout)
    check_frames(len(values), USUAL_FPS)
    numbers = values[:, 0] - values[0, 0]
    if leading and np.all(numbers == np.round(numbers)) and 0 < steps.max() <= LONGEST_GAP:
        spread = np.full((int(numbers[-1]) + 1, values.shape[1]), np.nan)
        spread[numbers.astype(int)] = values  # frame numbers may skip or repeat
        values = spread
    return Motion(values[:, leading:], layout)


def _frame_rate(table: Table, rows: np.ndarray) -> float:
    """From a column of seconds or milliseconds."""
    column = table.titled("time|timestamp|t|seconds")
    step = np.median(np.diff(table.values(column)[rows, 0])) if column and len(rows) > 1 else 0
    return 1 / step if 1e-3 <= step < 1 else 1000 / step if 1 < step < 1000 else USUAL_FPS
