"""The past as it enters a total. A gap is estimated from the values around it, and never counted as zero."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from forecast_cli.backtest.job import Job
from forecast_cli.backtest.panels import has_retired
from forecast_cli.core.last_year import WHOLE_WEEKS
from forecast_cli.core.periods import YEAR
from forecast_cli.core.snapshot import Array
from forecast_cli.core.stretches import stretch_lengths, stretches
from forecast_cli.data.dataset import Dataset

NEARBY_DAYS = 91
"""On each side of a gap: the stretch that says how this year stands to the last."""


class Counted(NamedTuple):
    """What each row of a Dataset adds to a total."""

    values: Array
    estimated: Array
    """How much of each value is an estimate."""
    gaps: np.ndarray
    """How many of its parts have no value."""


def counted(job: Job) -> dict[str | None, Counted]:
    """Return each series' past. A network's sums are those of their parts, ended ones included."""
    found = {dataset.series: counted_alone(dataset) for dataset in job.panel or job.data.datasets}
    for name, places in job.sums.items():
        parts = [found[part] for part in places]
        rows = max(len(part.values) for part in parts)
        found[name] = Counted(
            *np.sum([np.pad(part, ((0, 0), (rows - len(part.values), 0))) for part in parts], 0)
        )
    return found


def counted_alone(dataset: Dataset) -> Counted:
    """Return what each row of one series adds to a total."""
    values = dataset.target.to_numpy(float)
    if (is_gap := np.isnan(values)).any():
        values = np.where(is_gap & _is_shut(dataset), 0, values)
    if (is_gap := np.isnan(values)).any():
        values = _estimates(values, dataset)
    return Counted(values, values * is_gap, is_gap)


def _is_shut(dataset: Dataset) -> np.ndarray:
    """Return where no row means no visitors: a closure, an ended series, or a time of week or year with none."""
    rows, frequency, is_seen = np.arange(len(dataset)), dataset.frequency, dataset.target.notna().to_numpy()
    calendar = dataset.calendar_columns(len(dataset))
    shut = (calendar.get("closed", 0) >= calendar.get("days", 1)) | (
        has_retired(dataset) & (rows > dataset.last_observed)
    )
    for cycle in {frequency.cycle, frequency.periods(YEAR)}:
        slots = rows % cycle
        is_never_seen = (np.bincount(slots, is_seen) == 0)[slots]
        # A stray gap may fall on one date twice, but hardly three times, or for weeks on end.
        is_long = stretch_lengths(is_never_seen) * frequency.days > 14
        shut |= is_never_seen & (np.bincount(slots)[slots] > np.where(is_long, 1, 2))
    return shut & ~dataset.target.index.isin(dataset.withheld)


def _estimates(values: Array, dataset: Dataset) -> Array:
    """Return the values with every gap filled."""
    frequency, rows, is_gap = dataset.frequency, np.arange(len(values)), np.isnan(values)
    in_break = np.zeros_like(is_gap)
    if frequency.by_day and dataset.calendar:
        in_break = dataset.calendar_columns(len(values))["holiday"] != ""

    # The same weekday and hour of the ordinary weeks on each side or, within a break, its other days.
    cycle = frequency.cycle if frequency.by_day else 1
    weeks = np.pad(np.where(in_break, np.nan, values), (0, -len(values) % cycle), constant_values=np.nan)
    near = pd.DataFrame(weeks.reshape(-1, cycle)).interpolate(limit_direction="both").to_numpy().ravel()
    filled = pd.Series(values)
    same_break = filled.where(in_break).groupby([np.cumsum(~in_break), rows % frequency.periods(1)])
    filled = filled.fillna(same_break.transform("mean").where(in_break)).fillna(pd.Series(near))
    found = filled.interpolate(limit_direction="both").to_numpy(copy=True)

    # Over more than a few days the season moves, so last year gives the shape.
    year, reach = frequency.periods(WHOLE_WEEKS), frequency.periods(NEARBY_DAYS)
    for first, stop in stretches(dataset.target.isna().to_numpy()):
        if first >= year and (stop - first) * frequency.days > 7:
            around = rows[max(first - reach, year) : stop + reach]
            around = around[~is_gap[around]]
            if (before := found[around - year].sum()) > 0:
                gaps = rows[first:stop][is_gap[first:stop]]
                found[gaps] = found[gaps - year] * found[around].sum() / before
    return found
