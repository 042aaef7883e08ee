"""The one exception that bad input raises, and the one warning."""

from collections.abc import Iterator
from contextlib import contextmanager


class ShapekitError(Exception):
    """Bad input. The message names the file or option, the cause and the remedy."""


class PluginWarning(UserWarning):
    """A plugin was left out. The message names it and says why."""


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
