"""What every learned descriptor shares: a model to run, and the proxy that it runs on."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np

import shapekit
from shapekit import maps
from shapekit.options import check_options, option_names, require_at_least

if TYPE_CHECKING:
    from .lesson import Lesson
    from .plan import Plan

Operators = dict[str, np.ndarray]


@dataclass(frozen=True)
class Learned:
    """A descriptor that `shapekit train` fits. With a `model`, its other options are the model's.

    It runs on a proxy of at most `vertices` vertices, so a mesh's resolution hardly matters.
    """

    name: ClassVar[str]
    invariant_to = ("rigid motion", "scale")
    tasks: ClassVar[tuple[str, ...]]
    model: str | Any = None
    vertices: int = 3000
    eigenfunctions: int = 100

    def __post_init__(self) -> None:
        require_at_least(self, vertices=700, eigenfunctions=16)
        if self.model is not None:
            model = shapekit.load_model(self.model)
            if model.name != self.name:
                raise shapekit.ShapekitError(
                    f"{model.path or 'the model'}: it was trained as {model.name}, "
                    f"not as {self.name}; use that name"
                )
            check_options(self, model.about["options"])
            vars(self).update(model.about["options"], model=model)

    def operators(self, proxy: maps.Proxy) -> Operators:
        """What it needs of a mesh, with (n, c) `inputs` and (n,) `areas` among them."""
        raise NotImplementedError

    def fit(self, lesson: Lesson, plan: Plan) -> shapekit.Model:
        raise NotImplementedError

    def outputs(self, operators: Operators) -> np.ndarray:
        """(n, d) values of the trained model."""
        raise NotImplementedError

    def __call__(self, shape: shapekit.Shape) -> np.ndarray:
        self.trained  # noqa: B018  (fails before any long work)
        proxy = self.prepare(shape)
        return proxy.lift(self.outputs(self.operators(proxy)))

    def prepare(self, shape: shapekit.Shape) -> maps.Proxy:
        return maps.prepare(shape, self.vertices, self.eigenfunctions)

    @property
    def trained(self) -> shapekit.Model:
        if not isinstance(self.model, shapekit.Model):
            raise shapekit.ShapekitError(
                f"{self.name} needs a model; make one with `shapekit train {self.name} FOLDER "
                "-o MODEL`, and give it as --model or model="
            )
        return self.model

    @property
    def options(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in option_names(self) if name != "model"}

    def as_model(self, lesson: Lesson, arrays: Operators, **facts: Any) -> shapekit.Model:
        about = {"task": lesson.task, "labels": lesson.labels, "options": self.options}
        return shapekit.Model(self.name, about | facts, arrays)
