"""A decomposition as one fit settles it: how many components, their groups, and which group is split again."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd

from forecast_cli.core.snapshot import Array
from forecast_cli.decomposition import regroup, reuse
from forecast_cli.decomposition.base import Decomposition
from forecast_cli.decomposition.regroup import RESIDUE, Group


@dataclass(frozen=True)
class Composition:
    method: Decomposition
    count: int
    seed: int
    groups: tuple[Group, ...] = ()
    """Before any is split again."""
    second: tuple[Group, "Composition"] | None = None
    """The group that is split again, and how."""

    @classmethod
    def settled(cls, method: Decomposition, count: int, seed: int, values: Array, seen: np.ndarray) -> Self:
        """On the rows that `seen` covers, of which it marks those that were observed."""
        found = cls(method, count, seed)
        parts, apart, scores = found._scored(values, seen)
        found = replace(
            found, groups=tuple(method.regroup.merged(apart, scores) if method.regroup else apart)
        )
        if method.again and (group := found.find(method.again.component or "1")):
            again = method.again
            second = cls.settled(again, again.count(len(seen)), seed, group.of(parts), seen)
            found = replace(found, second=(group, second))
        return found

    def _scored(self, values: Array, seen: np.ndarray) -> tuple[Array, list[Group], list[float]]:
        method, parts = self.method, reuse.whole(self.method, values, self.count, self.seed)
        own = parts[:, : len(seen)]
        # A mode that is always zero has no entropy to be grouped by.
        keep_empty = method.components is not None and not (method.regroup and method.regroup.groups)
        apart = regroup.components(own, method.names(self.count), keep_empty)
        if method.regroup is None:
            return parts, apart, []
        observed = [group.of(own)[seen] for group in apart]
        return parts, apart, method.regroup.scores(observed, values[: len(seen)][seen])

    def regrouping(self, values: Array, seen: np.ndarray) -> pd.DataFrame | None:
        """Each component's score, and the group that it went to."""
        if self.method.regroup is None:
            return None
        _parts, apart, scores = self._scored(values, seen)
        homes = [next(group.name for group in self.groups if each.rows[0] in group.rows) for each in apart]
        names = [each.name for each in apart]
        return pd.DataFrame({"component": names, self.method.regroup.by: scores, "group": homes})

    def find(self, key: str) -> Group | None:
        """By its position from 1, or its name. The residue's name stands for the group that holds it."""
        if key.isdecimal():
            return self.groups[int(key) - 1] if int(key) <= len(self.groups) else None
        if key in (RESIDUE, self.method.names(self.count)[-1]):
            return next(group for group in self.groups if self.count - 1 in group.rows)
        return next((group for group in self.groups if group.name == key), None)

    def leaves(self) -> list[tuple[Group, Group]]:
        """Each series that gets a model, by its rows of `split`, and the group that it is or came from."""
        found = []
        for group in self.groups:
            if self.second and group == self.second[0]:
                found += [
                    (Group(f"{group.name}.{part.name}", tuple(self.count + row for row in part.rows)), group)
                    for part in self.second[1].groups
                ]
            else:
                found.append((group, group))
        return found

    @property
    def key(self) -> tuple:
        """All that `split` depends on."""
        second = self.second and (self.second[0].rows, self.second[1].key)
        return reuse.identity(self.method), self.count, self.seed, second

    @property
    def size(self) -> int:
        return self.count + (self.second[1].size if self.second else 0)

    def split(self, values: Array, keep: bool = True) -> Array:
        """The components, and under them those of the group that is split again. `keep` stores them for reuse."""
        method, count, seed = self.method, self.count, self.seed
        parts = reuse.whole(method, values, count, seed) if keep else method.split(values, count, seed)
        if self.second is None:
            return parts
        group, second = self.second
        return np.vstack([parts, second.split(group.of(parts), keep)])

    def stepwise(self, values: Array, earlier: reuse.Vintages | None = None) -> reuse.Vintages:
        """A split for every period, but for those whose whole past `earlier` has already met."""
        tails, key, shared = np.empty((self.size, len(values), reuse.TAIL)), self.key, 0
        if earlier is not None:
            both = min(len(values), len(earlier.values))
            shared = int(np.flatnonzero(values[:both] != earlier.values[:both]).min(initial=both))
            tails[:, :shared] = earlier.tails[:, :shared]
        for end in range(shared + 1, len(values) + 1):
            span = values[max(0, end - self.method.window) : end]
            tails[:, end - 1] = reuse.tail(key, span, lambda span: self.split(span, keep=False))
        return reuse.Vintages(values, tails)
