"""The hook that this plugin adds. docs/analysis.md has an example."""

from shapekit.hooks import hookspec


@hookspec
def shapekit_global_descriptors() -> list[type]:
    """Components called with a clean `Shape`, returning a (d,) array. They may name a `metric`."""
    raise NotImplementedError
