"""Sources of rough maps."""

from .extremities import Extremities
from .landmarks import Landmarks
from .learned import Learned
from .rigid import Rigid

__all__ = ["Extremities", "Landmarks", "Learned", "Rigid"]
