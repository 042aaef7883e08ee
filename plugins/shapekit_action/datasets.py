"""The public action datasets, each with its standard protocols."""

import re
from collections.abc import Callable
from pathlib import Path

import numpy as np

from shapekit import ShapekitError
from shapekit.errors import blaming_the_file
from shapekit.files import PathLike, reading
from shapekit_datasets.listing import Listing

from .clip import Clip
from .collection import Collection, Fold
from .loading import joined, load_clip, load_clips
from .skeletons.lines import damaged, numbered_lines, numbers_in
from .skeletons.motion import Motion

MSR_ACTIONS = (
    "high arm wave,horizontal arm wave,hammer,hand catch,forward punch,high throw,draw X,"
    "draw tick,draw circle,hand clap,two hand wave,side boxing,bend,forward kick,side kick,"
    "jogging,tennis swing,tennis serve,golf swing,pick up and throw"
)
MSR_SUBSETS = (2, 3, 5, 6, 10, 13, 18, 20), (1, 4, 7, 8, 9, 11, 12, 14), (6, *range(14, 21))
MSR_BROKEN = (  # the ten that the papers leave out
    "a02_s03_e02 a04_s03_e01 a07_s04_e01 a13_s09_e01 a13_s09_e02 a13_s09_e03 a14_s03_e01 "
    "a20_s07_e01 a20_s07_e03 a20_s10_e03"
)
UTD_ACTIONS = (
    "swipe left,swipe right,wave,clap,throw,arm cross,basketball shoot,draw X,"
    "draw circle clockwise,draw circle anticlockwise,draw triangle,bowling,boxing,baseball swing,"
    "tennis swing,arm curl,tennis serve,push,knock,catch,pick up and throw,jog,walk,sit to stand,"
    "stand to sit,lunge,squat"
)


def msr_action3d(listing: Listing) -> Collection:
    files = _matching(
        listing, r"a(\d\d)_s(\d\d)_e\d\d_skeleton3D\.txt", "a01_s01_e01_skeleton3D.txt"
    )
    files = {path: ids for path, ids in files.items() if path.name[:11].lower() not in MSR_BROKEN}
    found = _numbered(load_clips(list(files)), files, MSR_ACTIONS)
    actions = np.array([int(action) for action, _ in files.values()])
    odd = found.odd_subjects()[0]
    within = (np.flatnonzero(np.isin(actions, subset)) for subset in MSR_SUBSETS)
    subsets = [Fold(*(np.intersect1d(side, chosen) for side in odd)) for chosen in within]
    return found.under({"odd-subjects": [odd], "subsets": subsets} | _ten_splits(listing, found))


def utkinect(listing: Listing) -> Collection:
    files = _matching(listing, r"joints_(s\d\d_e\d\d)\.txt", "joints_s01_e01.txt")
    recordings = {name.lower(): path for path, (name,) in files.items()}
    clips, labels, subjects = [], [], []
    for name, spans in utkinect_spans(listing).items():
        if name not in recordings:
            continue
        with reading(recordings[name]) as file:
            rows = numbers_in(numbered_lines(file), 61)
        rows = rows[np.unique(rows[:, 0], return_index=True)[1]]
        for label, first, last in spans:
            frames = rows[(rows[:, 0] >= first) & (rows[:, 0] <= last), 1:]
            clips.append(Clip(f"{name} {label}", Motion(frames, "kinect-v1", fps=15)))
            labels.append(label)
            subjects.append(str(int(name[1:3])))
    found = Collection(clips, np.array(labels), np.array(subjects))
    return found.under(
        {"leave-one-subject-out": found.each_subject(), "odd-subjects": found.odd_subjects()}
        | _ten_splits(listing, found)
    )


def utkinect_spans(listing: Listing) -> dict[str, list[tuple[str, float, float]]]:
    """For each recording, its actions with their first and last frame numbers."""
    spans: dict[str, list[tuple[str, float, float]]] = {}
    (path, *_) = _matching(listing, r"actionLabel\.txt", "actionLabel.txt")
    with reading(path) as file:
        for number, line in numbered_lines(file):
            name, colon, frames = line.partition(":")
            if not colon:
                spans[name.strip().lower()] = []
            elif not spans:
                raise damaged(number, "a recording's name should come first")
            elif np.isfinite(span := numbers_in([(number, frames)], 2)[0]).all():
                spans[next(reversed(spans))].append((name.strip(), span[0], span[1]))
    for listed in spans.values():  # a mistyped start can make one action swallow earlier ones
        for at, (label, first, last) in enumerate(listed):
            ends = [end for _, start, end in listed if first < start and end < last]
            listed[at] = label, max([first, *ends]), last
    return spans


