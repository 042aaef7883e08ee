"""Write a new plugin package. `plugins/example` is what this writes for the name `height`."""

import re
from pathlib import Path
from string import Template

from .errors import ShapekitError
from .files import writing
from .registry import plugins

_FILES = {
    "pyproject.toml": """\
[build-system]
requires = ["hatchling"]
build-backend = "hatchling.build"

[project]
name = "shapekit-$name"
version = "0.1.0"
description = "The $name descriptor, for shapekit."
dependencies = ["numpy", "shapekit"]

[project.entry-points.shapekit]
$name = "$module"

[tool.hatch.build.targets.wheel]
only-include = ["$module.py"]

[tool.pytest.ini_options]
pythonpath = ["."]
""",
    "$module.py": '''\
"""A descriptor for shapekit."""

from dataclasses import dataclass

import numpy as np

import shapekit


@dataclass(frozen=True)
class $cls:
    """Height above the shape's lowest point."""

    name = "$name"
    invariant_to = ()  # the test also checks "rigid motion" and "scale", if they are listed
    axis: int = 1

    def __call__(self, shape: shapekit.Shape) -> np.ndarray:
        heights = shape.vertices[:, [self.axis]]
        return heights - heights.min()


@shapekit.hookimpl
def shapekit_descriptors() -> list[type]:
    return [$cls]
''',
    "test_$module.py": """\
from $module import $cls

from shapekit.testing import check_descriptor


def test_conforms():
    check_descriptor($cls)
""",
}


def write_package(name: str, folder: Path) -> list[Path]:
    if not re.fullmatch(r"[A-Za-z][A-Za-z0-9]*([-_][A-Za-z0-9]+)*", name):
        raise ShapekitError(f"{name!r} is no name for a package; use letters, digits and hyphens")
    words = re.split("[-_]", name.lower().removeprefix("shapekit-").removeprefix("shapekit_"))
    fields = {"name": name, "module": "_".join(["shapekit", *words])}
    fields["cls"] = "".join(word.capitalize() for word in words) + "Descriptor"
    taken = {
        plugin.__name__ for plugin in plugins().manager.get_plugins() if hasattr(plugin, "__name__")
    }
    if name in plugins().components("descriptor") or fields["module"] in taken:
        raise ShapekitError(f"the name {name!r} is taken by an installed plugin; choose another")
    if folder.exists() and not (folder.is_dir() and not any(folder.iterdir())):
        raise ShapekitError(f"{folder}: it exists already; choose another folder with -o")
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise ShapekitError(
            f"{folder}: cannot be made ({error.strerror}); choose another"
        ) from error
    paths = [folder / Template(file).substitute(fields) for file in _FILES]
    for path, text in zip(paths, _FILES.values(), strict=True):
        with writing(path) as file:
            file.write(Template(text).substitute(fields).encode())
    return paths
