"""A recognizer that takes clips as they come."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, Self

import numpy as np
from scipy.special import softmax

import shapekit
from shapekit import ShapekitError
from shapekit.errors import blaming_the_plugin
from shapekit.files import PathLike
from shapekit.options import name_of
from shapekit.parallel import single_threaded_blas
from shapekit_learning.plan import Plan

from .collection import Collection
from .loading import load_clips
from .parts.classifiers import fit_says, fit_sharpness
from .reader import Example, Reader
from .trajectory import Trajectory

MOST_CLIPS = 20_000


class ActionModel:
    """A scikit-learn classifier of clips, which may be anything that `load_clip` takes.

    `recognizer` is a name or an instance. To `calibrate` its probabilities, `fit` also
    cross-validates, and leaves the accuracy in `accuracy_`.
    """

    def __init__(
        self,
        recognizer: Any = "auto",
        layout: Any = None,
        fps: float | None = None,
        calibrate: bool = True,
    ) -> None:
        self.recognizer, self.layout, self.fps, self.calibrate = recognizer, layout, fps, calibrate

    def fit(
        self,
        clips: Sequence[Any],
        labels: Any,
        subjects: Any = None,
        progress: Callable[[Any], object] = str,
        checkpoint: Path | None = None,
    ) -> Self:
        """With `subjects`, cross-validation keeps each one's clips together."""
        self.options_ = shapekit.plugins().create("recognizer", self.recognizer)
        people = None if subjects is None else np.asarray(subjects)
        found = Collection(load_clips(clips, self.layout, self.fps), np.asarray(labels), people)
        self.classes_, classes = np.unique(found.labels, return_inverse=True)
        if any(each is not None and np.shape(each) != (len(clips),) for each in (labels, people)):
            raise ShapekitError(
                f"give a label, and any subject, for each of the {len(clips)} clips"
            )
        if len(self.classes_) < 2 or len(clips) > MOST_CLIPS:
            raise ShapekitError(f"give clips of two or more classes, and at most {MOST_CLIPS:,}")
        progress("Preparing the clips")
        self.reader_ = Reader.of(found.clips, self.options_)
        paths = self.reader_.trajectories(found.clips)
        self.sharpness_, self.accuracy_ = dict[str, float](), float("nan")
        self.says_ = dict.fromkeys(self.reader_.charts, 1.0)
        if self.calibrate or len(self.says_) > 1:
            self._cross_validate(found, paths, classes, progress)
        progress("Training")
        self.estimators_ = self._fitted(paths, classes, Plan(None, 0, checkpoint, progress))
        self.examples_ = [
            Example.of(clip, int(number), each)
            for clip, number, each in zip(found.clips, classes, paths, strict=True)
        ]
        return self

    def predict_proba(self, clips: Sequence[Any]) -> np.ndarray:
        """(clips, classes), in the order of `classes_`."""
        return self.probabilities(self.trajectories(clips))

    def probabilities(self, paths: Sequence[dict[str, Trajectory]]) -> np.ndarray:
        sharpness = [self.sharpness_.get("+".join(each), 1.0) for each in paths]
        return softmax(np.array(sharpness)[:, None] * self.scores(paths), axis=1)

    def predict(self, clips: Sequence[Any]) -> np.ndarray:
        return self.classes_[self.scores(self.trajectories(clips)).argmax(axis=1)]

    def score(self, clips: Sequence[Any], labels: Any) -> float:
        return float(np.mean(self.predict(clips) == np.asarray(labels)))

    def trajectories(self, clips: Sequence[Any]) -> list[dict[str, Trajectory]]:
        """Each clip as the estimators see it, in each form that it and the model share."""
        if not hasattr(self, "reader_"):
            raise ShapekitError("this model has learned nothing yet; call `fit` first")
        return self.reader_.trajectories(load_clips(clips, self.layout, self.fps))

    def scores(self, paths: Sequence[dict[str, Trajectory]]) -> np.ndarray:
        """(clips, classes) before calibration: a weighted sum over each clip's forms."""
        return self._scores(self.estimators_, paths)

    def save(self, path: PathLike) -> None:
        from .storing import as_model

        as_model(self).save(path)

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        return {name: getattr(self, name) for name in ("recognizer", "layout", "fps", "calibrate")}

    def set_params(self, **changes: Any) -> Self:
        vars(self).update(vars(ActionModel(**self.get_params() | changes)))
        return self

    def __sklearn_tags__(self) -> Any:
        # Not by inheritance, since importing scikit-learn takes longer than a prediction.
        from sklearn.utils import ClassifierTags, Tags, TargetTags

        return Tags("classifier", TargetTags(required=True), classifier_tags=ClassifierTags())

    def _fitted(
        self, paths: Sequence[dict[str, Trajectory]], classes: np.ndarray, plan: Plan
    ) -> dict[str, Any]:
        estimators = {kind: self.options_() for kind in self.reader_.charts}
        with single_threaded_blas(), blaming_the_plugin(name_of(self.options_)):
            for kind, estimator in estimators.items():
                if hasattr(estimator, "plan"):
                    estimator.plan = plan
                estimator.fit([each[kind] for each in paths], classes)
        return estimators

    def _scores(
        self, estimators: dict[str, Any], paths: Sequence[dict[str, Trajectory]]
    ) -> np.ndarray:
        totals = np.zeros((len(paths), len(self.classes_)))
        with single_threaded_blas(), blaming_the_plugin(name_of(self.options_)):
            for kind, estimator in estimators.items():
                if not (rows := [at for at, each in enumerate(paths) if kind in each]):
                    continue
                own = [paths[at][kind] for at in rows]
                if hasattr(estimator, "scores"):
                    scores = estimator.scores(own)
                else:
                    scores = np.log(estimator.predict_proba(own) + 1e-6)
                # From 0, which is what a class that it never saw gets.
                scores = scores - scores.min(axis=1, keepdims=True)
                totals[np.ix_(rows, estimator.classes_)] += self.says_[kind] * scores
        return totals

    def _cross_validate(
        self,
        found: Collection,
        paths: list[dict[str, Trajectory]],
        classes: np.ndarray,
        progress: Callable[[Any], object],
    ) -> None:
        several = found.subjects is not None and len(set(found.subjects)) > 1
        folds = found.folds("folds-of-subjects" if several else "folds-of-clips")[1]
        folds = [fold for fold in folds if len(set(classes[fold.training])) > 1]
        folds = folds[: getattr(self.options_, "checks", None)]
        # A class that a fold never saw says nothing of how sure the final model may be.
        fair = [np.isin(classes[test], classes[training]) for training, test in folds]
        if not any(map(np.any, fair)):
            return
        kinds, each_fold = list(self.says_), []
        for number, (training, test) in enumerate(folds, 1):
            progress(f"Cross-validating, {number} of {len(folds)}")
            fitted = self._fitted(
                [paths[at] for at in training], classes[training], Plan(progress=progress)
            )
            each_fold.append(
                [self._scores({k: fitted[k]}, [paths[at] for at in test]) for k in kinds]
            )
        scores, kept = np.concatenate(each_fold, axis=1), np.hstack(fair)
        truth = classes[np.concatenate([fold.test for fold in folds])]
        says = fit_says(scores[:, kept], truth[kept])
        weighted = says[:, None, None] * scores
        self.says_ = dict(zip(kinds, says.tolist(), strict=True))
        fused = weighted.sum(axis=0)
        held_out = dict(zip(kinds, weighted, strict=True)) | {"+".join(kinds): fused}
        for name, each in held_out.items():
            self.sharpness_[name] = fit_sharpness(each[kept], truth[kept])[0]
        self.accuracy_ = float(np.mean(fused.argmax(axis=1) == truth))
