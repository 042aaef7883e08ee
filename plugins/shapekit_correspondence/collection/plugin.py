"""What this plugin registers."""

import shapekit


@shapekit.hookimpl
def shapekit_commands() -> list:
    from .cli import match_all

    return [match_all]
