"""Fitting a network by the quantile loss."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch

from forecast_cli.models.flownet.network import OUTPUT_LEVELS, forward
from training.examples import Examples

BATCH = 512
LEVEL_WEIGHTS = torch.tensor([1.0, 1.5, 0.7, 2.0, 0.7, 1.5, 1.0])
"""The median and the 80% range are what users read most."""
Weights = dict[str, torch.Tensor]


@dataclass(frozen=True)
class Recipe:
    rivals: int
    width: int
    head: int
    updates: int
    rate: float
    decay: float
    noise: float
    """Added to the history, so that a network cannot tell one real origin from another and learn what followed it."""


def _initial(history: int, step: int, recipe: Recipe) -> Weights:
    width, head, rivals = recipe.width, recipe.head, recipe.rivals
    shapes = {
        "history": (history, width),
        "mix_in": (width, width),
        "mix_out": (width, width),
        "context": (width, head),
        "step": (step, head),
        "head": (head, head),
        "output": (head, len(OUTPUT_LEVELS) + rivals),
    }
    weights = {}
    for name, (inputs, outputs) in shapes.items():
        weights[f"{name}.weight"] = (
            torch.randn(inputs, outputs) * (0.02 if name == "output" else 0.7) / inputs**0.5
        )
        weights[f"{name}.bias"] = torch.zeros(outputs)
    return {name: values.requires_grad_() for name, values in weights.items()}


def losses(
    weights: Weights, history: torch.Tensor, steps: torch.Tensor, targets: torch.Tensor
) -> torch.Tensor:
    """(example, step, level)"""
    errors = targets[..., None] - forward(weights, history, steps, torch)
    return errors * (torch.tensor(OUTPUT_LEVELS) - (errors < 0).float())


def fit(pools: Sequence[tuple[Examples, float]], recipe: Recipe, seed: int) -> dict[str, np.ndarray]:
    """Each batch takes the given share of its examples from each pool."""
    torch.manual_seed(seed)
    torch.set_flush_denormal(True)  # Decayed weights would otherwise slow the arithmetic severalfold.
    weights = _initial(pools[0][0].history.shape[-1], pools[0][0].steps.shape[-1], recipe)
    optimiser = torch.optim.AdamW(weights.values(), weight_decay=recipe.decay, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(
        optimiser, recipe.rate, recipe.updates, pct_start=0.1, final_div_factor=10
    )
    tensors = [[torch.from_numpy(each) for each in vars(examples).values()] for examples, _share in pools]
    for _update in range(recipe.updates):
        chosen = [torch.randint(len(examples), (round(share * BATCH),)) for examples, share in pools]
        *batch, importance = (
            torch.cat([each.index_select(0, rows) for each, rows in zip(same, chosen, strict=True)]).float()
            for same in zip(*tensors, strict=True)
        )
        batch[0] += recipe.noise * torch.randn_like(batch[0])
        optimiser.zero_grad()
        (losses(weights, *batch) @ LEVEL_WEIGHTS * importance).mean().backward()
        torch.nn.utils.clip_grad_norm_(weights.values(), 1.0)
        optimiser.step()
        schedule.step()
    return {name: values.detach().numpy().astype(np.float16) for name, values in weights.items()}
