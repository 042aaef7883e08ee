"""ST-GCN (Yan et al. 2018), 2s-AGCN (Shi et al. 2019) and MS-G3D (Liu et al. 2020).

Features are (clips, frames, joints, channels).
"""

from itertools import pairwise

import numpy as np
import torch
from scipy.sparse.csgraph import shortest_path
from torch import nn

SCALES, WINDOW = 4, 3  # of MS-G3D: hops, and frames joined in one graph


class GraphStreams(nn.Module):
    """One network on the joints, and with either option a second on the bones."""

    frames = 24

    def __init__(
        self, width: int, adaptive: bool, multi_scale: bool, parents: tuple[int, ...], classes: int
    ) -> None:
        super().__init__()
        self.above = [at if parent < 0 else parent for at, parent in enumerate(parents)]
        inward = np.eye(len(parents))[self.above] * (np.array(parents) >= 0)[:, None]
        widths = [6, width, 2 * width, 2 * width]

        def stream() -> nn.Module:
            blocks = [
                _Block(given, made, 1 + (at > 0), inward, adaptive, multi_scale)
                for at, (given, made) in enumerate(pairwise(widths))
            ]
            return nn.Sequential(_Norm(6, len(parents)), *blocks, _Pooled(widths[-1], classes))

        self.streams = nn.ModuleList(stream() for _ in range(1 + (adaptive or multi_scale)))

    def forward(self, clips: torch.Tensor) -> torch.Tensor:
        joints = torch.cat([clips, torch.diff(clips, dim=1, prepend=clips[:, :1])], dim=3)
        inputs = joints, joints - joints[:, :, self.above]
        return torch.stack([net(x) for net, x in zip(self.streams, inputs, strict=False)], dim=1)


class _Block(nn.Module):
    def __init__(
        self,
        given: int,
        made: int,
        stride: int,
        inward: np.ndarray,
        adaptive: bool,
        multi_scale: bool,
    ) -> None:
        super().__init__()
        self.stride, self.across = stride, None
        graphs = np.array([np.eye(len(inward)), inward, inward.T])
        if multi_scale:
            hops = shortest_path(inward, directed=False, unweighted=True)
            graphs = np.array([(hops == scale) | (hops == 0) for scale in range(SCALES)])
            self.across = _GraphConvolution(given, made, np.tile(graphs, WINDOW), False, True)
        self.spatial = _GraphConvolution(given, made, graphs, adaptive, adaptive or multi_scale)
        dilations = (1, 2) if multi_scale else (1,)
        self.temporal = nn.ModuleList(
            nn.Conv2d(
                made,
                made // len(dilations) + at * (made % 2),
                (5, 1),
                (stride, 1),
                (2 * d, 0),
                (d, 1),
            )
            for at, d in enumerate(dilations)
        )
        self.norms = nn.ModuleList([_Norm(made), _Norm(made)])
        self.skip = nn.Linear(given, made)

    def forward(self, features: torch.Tensor) -> torch.Tensor:
        mixed = self.norms[0](self.spatial(features)).relu().permute(0, 3, 1, 2)
        mixed = torch.cat([each(mixed) for each in self.temporal], dim=1).permute(0, 2, 3, 1)
        if self.across is not None:
            padded = nn.functional.pad(features, (0, 0, 0, 0, WINDOW // 2, WINDOW // 2))
            windows = padded.unfold(1, WINDOW, self.stride).permute(0, 1, 4, 2, 3)
            mixed = mixed + self.across(windows.flatten(2, 3))
        return (self.norms[1](mixed) + self.skip(features[:, :: self.stride])).relu()


class _GraphConvolution(nn.Module):
    """Over (graphs, joints, sources) adjacencies, with a learned weight for each edge.

    If `free`, edges may appear anywhere; if `adaptive`, each clip adds some by attention.
    """

    def __init__(
        self, given: int, made: int, graphs: np.ndarray, adaptive: bool, free: bool
    ) -> None:
        super().__init__()
        means = graphs / np.maximum(graphs.sum(axis=2, keepdims=True), 1)
        self.register_buffer("graphs", torch.tensor(means, dtype=torch.float32), persistent=False)
        self.edges, self.free = nn.Parameter(torch.zeros(graphs.shape)), free
        self.keys = nn.Linear(given, 2 * len(graphs) * 8) if adaptive else None
        self.mix = nn.Linear(len(graphs) * given, made)

    def forward(self, features: torch.Tensor) -> torch.Tensor:
        graphs = self.graphs + self.edges * (1 if self.free else self.graphs)
        if self.keys is None:
            return self.mix(torch.einsum("gvu,btuc->btvgc", graphs, features).flatten(3))
        queries, keys = self.keys(features).unflatten(3, (2, len(graphs), 8)).unbind(3)
        likeness = torch.einsum("btvgk,btugk->bgvu", queries, keys) / (8 * features.shape[1])
        graphs = graphs + likeness.softmax(dim=3)
        return self.mix(torch.einsum("bgvu,btuc->btvgc", graphs, features).flatten(3))


class _Norm(nn.BatchNorm1d):
    """Of each channel; with `joints`, of each joint's apart."""

    def __init__(self, channels: int, joints: int = 1) -> None:
        super().__init__(channels * joints, eps=1e-5 if joints == 1 else 1e-2)

    def forward(self, features: torch.Tensor) -> torch.Tensor:
        return super().forward(features.reshape(-1, self.num_features)).view(features.shape)


class _Pooled(nn.Linear):
    def forward(self, features: torch.Tensor) -> torch.Tensor:
        return super().forward(features.mean(dim=(1, 2)))
