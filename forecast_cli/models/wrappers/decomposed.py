"""The hybrid: split the target, forecast each component with its own fit of a model, and add up."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from forecast_cli.core.forecaster import Details, Fitted, Forecaster, merged, notes
from forecast_cli.core.notices import notice
from forecast_cli.core.snapshot import Array, Forecast, Snapshot
from forecast_cli.decomposition import Decomposition, reuse
from forecast_cli.decomposition.composition import Composition
from forecast_cli.decomposition.regroup import Group
from forecast_cli.models.base import LastValue, is_constant
from forecast_cli.models.wrappers.labels import labelled

ROWS_AT_ONCE = 20_000  # Bounds the memory of a batch of forecasts: each holds a copy of its whole past.


@dataclass(frozen=True)
class Decomposed:
    decomposition: Decomposition
    model: Forecaster
    seed: int
    """The run's seed. The noise does not come from `rng`, so that fits can share decompositions."""
    own_models: Mapping[str, Forecaster] = field(default_factory=dict)
    """In place of `model`, by the keys of the decomposition's `models`."""
    whole: Array | None = None
    """A leak: the series that is decomposed, once, in place of each snapshot's own values."""

    def __post_init__(self) -> None:
        if self.whole is not None and self.decomposition.sampling != "ordinary":
            raise ValueError("one decomposition of the whole series needs ordinary sampling")

    def fit(self, snapshot: Snapshot, rng: np.random.Generator) -> Fitted:
        """Return a fit to each component of the target. A constant target is fitted without a decomposition."""
        if is_constant(snapshot):
            return self.model.fit(snapshot, rng)
        method = self.decomposition.settled_for(snapshot)
        values = snapshot.target if self.whole is None else self.whole
        composition = Composition.settled(
            method, method.count(len(snapshot)), self.seed, values, snapshot.observed
        )
        leaves = composition.leaves()
        layout = Layout(composition, [leaf for leaf, group in leaves], self.whole)
        columns = dict(zip((leaf.name for leaf in layout.groups), layout.ordinary(snapshot), strict=True))
        found = {"components": pd.DataFrame({"date": snapshot.dates[: len(snapshot)], **columns})}
        if (table := composition.regrouping(values, snapshot.observed)) is not None:
            found["regrouping"] = table
        if method.sampling == "stepwise":
            layout = replace(layout, vintages=composition.stepwise(values))

        # Where a position and a name meet on one group, the name decides.
        keys = sorted(self.own_models, key=str.isdecimal, reverse=True)
        models = {composition.find(key): self.own_models[key] for key in keys}
        fits = {
            # A spare mode is zero in training, and may turn up later.
            leaf.name: LastValue() if is_constant(part) else models.get(group, self.model).fit(part, own)
            for (leaf, group), part, own in zip(
                leaves, layout.components(snapshot), rng.spawn(len(leaves)), strict=True
            )
        }
        named = [*keys, *([method.again.component or "1"] if method.again else [])]
        missed = [
            notice(
                "no_component", "This series has no component `{key}`, so that key had no effect.", key=key
            )
            for key in dict.fromkeys(named)
            if composition.find(key) is None
        ]
        return FittedDecomposed(layout, fits, found | notes(*missed))


@dataclass(frozen=True)
class Layout:
    """The components that a fit settled on. Every later snapshot is split in the same way."""

    composition: Composition
    groups: list[Group]
    whole: Array | None
    vintages: reuse.Vintages | None = None
    """Of the training span, under stepwise sampling."""

    def ordinary(self, snapshot: Snapshot) -> list[Array]:
        """Return each component's values over the snapshot's rows, from a single decomposition of the series."""
        parts = self.composition.split(snapshot.target if self.whole is None else self.whole)
        return [group.of(parts[:, : len(snapshot)]) for group in self.groups]

    def components(self, snapshot: Snapshot) -> list[Snapshot]:
        """Return a snapshot for each component, which has that component as its target."""
        if self.vintages is None:
            return [snapshot.with_target(values) for values in self.ordinary(snapshot)]
        tails = self.composition.stepwise(snapshot.target, self.vintages).tails
        grouped = (group.of(tails) for group in self.groups)
        return [snapshot.with_target(tail[:, -1], tail) for tail in grouped]


@dataclass(frozen=True)
class FittedDecomposed(Fitted):
    layout: Layout
    fits: dict[str, Fitted]
    found: Details

    def predict(self, snapshot: Snapshot) -> Forecast:
        """Return the sum of the components' forecasts."""
        pairs = zip(self.fits.values(), self.layout.components(snapshot), strict=True)
        return np.sum([fit.predict(component) for fit, component in pairs], axis=0)

    def predict_many(self, snapshots: Sequence[Snapshot]) -> list[Forecast]:
        """Return the sum of the components' forecasts for each snapshot, in batches that bound the memory."""
        size = max(1, ROWS_AT_ONCE // max(map(len, snapshots), default=1))
        forecasts: list[Forecast] = []
        for start in range(0, len(snapshots), size):
            batch = [self.layout.components(snapshot) for snapshot in snapshots[start : start + size]]
            each = [
                fit.predict_many([split[place] for split in batch])
                for place, fit in enumerate(self.fits.values())
            ]
            forecasts += [np.sum(parts, axis=0) for parts in zip(*each, strict=True)]
        return forecasts

    def in_sample(self, snapshot: Snapshot) -> Array:
        """Return the sum of the components' in-sample fits."""
        pairs = zip(self.fits.values(), self.layout.components(snapshot), strict=True)
        return np.sum([fit.in_sample(component) for fit, component in pairs], axis=0)

    def details(self) -> Details:
        """Return the table of components, and each component's own details under its name."""
        return merged(self.found, labelled(self.fits))
