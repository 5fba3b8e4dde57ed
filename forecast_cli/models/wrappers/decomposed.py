"""The hybrid: split the target, forecast each component with its own fit of a model, and add up."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from forecast_cli.core.correlation import pearson
from forecast_cli.core.forecaster import Details, Fitted, Forecaster, merged
from forecast_cli.core.snapshot import Array, Forecast, Snapshot
from forecast_cli.decomposition import Decomposition, regroup, reuse
from forecast_cli.decomposition.regroup import Group
from forecast_cli.models.base import LastValue, is_constant

Splitter = Callable[[Array, int], Array]
"""From values and a count to that many rows that sum to the values."""

ROWS_AT_ONCE = 20_000  # Bounds the memory of a batch of forecasts: each holds a copy of its whole past.


@dataclass(frozen=True)
class Decomposed:
    decomposition: Decomposition
    model: Forecaster
    seed: int
    """The run's seed. The noise does not come from `rng`, so that fits can share decompositions."""
    splitter: Splitter | None = None
    """Takes the place of the decomposition of a snapshot's own values, under ordinary sampling."""

    def __post_init__(self) -> None:
        if self.splitter is not None and self.decomposition.sampling != "ordinary":
            raise ValueError("a splitter needs ordinary sampling")

    def split(self, values: Array, count: int) -> Array:
        if self.splitter is not None:
            return self.splitter(values, count)
        return reuse.whole(self.decomposition, values, count, self.seed)

    def fit(self, snapshot: Snapshot, rng: np.random.Generator) -> Fitted:
        if is_constant(snapshot):
            return self.model.fit(snapshot, rng)
        return replace(self, decomposition=self.decomposition.suited_to(snapshot))._fit(snapshot, rng)

    def _fit(self, snapshot: Snapshot, rng: np.random.Generator) -> Fitted:
        count = self.decomposition.count(len(snapshot))
        parts = self.split(snapshot.target, count)
        groups, found = self._groups(snapshot, parts)
        columns = {group.name: group.of(parts) for group in groups}
        found["components"] = pd.DataFrame({"date": snapshot.dates[: len(snapshot)], **columns})

        vintages = None
        if self.decomposition.sampling == "stepwise":
            vintages = reuse.stepwise(self.decomposition, snapshot.target, count, self.seed)
        layout = Layout(self, count, groups, vintages)
        pairs = zip(layout.components(snapshot), rng.spawn(len(groups)), strict=True)
        # A spare mode is zero in training, and may turn up later.
        fits = [LastValue() if is_constant(part) else self.model.fit(part, own) for part, own in pairs]
        return FittedDecomposed(layout, fits, found)

    def _groups(self, snapshot: Snapshot, parts: Array) -> tuple[list[Group], Details]:
        names = self.decomposition.names(len(parts))
        apart = regroup.components(parts, names, keep_empty=self.decomposition.components is not None)
        if self.decomposition.regroup is None:
            return apart, {}
        seen = snapshot.observed
        strengths = [np.nan_to_num(pearson(group.of(parts)[seen], snapshot.target[seen])) for group in apart]
        groups = regroup.regrouped(apart, strengths, self.decomposition.regroup.keep)
        table = {
            "component": [group.name for group in apart],
            "correlation": strengths,
            "group": [group.name if group in groups else groups[-1].name for group in apart],
        }
        return groups, {"regrouping": pd.DataFrame(table)}


@dataclass(frozen=True)
class Layout:
    """The components that a fit settled on. Every later snapshot is split in the same way."""

    hybrid: Decomposed
    count: int
    groups: list[Group]
    vintages: reuse.Vintages | None
    """Of the training span, under stepwise sampling."""

    def components(self, snapshot: Snapshot) -> list[Snapshot]:
        if self.vintages is None:
            parts = self.hybrid.split(snapshot.target, self.count)
            return [snapshot.with_target(group.of(parts)) for group in self.groups]
        decomposition, seed = self.hybrid.decomposition, self.hybrid.seed
        tails = reuse.stepwise(decomposition, snapshot.target, self.count, seed, self.vintages).tails
        grouped = (group.of(tails) for group in self.groups)
        return [snapshot.with_target(tail[:, -1], tail) for tail in grouped]


@dataclass(frozen=True)
class FittedDecomposed(Fitted):
    layout: Layout
    fits: list[Fitted]
    found: Details

    def predict(self, snapshot: Snapshot) -> Forecast:
        pairs = zip(self.fits, self.layout.components(snapshot), strict=True)
        return np.sum([fit.predict(component) for fit, component in pairs], axis=0)

    def predict_many(self, snapshots: Sequence[Snapshot]) -> list[Forecast]:
        size = max(1, ROWS_AT_ONCE // max(map(len, snapshots), default=1))
        forecasts: list[Forecast] = []
        for start in range(0, len(snapshots), size):
            batch = [self.layout.components(snapshot) for snapshot in snapshots[start : start + size]]
            each = [
                fit.predict_many([split[place] for split in batch]) for place, fit in enumerate(self.fits)
            ]
            forecasts += [np.sum(parts, axis=0) for parts in zip(*each, strict=True)]
        return forecasts

    def in_sample(self, snapshot: Snapshot) -> Array:
        pairs = zip(self.fits, self.layout.components(snapshot), strict=True)
        return np.sum([fit.in_sample(component) for fit, component in pairs], axis=0)

    def details(self) -> Details:
        pairs = zip(self.layout.groups, self.fits, strict=True)
        tables = merged(self.found, *(_labelled(fit.details(), group.name) for group, fit in pairs))
        if "notes" in tables:
            tables["notes"] = tables["notes"].drop_duplicates(ignore_index=True)
        return tables


def _labelled(details: Details, component: str) -> Details:
    return {
        key: table if key == "notes" else table.assign(component=component) for key, table in details.items()
    }
