"""Particle swarm optimisation."""

from typing import Literal

import numpy as np

from forecast_cli.models.optimisers.base import Cost, Swarm

INERTIA, PULL = 0.7298, 1.4962  # Clerc and Kennedy's constriction, under which a swarm converges.


class Pso(Swarm):
    """Particle swarm optimisation (Kennedy and Eberhart 1995)."""

    type: Literal["pso"] = "pso"

    def search(self, cost: Cost, dimensions: int, rng: np.random.Generator) -> None:
        """Move each particle toward its own best position and the swarm's, until the budget is spent."""
        positions, aims = rng.uniform(-1, 1, (2, self.size, dimensions))
        velocities = (aims - positions) / 2
        bests, lowest = positions.copy(), cost(positions)
        while True:
            own, social = PULL * rng.random((2, *positions.shape))
            pull = own * (bests - positions) + social * (bests[lowest.argmin()] - positions)
            moved = (positions + INERTIA * velocities + pull).clip(-1, 1)
            positions, velocities, costs = moved, moved - positions, cost(moved)
            better = costs < lowest
            bests[better], lowest[better] = positions[better], costs[better]
