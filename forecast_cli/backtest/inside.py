"""A look inside a fit: what each of its parts forecast, and what each of its inputs is worth."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from forecast_cli.backtest.units import Fit
from forecast_cli.core.forecaster import Fitted, Part, total
from forecast_cli.core.snapshot import Array
from forecast_cli.core.validation import following
from forecast_cli.data.dataset import Dataset

BOUNDS = "(bounds)"
"""The part that keeps a sum of components from going below zero, or past a capacity."""
SHUFFLES = 5


def parts_table(
    parts: dict[str, Part], point: Array, fitted: Fitted, dataset: Dataset, origins: np.ndarray
) -> pd.DataFrame:
    """Return the rows of parts.csv for these origins. The weighted forecasts sum to `point`.

    A member's `actual` is the series. A component's comes from all the rows, and so serves only to score it.
    """
    horizon, whole = point.shape[1], dataset.as_of(len(dataset) - 1, 0)
    components, dates = fitted.components(whole), dataset.dates(len(dataset) + horizon)
    actual = {name: following(components.get(name, whole).actual, origins, horizon).ravel() for name in parts}
    if (cut := point - total(parts)).any():
        parts = parts | {BOUNDS: Part(cut)}
    rows = origins[:, None] + np.arange(1, horizon + 1)
    steps = pd.DataFrame({"origin": dates[origins.repeat(horizon)], "date": dates[rows.ravel()]})
    return pd.concat(
        steps.assign(
            part=name,
            forecast=forecast.ravel(),
            weight=np.full(point.shape, weight).ravel(),
            actual=actual.get(name, np.nan),
        )
        for name, (forecast, weight) in parts.items()
    )


class Shuffle(NamedTuple):
    """One permutation of a keyword or a known column. It applies to any series that ends on the same date."""

    kind: str
    name: str
    periods: int
    """How many of the target's last periods it covers, with any rows that come after those."""
    seed: int
    draw: int

    def __call__(self, dataset: Dataset) -> Dataset:
        """Return the series with this column shuffled, if it has one. Gaps stay where they are."""
        table = getattr(dataset, self.kind).copy()
        if self.name in table:
            values = table[self.name].iloc[max(len(dataset) - self.periods, 0) :].dropna()
            rng = np.random.default_rng(self.seed).spawn(SHUFFLES)[self.draw]
            table.loc[values.index, self.name] = rng.permutation(values)
        return replace(dataset, **{self.kind: table})


def shuffles(fit: Fit) -> list[Shuffle]:
    """Return several shuffles of each keyword and known column that the model may read, if `importance` asks.

    The rows are those of the test, and of the season before it, which its first forecasts read.
    """
    dataset, entry = fit.dataset, fit.entry
    periods = len(dataset) - fit.plan.origins[0] + dataset.frequency.season
    return [
        Shuffle(kind, name, periods, fit.seed, draw)
        for kind in (("known",) if entry.stages is None else ("search", "known"))
        if entry.importance and entry.model.takes_inputs
        for name in getattr(dataset, kind)
        for draw in range(SHUFFLES)
    ]


def error_sums(
    name: str, intact: Array, shuffled: Array, dataset: Dataset, origins: np.ndarray
) -> pd.DataFrame:
    """Return a row with the summed absolute errors of the forecasts, with this input intact and shuffled."""
    actual = following(dataset.target.to_numpy(float), origins, intact.shape[1])
    sums = np.nansum(np.abs([intact, shuffled] - actual), axis=(1, 2))
    return pd.DataFrame([(name, *sums)], columns=["input", "intact", "shuffled"])


def importance_table(errors: pd.DataFrame) -> pd.DataFrame:
    """Return each input's relative rise in the test error, largest first, from the sums of absolute errors."""
    sums = errors.groupby("input", sort=False).sum()
    change = sums["shuffled"] / sums["intact"] - 1
    return change.sort_values(ascending=False, kind="stable").reset_index(name="change")
