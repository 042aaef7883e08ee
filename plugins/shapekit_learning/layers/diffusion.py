"""DiffusionNet's weights."""

import math

import torch

from ..diffusion import diffusion_net

SHORTEST, LONGEST = 3e-4, 0.1  # the diffusion times that channels start with


class DiffusionLayers(torch.nn.Module):
    def __init__(self, inputs: int, width: int, blocks: int) -> None:
        super().__init__()
        self.blocks = blocks
        weights = {"first": _matrix(inputs, width, 1), "first_bias": torch.zeros(width)}
        gains = {"real": 0.5, "imaginary": 0.5, "own": 0.8, "gradients": 0.8, "diffused": 0.8}
        for number in range(blocks):
            block = {name: _matrix(width, width, gain) for name, gain in gains.items()}
            block |= {"middle": _matrix(width, width, 1), "last": _matrix(width, width, 0.3)}
            block |= {"bias": torch.zeros(width), "middle_bias": torch.zeros(width)}
            block["log_times"] = torch.linspace(math.log(SHORTEST), math.log(LONGEST), width)
            weights |= {f"block{number}_{name}": values for name, values in block.items()}
        for name, values in weights.items():
            self.register_parameter(name, torch.nn.Parameter(values))

    def forward(self, operators: dict[str, torch.Tensor]) -> torch.Tensor:
        arrays = operators | dict(self.named_parameters())
        kind = operators["inputs"].device.type
        if torch.is_autocast_enabled(kind):  # cast once, and keep sums in that precision too
            exact = ("values", "log_times")
            dtype = torch.get_autocast_dtype(kind)
            arrays = {k: v if k.endswith(exact) else v.to(dtype) for k, v in arrays.items()}
        return diffusion_net(arrays, arrays, self.blocks, torch)


def _matrix(rows: int, columns: int, gain: float) -> torch.Tensor:
    return torch.randn(rows, columns) * gain / rows**0.5
