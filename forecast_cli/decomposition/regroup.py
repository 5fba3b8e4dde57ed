"""Which components get a model of their own, and which are summed."""

from dataclasses import dataclass

import numpy as np
from pydantic import Field

from forecast_cli.core.options import Options
from forecast_cli.core.snapshot import Array


class Regroup(Options):
    keep: int = Field(4, ge=1, le=20)
    """How many components stay apart: those with the largest absolute correlation with the series."""


@dataclass(frozen=True)
class Group:
    name: str
    rows: tuple[int, ...]
    """The rows of a decomposition that it sums."""

    def of(self, parts: Array) -> Array:
        return sum((parts[row] for row in self.rows[1:]), parts[self.rows[0]])


def components(parts: Array, names: list[str], keep_empty: bool) -> list[Group]:
    """The modes and the residue. A mode that is empty now and turns up later counts as residue."""
    last = len(parts) - 1
    modes = last if keep_empty else int(np.flatnonzero(parts[:last].any(axis=1)).max(initial=-1)) + 1
    apart = [Group(names[row], (row,)) for row in range(modes)]
    return [*apart, Group(names[-1], tuple(range(modes, last + 1)))]


def regrouped(groups: list[Group], correlations: list[float], keep: int) -> list[Group]:
    """The `keep` strongest groups, in their order, and then the others as one."""
    weak = sorted(np.argsort(-np.abs(correlations), kind="stable")[keep:])
    if len(weak) < 2:
        return groups
    rest = Group("rest", tuple(row for place in weak for row in groups[place].rows))
    return [*(group for place, group in enumerate(groups) if place not in weak), rest]
