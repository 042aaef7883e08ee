"""Turn a dataset's training shapes into a lesson."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

import shapekit
from shapekit import maps
from shapekit.parallel import in_parallel
from shapekit_datasets import Dataset, Specimen, Truth, same_order

from .learned import Learned
from .lesson import MATCHING_TASKS, NORMAL_WEIGHT, Example, Lesson

HELD_OUT = 0.1
TRUSTED = 0.5  # the quality and confidence from which the default matcher's word is taken
MOST_TEMPLATES = 30  # that unlabelled shapes are tried against
MOST_LABELS = 1000

Report = Callable[[str], object]


def natural_task(dataset: Dataset) -> str:
    """What the folder seems to have been laid out for."""
    specimens = dataset.training
    if any(each.labels for each in specimens):
        return "labels"
    has_own_truth = any(each.truth not in (None, same_order) for each in specimens)
    is_sorted = dataset.name == "folder" and any(each.label for each in specimens)
    return "classes" if is_sorted and not has_own_truth else "correspondence"


def make_lesson(
    learner: Learned, dataset: Dataset, task: str, seed: int, report: Report
) -> tuple[Lesson, dict[str, Any]]:
    """The lesson, and facts about where it came from."""
    known = {"labels": "labels", "classes": "label"}.get(task, "truth")
    specimens = [each for each in dataset.training if getattr(each, known)]
    self_taught = known == "truth" and 2 * len(specimens) < len(dataset.training)
    if self_taught:
        specimens = _matched_by_default(dataset.training, report)
    if len(specimens) < 2:
        needs = {
            "labels": "a file of labels named after it",
            "classes": "its place in a subfolder named after its class",
        }.get(task, "a ground truth, or a good match among the others")
        raise shapekit.ShapekitError(
            f"learning {task} takes two or more training meshes, each with {needs}; "
            f"found {len(specimens)}"
        )
    templates = _templates(specimens) if task in MATCHING_TASKS else {}
    hashes = set()

    def example(specimen: Specimen) -> Example:
        report(f"Preparing {specimen.name}")
        proxy = learner.prepare(specimen.load())
        hashes.add(proxy.full.hash[:16])
        if task == "classes":
            answer, group = np.array(specimen.label), str(specimen.label)
        elif task == "labels":
            answer, group = _labels_on(proxy, specimen), ""
        else:
            answer = _places_on(proxy, specimen, templates)
            group = specimen.template
        return Example(learner.operators(proxy), answer, group)

    examples, labels = in_parallel(example, specimens), list[Any]()
    if task not in MATCHING_TASKS:
        examples, labels = _numbered(examples)
    facts = {"dataset": dataset.name, "self_taught": self_taught, "seen": sorted(hashes)}
    return Lesson(task, *_split(examples, seed), labels), facts


def _split(examples: list[Example], seed: int) -> tuple[list[Example], list[Example]]:
    """About a tenth of each group is held out, and at least one of the largest."""
    random, groups = np.random.default_rng(seed), dict[str, list[Example]]()
    for at in random.permutation(len(examples)):
        groups.setdefault(examples[at].group, []).append(examples[at])
    held = [each for group in groups.values() for each in group[: round(HELD_OUT * len(group))]]
    largest = max(groups.values(), key=len)
    if len(largest) < 2:
        raise shapekit.ShapekitError("each class has only one mesh; give two or more of each")
    held = held or largest[:1]
    return [each for each in examples if each not in held], held


def _numbered(examples: list[Example]) -> tuple[list[Example], list[Any]]:
    labels = np.unique(np.concatenate([np.unique(each.answer) for each in examples]))
    if not 2 <= len(labels) <= MOST_LABELS:
        raise shapekit.ShapekitError(
            f"there are {len(labels)} different labels; give 2 to {MOST_LABELS}"
        )
    numbers = [np.searchsorted(labels, e.answer.astype(labels.dtype)) for e in examples]
    both = zip(examples, numbers, strict=True)
    return [replace(each, answer=np.asarray(number)) for each, number in both], labels.tolist()


def _labels_on(proxy: maps.Proxy, specimen: Specimen) -> np.ndarray:
    assert specimen.labels
    values = shapekit.io.read_field(specimen.labels, proxy.full, labels=True).values
    if values.ndim > 1 or (values.dtype.kind == "f" and np.any(values != values.round())):
        raise shapekit.ShapekitError(f"{specimen.labels}: give one whole number or name a row")
    values = values.astype({"f": int, "S": str}.get(values.dtype.kind, values.dtype))
    return values[proxy.full.repair.original_vertex[proxy.origin]]


def _templates(specimens: list[Specimen]) -> dict[str, np.ndarray]:
    """For each template, its points' places, on the specimen where they lie farthest apart."""
    best: dict[str, tuple[tuple[float, float], np.ndarray]] = {}
    for specimen in specimens:
        assert specimen.truth
        shape = specimen.load()
        vertices, points = specimen.truth(shape)
        places = np.full((points.max() + 1, 6), np.nan)
        scaled = (
            shape.vertices[vertices] - shape.vertices[vertices].mean(axis=0)
        ) / shape.area**0.5
        places[points] = np.hstack([scaled, NORMAL_WEIGHT * shape.normals[vertices]])
        merit = np.isfinite(places[:, 0]).sum(), float(np.linalg.det(scaled.T @ scaled))
        if specimen.template not in best or merit > best[specimen.template][0]:
            best[specimen.template] = merit, places
    return {name: places for name, (_, places) in best.items()}


def _places_on(proxy: maps.Proxy, specimen: Specimen, templates: dict[str, np.ndarray]) -> Any:
    """Each known point's place, shared among the corners of the proxy's triangle under it."""
    assert specimen.truth
    vertices, points = specimen.truth(proxy.full)
    template = templates[specimen.template]
    known = np.isin(points, np.flatnonzero(np.isfinite(template[:, 0])))
    vertices = proxy.full.repair.clean_vertex[vertices[known]]
    places = template[points[known]]
    corners, weights = (each[vertices] for each in proxy.footing)
    sums = np.zeros((len(proxy), 7))
    np.add.at(sums, corners, weights[..., None] * np.insert(places, 6, 1, axis=1)[:, None])
    smooth = proxy.spread(sums, 2e-5)  # evens out the snapping of the truth to vertices
    is_known = (sums[:, 6:] > 0.2) & (smooth[:, 6:] > 0)
    return np.where(is_known, smooth[:, :6] / np.where(is_known, smooth[:, 6:], 1), np.nan)


def _matched_by_default(specimens: list[Specimen], report: Report) -> list[Specimen]:
    """With the default matcher's confident maps as their truth.

    A shape that matches no template so far becomes one. One that nothing matches is left out.
    """
    templates: dict[str, tuple[Specimen, shapekit.Shape]] = {}
    members = []
    for specimen in specimens:
        report(f"Matching {specimen.name}, which has no ground truth")
        shape = specimen.load()
        for name, (_, template) in reversed(templates.items()):
            if (found := shapekit.match(shape, template)).quality >= TRUSTED:
                sure = np.flatnonzero(found.matched & (found.confidence >= TRUSTED))
                truth = _constant(Truth(sure, found.indices[sure]))
                members.append(replace(specimen, truth=truth, template=name))
                break
        else:
            if len(templates) < MOST_TEMPLATES:
                own = replace(specimen, truth=same_order, template=specimen.name)
                templates[specimen.name] = own, shape
    used = {each.template for each in members}
    return [own for name, (own, _) in templates.items() if name in used] + members


def _constant(truth: Truth) -> Callable[[shapekit.Shape], Truth]:
    return lambda _: truth
