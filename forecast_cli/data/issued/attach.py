"""Giving each series of a config its bookings and forecasts, and saying how they were read."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd

from forecast_cli.core.errors import refusal
from forecast_cli.core.issued import HINDSIGHT
from forecast_cli.core.periods import Frequency
from forecast_cli.core.text import _, in_yaml, listed
from forecast_cli.data.dataset import Dataset
from forecast_cli.data.findings import Finding, note, warning
from forecast_cli.data.gaps import span_text
from forecast_cli.data.issued.bookings import read_bookings
from forecast_cli.data.issued.entries import PLACE, Entries
from forecast_cli.data.issued.forecasts import read_forecasts
from forecast_cli.data.issued.periods import Timeline, as_forecast, on_hand
from forecast_cli.data.issued.rows import ANY_SERIES
from forecast_cli.data.series.reading import Reading

LEAST_ISSUES = 14
"""Forecasts from fewer days are no archive."""


def with_issued(datasets: list[Dataset], reading: Reading) -> list[Dataset]:
    """Return each series with its bookings and forecasts.

    A prediction also gets what was issued after the target's last row, unless `end` makes it stand earlier.
    """
    spec, first, names = reading.spec, datasets[0], [each.name for each in datasets]
    target, end = str(first.target.name), max(each.end for each in datasets)
    found: dict[str, Entries] = {}
    if spec.bookings:
        backtest_end = None if reading.predicting else end
        found["bookings"] = read_bookings(
            spec.bookings, reading, target, names, first.frequency.within_day, backtest_end
        )
        _require_fitting_bookings(found["bookings"], names, first.frequency)
    if spec.forecasts:
        found["forecasts"] = read_forecasts(spec.forecasts, reading, target, names)
    for key, entries in found.items():
        if reading.edits:
            entries = replace(entries, table=reading.edits.issues(entries.table))
        rows_of = entries.table.groupby("series").indices
        for at, dataset in enumerate(datasets):
            if (rows := rows_of.get(dataset.name, rows_of.get(ANY_SERIES))) is None:
                continue
            timeline = Timeline.of(
                dataset, spec.delay, entries.newest, end if reading.predicting and not spec.end else None
            )
            own = entries.table.iloc[rows]
            if key == "bookings":
                datasets[at] = replace(dataset, bookings=on_hand(own, entries.are_changes, timeline))
                _refuse_bookings_as_target(datasets[at], timeline, spec.confirmed, entries.where)
            else:
                datasets[at] = _with_forecasts(dataset, own, timeline)
        reading.findings += _findings_on(key, entries, datasets)
    return datasets


def _require_fitting_bookings(entries: Entries, names: list[str], frequency: Frequency) -> None:
    """Raise an error if the bookings do not tell many series apart, or have whole days for a target of hours."""
    table = entries.table
    if names[1:] and (table["series"] == ANY_SERIES).all():
        raise refusal(
            "bookings_lack_series",
            "bookings: no column of {where} names the series ({names}). Set `series` under `bookings`.",
            where=entries.where,
            names=listed(names, 3),
        )
    if frequency.within_day and (table["date"] == table["date"].dt.normalize()).all():
        raise refusal(
            "bookings_lack_hours",
            "bookings: {where} has whole days, and the target is {frequency}. Set `frequency: daily`.",
            where=entries.where,
            frequency=frequency.adjective,
        )


def _refuse_bookings_as_target(
    dataset: Dataset, timeline: Timeline, confirmed: list[str], where: str
) -> None:
    """Raise an error if the target goes on past the newest bookings with just what was on hand, as an export does."""
    assert dataset.bookings
    newest = dataset.bookings.issued.max(initial=0)
    rows, clock, first = np.arange(newest + 1, len(dataset)), timeline.clock, timeline.first + newest + 1
    actual = dataset.target.to_numpy()[rows]
    is_booked = np.isclose(actual, dataset.bookings.at(rows, newest)[:, 0])[actual > 0]
    if is_booked.sum() >= max(3, 0.8 * len(is_booked)) and not clock.is_confirmed(first, confirmed):
        raise refusal(
            "target_is_booked",
            "From {first}, {name} only repeats what was on hand in {where}, which ends before then. So these "
            "are bookings, and no actual figures. Set `end: {last}`; or, if they are real, `confirmed: {first}`.",
            first=clock.text(first),
            name=dataset.name,
            where=where,
            last=clock.text(first - 1),
        )


def _with_forecasts(dataset: Dataset, table: pd.DataFrame, timeline: Timeline) -> Dataset:
    """Return the dataset with these forecasts. A `known` column of the same name becomes what they came to."""
    shared = [name for name in dataset.known if name in table.columns.drop(PLACE)]
    if shared:
        truth = dataset.known[shared].iloc[: len(dataset)].dropna(how="all")
        table = pd.concat([table, truth.rename_axis("date").reset_index()], ignore_index=True)
    dates, as_of = table["date"], table["as_of"]
    is_past = timeline.rows(dates) < len(dataset)
    if as_of[is_past & (as_of < dates)].dt.normalize().nunique() >= LEAST_ISSUES:
        as_of = as_of.fillna(dates)
    table = table.assign(as_of=as_of.mask(table["as_of"].isna() & ~is_past, dataset.end))
    return replace(dataset, known=dataset.known.drop(columns=shared), forecasts=as_forecast(table, timeline))


def _findings_on(key: str, entries: Entries, datasets: list[Dataset]) -> Iterator[Finding]:
    """Yield notices of how the bookings or forecasts were read, or raise an error if they miss the target."""
    table, first = entries.table, datasets[0]
    issued = {each: own for each in datasets if (own := getattr(each, key))}
    lacking = [each.name for each in datasets if each not in issued]
    if not issued:
        raise refusal(
            "issued_for_other_series",
            "{key}: {where} has no values for {names}. It has: {found}.",
            key=key,
            where=entries.where,
            names=listed(lacking),
            found=listed(table["series"].unique()) or _("none"),
        )
    span = span_text(pd.DatetimeIndex(table["date"].agg(["min", "max"])), first.frequency)
    if not any((own.rows < len(each)).any() for each, own in issued.items()):
        raise refusal(
            "issued_for_other_dates",
            "{key}: {where} has no date in common with the target, so there is nothing to learn from. It "
            "covers {span}, and the target {target_span}. Add its past dates, each as it stood beforehand.",
            key=key,
            where=entries.where,
            span=span,
            target_span=span_text(first.target.index, first.frequency),
        )
    yield note(
        "issued_columns",
        "{key}: {where} covers {span}, and is read as {columns}.",
        key=key,
        where=entries.where,
        span=span,
        columns=in_yaml(
            {role: names if names[1:] else names[0] for role, names in entries.roles.items() if names}
        ),
    )
    if ahead := max(own.ahead for own in issued.values()):
        yield note(
            "issued_later",
            "{key}: what was issued up to {length} after the last actual figure is used.",
            key=key,
            length=first.frequency.counted(ahead),
        )
    if lacking:
        yield note("not_issued", "{key}: there are none for {names}.", key=key, names=listed(lacking))
    for own in [own for own in issued.values() if (own.issued == HINDSIGHT).any()][:1]:
        yield warning(
            "hindsight",
            "The past values of {names} have no date of issue, so the backtest knew them in advance. Real "
            "forecasts will err more than it shows. Keep each day's forecast, with its `as_of`, for a fair test.",
            names=listed(own.names),
        )
