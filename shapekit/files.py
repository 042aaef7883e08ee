"""Open users' files with clear errors, and write outputs whole or not at all."""

import os
import secrets
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from pathlib import Path
from typing import BinaryIO

from . import limits
from .errors import ShapekitError, naming

PathLike = str | os.PathLike[str]

_companions: list[set[Path]] = []  # for each command that is running, what its meshes refer to
_waiting: ContextVar[list[tuple[Path, Path]] | None] = ContextVar("waiting", default=None)


@contextmanager
def reading(path: PathLike) -> Iterator[Path]:
    """Check that there is something to read, and put the file's name on any error within."""
    path = Path(path)
    try:
        with naming(path):
            if path.is_dir():
                raise ShapekitError("this is a folder; give a file in it")
            if path.stat().st_size == 0 and path.is_file():
                raise ShapekitError("the file is empty; save or copy it again")
            if (size := path.stat().st_size) > limits.FILE_BYTES:
                raise ShapekitError(
                    f"it has {size / 1e9:.1f} GB, and the limit is {limits.FILE_BYTES / 1e9:g} GB; "
                    "simplify it, or save it in a binary format"
                )
            yield path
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
        _check_not_input(final, [each for paths in _companions for each in paths])
        with together() as waiting:
            try:
                with partial.open("xb") as file:
                    yield file
                if final.exists():
                    partial.chmod(final.stat().st_mode)
            except BaseException:
                partial.unlink(missing_ok=True)
                raise
            waiting.append((partial, final))
    except OSError as error:
        raise _unwritable(path, error.strerror or str(error)) from error


@contextmanager
def together() -> Iterator[list[tuple[Path, Path]]]:
    """Files written in the block take their places at its end: all of them, or none."""
    if (waiting := _waiting.get()) is not None:
        yield waiting
        return
    waiting = []
    token = _waiting.set(waiting)
    try:
        yield waiting
        for _, final in waiting:
            if final.is_dir():
                raise _unwritable(final, "it is a folder")
        for partial, final in waiting:
            try:
                partial.replace(final)
            except OSError as error:
                raise _unwritable(final, error.strerror or str(error)) from error
    finally:
        _waiting.reset(token)
        for partial, _ in waiting:
            partial.unlink(missing_ok=True)


@contextmanager
def protecting() -> Iterator[None]:
    """Within it, no output replaces a file that is `protected`."""
    _companions.append(set())
    try:
        yield
    finally:
        _companions.pop()


def protected(path: Path) -> Path:
    """Note an input that the user did not name, such as a mesh's texture."""
    for paths in _companions:
        paths.add(path)
    return path


def sibling(path: Path, name: bytes) -> Path:
    """The file that `path` refers to as `name`. A network share is looked for beside it."""
    relative = os.fsdecode(name.strip().replace(b"\0", b"")).strip('"').replace("\\", "/")
    return protected(path.parent / (Path(relative).name if relative.startswith("//") else relative))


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
    _check_not_input(path, inputs)


def _check_not_input(path: Path, inputs: Iterable[PathLike | None]) -> None:
    for other in filter(None, inputs) if path.exists() else ():
        with suppress(OSError):
            if path.samefile(other):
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
