"""The hybrid: split the target, forecast each component with its own fit of a model, and add up."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cache, partial

import numpy as np
import pandas as pd

from forecast_cli.core.forecaster import Details, Fitted, FittedInParts, Forecaster, Part, merged, notes
from forecast_cli.core.notices import notice
from forecast_cli.core.snapshot import Array, Snapshot, is_constant
from forecast_cli.core.stretches import lengths_as_known, stretch_lengths
from forecast_cli.core.validation import NothingToLearn, prepared
from forecast_cli.decomposition import Decomposition
from forecast_cli.decomposition.composition import Composition
from forecast_cli.decomposition.regroup import Group
from forecast_cli.models.base import LastValue
from forecast_cli.models.wrappers.labels import labelled

Split = Callable[[Snapshot], dict[str, Snapshot]]
ROWS_AT_ONCE = 20_000  # Bounds the memory of a batch of forecasts: each holds a copy of its whole past.


@dataclass(frozen=True)
class Decomposed:
    decomposition: Decomposition
    model: Forecaster
    seed: int
    """The repeat's seed. The noise does not come from `rng`, so that fits can share decompositions."""
    own_models: Mapping[str, Forecaster] = field(default_factory=dict)
    """In place of `model`, by the keys of the decomposition's `models`."""
    whole: Snapshot | None = None
    """A leak: the series that is decomposed, once, in place of each snapshot's own values."""

    def __post_init__(self) -> None:
        if self.whole and self.decomposition.sampling != "ordinary":
            raise ValueError("one decomposition of the whole series needs ordinary sampling")

    def fit(self, snapshot: Snapshot, rng: np.random.Generator) -> Fitted:
        """Return a fit to each component of the target. A constant target is fitted without a decomposition."""
        if is_constant(snapshot):
            return self.model.fit(snapshot, rng)
        method = self.decomposition.settled_for(snapshot)
        values, places = _without_holes(self.whole or snapshot, method)
        places = places[: len(snapshot)]
        composition = Composition(method, self.seed, values, np.bincount(places, snapshot.observed) > 0)
        parts = np.where(snapshot.usable, composition.split(values)[:, places], np.nan)
        found = {
            name: pd.DataFrame({"date": snapshot.dates[: len(snapshot)]}).assign(
                **{group.name: group.of(parts) for group in groups}
            )
            for name, groups in (("components", composition.leaves), ("modes", composition.modes))
        }
        # Where a position and a name meet on one group, the name decides.
        keys = sorted(self.own_models, key=str.isdecimal, reverse=True)
        models = {composition.named.get(key): self.own_models[key] for key in keys}
        remarks = [
            notice(
                "no_component", "This series has no component `{key}`, so that key had no effect.", key=key
            )
            for key in dict.fromkeys(method.named_components)
            if key not in composition.named
        ]
        split, fits = partial(_components, composition, self.whole), dict[str, Fitted]()
        for (name, component), group in zip(
            split(snapshot).items(), composition.leaves.values(), strict=True
        ):
            model, (own,) = models.get(group, self.model), rng.spawn(1)
            training = prepared(component, snapshot, partial(_taking, split, name))
            try:
                # A spare mode is zero in training, and may turn up later.
                fits[name] = LastValue() if is_constant(component) else model.fit(training, own)
            except NothingToLearn:
                fits[name] = LastValue()
                remarks.append(
                    notice(
                        "late_component",
                        "{name} appears only in the validation rows, so no model can be chosen for it, and it keeps "
                        "its last value.",
                        name=name,
                    )
                )
        return FittedDecomposed(split, fits, found | composition.regrouping | notes(*remarks))


def _taking(split: Split, name: str, _earlier: Snapshot) -> Callable[[Snapshot], Snapshot]:
    """Return the function that takes one component from a snapshot. Validation keeps the fit's groups."""
    return lambda snapshot: split(snapshot)[name]


def _without_holes(snapshot: Snapshot, method: Decomposition) -> tuple[Array, np.ndarray]:
    """Return the target without its long gaps, whose filling would make modes, and each row's place in it.

    A row in a gap has the place of the last before it. A method that has a season loses only whole seasons.
    """
    is_gap = ~snapshot.observed
    left_over = stretch_lengths(is_gap) % (getattr(method, "season", None) or 1)
    kept = snapshot.usable | (lengths_as_known(is_gap, 0) <= left_over)
    return snapshot.target[kept], np.cumsum(kept) - 1


def _components(composition: Composition, whole: Snapshot | None, snapshot: Snapshot) -> dict[str, Snapshot]:
    """Return a snapshot for each component, which has that component as its target."""
    if composition.method.sampling == "stepwise":
        values, places = _without_holes(snapshot, composition.method)
        tails = composition.stepwise(values)
        grouped = {group.name: group.of(tails)[places] for group in composition.leaves}
        return {name: snapshot.with_target(tail[:, -1], tail) for name, tail in grouped.items()}

    @cache
    def split_at(origin: int) -> Array:
        """Return the decomposition of the rows through this origin."""
        values, places = _without_holes(whole or snapshot.rewind(origin), composition.method)
        return composition.split(values)[:, places[: origin + 1]]

    def component(group: Group) -> Snapshot:
        """Return the group's snapshot, which can also give the group as it was at an earlier origin."""
        own = snapshot.with_target(group.of(split_at(snapshot.origin)))
        return replace(own, target_at=lambda origin: group.of(split_at(origin)))

    return {group.name: component(group) for group in composition.leaves}


@dataclass(frozen=True)
class FittedDecomposed(FittedInParts):
    split: Split
    """Into the components that the fit settled on."""
    fits: dict[str, Fitted]
    found: Details

    def components(self, snapshot: Snapshot) -> dict[str, Snapshot]:
        """Return a snapshot of each component of the series, by the component's name."""
        return self.split(snapshot)

    def parts(self, snapshots: Iterable[Snapshot]) -> dict[str, Part]:
        """Return the components' forecasts, which are made in batches that bound the memory."""
        snapshots, forecasts = list(snapshots), {name: [] for name in self.fits}  # type: ignore[var-annotated]
        size = max(1, ROWS_AT_ONCE // len(snapshots[-1]))
        for start in range(0, len(snapshots), size):
            batch = list(map(self.components, snapshots[start : start + size]))
            for name, fit in self.fits.items():
                forecasts[name] += fit.predict_many([split[name] for split in batch])
        return {name: Part(np.array(own)) for name, own in forecasts.items()}

    def in_sample(self, snapshot: Snapshot) -> Array:
        """Return the sum of the components' in-sample fits."""
        return np.sum(
            [self.fits[name].in_sample(each) for name, each in self.components(snapshot).items()], 0
        )

    def details(self) -> Details:
        """Return the tables of modes and components, and each component's own details under its name."""
        return merged(self.found, labelled(self.fits))
