"""Find plugins, and build their components by name."""

import dataclasses
import importlib
import importlib.metadata
import importlib.util
import sys
import warnings
from collections.abc import Callable, Iterable
from functools import cache
from typing import Any

import pluggy

from . import hooks
from .errors import PluginWarning, ShapekitError
from .files import PathLike, reading
from .options import check_options, name_of, option_names, parse_option


class Registry:
    """The installed plugins, those added since, and the options set on the command line."""

    def __init__(self) -> None:
        self.manager = pluggy.PluginManager("shapekit")
        self.manager.add_hookspecs(hooks)
        self.settings: dict[type, dict[str, Any]] = {}
        self.problems: list[str] = []
        self._found: dict[str, dict[str, tuple[Any, str]]] = {}
        self.register(importlib.import_module("shapekit.io.formats"), "shapekit")
        points = importlib.metadata.entry_points(group="shapekit")
        # Ours come first, so that a stranger's reuse of a name is the one left out.
        for point in sorted(points, key=lambda p: (p.dist and p.dist.name != "shapekit", p.name)):
            try:
                self.register(point.load(), point.name)
            except (Exception, SystemExit) as error:
                self._report(point.name, f"failed to load ({type(error).__name__}: {error})")

    def register(self, plugin: object, name: str) -> None:
        """Add a module or object that has `@hookimpl` functions, and any `hookspecs` of its own."""
        if specifications := getattr(plugin, "hookspecs", None):
            self.manager.add_hookspecs(specifications)
        self.manager.register(plugin, name)
        self._found.clear()

    def load_file(self, path: PathLike) -> None:
        """Add a Python file as a plugin."""
        with reading(path) as file:
            name = f"shapekit_plugin_{len(self.manager.get_plugins())}_{file.stem}"
            spec = importlib.util.spec_from_file_location(name, file)
            if not spec or not spec.loader:
                raise ShapekitError("a plugin must be a .py file")
            if self.manager.has_plugin(str(file.resolve())):
                return
            module = sys.modules[name] = importlib.util.module_from_spec(spec)
            try:
                spec.loader.exec_module(module)
                self.register(module, str(file.resolve()))
            except Exception as error:
                cause = f"{type(error).__name__}: {error}"
                raise ShapekitError(f"the plugin failed to load ({cause}); mend it") from error
            if not any(hook.spec for hook in self.manager.get_hookcallers(module) or ()):
                raise ShapekitError("it implements no hook; see docs/plugins.md for their names")

    @property
    def kinds(self) -> list[str]:
        """What the hooks provide, apart from commands: "descriptor", "matcher" and so on."""
        hooks = (name for name, hook in vars(self.manager.hook).items() if hook.spec)
        return [
            name.removeprefix("shapekit_")[:-1] for name in hooks if name != "shapekit_commands"
        ]

    def provided(self, kind: str) -> dict[str, tuple[Any, str]]:
        """By name, what the hook `shapekit_<kind>s` returns, and the plugin that it came from."""
        if kind not in self._found:
            found: dict[str, tuple[Any, str]] = {}
            for hook in getattr(self.manager.hook, f"shapekit_{kind}s").get_hookimpls():
                for name, item in self._named(hook.function, hook.plugin_name, kind):
                    if name in found:
                        taken = f"reuses the {kind} name {name!r} of {found[name][1]}"
                        self._report(hook.plugin_name, taken)
                    found.setdefault(name, (item, hook.plugin_name))
            self._found[kind] = found
        return self._found[kind]

    def components(self, kind: str) -> dict[str, Any]:
        return {name: item for name, (item, _) in self.provided(kind).items()}

    def create(self, kind: str, component: Any, **options: Any) -> Any:
        """A component from its name, its class or an instance, with these options changed."""
        if isinstance(component, str):
            known = self.components(kind)
            spelled = {name.lower(): name for name in known}.get(component.lower())
            if component not in known and not spelled:
                raise ShapekitError(f"no {kind} is named {component!r}; choose from {_list(known)}")
            component = known.get(component) or known[str(spelled)]
            options = self.settings.get(component, {}) | options
        if not callable(component):
            raise ShapekitError(f"give a {kind}'s name or an instance of one, not {component!r}")
        check_options(component, options, self.components(kind).values())
        if isinstance(component, type):
            try:
                return component(**options)
            except TypeError as error:
                raise ShapekitError(f"{name_of(component)}: {error}; set that option") from error
        return dataclasses.replace(component, **options) if options else component

    def configure(self, assignments: Iterable[str]) -> None:
        """Set components' options from texts of the form `name.option=value`."""
        known = [item for kind in self.kinds for item in self.components(kind).values()]
        for assignment in assignments:
            key, equals, text = assignment.partition("=")
            name, _, option = key.strip().rpartition(".")
            if not equals or not name:
                raise ShapekitError(f"--set {assignment}: write it as name.option=value")
            if not (named := [item for item in known if item.name == name]):
                choices = _list({item.name for item in known if option_names(item)})
                raise ShapekitError(f"--set {assignment}: {name!r} is not one of {choices}")
            option = option.replace("-", "_")
            for item in [item for item in named if option in option_names(item)] or named:
                value = parse_option(item, option, text.strip())
                self.settings.setdefault(item, {})[option] = value

    def _named(self, hook: Callable[[], Any], plugin: str, kind: str) -> list[tuple[str, Any]]:
        try:
            if kind == "command":
                return [(_command_name(item), item) for item in hook()]
            return [(item.name, item) for item in hook()]
        except Exception as error:
            self._report(plugin, f"failed to list its {kind}s ({type(error).__name__}: {error})")
            return []

    def _report(self, plugin: str, problem: str) -> None:
        message = f"plugin {plugin} {problem}; that part is left out"
        if message not in self.problems:
            self.problems.append(message)
            warnings.warn(message, PluginWarning, stacklevel=2)


@cache
def plugins() -> Registry:
    """This process's registry."""
    return Registry()


def _command_name(command: Any) -> str:
    """A function's name, or that of a `typer.Typer` group."""
    return command.info.name if hasattr(command, "info") else command.__name__.replace("_", "-")


def _list(names: Iterable[str]) -> str:
    return ", ".join(sorted(names))
