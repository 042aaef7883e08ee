"""Sources of rough maps."""

from .extremities import Extremities
from .landmarks import Landmarks
from .rigid import Rigid

__all__ = ["Extremities", "Landmarks", "Rigid"]
