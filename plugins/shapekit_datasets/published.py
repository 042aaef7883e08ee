"""The public benchmarks, as their publishers lay them out and as they were remeshed."""

from __future__ import annotations

import re
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import ClassVar

import numpy as np

import shapekit
from shapekit import io
from shapekit.files import reading

from .dataset import Dataset, Pairs, Specimen, Truth, all_pairs, same_order, tested
from .listing import Listing
from .pairing import listed_pairs
from .truths import by_shared_order, vertex_columns, with_vts

REMESHED = "github.com/llorz/SGA18_orientation_BCICP_dataset"
TOSCA_CLASSES = "cat|centaur|david|dog|gorilla|horse|lioness|michael|seahorse|shark|victoria|wolf"


@dataclass(frozen=True)
class Published:
    name: ClassVar[str]
    stems: ClassVar[str]  # a pattern that its meshes' names match
    obtain: ClassVar[str]
    layout: ClassVar[str]
    failure: ClassVar[float] = 10.0

    def recognises(self, folder: Path) -> bool:
        listing = Listing(folder)
        return bool(listing.meshes(self.stems)) and self.fits(listing)

    def fits(self, listing: Listing) -> bool:
        """Whether a folder with such names is this dataset, not a user's own."""
        return True

    def __call__(self, folder: Path) -> Dataset:
        listing = Listing(folder)
        specimens = [Specimen(path.stem, path) for path in listing.one_copy(self.stems)]
        if not specimens:
            cause = "its meshes are not there" if folder.is_dir() else "no such folder"
            raise shapekit.ShapekitError(f"{folder}: {cause}; {self.remedy}")
        specimens = self.completed(specimens, listing)
        return Dataset(
            self.name, specimens, self.pairs(specimens, listing), self.failure, self.remedy
        )

    def completed(self, specimens: list[Specimen], listing: Listing) -> list[Specimen]:
        """With their truth and split."""
        return with_vts(specimens, listing) or by_shared_order(specimens)

    def pairs(self, specimens: list[Specimen], listing: Listing) -> Pairs:
        return all_pairs(tested(specimens))

    @property
    def remedy(self) -> str:
        return f"get {self.name} from {self.obtain}, and give a folder that holds {self.layout}"


@dataclass(frozen=True)
class Faust(Published):
    """FAUST (Bogo et al. 2014): 000-079 train, and all ordered pairs of 080-099 test."""

    name = "faust"
    stems = r"tr_reg_\d{3}"
    obtain = f"faust.is.tue.mpg.de, or remeshed from {REMESHED}"
    layout = "training/registrations/tr_reg_000.ply, or off/tr_reg_000.off and corres/*.vts"

    def completed(self, specimens: list[Specimen], listing: Listing) -> list[Specimen]:
        split = [replace(s, split="test" if s.name[-3:] >= "080" else "train") for s in specimens]
        return super().completed(split, listing)


@dataclass(frozen=True)
class Tosca(Published):
    """TOSCA (Bronstein et al. 2008): the pairs in test_pairs.txt, or else all within a class."""

    name = "tosca"
    stems = rf"({TOSCA_CLASSES})\d+|\d+_(gorilla|man|woman)_\d+"
    obtain = f"tosca.cs.technion.ac.il (the high-resolution set), or remeshed from {REMESHED}"
    layout = "cat0.mat, or cat0.vert and cat0.tri, or off/cat0.off and corres/cat0.vts"

    def fits(self, listing: Listing) -> bool:
        meshes = listing.meshes(self.stems)
        has_vts = listing.companion(meshes[0], ".vts") is not None
        is_flat = len({mesh.parent for mesh in meshes}) == 1  # else a folder is a class
        is_original = is_flat and meshes[0].suffix.lower() in (".mat", ".vert")
        # Other sets have a cat or a horse too.
        return 2 * len(meshes) > len(listing.meshes()) and (has_vts or is_original)

    def __call__(self, folder: Path) -> Dataset:
        found = super().__call__(folder)
        unlike = any(source.label != target.label for source, target in found.pairs)
        return replace(found, failure=15.0) if unlike else found

    def completed(self, specimens: list[Specimen], listing: Listing) -> list[Specimen]:
        named = [replace(s, label=re.sub(r"[\d_]", "", s.name.lower())) for s in specimens]
        # The set of gorillas and people has one template; the others have one for each class.
        apart = [s if s.name[0].isdigit() else replace(s, template=str(s.label)) for s in named]
        return with_vts(apart, listing) or by_shared_order(named)

    def pairs(self, specimens: list[Specimen], listing: Listing) -> Pairs:
        listed = listing.named("test_pairs.txt")
        return listed_pairs(listed, specimens, skip_absent=True) if listed else all_pairs(specimens)


