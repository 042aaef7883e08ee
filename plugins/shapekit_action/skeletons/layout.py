"""Which joint is which, and what it hangs from."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path

import numpy as np

from shapekit import ShapekitError
from shapekit.files import PathLike, reading

from ..words import read_words
from .meanings import LIMBS, SIDES, meanings_of, parsed

BUILT_IN = {path.stem: path for path in sorted(Path(__file__).with_name("layouts").glob("*.csv"))}


@dataclass(frozen=True)
class Layout:
    """Joints' names, and each one's parent, or -1. With no `parents`, training infers them."""

    name: str
    joints: tuple[str, ...]
    parents: tuple[int, ...] = ()

    def __str__(self) -> str:
        shown = ", ".join(self.joints[:6]) + ", ..." * (len(self.joints) > 6)
        return f"{self.name} ({len(self.joints)} joints{f': {shown}' * self.is_named})"

    @classmethod
    def unknown(cls, count: int) -> "Layout":
        return cls("an unknown layout", tuple(map(str, range(count))))

    @classmethod
    def of_names(cls, names: Sequence[str]) -> "Layout":
        """With the bones of the built-in layout that has just these joints, if one does."""
        keys = list(map(parsed, names))
        for known in map(load_layout, BUILT_IN):
            theirs = list(map(parsed, known.joints))
            if sorted(keys) == sorted(theirs):
                above = [known.parents[theirs.index(key)] for key in keys]
                parents = (keys.index(theirs[at]) if at >= 0 else -1 for at in above)
                return cls("named joints", tuple(names), tuple(parents))
        return cls("named joints", tuple(names))

    @property
    def is_named(self) -> bool:
        return not all(name.isdecimal() for name in self.joints)

    @cached_property
    def meanings(self) -> dict[str, int]:
        return meanings_of(self.joints)

    def having(self, *meanings: str) -> list[int]:
        """The joints with these meanings. "hip" stands for the left one and the right."""
        keys = [f"{side} {meaning}".strip() for meaning in meanings for side in ("", *SIDES)]
        return [self.meanings[key] for key in keys if key in self.meanings]

    @cached_property
    def twins(self) -> list[int]:
        """Each joint's mirror image."""
        keys = list(map(parsed, self.joints))
        other = {"left": "right", "right": "left"}
        wanted = [(other.get(side), part) for side, part in keys]
        return [keys.index(key) if key in keys else at for at, key in enumerate(wanted)]

    def sources_in(self, other: "Layout") -> np.ndarray:
        """For each joint here, the one in `other` that means the same, or -1."""
        count = len(self.joints)
        is_unknown = not (self.is_named and other.is_named)
        if self.joints == other.joints or (is_unknown and count == len(other.joints)):
            return np.arange(count)
        taken = set(other.meanings.values())
        spare = {parsed(name): at for at, name in enumerate(other.joints) if at not in taken}
        sources = np.array([spare.get(parsed(name), -1) for name in self.joints])
        for meaning, at in self.meanings.items():
            sources[at] = other.meanings.get(meaning, -1)
        limbs = [self.meanings[meaning] for meaning in LIMBS if meaning in self.meanings]
        if is_unknown or np.mean(sources[limbs or slice(None)] >= 0) < 0.75:
            raise ShapekitError(
                f"its layout is {other}, which cannot be converted to the model's, {self}; "
                "name its joints with --layout, or train on clips like it"
            )
        return sources

    def only(self, kept: Sequence[int]) -> "Layout":
        """These joints, each hanging from its closest kept ancestor."""
        kept, parents = list(kept), []
        for at in kept:
            while (at := self.parents[at]) >= 0 and at not in kept:
                pass
            parents.append(kept.index(at) if at >= 0 else -1)
        return Layout(self.name, tuple(self.joints[at] for at in kept), tuple(parents))


def downward(parents: Sequence[int]) -> list[int]:
    """The joints, parents before their children. Those in a loop are left out."""
    order = [at for at, parent in enumerate(parents) if parent < 0]
    for above in order:
        order += [at for at, parent in enumerate(parents) if parent == above]
    return order


def load_layout(layout: PathLike | Layout) -> Layout:
    """A built-in layout by its name, or a file with a row of `joint,parent` for each joint."""
    if isinstance(layout, Layout):
        return layout
    if (name := re.sub(r"[\s_]", "-", str(layout).lower())) in BUILT_IN:
        return _built_in(name)
    if not Path(layout).exists():
        choices = ", ".join(BUILT_IN)
        raise ShapekitError(f"no layout is named {str(layout)!r}; give a file, or one of {choices}")
    with reading(layout) as file:
        return _read(file)


@cache
def _built_in(name: str) -> Layout:
    return _read(BUILT_IN[name])


def _read(path: Path) -> Layout:
    rows = read_words(path, "joint|name", "parent")
    cells = [pair for _, pair in rows]
    keys, parents = [name.lower() for name, _ in cells], []
    for (number, _), (name, parent) in zip(rows, cells, strict=True):
        if not name or keys.count(name.lower()) > 1:
            raise ShapekitError(f"line {number}: give each joint a name of its own, not {name!r}")
        if parent.lower() not in (*keys, "", "-", "-1", "none"):
            raise ShapekitError(f"line {number}: the parent {parent!r} is not a joint's name")
        parents.append(keys.index(parent.lower()) if parent.lower() in keys else -1)
    if len(cells) < 2 or len(downward(parents)) < len(parents):
        raise ShapekitError("give two or more rows of `joint,parent`, with no joint above itself")
    return Layout(path.stem, tuple(name for name, _ in cells), tuple(parents) * (max(parents) >= 0))
