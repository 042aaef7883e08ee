"""The action recognizers on the public sets.

python benchmarks/actions.py [PART...]     the parts are the functions on the last line
"""

import time
from functools import cache

import numpy as np
import scipy.io
from scipy.spatial.transform import Rotation

import shapekit
import shapekit_action as action
from common import data, run_parts
from shapekit_action.datasets import utkinect_spans
from shapekit_action.silhouettes.footage import read_outline
from shapekit_datasets.listing import Listing

FOLDERS = {"msr": "MSRAction3D", "utk": "UTKinect", "utd": "UTD-MHAD", "wei": "Weizmann"}
CLASSICAL = "lie-group gram-hankel covariance moving-pose eigenjoints elastic shape-dtw shape-hmm"


@cache
def dataset(name: str) -> action.Collection:
    return action.load_dataset(name, *data(FOLDERS[name[:3]]))


def row(found: str | action.Collection, name: str, protocol: str | None = None, **options) -> None:
    start = time.process_time()
    clips = dataset(found) if isinstance(found, str) else found
    result = action.evaluate(
        clips, shapekit.plugins().create("recognizer", name, **options), protocol
    )
    title = found if isinstance(found, str) else "altered"
    times = f"{result.seconds:.0f} s, {time.process_time() - start:.0f} core-s"
    print(
        f"{title} {result.protocol} {name} {options}: {result.accuracy:.1%} ({times})", flush=True
    )


def auto() -> None:
    for name in (
        "msr-action3d",
        "utkinect",
        "utd-mhad",
        "weizmann",
        "utd-mhad-silhouettes",
        "utd-mhad-fused",
    ):
        row(name, "auto")


def classical() -> None:
    for name in CLASSICAL.split():
        row("msr-action3d", name)
    row("msr-action3d", "lie-group", "ten-splits")
    row("utkinect", "lie-group", "ten-splits")
    row("msr-action3d", "gram-hankel", "subsets")
    # Leaving one clip out changes only its own class's mean.
    found = dataset("utkinect")
    model = action.ActionModel("gram-hankel", calibrate=False).fit(found.clips, found.labels)
    estimator = model.estimators_["skeleton"]
    paths = [p["skeleton"] for p in model.trajectories(found.clips)]
    means, hits = estimator.state_["means"], []
    for at, number in enumerate(np.searchsorted(model.classes_, found.labels)):
        kin = [paths[i] for i in np.flatnonzero(found.labels == found.labels[at]) if i != at]
        estimator.state_["means"] = means.copy()
        estimator.state_["means"][number] = estimator.mean_of(kin, estimator.state_["axes"])
        hits.append(estimator.predict([paths[at]])[0] == number)
    print(f"utkinect leave-one-clip-out gram-hankel: {np.mean(hits):.1%}", flush=True)


def networks() -> None:
    row("msr-action3d", "st-lstm", "subsets", epochs=100)
    row("utkinect", "st-lstm", "odd-subjects", epochs=100)
    for name in ("st-lstm", "skeleton-cnn", "st-gcn"):
        row("msr-action3d", name)
    row("msr-action3d", "st-gcn", adaptive=True)
    row("msr-action3d", "st-gcn", multi_scale=True)


def damage() -> None:
    """Trained on odd subjects' clean clips, and tested on the others' damaged ones."""
    random = np.random.default_rng(0)
    turn = Rotation.from_euler("y", 45, degrees=True).as_matrix()

    def dropped(points: np.ndarray, frames: int) -> np.ndarray:
        ranks = random.random((frames, points.shape[2], 1)).argsort(axis=1)
        return np.where(ranks < points.shape[2] / 5, np.nan, points)

    changes = {
        "clean": lambda points: points,
        "turned": lambda points: points @ turn,
        "dropped by frame": lambda points: dropped(points, points.shape[1]),
        "dropped by clip": lambda points: dropped(points, 1),
    }
    for name in ("msr-action3d", "utkinect", "utd-mhad"):
        found = dataset(name)
        ((training, test),) = found.odd_subjects()
        model = action.ActionModel(calibrate=False).fit(
            [found.clips[i] for i in training], found.labels[training]
        )
        for title, change in changes.items():
            motions = (found.clips[i].skeleton for i in test)
            clips = [action.Motion(change(m.positions), m.layout, m.fps) for m in motions]
            print(f"{name}, {title}: {model.score(clips, found.labels[test]):.1%}", flush=True)
        start = time.perf_counter()
        for at in test[:100]:
            model.predict_proba([found.clips[at]])
        print(f"{name}: {10 * (time.perf_counter() - start):.1f} ms a prediction")


