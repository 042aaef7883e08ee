"""What `match_all` leaves in its folder, and how to open that again."""

import json
from dataclasses import asdict, dataclass, field
from pathlib import Path

import numpy as np

import shapekit
from shapekit.errors import blaming_the_file
from shapekit.files import PathLike, reading, writing

FORMAT, VERSION = "shapekit-collection", 1
MANIFEST, TEMPLATE, REPORT = "collection.json", "template.ply", "report.html"
PAIRS, LANDMARKS, CORRECTIONS = "pairs", "landmarks", "corrections"
POOR = 0.5


@dataclass(frozen=True)
class Member:
    """One shape. Of the `routes` to it from the template, so many were `agreeing` on its map."""

    name: str
    file: str
    quality: float
    mirrored: bool
    matched: float  # the share of the template's vertices
    how: str  # template, direct, refined, rerouted or corrected
    routes: int = 1
    agreeing: int = 1
    landmarks: list[list[float | None]] = field(default_factory=list, repr=False)


@dataclass(frozen=True, eq=False, repr=False)
class Collection:
    """`failures` has a message for each file or pair that was left out."""

    folder: Path
    template_file: str
    members: list[Member]
    failures: dict[str, str]
    landmark_names: list[str]
    one_based: bool
    reused: int = 0  # steps that an earlier run had done

    def __repr__(self) -> str:
        return (
            f"<Collection {self.folder}: {len(self.members)} shapes, {len(self.failures)} failed>"
        )

    @property
    def names(self) -> list[str]:
        return [each.name for each in self.members]

    @property
    def poor(self) -> list[str]:
        return [each.name for each in self.members if each.quality < POOR]

    @property
    def template(self) -> shapekit.Shape:
        return shapekit.load(self.folder / TEMPLATE)

    @property
    def landmarks(self) -> np.ndarray:
        """(members, landmarks, 3), in each file's own coordinates. NaN where there is no match."""
        points = np.array([each.landmarks for each in self.members], float)
        return points.reshape(len(self.members), len(self.landmark_names), 3)

    def map(self, name: str, target: str | None = None) -> shapekit.Correspondence:
        """From the template to this member; or, after `all_pairs`, from it to `target`."""
        files = {each.name: each.file for each in self.members}
        for each in (name, target or name):
            if each not in files:
                raise shapekit.ShapekitError(f"{self.folder}: it has no {each!r}; see its .names")
        if target is None:
            return shapekit.load_map(self.folder / f"{name}.npz")
        path = self.folder / pair_file(name, target)
        return shapekit.load_map(path, files[name], files[target], one_based=self.one_based)

    def save(self) -> None:
        about = {k: v for k, v in asdict(self).items() if k not in ("folder", "reused")}
        with writing(self.folder / MANIFEST) as file:
            file.write(json.dumps({"format": FORMAT, "version": VERSION} | about).encode())


def pair_file(source: str, target: str) -> str:
    return f"{PAIRS}/{source}/{target}.txt"


def load_collection(folder: PathLike) -> Collection:
    """The result of a `match_all` that has finished."""
    if not Path(folder, MANIFEST).is_file():
        raise shapekit.ShapekitError(
            f"{folder}: it holds no finished collection; run `shapekit match-all` with it as -o"
        )
    with reading(Path(folder, MANIFEST)) as path, blaming_the_file("a shapekit collection"):
        about = json.loads(path.read_bytes())
        if about.pop("format") != FORMAT or about.pop("version") > VERSION:
            raise shapekit.ShapekitError("another version of shapekit wrote it; upgrade this one")
        members = [Member(**each) for each in about.pop("members")]
        return Collection(Path(folder), members=members, **about)
