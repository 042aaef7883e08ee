"""Run every entrant on every pair."""

import os
import warnings
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

import shapekit
from shapekit.cache import content_hash, uncached
from shapekit.files import PathLike
from shapekit.fingerprint import digest, parts_of
from shapekit.options import name_of

from ..dataset import Dataset, Pairs, Specimen, all_pairs, load_dataset
from ..pairing import listed_pairs, sampled_pairs
from . import measures
from .entrants import Attempt, Copy, Detector, Entrant, StoredMaps, chosen_entrants
from .journal import Journal
from .results import Result


def benchmark(
    dataset: Any,
    folder: PathLike | None = None,
    *,
    methods: Iterable[Any] = (),
    descriptors: Iterable[Any] = (),
    models: Iterable[Any] = (),
    maps: Iterable[PathLike] = (),
    detectors: Iterable[Any] = (),
    pairs: int | PathLike | None = None,
    points: int | None = None,
    seed: int = 0,
    disguise: bool = True,
    forgive_flips: bool = False,
    one_based: bool = False,
    progress: Callable[[str], object] = str,
) -> list[Result]:
    """Score each entrant, by default the default matcher. docs/datasets.md has the options."""
    if seed < 0 or (points is not None and points < 1) or (isinstance(pairs, int) and pairs < 1):
        raise shapekit.ShapekitError("ask for 1 or more pairs and points, and a seed of 0 or more")
    found = load_dataset(dataset, folder)
    matching = [_many(each) for each in (methods, descriptors, models, maps)]
    if not (detectors := _many(detectors)):
        entrants, chosen = _matching(found, folder or dataset, matching, pairs, seed, one_based)
    elif any(matching) or forgive_flips or isinstance(pairs, str | os.PathLike):
        raise shapekit.ShapekitError(
            "detectors are scored on single shapes; give them on their own"
        )
    else:
        entrants, chosen = _detecting(found, folder or dataset, detectors, pairs, seed)
    entrants = _named_apart(entrants)
    rules = _Rules(
        found.failure, points, seed if disguise else None, forgive_flips, bool(detectors)
    )
    journal = Journal([found.specimens[0].path.resolve(), [each.name for each in entrants], rules])

    rows = {each.name: list[dict[str, Any]]() for each in entrants}
    hashes = set()
    for number, pair in enumerate(chosen, 1):
        contest = _Contest(*pair, rules)
        hashes |= {shape.hash for shape in contest.shapes}
        for entrant in entrants:
            key = digest(contest.identity, entrant.name, entrant.identity(*pair))
            if key not in journal.rows:
                progress(f"Pair {number} of {len(chosen)}: {entrant.name}")
                with uncached():  # so that times are honest, and the cache is not flooded
                    journal.add(key, contest.score(entrant))
            rows[entrant.name].append(journal.rows[key])
    journal.close()
    _warn_of_training_shapes(entrants, hashes)
    return [Result(name, scored) for name, scored in rows.items()]


def _matching(
    dataset: Dataset, place: object, given: list[list[Any]], wanted: Any, seed: int, one_based: bool
) -> tuple[list[Entrant], Pairs]:
    if not dataset.pairs:
        raise shapekit.ShapekitError(
            f"{place}: no two of its meshes have a ground truth in common; {dataset.remedy}"
        )
    known = all_pairs(dataset.specimens)
    stored = [StoredMaps.find(Path(each), known, dataset.pairs, one_based) for each in given[3]]
    entrants = [*chosen_entrants(*given[:3]), *stored] or chosen_entrants(["auto"], (), ())
    return entrants, _chosen_pairs(dataset, stored, wanted, seed)


def _detecting(
    dataset: Dataset, place: object, detectors: list[Any], wanted: Any, seed: int
) -> tuple[list[Entrant], Pairs]:
    made = [shapekit.plugins().create("detector", each) for each in detectors]
    if not (pairs := [(each, each) for each in dataset.test if each.twins]):
        raise shapekit.ShapekitError(
            f"{place}: none of its meshes has a true symmetry; give .vts and .sym.vts files, "
            "or TOPKIDS with its _sym.txt"
        )
    entrants: list[Entrant] = [Detector(name_of(each), each) for each in made]
    return entrants, sampled_pairs(pairs, wanted, seed) if wanted else pairs


@dataclass(frozen=True)
class _Rules:
    failure: float
    points: int | None
    seed: int | None  # of the disguise, if there is one
    forgive_flips: bool
    is_symmetry: bool


