"""A decomposition as one fit settles it: how many components, their groups, and which group is split again."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd

from forecast_cli.core.snapshot import Array
from forecast_cli.decomposition import regroup, reuse
from forecast_cli.decomposition.base import Decomposition
from forecast_cli.decomposition.regroup import RESIDUE, TREND, Group


@dataclass(frozen=True)
class Composition:
    method: Decomposition
    count: int
    seed: int
    modes: Sequence[Group] = ()
    """Before any are summed."""
    scores: Sequence[float] = ()
    """By which the modes were regrouped."""
    slowest: int = 0
    """The row of `split` that is smoothest."""
    groups: Sequence[Group] = ()
    """Before any is split again."""
    second: tuple[Group, "Composition"] | None = None
    """The group that is split again, and how."""

    @classmethod
    def settled(cls, method: Decomposition, count: int, seed: int, values: Array, seen: np.ndarray) -> Self:
        """Return the composition that the rows which `seen` covers settle. It marks those that were observed."""
        parts, rule = reuse.whole(method, values, count, seed), method.regroup
        own = parts[:, : len(seen)]
        # A mode that is always zero has no entropy to be grouped by.
        keep_empty = method.components is not None and not (rule and rule.groups)
        modes = regroup.components(own, method.names(count), keep_empty)
        scores = (
            rule.scores([mode.of(own)[seen] for mode in modes], values[: len(seen)][seen]) if rule else []
        )
        roughness = pd.Series(np.diff(own).var(axis=1)) / own.var(axis=1)
        groups = rule.merged(modes, scores) if rule else modes
        found = cls(method, count, seed, modes, scores, int(roughness.fillna(np.inf).argmin()), groups)
        if method.again and (group := found.find(method.again.component or "1")):
            again = method.again
            second = cls.settled(again, again.count(len(seen)), seed, group.of(parts), seen)
            found = replace(found, second=(group, second))
        return found

    def regrouping(self) -> dict[str, pd.DataFrame]:
        """Return the table of each mode's score and the group that it went to, if they were regrouped."""
        if self.method.regroup is None:
            return {}
        names, homes = (
            [mode.name for mode in self.modes],
            [self._holding(mode.rows[0]).name for mode in self.modes],
        )
        return {
            "regrouping": pd.DataFrame(
                {"component": names, self.method.regroup.by: self.scores, "group": homes}
            )
        }

    def _holding(self, row: int) -> Group:
        """Return the group that holds this row of `split`."""
        return next(group for group in self.groups if row in group.rows)

    def find(self, key: str) -> Group | None:
        """Return the group of this name, or position from 1. `residue` and `trend` name the groups that hold them."""
        if key in (RESIDUE, self.method.names(self.count)[-1]):
            return self._holding(self.count - 1)
        if key == TREND:
            return self._holding(self.slowest)
        return next((group for at, group in enumerate(self.groups, 1) if key in (group.name, str(at))), None)

    def leaves(self) -> dict[Group, Group]:
        """Return each series that gets a model, by its rows of `split`, with the group that it is or came from."""
        found = {}
        for group in self.groups:
            if self.second and group == self.second[0]:
                for part in self.second[1].groups:
                    found[
                        Group(f"{group.name}.{part.name}", tuple(self.count + row for row in part.rows))
                    ] = group
            else:
                found[group] = group
        return found

    @property
    def key(self) -> tuple:
        """Return all that `split` depends on, as a key for reuse."""
        second = self.second and (self.second[0].rows, self.second[1].key)
        return reuse.identity(self.method), self.count, self.seed, second

    @property
    def size(self) -> int:
        return self.count + (self.second[1].size if self.second else 0)

    def split(self, values: Array, keep: bool = True) -> Array:
        """Return the components, then those of the group that is split again. `keep` stores them for reuse."""
        method, count, seed = self.method, self.count, self.seed
        parts = reuse.whole(method, values, count, seed) if keep else method.split(values, count, seed)
        if self.second is None:
            return parts
        group, second = self.second
        return np.vstack([parts, second.split(group.of(parts), keep)])

    def stepwise(self, values: Array, earlier: reuse.Vintages | None = None) -> reuse.Vintages:
        """Return the end of a decomposition for every period. Those whose past `earlier` has met come from it."""
        tails, key, shared = np.empty((self.size, len(values), reuse.TAIL)), self.key, 0
        if earlier is not None:
            both = min(len(values), len(earlier.values))
            shared = int(np.flatnonzero(values[:both] != earlier.values[:both]).min(initial=both))
            tails[:, :shared] = earlier.tails[:, :shared]
        for end in range(shared + 1, len(values) + 1):
            span = values[max(0, end - self.method.window) : end]
            tails[:, end - 1] = reuse.tail(key, span, lambda span: self.split(span, keep=False))
        return reuse.Vintages(values, tails)
