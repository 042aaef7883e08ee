"""What this plugin registers."""

import shapekit


@shapekit.hookimpl
def shapekit_networks() -> list[type]:
    from .networks.geodesic import AnisotropicCnn, GeodesicCnn, MoNet
    from .networks.spectral import DiffusionNet, LocalizedSpectralCnn, SpectralCnn

    return [SpectralCnn, LocalizedSpectralCnn, GeodesicCnn, AnisotropicCnn, MoNet, DiffusionNet]


@shapekit.hookimpl
def shapekit_descriptors() -> list[type]:
    from .learned_spectral import LearnedSpectral

    return [LearnedSpectral, *shapekit.plugins().components("network").values()]


@shapekit.hookimpl
def shapekit_commands() -> list:
    from .cli import predict, train

    return [train, predict]
