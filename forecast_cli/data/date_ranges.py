"""Which periods the dates in a config stand for."""

import numpy as np
import pandas as pd

from forecast_cli.core.periods import Frequency, typed_period
from forecast_cli.data.spec import DatasetSpec


def within(dates: pd.DatetimeIndex, frequency: Frequency, first: str | None, last: str | None) -> np.ndarray:
    inside = np.ones(len(dates), bool)
    if first is not None:
        # A week goes by its date, and any other period by all of its time.
        after = dates + pd.Timedelta(days=1) if frequency == Frequency.WEEKLY else frequency.ends(dates)
        inside &= after > typed_period(first).start_time
    if last is not None:
        inside &= frequency.starts(dates) <= typed_period(last).end_time
    return inside


def is_confirmed(date: pd.Timestamp, frequency: Frequency, spec: DatasetSpec) -> bool:
    return any(within(pd.DatetimeIndex([date]), frequency, text, text)[0] for text in spec.confirmed)
