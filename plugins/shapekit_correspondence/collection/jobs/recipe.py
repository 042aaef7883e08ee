"""The matcher, with the plugins and settings around it, in a form that a worker can take on."""

import inspect
import threading
from dataclasses import dataclass, field
from importlib.metadata import version
from typing import Any

import cloudpickle  # type: ignore[import-untyped]

import shapekit
from shapekit.fingerprint import fingerprint
from shapekit.registry import Registry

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
        recipe = cls(fingerprint(matcher), version("shapekit"), parcel)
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
