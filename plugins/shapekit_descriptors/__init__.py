"""Per-vertex descriptors: spectral signatures and curvature."""

import shapekit

from .curvature import CurvatureFeatures
from .hks import HeatKernelSignature, ScaleInvariantHks
from .wks import WaveKernelSignature


@shapekit.hookimpl
def shapekit_descriptors() -> list[type]:
    return [HeatKernelSignature, ScaleInvariantHks, WaveKernelSignature, CurvatureFeatures]
