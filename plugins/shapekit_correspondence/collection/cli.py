"""`shapekit match-all`."""

import sys
import time
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated

import typer

import shapekit
from shapekit.cli.common import (
    Json,
    MatcherDescriptor,
    Method,
    ModelFile,
    OneBased,
    Settings,
    flag,
    option,
    output_option,
    progress,
    report,
)

LOG_SECONDS = 2


def match_all(
    folder: Annotated[Path, typer.Argument(help="The meshes, at any depth.")],
    output: Annotated[Path, output_option("FOLDER", "Gets <stem>.txt: the map from the template.")],
    template: Annotated[
        Path | None, option("MESH", "A file, or a name in FOLDER; by default the most central.")
    ] = None,
    points: Annotated[
        Path | None, option("FILE", "The template's landmarks, to carry to every mesh.")
    ] = None,
    corrections: Annotated[
        Path | None, option("FOLDER", "Single meshes' true points; by default OUT/corrections.")
    ] = None,
    all_pairs: Annotated[
        bool, flag("--all-pairs", "Also write pairs/<source>/<target>.txt.")
    ] = False,
    repair: Annotated[bool, typer.Option(help="Improve weak maps through similar shapes.")] = True,
    workers: Annotated[int | None, option("N", "Processes; by default one a core.")] = None,
    scheduler: Annotated[str | None, option("ADDRESS", "Run on this Dask cluster.")] = None,
    method: Method = "auto",
    descriptor: MatcherDescriptor = None,
    model: ModelFile = None,
    one_based: OneBased = False,
    settings: Settings = None,
    as_json: Json = False,
) -> None:
    """Match a template to every mesh in FOLDER. Run it again to resume, or to update."""
    from . import matching
    from .result import REPORT

    shapekit.plugins().configure(settings or [])
    options = {k: v for k, v in (("descriptor", descriptor), ("model", model)) if v}
    with logged_progress() as step:
        found = matching.match_all(
            folder, output, template, points=points, corrections=corrections, all_pairs=all_pairs,
            repair=repair, method=method, workers=workers, scheduler=scheduler,
            one_based=one_based, progress=step, **options,
        )  # fmt: skip

    counts = Counter(each.how for each in found.members)
    lines = [
        f"Matched {Path(found.template_file).name} to {len(found.members)} meshes: "
        + ", ".join(f"{count} {how}" for how, count in counts.items())
        + f". Mirror images: {sum(each.mirrored for each in found.members)}.",
        *[f"{found.reused} steps were kept from an earlier run."] * bool(found.reused),
        *[f"Poor matches: {', '.join(found.poor)}."] * bool(found.poor),
        f"Check them in {output / REPORT}.",
    ]
    members = [{k: v for k, v in vars(m).items() if k != "landmarks"} for m in found.members]
    facts = {"output": output, "template": found.template_file, "members": members}
    report(as_json, facts | {"failures": found.failures, "reused": found.reused}, lines)
    for message in found.failures.values():
        print(f"shapekit: left out {message}", file=sys.stderr)
    if found.failures:
        raise typer.Exit(2)


@contextmanager
def logged_progress() -> Iterator[Callable[[str], None]]:
    """As `progress`, but a long job also writes a line now and then to a log."""
    last = time.monotonic()

    def log(step: str) -> None:
        nonlocal last
        if time.monotonic() - last > LOG_SECONDS:
            print(step, file=sys.stderr, flush=True)
            last = time.monotonic()

    with progress() as show:
        yield show if sys.stderr.isatty() else log
