"""`shapekit structure`."""

from pathlib import Path
from typing import Annotated

import typer

import shapekit
from shapekit.cli.common import Json, Settings, option, output_option, progress, report, wrote

from ..options import GlobalDescriptor, Plot, check_outputs

structure = typer.Typer(
    name="structure",
    help="Eigenmaps, Mapper graphs and conformal maps.",
    no_args_is_help=True,
    rich_markup_mode=None,
)
MeshFile = Annotated[Path, typer.Argument(help="The mesh.")]


@structure.command()
def eigenmap(
    source: Annotated[Path, typer.Argument(help="A mesh, or a folder of them.")],
    output: Annotated[
        Path | None, output_option("FILE", "A row for each vertex, or for each mesh.")
    ] = None,
    dimensions: Annotated[int, option("N", "How many coordinates.")] = 3,
    neighbours: Annotated[int, option("N", "How many each mesh of a folder is joined to.")] = 8,
    descriptor: GlobalDescriptor = None,
    plot: Plot = None,
    settings: Settings = None,
    as_json: Json = False,
) -> None:
    """Laplacian eigenmap: lay out a mesh's vertices, or a folder's meshes, in a few dimensions."""
    from . import eigenmaps

    if not (output or plot):
        raise shapekit.ShapekitError("say what to do with the eigenmap: -o FILE, or --plot FILE")
    check_outputs(output, plot, inputs=[source])
    shapekit.plugins().configure(settings or [])
    found: eigenmaps.CollectionEigenmap | eigenmaps.ShapeEigenmap
    if source.is_dir():
        with progress() as step:
            found = eigenmaps.collection_eigenmap(
                source, dimensions, neighbours, descriptor=descriptor, progress=step
            )
    elif descriptor:
        raise shapekit.ShapekitError(f"{source}: only a folder needs --descriptor; leave it out")
    else:
        found = eigenmaps.shape_eigenmap(source, dimensions)
    titles = [f"coordinate_{number + 1}" for number in range(dimensions)]
    if output and isinstance(found, eigenmaps.CollectionEigenmap) and output.suffix != ".npy":
        rows = zip(found.names, found.labels, *found.coordinates.T, strict=True)
        shapekit.io.write_table(output, [("name", "class", *titles), *rows], ",")
    elif output:
        shapekit.io.write_field(output, found.coordinates, titles)
    if plot:
        found.plot(plot)
    facts = {"rows": len(found.coordinates), "dimensions": dimensions, "output": output}
    report(as_json, facts, wrote(output, plot))


@structure.command()
def mapper(
    mesh: MeshFile,
    output: Annotated[Path | None, output_option("FILE", "Write the graph as JSON.")] = None,
    values: Annotated[Path | None, option("FILE", "The function: a row for each vertex.")] = None,
    descriptor: Annotated[str | None, option("NAME", "The function: a descriptor.")] = None,
    channel: Annotated[
        list[int] | None, option("N", "Its column, by default 0. Give two for a grid of intervals.")
    ] = None,
    intervals: Annotated[int, option("N", "How many cover the function's range.")] = 12,
    overlap: Annotated[float, option("SHARE", "How much of each lies in the next.")] = 0.35,
    plot: Plot = None,
    settings: Settings = None,
    as_json: Json = False,
) -> None:
    """The Mapper graph of a function on MESH: by default, of the mean geodesic distance."""
    from .mapper import mapper_graph

    if values and descriptor:
        raise shapekit.ShapekitError("give one function: --values or --descriptor")
    check_outputs(output, plot, inputs=[mesh, values])
    shapekit.plugins().configure(settings or [])
    shape, lens = shapekit.load(mesh), None
    if values or descriptor:
        lens = (
            shapekit.io.read_field(values, shape).values
            if values
            else shapekit.describe(shape, descriptor)
        )
        lens = lens.reshape(len(lens), -1)
        if not all(0 <= each < lens.shape[1] for each in channel or ()):
            raise shapekit.ShapekitError(
                f"{values or descriptor}: choose a channel from 0 to {lens.shape[1] - 1}"
            )
        lens = lens[:, channel or [0]]
    graph = mapper_graph(shape, lens, intervals, overlap)
    if output:
        graph.save(output)
    if plot:
        graph.plot(plot)
    facts = {
        "nodes": len(graph.nodes),
        "edges": len(graph.edges),
        "ends": graph.ends,
        "loops": graph.loops,
    }
    counts = ", ".join(f"{name}: {count}" for name, count in facts.items())
    report(as_json, facts, [f"{counts.capitalize()}.", *wrote(output, plot)])


@structure.command()
def conformal(
    mesh: MeshFile,
    output: Annotated[
        Path | None, output_option("FILE", "Write the mesh as it lies on the domain.")
    ] = None,
    plot: Plot = None,
    as_json: Json = False,
) -> None:
    """Map MESH to the disc if it has a boundary, or else to the sphere, keeping its angles."""
    from shapekit.api.loading import writer

    from .conformal import conformal_map

    check_outputs(output, plot, inputs=[mesh])
    if output:
        writer(output)
    found = conformal_map(mesh)
    if output:
        shapekit.save(found.mesh, output)
    if plot:
        found.plot(plot)
    facts = {"domain": found.domain, "angle_error": found.angle_error, "folded": found.folded}
    line = (
        f"On the {found.domain}, angles change by {found.angle_error:.2f} degrees on average, "
        f"and {found.folded:.2%} of the triangles are folded."
    )
    report(as_json, facts, [line, *wrote(output, plot)])
