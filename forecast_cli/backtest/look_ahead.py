"""Every deliberate leak, and nothing else. These exist to show what published protocols gain from the future."""

import copy
from dataclasses import dataclass, replace

import numpy as np

from forecast_cli.backtest.assemble import assemble
from forecast_cli.backtest.plan import Plan
from forecast_cli.config.lineup import Entry
from forecast_cli.core.forecaster import Fitted, Forecaster
from forecast_cli.core.snapshot import Array, Snapshot
from forecast_cli.core.validation import error_at
from forecast_cli.data.dataset import Dataset
from forecast_cli.decomposition import Decomposition, reuse
from forecast_cli.models.wrappers.decomposed import Decomposed
from forecast_cli.models.wrappers.selected import Choice, Chooser
from forecast_cli.models.wrappers.tuned import FittedTuned


def leaking(entry: Entry, dataset: Dataset, plan: Plan, seed: int) -> tuple[Forecaster, Dataset]:
    """The entry's forecaster with its leaks, and the dataset to cut its snapshots from."""
    if "same_period_search" in entry.look_ahead:
        ahead = {name: max(plan.horizon, dataset.ahead.get(name, 0)) for name in dataset.search.columns}
        dataset = replace(dataset, ahead=ahead)
    whole = dataset.as_of(len(dataset) - 1, 0)
    # The whole series has no future, but stages choose their leads for the run's horizon.
    whole = replace(whole, horizon=plan.horizon)
    if "tune_on_test" not in entry.look_ahead:
        return _with_leaks(whole, entry, seed), dataset
    candidates = {
        label: _with_leaks(whole, replace(entry, model=model), seed)
        for label, model in entry.model.candidates().items()
    }
    return TunedOnTest(candidates, whole, tuple(plan.origins)), dataset


def _with_leaks(whole: Snapshot, entry: Entry, seed: int) -> Forecaster:
    forecaster = assemble(entry, seed)
    if "whole_series_selection" in entry.look_ahead:
        forecaster = replace(forecaster, chooser=ChosenOnWhole(forecaster.chooser, whole))
    if "whole_series_decomposition" in entry.look_ahead:
        hybrid = forecaster.model
        assert isinstance(hybrid, Decomposed)
        at_once = hybrid.decomposition.suited_to(whole).model_copy(update={"sampling": "ordinary"})
        hybrid = replace(hybrid, decomposition=at_once, splitter=CutFromWhole(at_once, whole.target, seed))
        forecaster = replace(forecaster, model=hybrid)
    return forecaster


@dataclass(frozen=True)
class ChosenOnWhole:
    chooser: Chooser
    whole: Snapshot

    def choose(self, snapshot: Snapshot, rng: np.random.Generator) -> Choice:
        return self.chooser.choose(self.whole, rng)


@dataclass(frozen=True)
class CutFromWhole:
    decomposition: Decomposition
    whole: Array
    seed: int

    def __call__(self, values: Array, count: int) -> Array:
        return reuse.whole(self.decomposition, self.whole, count, self.seed)[:, : len(values)]


@dataclass(frozen=True)
class TunedOnTest:
    candidates: dict[str, Forecaster]
    whole: Snapshot
    test_origins: tuple[int, ...]

    def fit(self, snapshot: Snapshot, rng: np.random.Generator) -> Fitted:
        fits = {label: model.fit(snapshot, copy.deepcopy(rng)) for label, model in self.candidates.items()}
        errors = {label: error_at(fitted, self.whole, self.test_origins) for label, fitted in fits.items()}
        return FittedTuned(fits[min(errors, key=errors.__getitem__)], errors)
