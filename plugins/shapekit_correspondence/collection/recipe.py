"""The matcher, with the plugins and settings around it, in a form that a worker can take on."""

import hashlib
import inspect
import os
import threading
from dataclasses import dataclass, field
from importlib.metadata import version
from pathlib import Path
from typing import Any

import cloudpickle  # type: ignore[import-untyped]

import shapekit
from shapekit.options import name_of, option_names
from shapekit.registry import Registry
from shapekit_datasets.benchmarking.entrants import parts_of

from .work import digest_of

_lock = threading.Lock()
_adopted: dict[str, Any] = {}


@dataclass(frozen=True)
class Recipe:
    """`key` changes with any option, model or code that a result may depend on."""

    key: str
    version: str
    parcel: bytes = field(repr=False)

    @classmethod
    def of(cls, matcher: Any) -> "Recipe":
        registry, installed = shapekit.plugins(), Registry().manager
        added = {
            name: plugin
            for name, plugin in registry.manager.list_name_plugin()
            if not installed.has_plugin(name) and name != "shapekit-cli"
        }
        for plugin in filter(inspect.ismodule, added.values()):
            cloudpickle.register_pickle_by_value(plugin)  # a worker cannot import a loose file
        try:
            parcel = cloudpickle.dumps((matcher, added, registry.settings))
        except Exception as error:
            raise shapekit.ShapekitError(
                f"the matcher or a plugin cannot be sent to a worker ({error}); make what it "
                "holds inside its __call__"
            ) from error
        recipe = cls(_identity(matcher), version("shapekit"), parcel)
        _adopted.clear()
        _adopted[recipe.key] = matcher
        return recipe

    def adopt(self) -> Any:
        """Give this process the plugins and settings, unless it has them. Returns the matcher."""
        with _lock:
            if self.key not in _adopted:
                if (own := version("shapekit")) != self.version:
                    raise shapekit.ShapekitError(
                        f"a worker has shapekit {own}; install {self.version} on every worker"
                    )
                shapekit.plugins.cache_clear()
                matcher, added, shapekit.plugins().settings = cloudpickle.loads(self.parcel)
                for name, plugin in added.items():
                    shapekit.plugins().register(plugin, name)
                _adopted.clear()
                _adopted[self.key] = matcher
            return _adopted[self.key]


def _identity(matcher: Any) -> str:
    registry = shapekit.plugins()
    kinds = (registry.components(kind).values() for kind in ("proposal", "descriptor"))
    parts = [*parts_of(matcher), *(each for kind in kinds for each in kind)]
    values = [getattr(part, name) for part in parts_of(matcher) for name in option_names(part)]
    values += [value for options in registry.settings.values() for value in options.values()]
    files = {Path(v) for v in values if isinstance(v, str | Path) and os.path.isfile(v)}  # noqa: PTH113
    files |= {Path(f) for p in parts if (f := getattr(inspect.getmodule(p), "__file__", None))}
    for package in (Path(shapekit.__file__).parent, Path(__file__).parent.parent):
        files |= {*package.rglob("*.py"), *package.rglob("*.model")}
    settings = sorted(f"{name_of(kind)} {options}" for kind, options in registry.settings.items())
    texts = [
        *map(_text, parts + values),
        *settings,
        *sorted(digest_of(f) for f in files if f.is_file()),
    ]
    return hashlib.sha256(ascii(texts).encode()).hexdigest()


def _text(part: Any) -> str:
    """In full: `repr` would abridge an array, and leave out code that lies in no file."""
    if isinstance(part, shapekit.Model):
        return part.hash
    if hasattr(part, "tolist"):
        return repr(part.tolist())
    code = getattr(part.__call__ if callable(part) else None, "__code__", None)
    text = getattr(part, "name", "") if isinstance(part, type) else repr(part)
    constants = [each for each in code.co_consts if isinstance(each, float | int)] if code else []
    return f"{text} {code and (code.co_code, code.co_names)} {constants}"
