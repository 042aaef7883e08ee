"""What this plugin registers."""

import shapekit

from . import hooks

hookspecs = hooks


@shapekit.hookimpl
def shapekit_global_descriptors() -> list[type]:
    from .retrieval import descriptors as d

    return [d.Spectra, d.ShapeDna, d.GeodesicSpectrum, d.PooledHks, d.PooledWks]


@shapekit.hookimpl
def shapekit_commands() -> list:
    from .differences.cli import differences
    from .retrieval.cli import retrieve
    from .statistics.cli import interpolate, stats
    from .structure.cli import structure

    return [stats, interpolate, differences, retrieve, structure]
