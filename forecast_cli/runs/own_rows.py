"""Where the rows of a user's calendar fall: in a series' past, and in its horizon."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from forecast_cli.backtest.job import Job
from forecast_cli.core.notices import notice
from forecast_cli.core.snapshot import Array
from forecast_cli.core.spans import DAY, edges_of
from forecast_cli.core.text import _, listed
from forecast_cli.data.calendar.days import OwnDay
from forecast_cli.data.dataset import Dataset

_LEARNT_FROM = {"holiday": "holiday_break", "workday": "day_off", "school": "school_break"}


def row_text(row: OwnDay) -> str:
    """Return the name and the date by which a message points to a row."""
    return _("{name} ({date:%Y-%m-%d})", name=row.name, date=row.date)


def edges_from(first: int, dataset: Dataset, horizon: int) -> pd.DatetimeIndex:
    """Return the first instant of each period from this row through the horizon, and the instant after the last."""
    return pd.DatetimeIndex(edges_of(dataset.dates(len(dataset) + horizon)[first:], dataset.frequency))


def days_within(edges: pd.DatetimeIndex) -> pd.DatetimeIndex:
    """Return each day that these periods touch."""
    return pd.date_range(edges[0].normalize(), edges[-1], inclusive="left")


def covered_shares(row: OwnDay, edges: pd.DatetimeIndex) -> Array:
    """Return the share of each period that a row takes. A change on one date takes its whole week, month or year."""
    if edges[1] - edges[0] <= DAY:
        return row.holds_at(edges[:-1]).astype(float)
    days = days_within(edges)
    periods = edges.searchsorted(days, side="right") - 1
    shares = np.bincount(periods, row.covers(days)) / np.bincount(periods)
    return np.ceil(shares) if row.is_assumed and row.end in (None, row.date) else shares


def has_history(row: OwnDay, dataset: Dataset) -> bool:
    """Return whether the data has seen an event of the row's name or, for other rows, days of its kind."""
    seen = dataset.target.notna().to_numpy()
    if row.kind != "event":
        return any(seen * dataset.calendar_columns(len(dataset)).get(_LEARNT_FROM[row.kind], 0))
    edges = edges_from(0, dataset, 0)
    return any(covered_shares(each, edges) @ seen for each in _events(dataset) if each.name == row.name)


def _events(dataset: Dataset) -> list[OwnDay]:
    """Return the events of the series' own calendar."""
    return [row for row in dataset.calendar.own if row.kind == "event"] if dataset.calendar else []


def unlearnt_events(job: Job, scenario: Iterable[OwnDay]) -> list[str]:
    """Return a warning on the coming events that no series has seen before, unless the scenario's rows name them."""
    seen: dict[str, bool] = {}
    assumed = {row.name for row in scenario}
    for dataset, plan in job.plans:
        if events := _events(dataset):
            days = days_within(edges_from(len(dataset), dataset, plan.horizon))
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
