"""Hashes that tell whether a stored result is still what a component would give."""

import hashlib
import inspect
import os
import sys
from pathlib import Path
from types import ModuleType
from typing import Any

from .models import Model
from .options import name_of, option_names
from .registry import plugins


def digest_of(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def digest(*parts: object) -> str:
    return hashlib.sha256(ascii(parts).encode()).hexdigest()[:32]


def fingerprint(component: Any) -> str:
    """It changes with any option, model or code that the component may depend on."""
    registry, own = plugins(), parts_of(component)
    kinds = (registry.components(kind).values() for kind in ("proposal", "descriptor"))
    parts = [*own, *(each for kind in kinds for each in kind)]
    values = [getattr(part, name) for part in own for name in option_names(part)]
    values += [value for options in registry.settings.values() for value in options.values()]
    files = {Path(v) for v in values if isinstance(v, str | Path) and os.path.isfile(v)}  # noqa: PTH113
    files = files.union(*map(_sources, {inspect.getmodule(part) for part in (*parts, Model)}))
    settings = sorted(f"{name_of(kind)} {options}" for kind, options in registry.settings.items())
    contents = sorted(digest_of(file) for file in files if file.is_file())
    return digest(*map(_text, parts + values), *settings, *contents)


def parts_of(component: Any) -> list[Any]:
    """It, and the descriptor and model that it uses."""
    inner = [getattr(component, name, None) for name in ("descriptor", "model")]
    if isinstance(inner[0], str):
        inner[0] = plugins().create("descriptor", inner[0])
    return [component, *(part for each in inner if each is not None for part in parts_of(each))]


def _sources(module: ModuleType | None) -> list[Path]:
    """Its file; or in one of shapekit's own packages, all the code and models."""
    package = getattr(module, "__name__", "").partition(".")[0]
    if package.startswith("shapekit") and hasattr(sys.modules.get(package), "__path__"):
        folder = Path(sys.modules[package].__path__[0])
        return [*folder.rglob("*.py"), *folder.rglob("*.model")]
    return [Path(getattr(module, "__file__", None) or ".")]


def _text(part: Any) -> str:
    """In full: `repr` would abridge an array, and leave out code that lies in no file."""
    if isinstance(part, Model):
        return part.hash
    if hasattr(part, "tolist"):
        return repr(part.tolist())
    code = getattr(part.__call__ if callable(part) else None, "__code__", None)
    text = getattr(part, "name", "") if isinstance(part, type) else repr(part)
    constants = [each for each in code.co_consts if isinstance(each, float | int)] if code else []
    return f"{text} {code and (code.co_code, code.co_names)} {constants}"
