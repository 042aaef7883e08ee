"""Maps between every two shapes, which start from the way through the template."""

from collections.abc import Iterator
from itertools import combinations_with_replacement, product
from typing import Any

import numpy as np

from shapekit import io, maps

from ..auto import is_conclusive, merit
from .jobs.runner import Job, Runner
from .jobs.work import Draft, Keyed
from .links import Link, matched, pair_of
from .prepared import AT_HAND, Mesh
from .result import PAIRS, pair_file
from .tables import printable

TILE = AT_HAND // 2  # so that the shapes of two tiles stay in a worker's memory

End = tuple[str, Mesh, Keyed | None]  # a name, its mesh, and the link to it if one may be used


def match_pairs(runner: Runner, ends: list[End], one_based: bool, failures: dict[str, str]) -> None:
    count = len(ends) * (len(ends) - 1) // 2
    failed = dict[tuple[str, str], str]()
    calls = (((a[0], b[0]), (match_pair, a, b, one_based)) for a, b in _by_tiles(ends))
    rows = sorted(
        (*map(printable, names), done.value["quality"], int(done.value["mirrored"]))
        for names, done in runner.each("Matching all pairs", count, calls, failed)
    )
    io.write_table(
        runner.job.work.folder / f"{PAIRS}.csv",
        [("source", "target", "quality", "mirrored"), *rows],
    )
    failures |= {f"{a} to {b}": f"{a} to {b}: {why}" for (a, b), why in sorted(failed.items())}


def _by_tiles(ends: list[End]) -> Iterator[tuple[End, End]]:
    tiles = [range(first, min(first + TILE, len(ends))) for first in range(0, len(ends), TILE)]
    for rows, columns in combinations_with_replacement(tiles, 2):
        yield from ((ends[a], ends[b]) for a, b in product(rows, columns) if a < b)


def match_pair(job: Job, draft: Draft, source: End, target: End, one_based: bool) -> Any:
    """One match gives both directions."""
    pair = pair_of(job, source[1], target[1], liftable=True)
    if source[2] is None or target[2] is None:
        found = matched(job, pair)
    else:
        found = _through_template(job, pair, source[2], target[2])
    lifted = maps.lift(found)
    lifted.save(draft.output(pair_file(source[0], target[0])), one_based)
    lifted.reverse.save(draft.output(pair_file(target[0], source[0])), one_based)
    return {"quality": round(lifted.quality, 4), "mirrored": bool(lifted.mirrored)}


def _through_template(job: Job, pair: maps.Pair, first: Keyed, second: Keyed) -> maps.ProxyMap:
    to_source, to_target = Link.stored(job.work, first), Link.stored(job.work, second)
    there = to_source.reverse.then(to_target, pair.target)
    back = to_target.reverse.then(to_source, pair.source)
    found = Link(there, back, to_source.mirrored != to_target.mirrored).on(pair)
    ends = first.value, second.value
    is_corrected = any("placed" in end for end in ends)
    if is_corrected or all(end.get("on_mean") or end.get("is_template") for end in ends):
        return found
    if to_source.guide and to_target.guide:
        found = found.guided(*_in_one_basis(to_source.guide, to_target.guide))
    found = maps.register_both_ways(found)
    # The template may be unlike both, as a person is unlike two cats.
    return found if is_conclusive(found) else max(matched(job, pair), found, key=merit)


def _in_one_basis(
    first: tuple[np.ndarray, np.ndarray], second: tuple[np.ndarray, np.ndarray]
) -> tuple[np.ndarray, np.ndarray]:
    """Each guide has axes of its own, but both hold the template's features, which relate them."""
    on_template, on_target = (np.column_stack([each, np.ones(len(each))]) for each in second)
    return first[1], on_target @ np.linalg.lstsq(on_template, first[0], rcond=1e-4)[0]
