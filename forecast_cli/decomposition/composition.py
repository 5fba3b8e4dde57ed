"""A decomposition as one fit settles it: how many components, their groups, and which group is split again."""

from functools import partial

import numpy as np
import pandas as pd

from forecast_cli.core.snapshot import Array
from forecast_cli.decomposition import regroup, reuse
from forecast_cli.decomposition.base import Decomposition
from forecast_cli.decomposition.regroup import RESIDUE, TREND, Group


class Composition:
    def __init__(self, method: Decomposition, seed: int, values: Array, seen: np.ndarray) -> None:
        """Settle it on the rows of `values` that `seen` covers, which marks those that were observed."""
        count, rule = method.count(len(seen)), method.regroup
        self.method, self.count, self.seed = method, count, seed
        parts, names = reuse.whole(method, values, count, seed), method.names(count)
        own = parts[:, : len(seen)]
        # A mode that is always zero has no entropy to be grouped by.
        keep_empty = method.components is not None and not (rule and rule.groups)
        groups = modes = self.modes = regroup.components(own, names, keep_empty)
        """Before any are summed."""
        self.regrouping: dict[str, pd.DataFrame] = {}
        """The table of each mode's score and the group that it went to, if they were regrouped."""
        if rule:
            groups, table = rule.applied(modes, own[:, seen], values[: len(seen)][seen])
            self.regrouping["regrouping"] = table

        holding = {row: group for group in groups for row in group.rows}
        roughness = pd.Series(np.diff(own).var(axis=1)) / own.var(axis=1)
        self.named = {key: group for at, group in enumerate(groups, 1) for key in (group.name, str(at))}
        """The groups by name and by position from 1. `residue` and `trend` name the groups that hold them."""
        self.named[TREND] = holding[int(roughness.fillna(np.inf).argmin())]
        self.named[RESIDUE] = self.named[names[-1]] = holding[count - 1]

        self.key: tuple = reuse.identity(method), count, seed
        """All that `split` depends on."""
        self.split_again = method.again and self.named.get(method.again.component or "1")
        self.leaves: dict[Group, Group] = {}
        """Each series that gets a model, by its rows of `split`, with the group that it is or came from."""
        for group in groups:
            if method.again and group is self.split_again:
                self.second = Composition(method.again, seed, group.of(parts), seen)
                self.key += group.rows, self.second.key
                self.leaves |= {part.inside(group, count): group for part in self.second.leaves}
            else:
                self.leaves[group] = group
        self._latest = np.empty(0), np.empty(0)
        """The values that `stepwise` was last given, and its result."""

    def split(self, values: Array, keep: bool = True) -> Array:
        """Return the components, then those of the group that is split again. `keep` stores them for reuse."""
        method, count, seed = self.method, self.count, self.seed
        parts = reuse.whole(method, values, count, seed) if keep else method.split(values, count, seed)
        if not self.split_again:
            return parts
        return np.vstack([parts, self.second.split(self.split_again.of(parts), keep)])

    def stepwise(self, values: Array) -> Array:
        """Return the end of a decomposition for every period, as (component, period, TAIL) with the newest last.

        Each is of the values through that period alone, so the last call's serve as far as the values agree.
        """
        earlier, tails = self._latest
        both = min(len(values), len(earlier))
        shared = np.flatnonzero(values[:both] != earlier[:both]).min(initial=both)
        spans = (values[:end][-self.method.window :] for end in range(shared + 1, len(values) + 1))
        new = [reuse.tail(self.key, span, partial(self.split, keep=False)) for span in spans]
        tails = np.hstack([tails[:, :shared], *new] if shared else new)
        self._latest = values, tails
        return tails
