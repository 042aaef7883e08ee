"""Convolutions in the eigenbasis. Filters are splines in the eigenvalue, so they fit any shape."""

import torch

from ..diffusion import projection

WINDOWS = 16  # channels that a windowed Fourier transform is taken of

Tensors = dict[str, torch.Tensor]


class SpectralConvolution(torch.nn.Module):
    """A smooth spectral multiplier from each input channel to each output channel."""

    def __init__(self, width: int, bands: int) -> None:
        super().__init__()
        self.multipliers = torch.nn.Linear(bands * width, width, bias=False)

    def forward(self, x: torch.Tensor, operators: Tensors) -> torch.Tensor:
        banded = operators["bands"][:, :, None] * (operators["projection"] @ x)[:, None]
        return operators["basis"] @ self.multipliers(banded.flatten(1))


class WindowedFourier(torch.nn.Module):
    """A filter on the magnitudes of each channel's transform, under a window that is learned."""

    def __init__(self, width: int, frequencies: int, bands: int) -> None:
        super().__init__()
        self.frequencies = frequencies
        self.narrow = torch.nn.Linear(width, WINDOWS)
        falls = torch.linspace(0.1, 1, WINDOWS) * torch.arange(bands)[:, None]
        self.windows = torch.nn.Parameter((-falls).exp())
        self.filter = torch.nn.Linear(WINDOWS * frequencies, width, bias=False)

    def transform(self, signals: torch.Tensor, operators: Tensors) -> torch.Tensor:
        """(n, WINDOWS, frequencies): each signal under the window at x, against eigenfunction k."""
        basis = operators["basis"]
        modulated = signals[:, :, None] * basis[:, None, : self.frequencies].to(signals.dtype)
        windows = (operators["bands"] @ self.windows).repeat_interleave(self.frequencies, 1)
        return (basis @ (operators["projection"] @ modulated.flatten(1) * windows)).view_as(
            modulated
        )

    def forward(self, x: torch.Tensor, operators: Tensors) -> torch.Tensor:
        return self.filter(self.transform(self.narrow(x), operators).abs().flatten(1))


class Stack(torch.nn.Module):
    """Residual blocks around these convolutions."""

    def __init__(self, inputs: int, width: int, convolutions: list[torch.nn.Module]) -> None:
        super().__init__()
        self.first = torch.nn.Linear(inputs, width)
        self.convolutions = torch.nn.ModuleList(convolutions)
        self.own, self.mix = (
            torch.nn.ModuleList(torch.nn.Linear(width, width) for _ in convolutions) for _ in "12"
        )

    def forward(self, operators: Tensors) -> torch.Tensor:
        x = self.first(operators["inputs"])
        operators = operators | {"projection": projection(operators)}
        for convolution, own, mix in zip(self.convolutions, self.own, self.mix, strict=True):
            x = x + mix((convolution(x, operators) + own(x)).relu())
        return x
