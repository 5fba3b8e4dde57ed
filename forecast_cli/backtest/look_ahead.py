"""Every deliberate leak, and nothing else. These exist to show what published protocols gain from the future."""

from dataclasses import dataclass, replace

import numpy as np

from forecast_cli.backtest.assemble import Assembler
from forecast_cli.backtest.plan import Plan
from forecast_cli.config.lineup import Entry
from forecast_cli.core.forecaster import Forecaster
from forecast_cli.core.snapshot import Snapshot
from forecast_cli.core.validation import backtest_error
from forecast_cli.data.dataset import Dataset
from forecast_cli.decomposition import Decomposition
from forecast_cli.models.wrappers.decomposed import Decomposed
from forecast_cli.models.wrappers.selected import Selected
from forecast_cli.models.wrappers.tuned import Tuned


def leaking(
    entry: Entry, dataset: Dataset, plan: Plan, seed: int, dropped: int
) -> tuple[Forecaster, Dataset]:
    """Return the entry's forecaster with its leaks, and the dataset to cut its snapshots from.

    A rolling window has `dropped` so many of the rows that the plan counts.
    """
    if "same_period_search" in entry.look_ahead:
        ahead = {name: max(plan.horizon, dataset.ahead.get(name, 0)) for name in dataset.search.columns}
        dataset = replace(dataset, ahead=ahead)
    # The whole series has no future, but stages choose their leads for the run's horizon.
    whole = replace(dataset.as_of(len(dataset) - 1, 0), horizon=plan.horizon)
    assembler = LeakyAssembler(seed, entry.fold, entry.look_ahead, whole)
    if "tune_on_test" not in entry.look_ahead:
        return assembler.entry(entry), dataset

    def test_error(candidate: Forecaster, snapshot: Snapshot, rng: np.random.Generator) -> float:
        """Return the candidate's MAE at the test origins, which leaks the test set into tuning."""
        test = [whole.rewind(origin - dropped) for origin in plan.origins if origin >= dropped]
        return backtest_error(candidate, snapshot, test, whole.actual, rng)

    return Tuned(entry.model, lambda model: assembler.entry(replace(entry, model=model)), test_error), dataset


@dataclass(frozen=True)
class LeakyAssembler(Assembler):
    switches: tuple[str, ...]
    whole: Snapshot

    def entry(self, entry: Entry) -> Selected:
        """Return the entry's forecaster. Under `whole_series_selection`, the whole series chooses its keywords."""
        whole = self.whole if "whole_series_selection" in self.switches else None
        return replace(super().entry(entry), whole=whole)

    def decomposed(self, decomposition: Decomposition, model: Forecaster) -> Decomposed:
        """Return the decomposed forecaster. Under `whole_series_decomposition`, it splits the whole series once."""
        if "whole_series_decomposition" not in self.switches:
            return super().decomposed(decomposition, model)
        at_once = decomposition.suited_to(self.whole).model_copy(update={"sampling": "ordinary"})
        return replace(super().decomposed(at_once, model), whole=self.whole)
