"""The one exception that bad input raises, and the one warning."""

import traceback
from collections.abc import Iterator
from contextlib import contextmanager


class ShapekitError(Exception):
    """Bad input. The message names the file or option, the cause and the remedy."""


class PluginWarning(UserWarning):
    """A plugin was left out. The message names it and says why."""


@contextmanager
def naming(subject: object) -> Iterator[None]:
    """Start the message of any error within with what it is about."""
    try:
        yield
    except ShapekitError as error:
        raise ShapekitError(f"{subject}: {error}") from error


@contextmanager
def blaming_the_file(kind: str) -> Iterator[None]:
    """Around a library's reader, which may raise anything at a damaged file."""
    try:
        yield
    except (ShapekitError, FileNotFoundError, PermissionError):
        raise
    except Exception as error:
        cause = " ".join(str(error).split())[:200] or type(error).__name__
        raise ShapekitError(f"cannot be read as {kind}: {cause}; save or copy it again") from error


@contextmanager
def blaming_the_plugin(component: str) -> Iterator[None]:
    """Around a call of a component, so that a fault in it is reported under its name."""
    try:
        yield
    except (ShapekitError, MemoryError):
        raise
    except Exception as error:
        frames = traceback.extract_tb(error.__traceback__)[1:]
        frame = frames[min(1, len(frames) - 1)]  # the component's own, below its caller's
        cause = f"{type(error).__name__}: {error} ({frame.filename}, line {frame.lineno})"
        raise ShapekitError(f"{component} failed with {cause}") from error
