"""Learned spectral descriptors and mesh networks, with one trainer for them all."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
