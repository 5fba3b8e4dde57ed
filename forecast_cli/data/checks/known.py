"""Columns under `known` that cannot have been known, or that the past says nothing of."""

import numpy as np
import pandas as pd

from forecast_cli.core.errors import InputError
from forecast_cli.core.notices import notice
from forecast_cli.core.text import _
from forecast_cli.data.dataset import Dataset
from forecast_cli.data.spec import DatasetSpec

LEAST_ROWS = 20
TOO_CLOSE = 0.5
"""The share of the target's surprises that is left, at most, when it is divided by a column that is a part of it."""


def refuse_hindsight(dataset: Dataset, spec: DatasetSpec) -> None:
    """A price or the weather moves the target. Only a count of the same people moves in proportion with it."""

    def surprises(values: pd.Series) -> pd.Series:
        return np.log(values.where(values > 0)).diff(dataset.frequency.cycle).diff()

    for name in (name for name in dataset.known if name not in spec.scheduled):
        target, column = surprises(dataset.target), surprises(dataset.known[name].iloc[: len(dataset)])
        left = (target - column).abs().dropna()
        if len(left) >= LEAST_ROWS and left.median() < TOO_CLOSE * target[left.index].abs().median():
            raise InputError(
                _(
                    "known: {name} follows {target} too closely to have been known in advance. Its past rows seem "
                    "to hold final figures, which would flatter the backtest and spoil the forecast. Give it under "
                    "`bookings`, as it stood on each day, or remove it. If it truly is fixed beforehand, as a "
                    "timetable is, add `scheduled: [{name}]`.",
                    name=name,
                    target=dataset.series or dataset.target.name,
                )
            )


def unseen_values(dataset: Dataset, horizon: int) -> list[str]:
    """Return a warning for each known column that leaves its past range by more than half that range's width."""
    found = []
    for name, values in dataset.known.items():
        past, coming = values.iloc[: len(dataset)], values.iloc[len(dataset) : len(dataset) + horizon]
        beyond = np.maximum(coming - past.max(), past.min() - coming)
        if not beyond.max() > (past.max() - past.min()) / 2:
            continue
        fields = {"name": name, "value": coming[beyond.idxmax()], "least": past.min(), "most": past.max()}
        found.append(
            notice(
                "unseen_known_value",
                "known: {name} was always {least:g}, so nothing shows what {value:g} will do, and the forecast "
                "ignores it. Give its effect in a scenario.",
                **fields,
            )
            if past.min() == past.max()
            else notice(
                "unseen_known_value",
                "known: {name} will be {value:g}, but has only been {least:g} to {most:g}, so its effect is a guess.",
                **fields,
            )
        )
    return found
