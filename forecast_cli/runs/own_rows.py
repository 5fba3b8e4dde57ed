"""Where the rows of a user's calendar fall: in a series' past, and in its horizon."""

import numpy as np
import pandas as pd

from forecast_cli.backtest.job import Job
from forecast_cli.core.notices import notice
from forecast_cli.core.snapshot import Array
from forecast_cli.core.text import _, listed
from forecast_cli.data.calendar.days import OwnDay
from forecast_cli.data.dataset import Dataset

_LEARNT_FROM = {"holiday": "holiday_break", "workday": "day_off", "school": "school_break"}


def row_text(row: OwnDay) -> str:
    return _("{name} ({date:%Y-%m-%d})", name=row.name, date=row.date)


def _days_of(dates: pd.DatetimeIndex, dataset: Dataset) -> pd.DatetimeIndex:
    start, stop = dataset.frequency.starts(dates)[0], dataset.frequency.ends(dates)[-1]
    return pd.date_range(start.normalize(), stop - pd.Timedelta(seconds=1))


def coming_days(dataset: Dataset, horizon: int) -> pd.DatetimeIndex:
    """Each day that the forecast touches."""
    return _days_of(dataset.dates(len(dataset) + horizon)[-horizon:], dataset)


def covered_shares(row: OwnDay, dataset: Dataset, horizon: int) -> Array:
    """The share of each coming period that it takes. A change with one date takes its whole week, month or year."""
    starts = dataset.frequency.starts(dataset.dates(len(dataset) + horizon)[-horizon:])
    if dataset.frequency.by_day:
        return row.holds_at(starts).astype(float)
    days = coming_days(dataset, horizon)
    periods = starts.searchsorted(days, side="right") - 1
    shares = np.bincount(periods, row.covers(days)) / np.bincount(periods)
    return np.ceil(shares) if row.is_assumed and row.end in (None, row.date) else shares


def is_forecast_whole(row: OwnDay, dataset: Dataset, horizon: int) -> bool:
    """Whether the horizon has every period of a row that falls in it."""
    ends = dataset.dates(len(dataset) + horizon + 1)[[len(dataset) - 1, -1]]
    starts, stops = dataset.frequency.starts(ends), dataset.frequency.ends(ends)
    outside = (
        starts if dataset.frequency.by_day else pd.DatetimeIndex([stops[0] - pd.Timedelta(days=1), starts[1]])
    )
    return not row.holds_at(outside).any()


def has_history(row: OwnDay, dataset: Dataset) -> bool:
    """Whether the data has seen an event of its name or, for other rows, days of its kind."""
    if dataset.calendar is None:
        return False
    seen = dataset.target.notna().to_numpy()
    if row.kind != "event":
        days = dataset.calendar_columns(len(dataset)).get(_LEARNT_FROM[row.kind])
        return days is not None and bool(days[seen].any())
    days = _days_of(dataset.target.index, dataset)
    periods = dataset.frequency.starts(dataset.target.index).searchsorted(days, side="right") - 1
    # The period that holds a day's midnight may be shut, so hours count by any of the day's.
    counted = days.isin(dataset.target.index[seen].normalize()) if dataset.frequency.by_day else seen[periods]
    same = [each for each in dataset.calendar.own if (each.kind, each.name) == (row.kind, row.name)]
    return any((each.covers(days) & counted).any() for each in same)


def unlearnt_events(job: Job, assumed: set[str]) -> list[str]:
    """A warning for the coming events that no series has seen before, unless a scenario has `assumed` them."""
    seen: dict[str, bool] = {}
    for dataset, plan in job.plans:
        events = [row for row in (dataset.calendar.own if dataset.calendar else ()) if row.kind == "event"]
        days = coming_days(dataset, plan.horizon) if events else None
        for row in events:
            if row.name not in assumed and not seen.get(row_text(row)) and row.covers(days).any():
                seen[row_text(row)] = has_history(row, dataset)
    if all(seen.values()):
        return []
    return [
        notice(
            "events_without_history",
            "These events have no history, so the forecast cannot know their effect: {events}. List their past "
            "dates under the same name, or give each a `change` in a file for --scenario.",
            events=listed(event for event, is_known in seen.items() if not is_known),
        )
    ]
