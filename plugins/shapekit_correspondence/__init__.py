"""Matchers, and the proposals that the default one chooses among."""

import shapekit

from .auto import Auto
from .descriptor import DescriptorMatcher
from .functional_map import FunctionalMapMatcher
from .proposals import Extremities, Landmarks, Learned, Rigid


@shapekit.hookimpl
def shapekit_matchers() -> list[type]:
    return [Auto, FunctionalMapMatcher, DescriptorMatcher]


@shapekit.hookimpl
def shapekit_proposals() -> list[type]:
    return [Learned, Landmarks, Rigid, Extremities]
