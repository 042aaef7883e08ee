"""`shapekit describe`."""

from pathlib import Path
from typing import Annotated

import typer

import shapekit

from ..api.describing import as_descriptor
from ..api.loading import is_mesh
from ..errors import ShapekitError
from ..files import check_output
from ..options import name_of
from .common import Json, ModelFile, Settings, option, output_option, progress, report


def describe(
    mesh: Annotated[Path, typer.Argument(help="The mesh to describe.")],
    output: Annotated[Path, output_option("FILE", "out.npy, or a table as .csv or .txt.")],
    descriptor: Annotated[
        str | None, option("NAME", "hks (the default), sihks, wks, curvature...")
    ] = None,
    model: ModelFile = None,
    settings: Settings = None,
    as_json: Json = False,
) -> None:
    """Compute a descriptor for each vertex of MESH."""
    check_output(output, [mesh, model])
    if is_mesh(output) or output.suffix.lower() == ".npz":
        raise ShapekitError(
            f"{output}: values are not written in this format; use .npy, .csv or .txt"
        )
    shapekit.plugins().configure(settings or [])
    compute = as_descriptor(descriptor, model=model)
    shape = shapekit.load(mesh)
    descriptor = name_of(compute)
    with progress() as step:
        step("Computing the descriptor")
        values = shapekit.describe(shape, compute)
    shapekit.io.write_field(output, values)
    rows, channels = values.shape
    facts = {
        "mesh": mesh,
        "descriptor": descriptor,
        "output": output,
        "vertices": rows,
        "channels": channels,
    }
    report(
        as_json,
        facts,
        [f"Wrote {output}: {descriptor} of {mesh}, {rows:,} vertices by {channels}."],
    )
