"""The output folder's memory: each step's result, under a hash of all that went into it."""

import json
import shutil
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

from shapekit.files import writing
from shapekit.fingerprint import digest, digest_of

HIDDEN = ".shapekit-work"


@dataclass(frozen=True)
class Keyed:
    """A value, and a hash that stands for it among a step's arguments."""

    key: str
    value: Any = field(repr=False, compare=False)


@dataclass(frozen=True)
class Draft:
    """Where a step writes. Its files take their places only once it has finished."""

    folder: Path
    key: str

    def output(self, name: str) -> Path:
        """A file for the user, by its path within the output folder."""
        (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
        return self.folder / name

    def kept(self, suffix: str) -> Path:
        """A file for later steps."""
        return self.output(f"{HIDDEN}/{self.key}{suffix}")

    def keep(self, arrays: dict[str, Any]) -> None:
        np.savez(self.kept(".npz"), **arrays)


@dataclass(frozen=True)
class Work:
    """`settings` is part of every key."""

    folder: Path
    settings: str

    def kept(self, done: Keyed, suffix: str) -> Path:
        return self.folder / HIDDEN / f"{done.key}{suffix}"

    def arrays(self, done: Keyed) -> dict[str, np.ndarray]:
        with np.load(self.kept(done, ".npz")) as stored:
            return dict(stored)

    def once(self, step: Callable[[Draft], Any], *inputs: object) -> tuple[Keyed, bool]:
        """What `step` returns, and whether it was done before and its files are as it left them."""
        key = digest(self.settings, inputs)
        path = self.folder / HIDDEN / f"{key}.json"
        with suppress(OSError, ValueError):
            record = json.loads(path.read_bytes())
            if all(digest_of(self.folder / name) == d for name, d in record["files"].items()):
                return Keyed(key, record["value"]), True
        with TemporaryDirectory(dir=path.parent) as scratch:
            value = step(Draft(Path(scratch), key))
            written = (each for each in Path(scratch).rglob("*") if each.is_file())
            files = {each.relative_to(scratch).as_posix(): digest_of(each) for each in written}
            text = json.dumps({"value": value, "files": files})
            with writing(path) as file:  # first, so that no file of ours is ever unrecorded
                file.write(text.encode())
            for name in files:
                (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
                Path(scratch, name).replace(self.folder / name)
        return Keyed(key, json.loads(text)["value"]), False

    def foreign(self, paths: list[Path]) -> list[Path]:
        """Those of these files that no step wrote as they are now."""
        found = {path: digest_of(path) for path in paths if path.is_file()}
        for _, files in self._records():
            for name, recorded in files.items():
                if found.get(self.folder / name) == recorded:
                    del found[self.folder / name]
        return list(found)

    def prune(self, used: set[str]) -> None:
        """Delete what other steps than these left, so that no result is out of date."""
        stale = {
            pair for key, files in self._records() if key not in used for pair in files.items()
        }
        for key, files in self._records() if stale else ():
            stale -= files.items() if key in used else set()
        for name, recorded in stale:
            path = self.folder / name
            # A record is only a file in the folder, so it is not trusted to name others.
            is_ours = path.resolve().is_relative_to(self.folder) and path.is_file()
            if is_ours and digest_of(path) == recorded:
                path.unlink()
        for path in (self.folder / HIDDEN).iterdir():
            if path.is_dir():
                shutil.rmtree(path, ignore_errors=True)
            elif path.name.partition(".")[0] not in used:
                path.unlink(missing_ok=True)

    def _records(self) -> Iterator[tuple[str, dict[str, str]]]:
        for path in (self.folder / HIDDEN).glob("*.json"):
            with suppress(ValueError):
                yield path.stem, json.loads(path.read_bytes())["files"]
