"""Open users' files with clear errors, and write outputs whole or not at all."""

import os
import secrets
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from .errors import ShapekitError

PathLike = str | os.PathLike[str]


@contextmanager
def reading(path: PathLike) -> Iterator[Path]:
    """Check that there is something to read, and put the file's name on any error within."""
    path = Path(path)
    try:
        if path.is_dir():
            raise ShapekitError("this is a folder; give a file in it")
        if path.stat().st_size == 0 and path.is_file():
            raise ShapekitError("the file is empty; save or copy it again")
        yield path
    except ShapekitError as error:
        raise ShapekitError(f"{path}: {error}") from error
    except FileNotFoundError as error:
        raise ShapekitError(f"{error.filename or path}: no such file; check the path") from error
    except OSError as error:
        raise ShapekitError(f"{path}: cannot be read ({error.strerror or error})") from error


@contextmanager
def writing(path: PathLike) -> Iterator[BinaryIO]:
    """A file that replaces `path` once the block has ended without an error."""
    try:
        if Path(path).is_char_device() or Path(path).is_fifo():  # /dev/stdout is not replaced
            with Path(path).open("wb") as stream:
                yield stream
            return
        final = Path(path).resolve()
        partial = final.with_name(f".{secrets.token_hex(8)}.partial")
        try:
            with partial.open("xb") as file:
                yield file
            if final.exists():
                partial.chmod(final.stat().st_mode)
            partial.replace(final)
        finally:
            partial.unlink(missing_ok=True)
    except OSError as error:
        raise _unwritable(path, error.strerror or str(error)) from error


def check_output(path: PathLike, inputs: Iterable[PathLike | None] = ()) -> None:
    """Fail now, before any long work, if `path` cannot be written or is one of the inputs."""
    path = Path(path)
    if path.is_char_device() or path.is_fifo():
        return
    if path.is_dir():
        raise _unwritable(path, "it is a folder")
    folder = path.resolve().parent
    if not folder.is_dir():
        raise _unwritable(path, f"there is no folder {path.parent}")
    if not os.access(folder, os.W_OK) or (path.exists() and not os.access(path, os.W_OK)):
        raise _unwritable(path, "permission denied")
    if path.exists() and any(p and Path(p).exists() and path.samefile(p) for p in inputs):
        raise _unwritable(path, "it is also an input")


def output_folder(path: PathLike) -> Path:
    """Make it now, before any long work, if it is not there."""
    try:
        Path(path).mkdir(parents=True, exist_ok=True)
    except OSError as error:
        cause = "it is a file" if Path(path).is_file() else error.strerror or str(error)
        raise _unwritable(path, cause) from error
    if not os.access(path, os.W_OK):
        raise _unwritable(path, "permission denied")
    return Path(path)


def _unwritable(path: PathLike, cause: str) -> ShapekitError:
    return ShapekitError(f"{path}: cannot be written ({cause}); choose another output")
