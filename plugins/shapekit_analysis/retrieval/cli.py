"""`shapekit retrieve`."""

from pathlib import Path
from typing import Annotated

import typer

import shapekit
from shapekit.cli.common import Json, Settings, option, progress, report, wrote

from ..options import GlobalDescriptor, Plot, check_outputs


def retrieve(
    folder: Annotated[Path, typer.Argument(help="A subfolder a class, or a known dataset.")],
    query: Annotated[
        Path | None, option("MESH", "List the shapes that are nearest to this one.")
    ] = None,
    count: Annotated[int, typer.Option(min=1, help="How many to list.")] = 5,
    descriptor: GlobalDescriptor = None,
    dataset: Annotated[str | None, option("NAME", "Read FOLDER as this dataset.")] = None,
    plot: Plot = None,
    settings: Settings = None,
    as_json: Json = False,
) -> None:
    """Score how well shapes in FOLDER find their own class, or search it for a mesh."""
    from shapekit_datasets import load_dataset

    from . import search

    check_outputs(plot=plot, inputs=[query])
    shapekit.plugins().configure(settings or [])
    shape = shapekit.load(query) if query else None
    compute = search.as_global_descriptor(descriptor)
    listed = load_dataset(dataset, folder) if dataset else load_dataset(folder)
    if not query:
        search.queries_among(listed.specimens, folder)  # fails now, and not after the work
    with progress() as step:
        index = search.retrieve(folder, compute, dataset=listed, progress=step)
    facts = {"descriptor": index.descriptor.name, "shapes": len(index.specimens)}
    if shape:
        hits = index.nearest(shape, count)
        facts |= {"query": query, "nearest": [hit._asdict() for hit in hits]}
        lines = [f"{hit.distance:9.4g}  {hit.file}  {hit.label or ''}".rstrip() for hit in hits]
    else:
        scores = index.scores._asdict()
        facts |= {name: value for name, value in scores.items() if name != "precisions"}
        lines = [
            f"{facts['descriptor']}, with {scores['queries']} of {facts['shapes']} as queries:"
        ]
        shares = {name: value for name, value in scores.items() if isinstance(value, float)}
        lines += [f"  {name.replace('_', ' '):24}{value:6.1%}" for name, value in shares.items()]
    if plot:
        index.plot(plot, shape, count)
    report(as_json, facts, lines + wrote(plot))
