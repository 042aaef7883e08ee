"""What this plugin registers, and the hook that it adds."""

import shapekit
from shapekit.hooks import hookspec


class hookspecs:
    @staticmethod
    @hookspec
    def shapekit_recognizers() -> list[type]:
        """Components called with nothing, returning an estimator of `Trajectory`s."""
        raise NotImplementedError


@shapekit.hookimpl
def shapekit_recognizers() -> list[type]:
    from .recognizers.options import RECOGNIZERS

    return RECOGNIZERS


@shapekit.hookimpl
def shapekit_commands() -> list:
    from .commands import action

    return [action]
