"""The spatio-temporal LSTM with trust gates (Liu et al. 2016)."""

import torch
from torch import nn

TRUST = 0.5  # how fast trust falls as an input departs from its prediction


class StLstm(nn.Module):
    frames = 12

    def __init__(self, width: int, parents: tuple[int, ...], classes: int) -> None:
        super().__init__()
        self.walk = [
            at for root, above in enumerate(parents) if above < 0 for at in _walk(parents, root)
        ]
        self.joints = nn.Parameter(0.3 * torch.randn(len(parents), width))
        self.inputs, self.cell = nn.Linear(6, width), _Cell(width)
        self.output = nn.Linear(width, classes)

    def forward(self, clips: torch.Tensor) -> torch.Tensor:
        moves = torch.diff(clips, dim=1, prepend=clips[:, :1])
        grid = (self.inputs(torch.cat([clips, 2 * moves], dim=3)) + self.joints).relu()
        return self.output(self.cell(grid[:, :, self.walk]).mean(dim=1, keepdim=True))


class _Cell(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.from_input = nn.Linear(width, 6 * width)
        self.from_context = nn.Linear(2 * width, 6 * width, False)

    def forward(self, grid: torch.Tensor) -> torch.Tensor:
        """From (clips, frames, steps, width), the (clips, steps, width) states at the last frame.

        A unit needs only the frame before and the step before, so a whole diagonal runs at once.
        """
        frames, steps = grid.shape[1:3]
        times = torch.arange(frames, device=grid.device)
        places = torch.arange(frames + steps - 1, device=grid.device)[:, None] - times
        diagonals = self.from_input(grid[:, times, places.clamp(0, steps - 1)]).unbind(1)
        state = memory = torch.zeros_like(grid[:, :, 0])
        last = []
        for given, started in zip(diagonals, (places >= 0)[..., None], strict=True):
            earlier, remembered = (
                nn.functional.pad(x[:, :-1], (0, 0, 1, 0)) for x in (state, memory)
            )
            context = self.from_context(torch.cat([state, earlier], dim=2))
            sizes = [4 * grid.shape[3], grid.shape[3], grid.shape[3]]
            gates, news, seen = given.split(sizes, 2)
            more, more_news, expected = context.split(sizes, 2)
            let_in, keep_space, keep_time, let_out = (gates + more).sigmoid().chunk(4, dim=2)
            trust = torch.exp(-TRUST * (seen.tanh() - expected.tanh()) ** 2)
            kept = keep_space * memory + keep_time * remembered
            memory = started * torch.lerp(
                kept, let_in * (news + more_news).tanh(), trust.to(kept.dtype) / 2
            )
            state = let_out * memory.tanh()
            last.append(state[:, -1])
        return torch.stack(last[frames - 1 :], dim=1)


def _walk(parents: tuple[int, ...], joint: int) -> list[int]:
    """Down each branch and back up it."""
    children = [at for at, above in enumerate(parents) if above == joint]
    return [joint, *(at for child in children for at in (*_walk(parents, child), joint))]
