"""The same networks from stock layers, for `peers.py` to time."""

import torch
from torch import nn
from torch_geometric.nn import GMMConv

from shapekit_learning.layers.patches import PatchConvolution, PolarGaussians


class _Polar(nn.Module):
    def forward(self, operators, level):
        return operators[f"polar{level}"].flatten(0, 1)


class _Gmm(GMMConv):
    def forward(self, x, members, polar):
        centres = torch.arange(len(x)).repeat_interleave(members.shape[1])
        return super().forward(x, torch.stack([members.ravel(), centres]), polar)


def with_gmm_convolutions(layers: nn.Module) -> nn.Module:
    layers.kernels = nn.ModuleList(_Polar() for _ in layers.kernels)
    for block in list(layers.modules()):
        if isinstance(getattr(block, "convolution", None), PatchConvolution):
            width = block.mix.in_features
            block.convolution = _Gmm(width, width, dim=2, kernel_size=PolarGaussians.count)
    return layers


class DiffusionNet(nn.Module):
    """As its paper lays it out: sparse gradients, and every layer on the vertices."""

    def __init__(self, inputs, width, blocks, proxy):
        super().__init__()
        parts = (proxy.gradient[axis::2].toarray() for axis in range(2))
        self.gradients = [torch.tensor(part).to_sparse() for part in parts]
        self.first = nn.Linear(inputs, width)
        self.times = nn.Parameter(torch.full((blocks, width), 0.01))
        self.turns = nn.ModuleList(nn.Linear(width, width, bias=False) for _ in range(2 * blocks))
        self.mixes = nn.ModuleList(
            nn.Sequential(
                nn.Linear(3 * width, width),
                nn.ReLU(),
                nn.Linear(width, width),
                nn.ReLU(),
                nn.Linear(width, width),
            )
            for _ in range(blocks)
        )

    def forward(self, operators):
        x, basis = self.first(operators["inputs"]), operators["basis"]
        for times, real, imaginary, mix in zip(
            self.times, self.turns[::2], self.turns[1::2], self.mixes, strict=True
        ):
            decay = torch.exp(-operators["values"][:, None] * times)
            diffused = basis @ (decay * (basis.T @ (operators["areas"][:, None] * x)))
            a, b = (gradient @ diffused for gradient in self.gradients)
            products = torch.tanh(a * (real(a) - imaginary(b)) + b * (real(b) + imaginary(a)))
            x = x + mix(torch.cat([x, diffused, products], dim=1))
        return x
