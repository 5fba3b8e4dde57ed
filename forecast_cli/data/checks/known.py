"""Columns under `known` that cannot have been known, or that the past says nothing of."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from forecast_cli.core.errors import refusal
from forecast_cli.core.notices import notice
from forecast_cli.core.text import N_
from forecast_cli.data.dataset import Dataset
from forecast_cli.data.spec import DatasetSpec

_LEAST_ROWS = 20


def refuse_hindsight(dataset: Dataset, spec: DatasetSpec) -> None:
    """Raise an error for a known column that counts the target's own people, or the places that they left free."""
    for name, column in dataset.known.items():
        if name not in spec.scheduled and _mirrors(dataset.target, column, dataset.frequency.cycle):
            raise refusal(
                "known_in_hindsight",
                "known: {name} follows {target} too closely to have been known in advance. Its past rows seem "
                "to hold final figures, which would flatter the backtest and spoil the forecast. Give it under "
                "`bookings`, as it stood on each day, or remove it. If it truly is fixed beforehand, as a "
                "timetable is, add `scheduled: [{name}]`.",
                name=name,
                target=dataset.name,
            )


def _mirrors(target: pd.Series, column: pd.Series, cycle: int) -> bool:
    """Return whether a column gives the target's surprises away, as a price or the weather never quite does."""

    def leaves_under(share: float, own: pd.Series, other: pd.Series) -> bool:
        """Return whether taking `other` from `own` leaves under this share of the median surprise."""
        left = (own - other).diff(cycle).diff().abs().dropna()
        surprises = own.diff(cycle).diff().abs()[left.index]
        return len(left) >= _LEAST_ROWS and left.median() < share * surprises.median()

    column = column.iloc[: len(target)]
    slope = min((target.diff() / column.diff().replace(0, np.nan)).median(), 0)
    in_proportion = leaves_under(0.5, np.log(target.where(target > 0)), np.log(column.where(column > 0)))
    return in_proportion or leaves_under(0.5, target, -column) or leaves_under(0.05, target, slope * column)


def unseen_values(dataset: Dataset, horizon: int) -> Iterator[str]:
    """Yield a warning for each known column that leaves its past range by more than half that range's width."""
    for name, values in dataset.known.items():
        past, coming = values.iloc[: len(dataset)], values.iloc[len(dataset) :].head(horizon)
        least, most = past.min(), past.max()
        beyond = np.maximum(coming - most, least - coming)
        if beyond.max() > (most - least) / 2:
            yield notice(
                "unseen_known_value",
                N_(
                    "known: {name} was always {least:g}, so nothing shows what {value:g} will do, and the forecast "
                    "ignores it. Give its effect in a scenario."
                )
                if least == most
                else N_(
                    "known: {name} will be {value:g}, but has only been {least:g} to {most:g}, so its effect is a "
                    "guess."
                ),
                name=name,
                value=coming[beyond.idxmax()],
                least=least,
                most=most,
            )
