"""The training loop of every network. It knows nothing of meshes."""

from collections.abc import Sequence
from contextlib import AbstractContextManager, suppress
from pathlib import Path
from typing import Any

import numpy as np
import torch

import shapekit

from .plan import Plan, Status

RATE, WEIGHT_DECAY = 1e-2, 0.06
WARM_UP, COOL_DOWN = 0.03, 0.7  # shares of the run over which the rate rises and falls


class Objective(torch.nn.Module):
    """A network with its data and its loss."""

    identity: str  # changes with anything that would make a checkpoint unusable

    def batches(self, random: np.random.Generator) -> Sequence[Any]:
        """One epoch's batches."""
        raise NotImplementedError

    def loss(self, batch: Any, random: np.random.Generator) -> torch.Tensor:
        raise NotImplementedError

    def validate(self) -> float:
        """The error on held-out data."""
        raise NotImplementedError


def best_device() -> torch.device:
    return torch.device("cuda" if torch.cuda.is_available() else "cpu")


def fit(objective: Objective, epochs: int, plan: Plan) -> float:
    """Leave `objective` with the weights of its best epoch, and return that epoch's error.

    Each epoch is seeded afresh, so a resumed run ends as an unbroken one does.
    """
    objective.to(best_device())
    optimisers = _optimisers(objective)
    identity = f"{objective.identity} {epochs} {plan.seed}"
    done, least, best = _resume(plan.checkpoint, identity, objective, optimisers)
    for epoch in range(done, epochs):
        random = np.random.default_rng([plan.seed, epoch])
        torch.manual_seed(int(random.integers(2**63)))
        batches, losses = objective.train().batches(random), []
        for step, batch in enumerate(batches, 1):
            share = (epoch + (step - 0.5) / len(batches)) / epochs
            with _mixed_precision():
                loss = objective.loss(batch, random)
            _descend(objective, optimisers, loss, min(share / WARM_UP, 1, (1 - share) / COOL_DOWN))
            losses.append(loss.item())
            plan.progress(Status(epoch + 1, epochs, share, losses[-1]))
        with torch.no_grad(), _mixed_precision():
            error = objective.eval().validate()
        if not np.isfinite(np.sum(losses) + error):
            raise shapekit.ShapekitError("the loss is not a number; check the network and its data")
        if error <= least:
            least = error
            best = {k: v.clone() for k, v in objective.state_dict().items()}
        if plan.checkpoint:
            about = {"identity": identity, "done": epoch + 1, "least": least}
            _save(plan.checkpoint, about, objective, optimisers, best)
        plan.progress(Status(epoch + 1, epochs, (epoch + 1) / epochs, np.mean(losses), error))
    objective.load_state_dict(best)
    return least


def _optimisers(module: torch.nn.Module) -> list[torch.optim.Optimizer]:
    """Muon for the matrices, which it trains in far fewer steps, and Adam for the rest."""
    matrices = [p for p in module.parameters() if p.ndim == 2 and min(p.shape) >= 16]
    others = [p for p in module.parameters() if not any(p is matrix for matrix in matrices)]
    adam = torch.optim.Adam(others, RATE, (0.9, 0.99), fused=True)
    if not matrices:
        return [adam]
    return [adam, torch.optim.Muon(matrices, RATE, WEIGHT_DECAY, adjust_lr_fn="match_rms_adamw")]


def _descend(
    module: torch.nn.Module, optimisers: list[Any], loss: torch.Tensor, pace: float
) -> None:
    module.zero_grad()
    loss.backward()
    torch.nn.utils.clip_grad_norm_(module.parameters(), 1.0, foreach=True)
    for optimiser in optimisers:
        optimiser.param_groups[0]["lr"] = RATE * pace
        optimiser.step()


def _mixed_precision() -> AbstractContextManager[Any]:
    """bfloat16 where the hardware has it: products are then about four times as fast."""
    kind = best_device().type
    if kind == "cuda":
        native = torch.cuda.is_bf16_supported(including_emulation=False)
    else:
        native = torch.cpu._is_avx512_bf16_supported()
    return torch.autocast(kind, torch.bfloat16, enabled=native)


def _save(
    path: Path, about: dict[str, Any], module: torch.nn.Module, optimisers: list[Any], best: Any
) -> None:
    groups = {"last": module.state_dict(), "best": best}
    for number, optimiser in enumerate(optimisers):
        groups |= {f"{number} {i}": state for i, state in optimiser.state_dict()["state"].items()}
    arrays = {f"{g}/{k}": v.cpu().numpy() for g, group in groups.items() for k, v in group.items()}
    shapekit.Model("checkpoint", about, arrays).save(path)


def _resume(
    path: Path | None, identity: str, module: torch.nn.Module, optimisers: list[Any]
) -> tuple[int, float, Any]:
    """The epochs done, the least error and its weights. Another run's checkpoint is ignored."""
    with suppress(shapekit.ShapekitError):
        if path and (saved := shapekit.load_model(path)).about.get("identity") == identity:
            groups: dict[str, dict[str, torch.Tensor]] = {}
            for key, array in saved.arrays.items():
                group, _, name = key.partition("/")
                groups.setdefault(group, {})[name] = torch.tensor(array)
            module.load_state_dict(groups["last"])
            for number, optimiser in enumerate(optimisers):
                mine = {int(g.split()[1]): s for g, s in groups.items() if g[0] == str(number)}
                optimiser.load_state_dict(optimiser.state_dict() | {"state": mine})
            return saved.about["done"], saved.about["least"], groups["best"]
    return 0, np.inf, None
