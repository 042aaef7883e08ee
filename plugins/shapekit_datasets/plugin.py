"""What this plugin registers."""

import shapekit


@shapekit.hookimpl
def shapekit_datasets() -> list[type]:
    from . import own, published

    return [*published.DATASETS, own.Folder]


@shapekit.hookimpl
def shapekit_commands() -> list:
    from .cli import benchmark

    return [benchmark]
