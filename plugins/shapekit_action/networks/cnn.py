"""The hierarchical co-occurrence network (Li et al. 2018)."""

import torch
from torch import nn


class CooccurrenceCnn(nn.Module):
    frames = 32

    def __init__(self, width: int, parents: tuple[int, ...], classes: int) -> None:
        super().__init__()
        self.each_joint = nn.ModuleList(
            nn.Sequential(
                nn.Conv2d(3, width, 1), nn.ReLU(), nn.Conv2d(width, 16, (3, 1), padding=(1, 0))
            )
            for _ in range(2)
        )
        self.all_joints = nn.ModuleList(_stage(len(parents), width) for _ in range(2))
        self.both = nn.Sequential(_stage(2 * width, 2 * width), _stage(2 * width, 4 * width))
        self.output = nn.Sequential(nn.Flatten(), nn.Dropout(0.4), nn.Linear(8 * width, classes))

    def forward(self, clips: torch.Tensor) -> torch.Tensor:
        images = clips, 4 * torch.diff(clips, dim=1, prepend=clips[:, :1])
        # The joints become the channels, so that one filter sees them all.
        streams = [
            together(alone(image.permute(0, 3, 1, 2)).transpose(1, 3))
            for image, alone, together in zip(images, self.each_joint, self.all_joints, strict=True)
        ]
        return self.output(self.both(torch.cat(streams, dim=1)).amax(dim=2))[:, None]


def _stage(given: int, made: int) -> nn.Module:
    convolution = nn.Conv2d(given, made, 3, padding=1, bias=False)
    return nn.Sequential(convolution, nn.MaxPool2d(2), nn.BatchNorm2d(made), nn.ReLU())
