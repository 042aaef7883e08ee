"""DiffusionNet's forward pass, for NumPy arrays and torch tensors alike."""

from collections.abc import Mapping
from typing import Any

GRADIENT_GAIN, FINEST_TIME = 60.0, 1e-3

Arrays = Mapping[str, Any]


def projection(operators: Arrays) -> Any:
    """The (k, n) matrix that gives a function's coefficients."""
    matrix = operators["basis"].T * operators["areas"]
    return operators["gram_inverse"] @ matrix if "gram_inverse" in operators else matrix


def diffusion_net(weights: Arrays, operators: Arrays, blocks: int, xp: Any) -> Any:
    """(n, width) features. `xp` is the module `numpy` or `torch`."""
    operators = {**operators, "projection": projection(operators)}
    features = operators["inputs"] @ weights["first"] + weights["first_bias"]
    for number in range(blocks):
        prefix = f"block{number}_"
        own = {k.removeprefix(prefix): v for k, v in weights.items() if k.startswith(prefix)}
        features = features + _block(own, operators, features, xp)
    return features


def _block(weights: Arrays, operators: Arrays, features: Any, xp: Any) -> Any:
    slopes, count = operators["slopes"], len(operators["values"])
    times = xp.exp(weights["log_times"])
    coefficients = operators["projection"] @ features
    decay = xp.exp(-operators["values"][:, None] * times)
    diffused = coefficients * decay
    # In units of how far each channel has spread, so that all gradients start out alike in size.
    scaled = diffused * (GRADIENT_GAIN * (times + FINEST_TIME) ** 0.5)
    # Whatever is linear is done to the coefficients, which are far fewer than the vertices.
    real, imaginary = scaled @ weights["real"], scaled @ weights["imaginary"]
    along, across = slopes[:, :count] @ scaled, slopes[:, count:] @ scaled
    turned_along = slopes @ xp.concatenate([real, -imaginary])
    turned_across = slopes @ xp.concatenate([imaginary, real])
    products = xp.tanh(along * turned_along + across * turned_across)
    rectify = getattr(xp, "relu", lambda values: values.clip(min=0))
    hidden = features @ weights["own"] + products @ weights["gradients"] + weights["bias"]
    hidden = hidden + operators["basis"] @ (diffused @ weights["diffused"])
    hidden = rectify(hidden) @ weights["middle"] + weights["middle_bias"]
    return rectify(hidden) @ weights["last"]
