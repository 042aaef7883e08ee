"""Public datasets and users' own folders, and the benchmark that scores methods on them."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
