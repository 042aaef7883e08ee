"""Keep the finished pairs of a run, so that it can go on after an interrupt."""

import json
from collections.abc import Iterable
from contextlib import suppress
from typing import Any

from shapekit.cache import cache_folder
from shapekit.fingerprint import digest


class Journal:
    """A line of JSON for each result. A cache that cannot be written only costs the resuming."""

    def __init__(self, run: Iterable[object]) -> None:
        self.path = cache_folder() / f"benchmark-{digest(*run)}.journal"
        self.rows: dict[str, dict[str, Any]] = {}
        with suppress(OSError):
            for line in self.path.read_bytes().splitlines():
                with suppress(ValueError):  # the line that a kill cut short
                    self.rows.update(json.loads(line))

    def add(self, key: str, row: dict[str, Any]) -> None:
        self.rows[key] = row
        with suppress(OSError):
            self.path.parent.mkdir(parents=True, exist_ok=True)
            with self.path.open("a", encoding="ascii") as file:
                file.write("\n" + json.dumps({key: row}))

    def close(self) -> None:
        """A run that ended is not resumed: a plugin may have changed by the next."""
        with suppress(OSError):
            self.path.unlink()
