"""The hooks that plugins implement. docs/plugins.md has an example of each.

A component is a frozen dataclass with a class attribute `name`. Its fields are its options and
its docstring is its help. Heavy imports wait inside `__call__`.
"""

from collections.abc import Callable

import pluggy

hookspec = pluggy.HookspecMarker("shapekit")
hookimpl = pluggy.HookimplMarker("shapekit")


@hookspec
def shapekit_descriptors() -> list[type]:
    """Components called with a clean `Shape`, returning an (n, d) array."""
    raise NotImplementedError


@hookspec
def shapekit_matchers() -> list[type]:
    """Components called with a `Pair`, returning a `ProxyMap` or (n,) target vertices."""
    raise NotImplementedError


@hookspec
def shapekit_proposals() -> list[type]:
    """Components called with a `Pair`, returning rough `ProxyMap`s for `auto` to choose among."""
    raise NotImplementedError


@hookspec
def shapekit_detectors() -> list[type]:
    """Components called with the `Pair` of a shape and itself, returning its symmetries' maps."""
    raise NotImplementedError


@hookspec
def shapekit_networks() -> list[type]:
    """Subclasses of `shapekit_learning.Network`, for `shapekit train`. Each is a descriptor too."""
    raise NotImplementedError


@hookspec
def shapekit_datasets() -> list[type]:
    """Components called with a folder, returning a `shapekit_datasets.Dataset`."""
    raise NotImplementedError


@hookspec
def shapekit_formats() -> list[type]:
    """Components with `suffixes`, called with a `Path`, returning a `Shape`. May `write`."""
    raise NotImplementedError


@hookspec
def shapekit_commands() -> list[Callable[..., None]]:
    """Functions that Typer turns into commands, or named `typer.Typer` groups of them."""
    raise NotImplementedError
