"""The convolution that GCNN, ACNN and MoNet share, and the patch weights in which they differ."""

import math
from collections.abc import Callable

import torch
from torch.nn import functional
from torch_geometric.nn import MessagePassing

from ..operators.anisotropic import DIRECTIONS, STEPS
from ..operators.patches import LEVELS

RINGS, RAYS = (0.35, 0.75), 8  # the polar grid, in radii of the patch
RING_WIDTH = 0.2

Tensors = dict[str, torch.Tensor]


class PolarGaussians(torch.nn.Module):
    """Gaussians in (distance, angle), on a polar grid. They stay there unless `learned`."""

    count = len(RINGS) * RAYS

    def __init__(self, learned: bool) -> None:
        super().__init__()
        grid = torch.cartesian_prod(torch.arange(RAYS) * 2 * math.pi / RAYS, torch.tensor(RINGS))
        widths = torch.tensor([RING_WIDTH, 0.6 * 2 * math.pi / RAYS]).repeat(self.count, 1)
        self.means = torch.nn.Parameter(grid.flip(1), requires_grad=learned)
        self.log_widths = torch.nn.Parameter(widths.log(), requires_grad=learned)

    def forward(self, operators: Tensors, level: int) -> torch.Tensor:
        """(centres, kernels, members) weights, which sum to 1 over the members."""
        distances, angles = operators[f"polar{level}"][:, None].unbind(-1)
        scales = (-self.log_widths).exp()[..., None]
        means = self.means[..., None]
        radial = (distances - means[:, 0]) * scales[:, 0]
        turned = angles - means[:, 1]
        turned = turned - 2 * math.pi * (turned.detach() / (2 * math.pi)).round()
        exponents = (radial**2 + (turned * scales[:, 1]) ** 2) / -2
        # The centre has no angle, and the convolution takes it apart from the patch.
        weights = exponents.clamp(min=-25).exp() * (distances > 0)
        return weights / (weights.sum(2, keepdim=True) + 1e-20)


class HeatKernels(torch.nn.Module):
    count = DIRECTIONS * len(STEPS)

    def forward(self, operators: Tensors, level: int) -> torch.Tensor:
        return operators[f"heat{level}"]


class PatchConvolution(MessagePassing):
    """Average each patch under each kernel, and filter those averages.

    With `turns`, the filter is tried at that many angles and the largest response is kept.
    """

    def __init__(self, width: int, kernels: int, turns: int = 1) -> None:
        super().__init__(aggr=None)
        self.turns = turns
        self.filter = torch.nn.Linear(kernels * width, width, bias=False)
        self.centre = torch.nn.Linear(width, width)

    def forward(
        self, x: torch.Tensor, members: torch.Tensor, weights: torch.Tensor
    ) -> torch.Tensor:
        centres = torch.arange(len(x), device=x.device).repeat_interleave(members.shape[1])
        own = self.centre(x)
        edges = torch.stack([members.ravel(), centres])
        patches = self.propagate(edges, x=x.to(own.dtype), weights=weights).flatten(1)
        step = patches.shape[1] // self.turns
        filters = torch.cat([self.filter.weight.roll(step * t, 1) for t in range(self.turns)])
        responses = functional.linear(patches, filters)
        if self.turns > 1:
            responses = responses.unflatten(1, (self.turns, -1)).max(1).values
        return own + responses

    def aggregate(self, inputs: torch.Tensor, weights: torch.Tensor) -> torch.Tensor:
        # Patches are all of one size, so one batched product replaces a scatter for each kernel.
        return weights @ inputs.unflatten(0, (len(weights), -1))


class _Block(torch.nn.Module):
    def __init__(self, width: int, kernels: int, turns: int) -> None:
        super().__init__()
        self.norm = torch.nn.LayerNorm(width)
        self.mix = torch.nn.Linear(width, width)
        self.convolution = PatchConvolution(width, kernels, turns)

    def forward(
        self, x: torch.Tensor, members: torch.Tensor, weights: torch.Tensor
    ) -> torch.Tensor:
        return x + self.mix(self.convolution(self.norm(x), members, weights).relu())


class PatchLayers(torch.nn.Module):
    """Convolutions from fine patches to coarse ones and back, so that a vertex sees far."""

    def __init__(
        self, inputs: int, width: int, kernels: Callable[[], torch.nn.Module], turns: int = 1
    ) -> None:
        super().__init__()
        self.first, self.last = _pointwise(inputs, width), _pointwise(width, width)
        self.kernels = torch.nn.ModuleList(kernels() for _ in range(LEVELS))
        self.down, self.up = (
            torch.nn.ModuleList(_Block(width, self.kernels[0].count, turns) for _ in range(count))
            for count in (2 * LEVELS, LEVELS)
        )

    def forward(self, operators: Tensors) -> torch.Tensor:
        skips = [self.first(operators["inputs"])]
        x, patches = skips[0][operators["centres"]], []
        for level, kernels in enumerate(self.kernels):
            patches.append((operators[f"members{level}"], kernels(operators, level).to(x.dtype)))
            x = x[: len(patches[level][0])]
            for block in self.down[2 * level : 2 * level + 2]:
                x = block(x, *patches[level])
            skips.append(x)
        for level in reversed(range(LEVELS)):
            x = self.up[level](x, *patches[level])
            shares = operators[f"shares{level}"].to(x.dtype)
            x = skips[level] + functional.embedding_bag(
                operators[f"supports{level}"], x, mode="sum", per_sample_weights=shares
            )
        return x + self.last(x)


def _pointwise(inputs: int, width: int) -> torch.nn.Module:
    return torch.nn.Sequential(
        torch.nn.Linear(inputs, width), torch.nn.ReLU(), torch.nn.Linear(width, width)
    )
