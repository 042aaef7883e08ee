"""The one model file: arrays as safetensors, and everything else as JSON in its header."""

import json
import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from .cache import cached, content_hash
from .errors import ShapekitError, blaming_the_file
from .files import PathLike, reading, writing

FORMAT, VERSION = "shapekit-model", 1


@dataclass(frozen=True, eq=False, repr=False)
class Model:
    """What training learned. `name` is the component that runs it."""

    name: str
    about: dict[str, Any]
    arrays: dict[str, np.ndarray]
    path: Path | None = None

    def __repr__(self) -> str:
        count = sum(array.size for array in self.arrays.values())
        return f"<Model: {self.name}, {count:,} numbers>"

    @cached
    def hash(self) -> str:
        return content_hash(*(self.arrays[name] for name in sorted(self.arrays)))

    def save(self, path: PathLike) -> None:
        import safetensors.numpy

        header = json.dumps({"version": VERSION, "name": self.name, "about": self.about})
        # safetensors writes an array's memory as it lies, whatever its strides.
        arrays = {name: np.array(array, order="C") for name, array in self.arrays.items()}
        with writing(path) as file:
            file.write(safetensors.numpy.save(arrays, {FORMAT: header}))


def load_model(model: PathLike | Model) -> Model:
    """A saved model. Opening one runs no code."""
    import safetensors

    if isinstance(model, Model):
        return model
    if not isinstance(model, str | os.PathLike):
        raise ShapekitError(f"a model is a path or a Model, not a {type(model).__name__}")
    with (
        reading(model) as path,
        blaming_the_file("a shapekit model"),
        safetensors.safe_open(path, "numpy") as file,
    ):
        if FORMAT not in (file.metadata() or {}):
            raise ShapekitError("it is not a shapekit model; make one with `shapekit train`")
        header, names = json.loads(file.metadata()[FORMAT]), file.keys()
        if header["version"] > VERSION:
            raise ShapekitError(f"it is a version {header['version']} model; upgrade shapekit")
        return Model(header["name"], header["about"], {n: file.get_tensor(n) for n in names}, path)
