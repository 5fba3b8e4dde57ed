"""Remakes the weights of `auto`'s networks: python -m training FOLDER [seasons] [days]"""

import argparse
from collections.abc import Callable, Iterable
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import torch
from safetensors.numpy import save_file

from forecast_cli.models.flownet.days import RIVALS as DAY_RIVALS
from forecast_cli.models.flownet.network import FOLDS, WEIGHTS
from forecast_cli.models.flownet.seasons import RIVALS as SEASON_RIVALS
from training import days, seasons
from training.examples import Examples
from training.fit import Recipe, fit
from training.sources import Source, read_sources

Pools = Callable[[int], list[tuple[Examples, float]]]
"""The examples for the network that must not see this fold, each with its share of a batch."""


def of_seasons(sources: list[Source], rng: np.random.Generator) -> Pools:
    simulated = seasons.simulated(900_000, rng)

    def pools(fold: int) -> list[tuple[Examples, float]]:
        seen = [source for source in sources if source.fold != fold]
        real, mixed = seasons.real(seen, 40_000, rng), seasons.real(seen, 100_000, rng, disturbed=True)
        return [(simulated, 0.75), (real, 0.05), (mixed, 0.2)]

    return pools


def of_days(sources: list[Source], rng: np.random.Generator) -> Pools:
    def examples(blocks: Iterable[tuple[bool, days.Block]]) -> list[Examples]:
        """As they came, and disturbed."""
        found = [(is_disturbed, block.examples(rng)) for is_disturbed, block in blocks]
        return [Examples.joined([each for flag, each in found if flag == kind]) for kind in (False, True)]

    simulated, real = Examples.joined(examples(days.simulated(900, rng))), []
    for source in sources:
        if source.frequency == "daily":
            own = examples(days.real(source, rng))
            # A source with four times the rows counts twice as much.
            weight = (3000 / sum(map(len, own))) ** 0.5
            real.append((source.fold, [replace(each, weights=each.weights * weight) for each in own]))

    def pools(fold: int) -> list[tuple[Examples, float]]:
        plain, disturbed = map(Examples.joined, zip(*(own for at, own in real if at != fold), strict=True))
        return [(plain, 0.5), (disturbed, 0.28), (simulated, 0.22)]

    return pools


NETWORKS = {
    "seasons": (of_seasons, Recipe(SEASON_RIVALS, 128, 64, 12_000, rate=4e-3, decay=0.1, noise=0.05)),
    "days": (of_days, Recipe(DAY_RIVALS, 64, 48, 3000, rate=2.5e-3, decay=0.5, noise=0.25)),
}


def train(folder: Path, name: str) -> None:
    torch.set_num_threads(1)
    gather, recipe = NETWORKS[name]
    pools = gather(list(read_sources(folder)), np.random.default_rng(0))
    for fold in FOLDS:
        save_file(fit(pools(fold), recipe, seed=fold), WEIGHTS / f"{name}_{fold}.safetensors")
        print(f"{name}, without fold {fold}: saved", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="a table for each set in benchmarks/flows/sources.csv")
    parser.add_argument("names", nargs="*", default=list(NETWORKS))
    options = parser.parse_args()
    with ProcessPoolExecutor(2) as workers:
        list(workers.map(partial(train, options.folder), options.names))
