"""Which components get a model of their own, and which are summed."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
import pandas as pd
from numpy.lib.stride_tricks import sliding_window_view
from pydantic import Field, model_validator

from forecast_cli.core.correlation import pearson
from forecast_cli.core.options import Options
from forecast_cli.core.snapshot import Array
from forecast_cli.core.text import _

RESIDUE, REST, TREND = "residue", "rest", "trend"
PATTERN, TOLERANCE = 2, 0.2  # Sample entropy's usual m, and its r in standard deviations.
ENTROPY_ROWS = 2000  # The newest. Every pair of them is compared.


@dataclass(frozen=True)
class Group:
    name: str
    rows: tuple[int, ...]
    """The rows of a decomposition that it sums."""

    def of(self, parts: Array) -> Array:
        """Return the sum of its rows of `parts`."""
        return parts.take(self.rows, axis=0).sum(axis=0)

    def inside(self, outer: "Group", offset: int) -> "Group":
        """Return it as a part of the `outer` group, whose own decomposition starts at row `offset`."""
        return Group(f"{outer.name}.{self.name}", tuple(offset + row for row in self.rows))


class Regroup(Options):
    by: Literal["correlation", "entropy"] = "correlation"
    """What decides the groups: correlation with the series, or sample entropy."""
    keep: int | None = Field(None, ge=1, le=20)
    """By correlation: how many of the strongest components stay apart. Default: 4."""
    groups: int | None = Field(None, ge=2, le=20)
    """By entropy: how many groups of similar components there are. Default: 3."""

    @model_validator(mode="before")
    @classmethod
    def _has_its_own_count(cls, given: Any) -> Any:
        """Return the options with the default for `keep` or `groups`, whichever `by` takes. The other is refused."""
        if not isinstance(given, dict):
            return given
        own, other, usual = ("groups", "keep", 3) if given.get("by") == "entropy" else ("keep", "groups", 4)
        if given.get(other) is not None and given.get("by") in (None, "correlation", "entropy"):
            raise ValueError(_("`groups` goes with `by: entropy`, and `keep` with `by: correlation`"))
        return given | {own: usual if given.get(own) is None else given[own]}

    def applied(self, apart: list[Group], parts: Array, series: Array) -> tuple[list[Group], pd.DataFrame]:
        """Return the groups, and the table of each component's score and the group that it went to."""
        if self.groups:
            scores = [sample_entropy(each.of(parts)[-ENTROPY_ROWS:]) for each in apart]
            groups = _alike(apart, scores, self.groups)
        else:
            scores = [np.nan_to_num(pearson(each.of(parts), series)) for each in apart]
            groups = _strongest(apart, scores, self.keep)
        homes = {row: group.name for group in groups for row in group.rows}
        rows = [(each.name, score, homes[each.rows[0]]) for each, score in zip(apart, scores, strict=True)]
        return groups, pd.DataFrame(rows, columns=["component", self.by, "group"])


def components(parts: Array, names: list[str], keep_empty: bool) -> list[Group]:
    """Return a group for each mode and the residue. A mode that turns up only later counts as residue."""
    last = len(parts) - 1
    modes = last if keep_empty else int(np.flatnonzero(parts[:last].any(axis=1)).max(initial=-1)) + 1
    apart = [Group(names[row], (row,)) for row in range(modes)]
    return [*apart, Group(names[-1], tuple(range(modes, last + 1)))]


def sample_entropy(values: Array) -> float:
    """Return minus the log of the chance that two stretches which are alike stay so for one more period."""
    from scipy.spatial.distance import pdist

    if len(values) < PATTERN + 2:
        return 0.0
    longer, near = sliding_window_view(values, PATTERN + 1), TOLERANCE * values.std()
    alike, still = ((pdist(each, "chebyshev") <= near).sum() for each in (longer[:, :-1], longer))
    # With no match it has no finite value, and takes the largest that so many rows could give.
    return float(np.log(alike / still if still else len(longer) * (len(longer) - 1) / 2))


def _joined(name: str, apart: list[Group], places: Sequence[int] | np.ndarray) -> Group:
    """Return one group with the rows of the groups at these places."""
    return Group(name, tuple(row for place in sorted(places) for row in apart[place].rows))


def _strongest(apart: list[Group], correlations: list[float], keep: int | None) -> list[Group]:
    """Return the `keep` components that correlate most with the series, in their order, and the rest as one."""
    weak = np.argsort(-np.abs(correlations), kind="stable")[keep:]
    if len(weak) < 2:
        return apart
    return [*(group for place, group in enumerate(apart) if place not in weak), _joined(REST, apart, weak)]


def _alike(apart: list[Group], entropies: list[float], count: int) -> list[Group]:
    """Return Ward's clusters, the most irregular first. The one with the residue comes last, under its name."""
    from scipy.cluster.hierarchy import cut_tree, ward

    values = np.array(entropies)
    labels = cut_tree(ward(values[:, None]), count)[:, 0] if len(apart) > count else np.arange(len(apart))
    order = sorted(set(labels), key=lambda label: (label == labels[-1], -values[labels == label].mean()))
    names = [*(f"group{number}" for number in range(1, len(order))), apart[-1].name]
    return [_joined(name, apart, np.flatnonzero(labels == at)) for name, at in zip(names, order, strict=True)]
