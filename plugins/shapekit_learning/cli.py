"""`shapekit train` and `shapekit predict`."""

import sys
from pathlib import Path
from typing import Annotated, Any

import typer

import shapekit
from shapekit.cli.common import Json, Settings, option, output_option, progress, report
from shapekit.files import check_output, output_folder

from .plan import Status

ERRORS = {"labels": "% of the area mislabelled", "classes": "% of shapes misclassified"}


def train(
    name: Annotated[str, typer.Argument(help="diffusion-net, monet, learned-spectral...")],
    folder: Annotated[Path, typer.Argument(help="A known dataset, or your own meshes.")],
    output: Annotated[Path, output_option("MODEL", "The file to write.")],
    task: Annotated[
        str | None,
        option("NAME", "correspondence, descriptor, labels or classes, if not as found."),
    ] = None,
    epochs: Annotated[int | None, option("N", "Passes over the training shapes.")] = None,
    seed: Annotated[int, option("N", "Another start, and another validation split.")] = 0,
    settings: Settings = None,
    as_json: Json = False,
) -> None:
    """Train NAME on the meshes in FOLDER. Run it again to resume after a stop."""
    from . import training

    shapekit.plugins().configure(settings or [])
    with progress() as step:

        def show(status: str | Status) -> None:
            if isinstance(status, str):
                return step(status)
            line = f"Epoch {status.epoch} of {status.epochs}: loss {status.loss:.3f}"
            if status.validation is not None:
                print(f"{line}, validation error {status.validation:.2f}", file=sys.stderr)
            return step(f"{line} ({status.done:.0%} done)")

        model = training.train(
            name, folder, output, task=task, epochs=epochs, seed=seed, progress=show
        )
    facts = {key: value for key, value in model.about.items() if key != "seen"}
    source = ", from the default matcher's maps" if facts["self_taught"] else ""
    unit = ERRORS.get(facts["task"], " hundredths of the root of the area")
    lines = [
        f"Wrote {output}: {model.name} for {facts['task']}, trained on "
        f"{facts['training_shapes']} shapes of {folder}{source}.",
        f"Error on the {facts['validation_shapes']} held out: "
        f"{facts['validation_error']:.2f}{unit}.",
    ]
    report(as_json, {"output": output, "name": model.name} | facts, lines)


def predict(
    model: Annotated[Path, typer.Argument(help="A model of labels or of classes.")],
    meshes: Annotated[list[Path], typer.Argument(metavar="MESH...")],
    output: Annotated[
        Path | None,
        output_option("PATH", "A table of classes; one mesh's labels; a folder for more."),
    ] = None,
    as_json: Json = False,
) -> None:
    """Give each MESH its class, or a label for each vertex."""
    from . import predicting

    network, inputs = predicting.predictor(model), [model, *meshes]
    per_vertex = network.trained.about["task"] == "labels"
    files = _label_files(meshes, output) if per_vertex else [output] if output else []
    for path in files:
        check_output(path, inputs)
    rows: list[dict[str, Any]] = []
    with progress() as step:
        for number, mesh in enumerate(meshes):
            step(f"Predicting for {mesh}")
            found = predicting.predict(network, mesh)
            if per_vertex:
                shapekit.io.write_field(files[number], found.label)
                rows.append({"file": mesh, "output": files[number]})
            else:
                rows.append({"file": mesh, "label": found.label, "probability": found.probability})
    if per_vertex:
        lines = [
            f"Wrote {row['output']}: a label for each vertex of {row['file']}." for row in rows
        ]
    else:
        lines = [f"{row['file']}: {row['label']} ({row['probability']:.0%})" for row in rows]
        if output:
            table = [[str(row["file"]), row["label"], row["probability"]] for row in rows]
            shapekit.io.write_table(output, [list(rows[0]), *table])
    report(as_json, rows, lines)


def _label_files(meshes: list[Path], output: Path | None) -> list[Path]:
    if output is None:
        raise shapekit.ShapekitError("say where to write the labels: -o labels.txt, or a folder")
    if len(meshes) == 1 and not output.is_dir():
        return [output]
    stems = [mesh.stem.lower() for mesh in meshes]
    for mesh in (mesh for mesh in meshes if stems.count(mesh.stem.lower()) > 1):
        raise shapekit.ShapekitError(f"two meshes are named {mesh.stem}; predict them one by one")
    return [output_folder(output) / f"{mesh.stem}.txt" for mesh in meshes]
