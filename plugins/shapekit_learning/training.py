"""Train a learned descriptor or a network on a folder."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

import shapekit
from shapekit.errors import blaming_the_plugin
from shapekit.extras import require_extra
from shapekit.files import PathLike, check_output
from shapekit.options import name_of
from shapekit_datasets import load_dataset

from .examples import make_lesson, natural_task
from .learned import Learned
from .network import Network
from .plan import Plan, Status


def train(
    method: Any,
    folder: Any,
    output: PathLike | None = None,
    *,
    task: str | None = None,
    epochs: int | None = None,
    seed: int = 0,
    progress: Callable[[str | Status], object] = str,
    **options: Any,
) -> shapekit.Model:
    """The model that `method` learns from a folder or a `Dataset`, its test shapes left out.

    With an `output`, it is saved there, and a run that was stopped resumes. `progress` is given
    the name of each step of the preparation, and then a `Status` for each batch.
    """
    learner = _learner(method, options)
    if seed < 0 or (epochs is not None and epochs < 1):
        raise shapekit.ShapekitError("ask for 1 or more epochs, and a seed of 0 or more")
    if task is not None and task not in learner.tasks:
        choices = ", ".join(learner.tasks)
        raise shapekit.ShapekitError(f"{learner.name} has no task {task!r}; choose from {choices}")
    dataset = load_dataset(folder)
    if output:
        check_output(output, [path for s in dataset.specimens for path in (s.path, s.labels)])
    if task is None:
        task = natural_task(dataset) if natural_task(dataset) in learner.tasks else learner.tasks[0]
    checkpoint = Path(f"{output}.checkpoint") if output else None
    with blaming_the_plugin(learner.name):
        lesson, facts = make_lesson(learner, dataset, task, seed, progress)
        model = learner.fit(lesson, Plan(epochs, seed, checkpoint, progress))
    counts = {"training_shapes": len(lesson.training), "validation_shapes": len(lesson.validation)}
    model = replace(
        model, about=model.about | facts | counts, path=Path(output) if output else None
    )
    if output and checkpoint:
        model.save(output)
        checkpoint.unlink(missing_ok=True)
    return model


def _learner(method: Any, options: dict[str, Any]) -> Learned:
    known = shapekit.plugins().components("descriptor")
    able = [name for name, kind in known.items() if hasattr(kind, "fit")]
    if isinstance(method, str) and method.lower() not in map(str.lower, able):
        raise shapekit.ShapekitError(f"{method!r} cannot be trained; choose from {', '.join(able)}")
    learner = shapekit.plugins().create("descriptor", method, **options)
    if not isinstance(learner, Learned) or learner.model is not None:
        raise shapekit.ShapekitError(f"{name_of(learner)}: give a learned method with no model yet")
    if isinstance(learner, Network):
        require_extra("learn", f"training {learner.name}")
    return learner
