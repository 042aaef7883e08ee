"""`match_all`: the stages of matching a folder, in order."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

import shapekit
from shapekit.files import PathLike
from shapekit.fingerprint import digest
from shapekit_datasets.listing import natural

from . import guarding, inputs, publishing
from .jobs.recipe import Recipe
from .jobs.runner import Job, Runner
from .jobs.work import Keyed, Work
from .jobs.workers import executing
from .links import match_template
from .pairs import match_pairs
from .prepared import Mesh, prepare_file
from .repair import repaired
from .report import write_report
from .result import CORRECTIONS, MANIFEST, Collection, Member
from .tables import write_tables


def match_all(
    folder: PathLike,
    output: PathLike,
    template: PathLike | None = None,
    *,
    points: PathLike | None = None,
    corrections: PathLike | None = None,
    all_pairs: bool = False,
    repair: bool = True,
    method: Any = "auto",
    workers: int | None = None,
    scheduler: str | None = None,
    one_based: bool = False,
    progress: Callable[[str], object] | None = None,
    **options: Any,
) -> Collection:
    """Match a template, by default the most central shape, to every mesh under `folder`.

    A rerun does only what is missing or has changed. A bad file is left out, and listed in the
    result's `failures`. Other keywords are options of the method. See docs/collections.md.
    """
    files = inputs.meshes_in(Path(folder))
    if points is not None and template is None:
        raise shapekit.ShapekitError(f"{points}: say which mesh they lie on, with --template")
    if corrections is not None and not Path(corrections).is_dir():
        raise shapekit.ShapekitError(f"{corrections}: no such folder; give one of corrections")
    chosen = None if template is None else inputs.template_among(files, template)
    marks = inputs.template_points(points, chosen, one_based) if points and chosen else None
    if isinstance(options.get("model"), str | Path):  # a cluster's workers start elsewhere
        options["model"] = Path(options["model"]).absolute()
    recipe = Recipe.of(shapekit.plugins().create("matcher", method, **options))
    work = Work(Path(output).resolve(), recipe.key)
    edits = Path(corrections or work.folder / CORRECTIONS)

    with executing(workers, scheduler) as (executor, width):
        given = [Path(each) for each in (chosen, points) if each]
        guarding.claim(work, Path(folder), files, given, all_pairs)
        guarding.adopt_edits(work, files, edits)
        fixes = inputs.corrections_in(edits, files, marks)
        runner = Runner(Job(work, recipe), executor, width, progress or str)
        failures = dict[str, str]()
        source, meshes = _prepared(runner, files, chosen, failures)
        (work.folder / MANIFEST).unlink(missing_ok=True)  # until the folder is whole again

        itself = runner.here(publishing.identity, source)
        links = _links(runner, source, meshes, itself, repair, failures)
        calls = {
            name: (publishing.correct, source, meshes[name], links[name], fix, marks, one_based)
            for name, fix in fixes.items()
            if name in links
        }
        links |= runner.all("Applying corrections", calls, failures)
        steps = {
            name: (publishing.publish, source, name, meshes[name], link, marks, one_based)
            for name, link in links.items()
            if name not in failures
        }
        written = runner.all("Writing the maps", steps, failures)
        failures = _naming(failures, files)
        if all_pairs:
            usable = {n: link for n, link in links.items() if repair and link.value["whole"]}
            ends = [(name, meshes[name], usable.get(name)) for name in written]
            match_pairs(runner, ends, one_based, failures)

    members = [_member(name, meshes[name], links[name], done) for name, done in written.items()]
    names = marks.value.names if marks else []
    collection = Collection(Path(output), str(source.path), members, failures, names, one_based)
    runner.here(write_tables, Keyed(digest(members, *written.values()), collection))
    portrait = runner.here(publishing.publish, source, None, source, itself, marks, one_based)
    thumbnails = {name: work.kept(done, ".jpg") for name, done in written.items()}
    write_report(collection, work.kept(portrait, ".jpg"), thumbnails)
    work.prune(runner.used)
    collection.save()
    return replace(collection, reused=runner.reused)


def _prepared(
    runner: Runner, files: dict[str, Path], template: Path | None, failures: dict[str, str]
) -> tuple[Mesh, dict[str, Mesh]]:
    """The template, and the meshes that could be read."""

    def prepare(title: str, paths: dict[str, Path], failed: dict[str, str]) -> dict[str, Mesh]:
        calls = ((name, (path.absolute(),)) for name, path in paths.items())
        done = dict(runner.each(title, len(paths), calls, failed, prepare_file))
        return {n: Mesh(path.absolute(), done[n]) for n, path in paths.items() if n in done}

    if template:
        shapekit.load(template).surface.clean  # noqa: B018  (fails now, and not after all the others)
    meshes = prepare("Preparing the meshes", files | ({"": template} if template else {}), failures)
    if "" in failures or not meshes:
        raise shapekit.ShapekitError(
            failures.get("") or next(iter(_naming(failures, files).values()))
        )
    if template:
        return meshes.pop(""), meshes
    signatures = np.array([mesh.signature for mesh in meshes.values()])
    totals = [np.linalg.norm(signatures - each, axis=1).sum() for each in signatures]
    return list(meshes.values())[np.argmin(totals)], meshes


def _links(
    runner: Runner,
    template: Mesh,
    meshes: dict[str, Mesh],
    itself: Keyed,
    repair: bool,
    failures: dict[str, str],
) -> dict[str, Keyed]:
    """The map from the template to each mesh that could be matched."""
    others = {name: mesh for name, mesh in meshes.items() if mesh.prepared != template.prepared}
    repair = repair and len(others) > 1
    calls = {name: (match_template, template, mesh, repair) for name, mesh in others.items()}
    links = repaired(runner, template, meshes, runner.all("Matching the template", calls, failures))
    return {name: links.get(name, itself) for name in meshes if name not in failures}


def _naming(failures: dict[str, str], files: dict[str, Path]) -> dict[str, str]:
    """In order, each with its file's name in it."""
    ordered = sorted(failures.items(), key=lambda each: natural(files[each[0]]))
    return {n: why if files[n].name in why else f"{files[n]}: {why}" for n, why in ordered}


def _member(name: str, mesh: Mesh, link: Keyed, published: Keyed) -> Member:
    facts = link.value
    signs = ("is_template", "template"), ("replaced", "rerouted"), ("lifted", "direct")
    how = next((word for sign, word in signs if facts.get(sign)), "refined")
    votes = {key: facts[key] for key in ("routes", "agreeing") if key in facts}
    how = "corrected" if "placed" in facts else how
    return Member(name, str(mesh.path), how=how, **published.value, **votes)
