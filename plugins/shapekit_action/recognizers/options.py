"""Each recognizer's name and options. Calling one builds its estimator."""

from dataclasses import dataclass
from typing import Any

from shapekit import ShapekitError
from shapekit.options import require_at_least

SKELETONS = ("skeleton",)
PAIRED_JOINTS = 100  # the most, where every pair of them is a feature
R3DG = "se3", "so3-r3", "quaternion-r3", "dual-quaternion", "so3", "quaternion"


@dataclass(frozen=True)
class Auto:
    """Kernel ridge regression on many summaries of the motion at once. Needs no settings."""

    name = "auto"

    def __call__(self) -> Any:
        from .ensemble import Ensemble

        return Ensemble(self)


@dataclass(frozen=True)
class LieGroup:
    """Pairs of body parts in SE(3), warped in time, in a Fourier temporal pyramid, with an SVM."""

    name = "lie-group"
    reads, most_joints = SKELETONS, PAIRED_JOINTS
    features: str = "se3"
    rolling: bool = False

    def __post_init__(self) -> None:
        if self.features not in R3DG:
            raise ShapekitError(f"lie-group.features is one of {', '.join(R3DG)}")

    def __call__(self) -> Any:
        from .lie_group import LieGroup

        return LieGroup(self)


@dataclass(frozen=True)
class GramHankel:
    """Gram matrices of Hankel matrices, compared as positive definite matrices."""

    name = "gram-hankel"
    rows: int = 5
    floor: float = 0.002

    def __post_init__(self) -> None:
        require_at_least(self, rows=1, floor=1e-5)
        if self.rows > 30:
            raise ShapekitError(f"gram-hankel.rows must be 30 or less, not {self.rows}")

    def __call__(self) -> Any:
        from .moments import GramHankel

        return GramHankel(self)


@dataclass(frozen=True)
class Covariance:
    """Covariances of the joints over a hierarchy of windows, with an SVM."""

    name = "covariance"
    levels: int = 3

    def __post_init__(self) -> None:
        require_at_least(self, levels=1)

    def __call__(self) -> Any:
        from .moments import Covariance

        return Covariance(self)


@dataclass(frozen=True)
class MovingPose:
    """Each frame's pose, velocity and acceleration vote through their nearest neighbours."""

    name = "moving-pose"
    neighbours: int = 5

    def __post_init__(self) -> None:
        require_at_least(self, neighbours=1)

    def __call__(self) -> Any:
        from .frames import MovingPose

        return MovingPose(self)


@dataclass(frozen=True)
class EigenJoints:
    """Principal components of joint differences, with naive-Bayes nearest neighbours."""

    name = "eigenjoints"
    reads, most_joints = SKELETONS, PAIRED_JOINTS
    components: int = 64

    def __post_init__(self) -> None:
        require_at_least(self, components=1)

    def __call__(self) -> Any:
        from .frames import EigenJoints

        return EigenJoints(self)


@dataclass(frozen=True)
class Elastic:
    """The whole clip as a square-root-velocity curve, with nearest neighbours."""

    name = "elastic"
    neighbours: int = 3

    def __post_init__(self) -> None:
        require_at_least(self, neighbours=1)

    def __call__(self) -> Any:
        from .elastic import Elastic

        return Elastic(self)


@dataclass(frozen=True)
class ShapeDtw:
    """A mean template for each class, learned by iterated time warping in shape space."""

    name = "shape-dtw"
    rounds: int = 2

    def __post_init__(self) -> None:
        require_at_least(self, rounds=0)

    def __call__(self) -> Any:
        from .shapes import ShapeDtw

        return ShapeDtw(self)


@dataclass(frozen=True)
class ShapeHmm:
    """Clusters of poses in shape space, and a hidden Markov model over them for each class."""

    name = "shape-hmm"
    sharpness: float = 8.0

    def __post_init__(self) -> None:
        require_at_least(self, sharpness=0.01)

    def __call__(self) -> Any:
        from .shapes import ShapeHmm

        return ShapeHmm(self)


@dataclass(frozen=True)
class _Network:
    reads = SKELETONS
    checks = 1  # held-out folds, since each costs a training
    epochs: int = 50
    width: int = 32
    seed: int = 0

    def __post_init__(self) -> None:
        require_at_least(self, epochs=1, width=4, seed=0)

    def __call__(self) -> Any:
        from shapekit.extras import require_extra

        require_extra("learn", self.name)  # type: ignore[attr-defined]
        from ..networks.estimator import NetworkEstimator

        return NetworkEstimator(self)


@dataclass(frozen=True)
class StLstm(_Network):
    """An LSTM over time and over a walk of the skeleton's tree, with trust gates."""

    name = "st-lstm"

    def module(self, *sizes: Any) -> Any:
        from ..networks.lstm import StLstm

        return StLstm(self.width, *sizes)


@dataclass(frozen=True)
class SkeletonCnn(_Network):
    """A co-occurrence CNN over an image of the joints and one of their motion."""

    name = "skeleton-cnn"

    def module(self, *sizes: Any) -> Any:
        from ..networks.cnn import CooccurrenceCnn

        return CooccurrenceCnn(self.width, *sizes)


@dataclass(frozen=True)
class StGcn(_Network):
    """Graph convolutions over joints and time. `adaptive` is 2s-AGCN, and `multi_scale` MS-G3D."""

    name = "st-gcn"
    adaptive: bool = False
    multi_scale: bool = False

    def module(self, *sizes: Any) -> Any:
        from ..networks.graphs import GraphStreams

        return GraphStreams(self.width, self.adaptive, self.multi_scale, *sizes)


RECOGNIZERS: list[type] = [
    Auto,
    LieGroup,
    GramHankel,
    Covariance,
    MovingPose,
    EigenJoints,
    Elastic,
    ShapeDtw,
    ShapeHmm,
    StLstm,
    SkeletonCnn,
    StGcn,
]
