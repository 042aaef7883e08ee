"""`shapekit action evaluate`, `train` and `predict`."""

import math
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any

import typer

import shapekit
import shapekit_action
from shapekit.cli.common import Json, Settings, flag, option, output_option, progress, report, wrote
from shapekit.files import check_output

Recognizer = Annotated[str, option("NAME", "auto, lie-group, shape-dtw, st-gcn...")]
Subjects = Annotated[
    str | None,
    option(
        "CSV_OR_PATTERN",
        "Who is in each clip: a table of file,subject, or a pattern like 's(\\d+)'.",
    ),
]
JointLayout = Annotated[
    str | None,
    option("NAME_OR_FILE", "What the joints are, where the files do not say.", "--layout"),
]
Fps = Annotated[float | None, option("N", "Frames a second, in place of what the files say.")]


def evaluate(
    dataset: Annotated[
        str, typer.Argument(help="msr-action3d, utkinect, utd-mhad, weizmann... or folder.")
    ],
    folder: Annotated[
        Path | None, typer.Argument(help="Its files, or a subfolder a class.")
    ] = None,
    recognizer: Recognizer = "auto",
    protocol: Annotated[
        str | None, option("NAME", "How to split, if not the standard way.")
    ] = None,
    subjects: Subjects = None,
    layout: JointLayout = None,
    fps: Fps = None,
    output: Annotated[Path | None, output_option("FILE.png", "Plot the confusion matrix.")] = None,
    settings: Settings = None,
    as_json: Json = False,
) -> None:
    """Train and test a recognizer, on different subjects."""
    from ..datasets import DATASETS

    options = _recognizer(recognizer, settings)
    if output:
        from shapekit.viewer.figures import check_plot

        from ..pictures.plots import plot_confusion

        check_plot(output)
    with progress() as step:
        step("Reading the clips")
        if folder is None and dataset.lower() in DATASETS and not Path(dataset).is_dir():
            raise shapekit.ShapekitError(f"give the folder that holds {dataset} too")
        if folder is None or dataset.lower() == "folder":
            found = shapekit_action.load_folder(folder or dataset, subjects, layout, fps)
        elif subjects or layout or fps:
            raise shapekit.ShapekitError(
                f"{dataset} has its own subjects, layout and rate; leave those out"
            )
        else:
            found = shapekit_action.load_dataset(dataset, folder)
        result = shapekit_action.evaluate(found, options, protocol, step)
    width, tested = max(map(len, result.recalls)), int(result.confusion.sum())
    lines = [f"{name:{width}}  {recall:6.1%}" for name, recall in result.recalls.items()]
    lines.append(
        f"{options.name}, {result.protocol}: accuracy {result.accuracy:.1%} in {tested} tests; "
        f"mean recall {result.balanced_accuracy:.1%}.{_caution(found)}"
    )
    if output:
        plot_confusion(result, f"{options.name}, {result.protocol}", output)
    lines += wrote(output)
    facts = {"recognizer": options.name, "tests": tested, "classes": result.classes.tolist()}
    for name in ("protocol", "accuracy", "balanced_accuracy", "recalls", "mistakes", "seconds"):
        facts[name] = getattr(result, name)
    report(as_json, facts | {"confusion": result.confusion.tolist()}, lines)


def train(
    folder: Annotated[Path, typer.Argument(help="A subfolder of clips for each class.")],
    output: Annotated[Path, output_option("MODEL", "The file to write.")],
    recognizer: Recognizer = "auto",
    dataset: Annotated[str | None, option("NAME", "FOLDER holds this public dataset.")] = None,
    subjects: Subjects = None,
    layout: JointLayout = None,
    fps: Fps = None,
    settings: Settings = None,
    as_json: Json = False,
) -> None:
    """Train a recognizer on the clips in FOLDER, and cross-validate it."""
    options = _recognizer(recognizer, settings)
    check_output(output, [subjects, layout])
    with progress() as step:
        step("Reading the clips")
        if dataset:
            found = shapekit_action.load_dataset(dataset, folder)
        else:
            found = shapekit_action.load_folder(folder, subjects, layout, fps)
        if output.exists():
            check_output(
                output, [p for p in folder.rglob("*") if len(p.relative_to(folder).parts) > 1]
            )
        checkpoint = Path(f"{output}.checkpoint")
        model = shapekit_action.ActionModel(options)
        model.fit(found.clips, found.labels, found.subjects, _worded(step), checkpoint)
    model.save(output)
    checkpoint.unlink(missing_ok=True)
    lines = [
        f"Wrote {output}: {options.name}, {len(found.clips)} clips, {len(model.classes_)} classes.",
        f"Cross-validated accuracy: {model.accuracy_:.1%}.{_caution(found)}"
        if not math.isnan(model.accuracy_)
        else "With too few clips to cross-validate, its probabilities are uncalibrated.",
    ]
    facts = {"output": output, "recognizer": options.name, "clips": len(found.clips)}
    report(
        as_json, facts | {"classes": model.classes_.tolist(), "accuracy": model.accuracy_}, lines
    )


def predict(
    model: Annotated[Path, typer.Argument(help="From `shapekit action train`.")],
    clips: Annotated[
        list[Path], typer.Argument(metavar="CLIP...", help="Files, or folders of frames.")
    ],
    timeline: Annotated[bool, flag("--timeline", "Find each action in a long recording.")] = False,
    together: Annotated[bool, flag("--together", "The CLIPs are forms of one recording.")] = False,
    layout: JointLayout = None,
    fps: Fps = None,
    output: Annotated[Path | None, output_option("FILE.csv", "Also write a table.")] = None,
    as_json: Json = False,
) -> None:
    """Name the action in each CLIP."""
    if output:
        check_output(output, [model, layout, *clips])
    fitted = shapekit_action.load_action_model(model)
    rows = list[dict[str, Any]]()
    lines = []
    table: list[list[Any]] = [["file", *["start", "stop"] * timeline, "label", "probability"]]
    with progress() as step:
        for given in [tuple(clips)] if together else clips:
            clip = shapekit_action.load_clip(given, layout, fps)
            step(f"Recognising {clip.name}")
            chances = dict(
                zip(fitted.classes_.tolist(), fitted.predict_proba([clip])[0].tolist(), strict=True)
            )
            label = max(chances, key=chances.__getitem__)
            rows.append({"file": clip.name, "label": label, "probability": chances[label]})
            rows[-1]["probabilities"] = chances
            if not timeline:
                table.append([clip.name, label, chances[label]])
                lines.append(f"{clip.name}: {label} ({chances[label]:.0%})")
                continue
            spans = shapekit_action.timeline(fitted, clip)
            rows[-1]["timeline"] = [span._asdict() for span in spans]
            table += [[clip.name, *span] for span in spans]
            lines.append(f"{clip.name}:{'' if spans else ' no action is recognised'}")
            lines += [f"  frames {a} to {b - 1}: {name} ({sure:.0%})" for a, b, name, sure in spans]
    if output:
        shapekit.io.write_table(output, table, ",")
    report(as_json, rows, lines)


def _recognizer(name: str, settings: list[str] | None) -> Any:
    shapekit.plugins().configure(settings or [])
    return shapekit.plugins().create("recognizer", name)


def _caution(found: Any) -> str:
    if found.subjects is not None and len(set(found.subjects)) > 1:
        return ""
    return " One person's clips may be on both sides, which flatters it; give --subjects."


def _worded(step: Callable[[str], object]) -> Callable[[Any], object]:
    return lambda s: step(
        s if isinstance(s, str) else f"Epoch {s.epoch} of {s.epochs}: loss {s.loss:.3f}"
    )
