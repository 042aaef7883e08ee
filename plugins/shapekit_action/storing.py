"""An `ActionModel` in the one model file."""

import dataclasses
from typing import Any

import numpy as np

import shapekit
from shapekit import ShapekitError
from shapekit.errors import blaming_the_file, naming
from shapekit.files import PathLike
from shapekit.options import name_of, option_names

from .model import ActionModel
from .reader import CHARTS, Example, Reader
from .skeletons.layout import Layout

VERSION = 1  # of the arrays' meaning


def as_model(model: ActionModel) -> shapekit.Model:
    name, reader = name_of(model.options_), model.reader_
    arrays, charts = dict[str, np.ndarray](), dict[str, dict[str, Any]]()
    for kind, chart in reader.charts.items():
        if not hasattr(model.estimators_[kind], "state_"):
            raise ShapekitError(
                f"{name} cannot be saved; keep what it learns as arrays in `state_`"
            )
        fields = dataclasses.asdict(chart)
        charts[kind] = {k: v for k, v in fields.items() if not isinstance(v, np.ndarray)}
        arrays |= {f"{kind}/chart/{k}": v for k, v in fields.items() if k not in charts[kind]}
        arrays |= {f"{kind}/state/{k}": v for k, v in model.estimators_[kind].state_.items()}
        arrays[f"{kind}/examples"] = np.array([each.frames[kind] for each in model.examples_])
    if reader.creature:
        arrays |= {
            "creature/vertices": reader.creature.vertices,
            "creature/faces": reader.creature.faces,
        }
    about = {
        "action": VERSION,
        "options": {key: getattr(model.options_, key) for key in option_names(model.options_)},
        "classes": model.classes_.tolist(),
        "charts": charts,
        "sharpness": model.sharpness_,
        "says": model.says_,
        "accuracy": model.accuracy_,
        "examples": [each[:3] for each in model.examples_],
    }
    return shapekit.Model(name, about, arrays)


def load_action_model(path: PathLike, layout: Any = None, fps: float | None = None) -> ActionModel:
    """`layout` and `fps` are those of the clips that it will be given."""
    stored = shapekit.load_model(path)
    if stored.about.get("action", 0) != VERSION:
        remedy = "upgrade shapekit" if "action" in stored.about else "use `shapekit action train`"
        raise ShapekitError(f"{path}: it is not an action model that can be read here; {remedy}")
    with naming(path), blaming_the_file("an action model"):
        options = shapekit.plugins().create("recognizer", stored.name, **stored.about["options"])
        return restored(stored, ActionModel(options, layout, fps))


def restored(stored: shapekit.Model, model: ActionModel) -> ActionModel:
    """`model`, whose recognizer is an instance, with all that was learned."""

    def under(prefix: str) -> dict[str, Any]:
        return {k.removeprefix(prefix): v for k, v in stored.arrays.items() if k.startswith(prefix)}

    about, options, charts = stored.about, model.recognizer, {}
    model.options_, model.classes_, model.estimators_ = options, np.array(about["classes"]), {}
    model.says_ = about["says"]
    model.sharpness_, model.accuracy_ = about["sharpness"], about["accuracy"]
    for kind, fields in about["charts"].items():
        if own := fields.get("layout"):
            fields = fields | {
                "layout": Layout(own["name"], tuple(own["joints"]), tuple(own["parents"]))
            }
        charts[kind] = CHARTS[kind](**fields, **under(f"{kind}/chart/"))
        estimator = model.estimators_[kind] = options()
        estimator.classes_, estimator.state_ = (
            np.arange(len(model.classes_)),
            under(f"{kind}/state/"),
        )
    creature = under("creature/")
    model.reader_ = Reader(charts, shapekit.Shape(**creature) if creature else None)
    model.examples_ = [
        Example(
            name, number, seconds, {kind: stored.arrays[f"{kind}/examples"][at] for kind in charts}
        )
        for at, (name, number, seconds) in enumerate(about["examples"])
    ]
    return model