def utd_mhad(listing: Listing) -> Collection:
    return _utd(listing, r"skeleton\.mat", "a1_s1_t1_skeleton.mat")


def utd_mhad_silhouettes(listing: Listing) -> Collection:
    has_masks = any(path.name.lower().endswith("_mask.npz") for path in listing.files)
    return _utd(listing, r"mask\.npz" if has_masks else r"depth\.mat", "a1_s1_t1_depth.mat")


def utd_mhad_fused(listing: Listing) -> Collection:
    skeletons, silhouettes = utd_mhad(listing), utd_mhad_silhouettes(listing)
    others = {Path(clip.name).name.rpartition("_")[0]: clip for clip in silhouettes.clips}
    for at, clip in enumerate(skeletons.clips):
        if (key := Path(clip.name).name.rpartition("_")[0]) not in others:
            raise ShapekitError(f"{clip.name}: it has no depth clip or masks; add {key}_depth.mat")
        skeletons.clips[at] = joined([clip, others[key]])
    return skeletons


def weizmann(listing: Listing) -> Collection:
    import scipy.io

    (path, *_) = _matching(listing, r"classification_masks\.mat", "classification_masks.mat")
    with reading(path) as file, blaming_the_file("Weizmann's masks"):
        key = "original_masks"
        masks = scipy.io.loadmat(file, simplify_cells=True, variable_names=[key])[key]
    clips = [
        load_clip(np.moveaxis(stack, 2, 0), fps=25, name=name) for name, stack in masks.items()
    ]
    actors, actions = zip(*(name.split("_") for name in masks), strict=True)
    labels = [action if action.startswith("wave") else action.rstrip("12") for action in actions]
    found = Collection(clips, np.array(labels), np.array(actors))
    return found.under({"leave-one-subject-out": found.each_subject()})


DATASETS: dict[str, tuple[Callable[[Listing], Collection], str]] = {
    "msr-action3d": (msr_action3d, "Li, Zhang and Liu 2010"),
    "utkinect": (utkinect, "Xia, Chen and Aggarwal 2012"),
    "utd-mhad": (utd_mhad, "Chen, Jafari and Kehtarnavaz 2015"),
    "utd-mhad-silhouettes": (utd_mhad_silhouettes, "Chen, Jafari and Kehtarnavaz 2015"),
    "utd-mhad-fused": (utd_mhad_fused, "Chen, Jafari and Kehtarnavaz 2015"),
    "weizmann": (weizmann, "Gorelick et al. 2007"),
}


def load_dataset(name: str, folder: PathLike) -> Collection:
    if (key := name.lower().replace("_", "-")) not in DATASETS:
        choices = ", ".join(["folder", *DATASETS])
        raise ShapekitError(f"no action dataset is named {name!r}; choose from {choices}")
    read, authors = DATASETS[key]
    try:
        return read(Listing(Path(folder)))
    except FileNotFoundError as error:
        raise ShapekitError(
            f"{folder}: it has no file like {error}; get {key} from its authors ({authors}), "
            "and give the folder that it is unpacked in"
        ) from None


def _matching(listing: Listing, pattern: str, example: str) -> dict[Path, tuple[str, ...]]:
    matches = {p.name: (p, m) for p in listing.files if (m := re.fullmatch(pattern, p.name, re.I))}
    if not matches:
        raise FileNotFoundError(example)
    return {path: match.groups() for path, match in matches.values()}


def _numbered(clips: list[Clip], files: dict[Path, tuple[str, ...]], actions: str) -> Collection:
    names = dict(enumerate(actions.split(","), 1))
    labels = [names.get(int(action), action) for action, _ in files.values()]
    subjects = [str(int(subject)) for _, subject in files.values()]
    return Collection(clips, np.array(labels), np.array(subjects))


def _utd(listing: Listing, ending: str, example: str) -> Collection:
    files = _matching(listing, rf"a(\d+)_s(\d+)_t\d+_{ending}", example)
    found = _numbered(load_clips(list(files)), files, UTD_ACTIONS)
    return found.under({"odd-subjects": found.odd_subjects()})


def _ten_splits(listing: Listing, found: Collection) -> dict[str, list[Fold]]:
    """Vemulapalli et al.'s, if their file is there."""
    import scipy.io

    if not (path := listing.named("tr_te_splits.mat")):
        return {}
    with reading(path) as file, blaming_the_file("a list of splits"):
        splits = scipy.io.loadmat(file, variable_names=["tr_subjects"])["tr_subjects"]
    return {"ten-splits": [found.training_on(subjects.astype(str)) for subjects in splits]}
