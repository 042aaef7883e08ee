"""A user's own clips: a folder a class."""

import re
from collections import Counter
from pathlib import Path
from typing import Any

import numpy as np

from shapekit import ShapekitError
from shapekit.files import PathLike, reading
from shapekit_datasets.listing import Listing

from .clip import Clip
from .collection import Collection
from .loading import CLIP_FILES, is_frame, joined, load_clips
from .words import read_words

_NOTES = re.compile(r"(read.?me|licen[cs]e|notes?)\b", re.I)
_FORM = re.compile(r"(^|[\W_])(skeletons?|joints|masks?|silhouettes?|depth)$", re.I)


def load_folder(
    folder: PathLike, subjects: PathLike | None = None, layout: Any = None, fps: float | None = None
) -> Collection:
    """Each top-level subfolder is a class, however deep its clips lie.

    `subjects` is a table of `file,subject`, or a pattern that finds the subject in each name.
    """
    if not (root := Path(folder)).is_dir():
        raise ShapekitError(f"{root}: there is no such folder; give one with a subfolder a class")
    paths = _clip_paths(Listing(root), [subjects, layout])
    relative = [path.relative_to(root) for path in paths]
    if len({each.parts[0] for each in relative}) < 2:
        raise ShapekitError(f"{root}: it needs two or more subfolders of clips, one for each class")
    people = _subjects(str(subjects), relative) if subjects else None
    groups: dict[tuple[str, ...], list[int]] = {}
    for at, each in enumerate(relative):
        names = (_FORM.sub("", part) for part in each.with_suffix("").parts[1:])
        groups.setdefault((each.parts[0], *names), []).append(at)
    clips, firsts = load_clips(paths, layout, fps), dict[int, Clip]()
    for group in groups.values():
        kinds = [kind for at in group for kind in clips[at].forms]
        if len(set(kinds)) == len(kinds):  # one recording in several forms
            firsts[group[0]] = joined([clips[at] for at in group])
        else:
            firsts |= {at: clips[at] for at in group}
    labels = np.array([relative[at].parts[0] for at in firsts])
    return Collection(
        list(firsts.values()), labels, None if people is None else people[list(firsts)]
    )


def _clip_paths(listing: Listing, others: list[Any]) -> list[Path]:
    skipped = {Path(each).resolve() for each in others if isinstance(each, str | Path)}
    files = [p for p in listing.files if listing.folders_above(p) and p.resolve() not in skipped]
    frames = Counter(path.parent for path in files if is_frame(path))
    whole = Counter(path.parent for path in files if path.suffix.lower() in CLIP_FILES)
    # A few pictures beside many clips are not a clip, and nor is a note beside many frames.
    sequences = {folder for folder, count in frames.items() if count > max(whole[folder], 1)}
    found = (
        path.parent if path.parent in sequences else path
        for path in files
        if path.parent in sequences
        or (path.suffix.lower() in CLIP_FILES and not _NOTES.match(path.name))
    )
    return list(dict.fromkeys(found))


def _subjects(given: str, paths: list[Path]) -> np.ndarray:
    looks_like_one = re.fullmatch(r"(?i)[^({]*\.(csv|tsv|txt)", given)
    is_table = looks_like_one or Path(given).is_file()
    found = _listed(Path(given), paths) if is_table else _matched(given, paths)
    for path, subject in zip(paths, found, strict=True):
        if not subject:
            raise ShapekitError(f"--subjects {given}: it gives no subject for {path}; mend it")
    return np.array(
        [each.lstrip("0") or "0" if each.isdecimal() else each.lower() for each in found]
    )


def _listed(table: Path, paths: list[Path]) -> list[str]:
    with reading(table) as file:
        rows = read_words(file, "file.*|clip|path|name", "subject.*|actor|person|performer")
        by_stem: dict[str, list[tuple[Path, str]]] = {}
        for _, (name, subject) in rows:
            listed = Path(name.replace("\\", "/").lower())
            for stem in {listed.name, listed.stem}:
                by_stem.setdefault(stem, []).append((listed, subject))

        def subject_of(path: Path) -> str:
            rivals = by_stem.get(path.stem.lower()) or by_stem.get(path.name.lower(), [])
            above = set(Path(str(path).lower()).parent.parts)
            kinship = [len(above & set(listed.parent.parts)) for listed, _ in rivals]
            best = {each for (_, each), k in zip(rivals, kinship, strict=True) if k == max(kinship)}
            if len(best) > 1:
                raise ShapekitError(
                    f"{path.name} has several subjects; give each file's folder too"
                )
            return best.pop() if best else ""

        return list(map(subject_of, paths))


def _matched(pattern: str, paths: list[Path]) -> list[str]:
    if "{subject}" in pattern:
        wild = re.escape(pattern).replace(r"\*", ".*?")
        pattern = wild.replace(re.escape("{subject}"), r"([^\W_]+)")
    try:
        compiled = re.compile(pattern, re.I)
    except re.error as error:
        raise ShapekitError(f"--subjects {pattern}: {error}; try one like 's(\\d+)'") from None
    matches = (compiled.search(path.name) or compiled.search(path.as_posix()) for path in paths)
    return [(match[min(compiled.groups, 1)] or "") if match else "" for match in matches]
