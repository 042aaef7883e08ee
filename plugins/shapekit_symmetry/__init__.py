"""The default symmetry detector, and the command."""

import shapekit

from .cli import symmetry
from .self_match import SelfMatch


@shapekit.hookimpl
def shapekit_detectors() -> list[type]:
    return [SelfMatch]


@shapekit.hookimpl
def shapekit_commands() -> list:
    return [symmetry]
