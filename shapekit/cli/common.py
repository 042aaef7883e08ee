"""Options and ways of reporting that commands share, a plugin's included."""

from __future__ import annotations

import json
import math
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

if TYPE_CHECKING:
    from ..maps import Correspondence


def option(metavar: str, about: str, *names: str) -> Any:
    return typer.Option(*names, metavar=metavar, help=about)


def flag(name: str, about: str) -> Any:
    return typer.Option(name, help=about)


def output_option(metavar: str, about: str) -> Any:
    return typer.Option("--output", "-o", metavar=metavar, help=about)


Json = Annotated[bool, flag("--json", "Report as JSON.")]
View = Annotated[bool, flag("--view", "Open the result in the viewer.")]
OneBased = Annotated[
    bool, flag("--one-based", "Vertex numbers in text files count from 1, as in MATLAB.")
]
Settings = Annotated[
    list[str] | None,
    option("NAME.OPTION=VALUE", "Set an option; `shapekit plugins` lists them.", "--set"),
]
Method = Annotated[str, option("NAME", "The matcher: auto, functional-map, descriptor...")]
MatcherDescriptor = Annotated[
    str | None, option("NAME", "The descriptor, for a method that takes one.")
]
LandmarkPairs = Annotated[
    Path | None, option("FILE", "Known pairs: a source and a target vertex a line.")
]
ModelFile = Annotated[Path | None, option("FILE", "A model from `shapekit train`.", "--model")]
SavedMap = Annotated[Path | None, option("FILE", "Use this map instead of matching.", "--map")]


def wrote(*paths: Path | None) -> list[str]:
    """A line that names those files, if there are any."""
    written = [str(path) for path in paths if path]
    return [f"Wrote {', '.join(written)}."] if written else []


def report(as_json: bool, facts: Any, lines: list[str]) -> None:
    # JSON has no NaN, so what is not known becomes null.
    known = json.loads(json.dumps(facts, default=str), parse_constant=lambda _: None)
    print(json.dumps(known, indent=2) if as_json else "\n".join(lines))


def verdict(found: Correspondence) -> list[str]:
    """How sure the match is, in a sentence. A map from a text file does not say."""
    if math.isnan(found.quality):
        return []
    if found.quality < 0.5:
        text = "a poor match. Check it with `shapekit view`, or add --landmarks."
    else:
        text = "a good match." if found.quality >= 0.8 else "a fair match."
    mirror = " The shapes are mirror images, so the map reflects." if found.mirrored else ""
    return [f"Quality {found.quality:.2f} of 1: {text}{mirror}"]


@contextmanager
def progress() -> Iterator[Callable[[str], None]]:
    """A function that shows the current step on stderr, if that is a terminal."""
    if not sys.stderr.isatty():
        yield lambda step: None
        return
    from rich.console import Console

    with Console(stderr=True).status("Starting") as status:
        yield status.update
