"""Fitting a network by the pinball loss, and scoring it on sources that it has not seen."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch

from forecast_cli.models.flownet.network import OUTPUT_LEVELS, expand, forward
from training.examples import Examples

BATCH = 256
LEVEL_WEIGHTS = torch.tensor([1.0, 1.5, 0.4, 0.4, 2.0, 0.4, 0.4, 1.5, 1.0])
"""The median and the 80% range are what users read most."""
Weights = dict[str, np.ndarray]
Pools = Sequence[tuple[Examples, float]]
"""Each with its share of a batch."""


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


def _initial(history: int, step: int, recipe: Recipe) -> dict[str, torch.Tensor]:
    width, head = recipe.width, recipe.head
    shapes = {
        "history": (history, width),
        "mix_in": (width, width),
        "mix_out": (width, width),
        "context": (width, head),
        "step": (step, head),
        "head": (head, head),
        "output": (head, len(OUTPUT_LEVELS) + recipe.rivals),
    }
    weights = {}
    for name, (inputs, outputs) in shapes.items():
        size = (0.02 if name == "output" else 0.7) / inputs**0.5
        weights |= {
            f"{name}.weight": size * torch.randn(inputs, outputs),
            f"{name}.bias": torch.zeros(outputs),
        }
    return {name: values.requires_grad_() for name, values in weights.items()}


def fit(pools: Pools, recipe: Recipe, seed: int) -> Weights:
    """Return the trained weights. Each batch takes the given share of its examples from each pool."""
    torch.manual_seed(seed)
    torch.set_flush_denormal(True)  # Decayed weights would otherwise slow the arithmetic severalfold.
    weights = _initial(pools[0][0].history.shape[-1], pools[0][0].steps.shape[-1], recipe)
    optimiser = torch.optim.AdamW(weights.values(), weight_decay=recipe.decay, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(
        optimiser, recipe.rate, recipe.updates, pct_start=0.05, anneal_strategy="linear", final_div_factor=10
    )
    tensors = [[torch.from_numpy(each) for each in vars(examples).values()] for examples, _share in pools]
    levels = torch.tensor(OUTPUT_LEVELS)
    for _update in range(recipe.updates):
        chosen = [torch.randint(len(examples), (round(share * BATCH),)) for examples, share in pools]
        history, steps, targets, importance = (
            torch.cat([each.index_select(0, rows) for each, rows in zip(same, chosen, strict=True)]).float()
            for same in zip(*tensors, strict=True)
        )
        history += recipe.noise * torch.randn_like(history)
        errors = targets[..., None] - forward(weights, history, steps, torch)
        optimiser.zero_grad()
        (errors * (levels - (errors < 0).float()) @ LEVEL_WEIGHTS * importance).mean().backward()
        torch.nn.utils.clip_grad_norm_(weights.values(), 1.0)
        optimiser.step()
        schedule.step()
    torch.set_flush_denormal(False)
    return {name: values.detach().numpy().astype(np.float16) for name, values in weights.items()}


def validate(weights: Weights, sources: Sequence[Examples]) -> dict[str, float]:
    """Return the losses of the median and of the 80% range over the base forecast's error, and the range's tails.

    Each is a mean over the sources, geometric for the losses.
    """
    exact, rows = {name: values.astype(np.float32) for name, values in weights.items()}, []
    for source in sources:
        history, steps, targets, importance = (each.astype(np.float32) for each in vars(source).values())
        low, middle, high = (
            expand(targets) - expand(each)
            for each in np.moveaxis(forward(exact, history, steps), -1, 0)[
                np.isin(OUTPUT_LEVELS, (0.1, 0.5, 0.9))
            ]
        )
        pinball = low * (0.1 - (low < 0)) + high * (0.9 - (high < 0))
        # One reopening from nothing is not to outweigh the rest of its source.
        base, *losses = (
            np.average(each.clip(0, 15), weights=importance)
            for each in (abs(expand(targets)), abs(middle), pinball)
        )
        rows.append(
            [
                *np.log(np.divide(losses, base)),
                *(np.average(tail, weights=importance) for tail in (low < 0, high > 0)),
            ]
        )
    median, ranges, below, above = np.mean(rows, axis=0)
    return {"median": np.exp(median), "range": np.exp(ranges), "below": below, "above": above}