class _Contest:
    """One pair, and its truth at the points that are scored."""

    def __init__(self, source: Specimen, target: Specimen, rules: _Rules) -> None:
        self.specimens, self.rules = (source, target), rules
        self.shapes = source.load(), target.load()
        if rules.is_symmetry:
            assert source.twins
            here, there = source.twins(self.shapes[0])
        else:
            assert source.truth and target.truth
            here, there = source.truth(self.shapes[0]).paired_with(target.truth(self.shapes[1]))
        if not len(here):
            raise shapekit.ShapekitError(f"{source.path}: it shares no point with {target.path}")
        rows = measures.probe_rows(len(here), self.shapes[1], rules.points)
        self.probes, self.answers = here[rows], [there[rows]]
        if rules.forgive_flips:
            if not target.twins:
                raise shapekit.ShapekitError(
                    f"{target.path}: forgiving flips needs its {target.path.stem}.sym.vts"
                )
            twin_of = np.arange(len(self.shapes[1].vertices))
            np.put(twin_of, *target.twins(self.shapes[1]))
            self.answers.append(twin_of[there[rows]])
        self.identity = [s.hash for s in self.shapes], content_hash(self.probes, *self.answers)

    def score(self, entrant: Entrant) -> dict[str, Any]:
        attempt = self._attempt(entrant)
        source, target = self.shapes
        found = attempt.indices[self.probes]
        errors = np.min([measures.path_errors(target, found, a) for a in self.answers], axis=0)
        row = {"source": self.specimens[0].name, "target": self.specimens[1].name}
        facts = {
            "error": float(errors.mean()),
            "failed": bool(errors.mean() > self.rules.failure),
            "unmatched": float(np.mean(found < 0)),
            "coverage": measures.coverage(target, attempt.indices),
            "smoothness": measures.dirichlet_energy(source, target, attempt.indices),
            "seconds": attempt.seconds,
        }
        lists = {"errors": errors}
        if attempt.features:
            on_source = attempt.features[0][self.probes]
            on_target = attempt.features[1]
            lists |= measures.descriptor_statistics(on_source, on_target, target, self.answers[0])
        return row | facts | {name: values.tolist() for name, values in lists.items()}

    def _attempt(self, entrant: Entrant) -> Attempt:
        random, scale = None, 1.0
        if self.rules.seed is not None:
            names = digest(*(each.name for each in self.specimens))
            random = np.random.default_rng([self.rules.seed, int(names, 16)])
            scale = 10 ** random.uniform(-1, 2)  # one for both, since a part may rely on it
        both = zip(self.specimens, self.shapes, strict=True)
        return entrant(*(Copy.of(specimen, shape, random, scale) for specimen, shape in both))


def _many(given: Any) -> list[Any]:
    is_one = isinstance(given, str | os.PathLike) or not isinstance(given, Iterable)
    return [given] if is_one else list(given)


def _named_apart(entrants: list[Entrant]) -> list[Entrant]:
    names = [each.name for each in entrants]
    return [
        replace(each, name=f"{each.name} {names[: at + 1].count(each.name)}")
        if names.count(each.name) > 1
        else each
        for at, each in enumerate(entrants)
    ]


def _chosen_pairs(dataset: Dataset, stored: list[StoredMaps], wanted: Any, seed: int) -> Pairs:
    """With folders of maps, everyone is scored on the pairs that those all have."""
    if isinstance(wanted, str | os.PathLike):
        pairs = listed_pairs(Path(wanted), dataset.specimens)
        for each, (source, target) in ((s, p) for s in stored for p in pairs if p not in s.files):
            raise shapekit.ShapekitError(
                f"{each.component}: it has no map {source.name}_{target.name}.txt; "
                f"add it, or take that pair out of {wanted}"
            )
        return pairs
    pairs = dataset.pairs
    if stored:
        pairs = [pair for pair in stored[0].files if all(pair in each.files for each in stored)]
        if not pairs:
            raise shapekit.ShapekitError("the folders of maps share no pair; score them one by one")
    return sampled_pairs(pairs, wanted, seed) if wanted else pairs


def _warn_of_training_shapes(entrants: list[Entrant], hashes: set[str]) -> None:
    for entrant in entrants:
        for model in (p for p in parts_of(entrant.component) if isinstance(p, shapekit.Model)):
            if seen := sum(each[:16] in model.about.get("seen", ()) for each in hashes):
                message = f"{entrant.name} was trained on {seen} of these {len(hashes)} shapes"
                warnings.warn(f"{message}, so its score flatters it", stacklevel=3)