def timelines() -> None:
    """Trained on UTKinect's odd subjects, and run over the others' uncut recordings."""
    found = dataset("utkinect")
    spans = utkinect_spans(Listing(*data("UTKinect")))
    ((training, _),) = found.odd_subjects()
    inside = []
    outside = []
    clips = [found.clips[i] for i in training]
    model = action.ActionModel().fit(clips, found.labels[training], found.subjects[training])
    for path in data("UTKinect/joints/joints_s?[02468]_*"):
        rows = np.loadtxt(path)
        rows = rows[np.unique(rows[:, 0], return_index=True)[1]]
        true, predicted = np.full((2, len(rows)), "", object)
        for label, first, last in spans[path.stem[-7:]]:
            true[(rows[:, 0] >= first) & (rows[:, 0] <= last)] = label
        for span in action.timeline(model, action.Motion(rows[:, 1:], "kinect-v1", 15)):
            predicted[span.start : span.stop] = span.label
        inside += list((true == predicted)[true != ""])
        outside += list((true == predicted)[true == ""])
    print(f"Right: {np.mean(inside):.0%} of labelled frames, {np.mean(outside):.0%} of the rest")


def silhouettes() -> None:
    found, random = dataset("weizmann"), np.random.default_rng(0)
    stacks = scipy.io.loadmat(*data("Weizmann/*.mat"), simplify_cells=True)["original_masks"]
    clips = [
        action.load_clip(_corrupted(stacks[clip.name], random), fps=25) for clip in found.clips
    ]
    for name in ("shape-dtw", "shape-hmm"):
        row("weizmann", name)
    for name in ("auto", "shape-dtw", "shape-hmm"):
        row(action.Collection(clips, found.labels, found.subjects, found.standard), name)


def _corrupted(stack: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """A tenth of the frames are blanked, cut through, bitten or given a blob."""
    frames = np.moveaxis(stack, 2, 0).copy()
    rows, columns = np.indices(stack.shape[:2])
    for at in random.choice(len(frames), round(len(frames) / 10), replace=False):
        y, x = random.choice(np.argwhere(frames[at]))
        kind = random.integers(4)
        disc = np.hypot(rows - y, columns - x) < random.uniform(8, 16)
        frames[at][(rows >= 0, abs(rows - y) < 4, disc, disc)[kind]] = kind == 3
    return frames


def curves() -> None:
    """Kimia99, and the elastic distance beside fdasrsf's."""
    import fdasrsf

    names, classes = np.loadtxt(*data("Kimia99/labels.csv"), str, delimiter=",", skiprows=1).T
    outlines = [read_outline(*data(f"Kimia99/{name}")) for name in names]
    space = action.ClosedCurves(rotation=True)
    points = space.from_outlines(outlines)
    print("Kimia99:", np.sum(classes[np.argsort(space.distances(points, points))[:, 1]] == classes))
    space, figures = action.ClosedCurves(100, rotation=True, starts=None), []
    for pair in np.random.default_rng(0).choice(99, (12, 2), replace=False):
        ends = space.from_outlines([outlines[at] for at in pair])
        closed = [np.vstack([each, each[:1]]).T.copy() for each in space.outlines(ends)]
        start = time.perf_counter()
        ours = space.distances(ends[:1], ends[1:]).item()
        middle = time.perf_counter()
        theirs = fdasrsf.elastic_distance_curve(*closed, closed=1)[0]
        figures.append([ours, theirs, middle - start, time.perf_counter() - middle])
    ours, theirs, fast, slow = np.transpose(figures)
    print(f"Ours over theirs: {np.sort(ours / theirs).round(2)}.", end=" ")
    print(f"{1000 * np.median(fast):.1f} ms against {1000 * np.median(slow):.0f} ms")


if __name__ == "__main__":
    run_parts(auto, classical, networks, damage, timelines, silhouettes, curves)