@dataclass(frozen=True)
class Kids(Published):
    """KIDS (Rodola et al. 2014): a thin and a heavy child, in all ordered pairs of their poses."""

    name = "kids"
    stems = r"kid\d\d|\d{4}\.(null|isometry)\.\d+"
    obtain = "cvg.cit.tum.de/data/datasets/kids"
    layout = "0001.null.0.off and 0001.isometry.1.off, or kid00.off"

    def fits(self, listing: Listing) -> bool:
        return not any(listing.companion(m, *TopKids.endings) for m in listing.meshes(self.stems))


@dataclass(frozen=True)
class TopKids(Published):
    """TOPKIDS (Laehner et al. 2016): children whose touching limbs are merged, each to kid00."""

    name = "topkids"
    stems = r"kid\d\d"
    endings = "_ref.txt", "_ref.vts"
    obtain = "cvg.cit.tum.de/data/datasets/topkids"
    layout = "kid00.off, kid01.off and kid01_ref.txt, in one resolution"

    def fits(self, listing: Listing) -> bool:
        return any(listing.companion(mesh, *self.endings) for mesh in listing.meshes(self.stems))

    def completed(self, specimens: list[Specimen], listing: Listing) -> list[Specimen]:
        def complete(specimen: Specimen) -> Specimen:
            mirror = listing.companion(specimen.path, "_sym.txt")
            known = listing.companion(specimen.path, *self.endings)
            truth, twins = (partial(_pairs, file) if file else None for file in (known, mirror))
            is_template = specimen.name[-2:] == "00"
            return replace(specimen, truth=same_order if is_template else truth, twins=twins)

        return [complete(each) for each in specimens]

    def pairs(self, specimens: list[Specimen], listing: Listing) -> Pairs:
        return [pair for pair in all_pairs(specimens) if pair[1].truth is same_order]


@dataclass(frozen=True)
class Shrec16(Published):
    """SHREC'16 partial shapes (Cosmo et al. 2016): each cut or holed shape to its whole one."""

    name = "shrec16"
    stems = r"(cuts|holes)_[a-z]+_shape_\d+"
    obtain = "www.dais.unive.it/~shrec2016"
    layout = "cuts/cuts_cat_shape_1.off, its .baryc_gt, the same for holes, and null/cat.off"
    failure = 15.0

    def completed(self, specimens: list[Specimen], listing: Listing) -> list[Specimen]:
        # The folder of cuts or of holes alone will do: the whole shapes are next to it.
        beside = Listing(listing.folder.resolve().parent / "null")
        wholes = listing.one_copy(TOSCA_CLASSES) or beside.one_copy(TOSCA_CLASSES)
        found = {p.stem.lower(): Specimen(p.stem, p, same_order, p.stem.lower()) for p in wholes}
        parts = []
        for part in specimens:
            template = part.name.lower().split("_")[1]
            if (known := listing.companion(part.path, ".baryc_gt")) and template in found:
                truth = partial(_barycentric, known, found[template])
                part = replace(part, truth=truth, template=template)
            parts.append(part)
        return [*parts, *found.values()]

    pairs = TopKids.pairs


@dataclass(frozen=True)
class Smal(Published):
    """SMAL animals (Zuffi et al. 2017), remeshed by Donati et al.: all ordered test pairs."""

    name = "smal"
    stems = ".*"
    obtain = "github.com/nicolasdonati/DUO-FM"
    layout = "shapes_train/*.off, shapes_test/*.off and corres/*.vts"
    failure = 15.0

    def fits(self, listing: Listing) -> bool:
        return {"shapes_train", "shapes_test"} <= {path.parent.name for path in listing.files}

    def completed(self, specimens: list[Specimen], listing: Listing) -> list[Specimen]:
        splits = {"shapes_train": "train", "shapes_test": "test"}
        split = [replace(s, split=splits.get(s.path.parent.name, "")) for s in specimens]
        return with_vts(split, listing) or split


def _pairs(path: Path, shape: shapekit.Shape) -> Truth:
    """From two columns, or from one that has a row for each vertex."""
    if len(io.read_table(path).numeric) > 1:
        return Truth(*vertex_columns(path, shape, 2))
    others = io.read_field(path, shape, labels=True).values.astype(np.int64) - 1
    return Truth(np.flatnonzero(others >= 0), others[others >= 0])


def _barycentric(path: Path, whole: Specimen, shape: shapekit.Shape) -> Truth:
    rows, faces = io.read_field(path, shape).values, whole.load().faces
    with reading(path):
        if rows.shape[1:] != (4,) or not rows[:, 0].max() <= len(faces):
            raise shapekit.ShapekitError(f"give a triangle of {whole.path} and three weights a row")
    known = np.flatnonzero(rows[:, 0] > 0)
    return Truth(known, faces[rows[known, 0].astype(int) - 1, rows[known, 1:].argmax(axis=1)])


DATASETS = Faust, Tosca, Kids, TopKids, Shrec16, Smal
