"""Every deliberate leak, and nothing else. These exist to show what published protocols gain from the future."""

from dataclasses import replace

import numpy as np

from forecast_cli.backtest.assemble import Assembler
from forecast_cli.backtest.plan import Plan
from forecast_cli.config.lineup import Entry
from forecast_cli.core.forecaster import Forecaster
from forecast_cli.core.snapshot import Snapshot
from forecast_cli.core.validation import backtest_error
from forecast_cli.data.dataset import Dataset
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
    assembler = Assembler(
        seed,
        entry.fold,
        selected_on=whole if "whole_series_selection" in entry.look_ahead else None,
        decomposed_on=whole if "whole_series_decomposition" in entry.look_ahead else None,
    )
    if "tune_on_test" not in entry.look_ahead:
        return assembler.entry(entry), dataset

    def test_error(candidate: Forecaster, snapshot: Snapshot, rng: np.random.Generator) -> float:
        """Return the candidate's MAE at the test origins, which leaks the test set into tuning."""
        test = [whole.rewind(origin - dropped) for origin in plan.origins if origin >= dropped]
        return backtest_error(candidate, snapshot, test, whole.actual, rng)

    return Tuned(entry.model, lambda model: assembler.entry(replace(entry, model=model)), test_error), dataset
