"""Bald Eagle Search (Alsattar, Zaidan and Zaidan 2020), and random search as its control.

Both minimise over the box [-1, 1], score a whole population in one call, and spend
`eagles * (1 + 3 * iterations)` evaluations.
"""

from collections.abc import Callable
from typing import Literal, NamedTuple

import numpy as np

from forecast_cli.core.snapshot import Array
from forecast_cli.models.optimisers.base import Cost, Swarm

Move = Callable[[Array, Array, np.random.Generator], Array]
"""From the population and its best member to a new candidate for each member."""

ALPHA = 2.0  # how far from the best position the select stage reaches
TURNS = 10.0  # a: the spiral's angle runs to a * pi
CYCLES = 1.5  # R: how far the radius strays from the angle
PULL = 2.0  # c1 and c2: the weight of the mean and of the best in the swoop


class Found(NamedTuple):
    position: Array
    costs: Array
    """The lowest cost at the start and after each iteration."""


def _normalised(values: Array) -> Array:
    """Return the values over their largest absolute value, as a column."""
    return (values / np.abs(values).max())[:, None]


def select(eagles: Array, best: Array, rng: np.random.Generator) -> Array:
    """Return the select stage's candidates: the best position, plus a random part of each eagle's way to the mean."""
    return best + ALPHA * rng.random(eagles.shape) * (eagles.mean(axis=0) - eagles)


def search(eagles: Array, best: Array, rng: np.random.Generator) -> Array:
    """Return the search stage's candidates: each eagle spirals relative to the next eagle and to the mean."""
    angle = TURNS * np.pi * rng.random(len(eagles))
    radius = angle + CYCLES * rng.random(len(eagles))
    x, y = _normalised(radius * np.sin(angle)), _normalised(radius * np.cos(angle))
    following = np.concatenate([eagles[1:], eagles[:1]])
    return eagles + y * (eagles - following) + x * (eagles - eagles.mean(axis=0))


def swoop(eagles: Array, best: Array, rng: np.random.Generator) -> Array:
    """Return the swoop stage's candidates: each eagle dives toward the best position on a hyperbolic spiral."""
    angle = TURNS * np.pi * rng.random(len(eagles))
    x, y = _normalised(angle * np.sinh(angle)), _normalised(angle * np.cosh(angle))
    dive = x * (eagles - PULL * eagles.mean(axis=0)) + y * (eagles - PULL * best)
    return rng.random(eagles.shape) * best + dive


def draw(eagles: Array, best: Array, rng: np.random.Generator) -> Array:
    """Return a uniform draw from the box for each eagle, which is the move of random search."""
    return rng.uniform(-1, 1, eagles.shape)


SEARCHES: dict[str, tuple[Move, ...]] = {"bes": (select, search, swoop), "random": (draw, draw, draw)}


def minimise(
    cost: Cost, dimensions: int, eagles: int, iterations: int, rng: np.random.Generator, method: str = "bes"
) -> Found:
    """Return the best position found, and the lowest cost by iteration. An eagle moves only if its cost falls."""
    positions = rng.uniform(-1, 1, (eagles, dimensions))
    costs = cost(positions)
    lowest = [costs.min()]
    for _ in range(iterations):
        for move in SEARCHES[method]:
            moved = move(positions, positions[costs.argmin()], rng).clip(-1, 1)
            moved_costs = cost(moved)
            better = moved_costs < costs
            positions[better], costs[better] = moved[better], moved_costs[better]
        lowest.append(costs.min())
    return Found(positions[costs.argmin()], np.array(lowest))


class Bes(Swarm):
    """Bald Eagle Search (Alsattar, Zaidan and Zaidan 2020)."""

    type: Literal["bes"] = "bes"

    def search(self, cost: Cost, dimensions: int, rng: np.random.Generator) -> None:
        """Run Bald Eagle Search until the budget is spent."""
        minimise(cost, dimensions, self.size, self.evaluations, rng)  # The budget ends it long before.
