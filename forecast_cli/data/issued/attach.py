"""Giving each series of a config its bookings and forecasts, and saying how they were read."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
import pandas as pd

from forecast_cli.core.errors import InputError
from forecast_cli.core.issued import HINDSIGHT, Issued
from forecast_cli.core.notices import notice
from forecast_cli.core.text import _, in_yaml, listed
from forecast_cli.data.dataset import Data, Dataset
from forecast_cli.data.findings import Finding, warning
from forecast_cli.data.gaps import span_text
from forecast_cli.data.issued.bookings import read_bookings
from forecast_cli.data.issued.entries import ANY_SERIES, PLACE, Entries
from forecast_cli.data.issued.forecasts import read_forecasts
from forecast_cli.data.issued.periods import Timeline, as_forecast, on_hand
from forecast_cli.data.spec import DatasetSpec

Edit = Callable[[pd.DataFrame], pd.DataFrame]
LEAST_ISSUES = 14
"""Forecasts from fewer days are no archive."""


def with_issued(
    data: Data, spec: DatasetSpec, predicting: bool = False, edit: Edit = lambda table: table
) -> Data:
    """A prediction also gets what was issued after the target's last row. The audit may `edit` the entries."""
    target, names = str(data.datasets[0].target.name), list(map(_name, data.datasets))
    # Under `end` the user stands at an earlier date.
    last = max(each.target.index[-1] for each in data.datasets) if predicting and not spec.end else None

    def timeline(dataset: Dataset, entries: Entries) -> Timeline:
        now = entries.newest
        return Timeline.of(dataset, spec.delay, None if pd.isna(now) else now.to_datetime64(), last)

    if spec.bookings:
        entries = read_bookings(spec.bookings, spec, target, names, data.datasets[0].frequency.within_day)
        entries = replace(entries, table=edit(entries.table))
        _require_own_bookings(entries, data)
        data = _attached(
            data,
            "bookings",
            entries,
            lambda each, own: replace(
                each, bookings=on_hand(own, entries.are_changes, timeline(each, entries))
            ),
        )
        data = replace(
            data, findings=data.findings + ([] if spec.bookings.cancelled_on else _on_bookings(entries))
        )
    if spec.forecasts:
        entries = read_forecasts(spec.forecasts, spec, target, names)
        entries = replace(entries, table=edit(entries.table))
        data = _attached(
            data, "forecasts", entries, lambda each, own: _with_forecasts(each, own, timeline(each, entries))
        )
        data = replace(data, findings=[*data.findings, *_on_forecasts(data.datasets)])
    return data


def _name(dataset: Dataset) -> str:
    return str(dataset.series or dataset.target.name)


def _require_own_bookings(entries: Entries, data: Data) -> None:
    table, frequency = entries.table, data.datasets[0].frequency
    if len(data.datasets) > 1 and (table["series"] == ANY_SERIES).all():
        raise InputError(
            _(
                "bookings: no column of {where} names the series ({names}). Set `series` under `bookings`.",
                where=entries.where,
                names=listed(map(_name, data.datasets), 3),
            )
        )
    if frequency.within_day and (table["date"] == table["date"].dt.normalize()).all():
        raise InputError(
            _(
                "bookings: {where} has whole days, and the target is {frequency}. Set `frequency: daily`.",
                where=entries.where,
                frequency=frequency.adjective,
            )
        )


def _attached(
    data: Data, key: str, entries: Entries, give: Callable[[Dataset, pd.DataFrame], Dataset]
) -> Data:
    table = entries.table
    places = table.groupby("series", observed=True).indices
    own = [places.get(_name(each), places.get(ANY_SERIES)) for each in data.datasets]
    lacking = [_name(each) for each, rows in zip(data.datasets, own, strict=True) if rows is None]
    if len(lacking) == len(own):
        raise InputError(
            _(
                "{key}: {where} has no values for {names}. It has: {found}.",
                key=key,
                where=entries.where,
                names=listed(lacking),
                found=listed(places) or _("none"),
            )
        )
    datasets = [
        each if rows is None else give(each, table.iloc[rows])
        for each, rows in zip(data.datasets, own, strict=True)
    ]
    first, dates = datasets[0], pd.DatetimeIndex([table["date"].min(), table["date"].max()])
    if not any((issued := getattr(each, key)) and (issued.rows < len(each)).any() for each in datasets):
        raise InputError(
            _(
                "{key}: {where} has no date in common with the target, so there is nothing to learn from. It "
                "covers {span}, and the target {target_span}. Add its past dates, each as it stood beforehand.",
                key=key,
                where=entries.where,
                span=span_text(dates, first.frequency),
                target_span=span_text(first.target.index, first.frequency),
            )
        )
    columns = {role: names if names[1:] else names[0] for role, names in entries.roles.items()}
    notes = [
        notice(
            "issued_columns",
            "{key}: {where} covers {span}, and is read as {columns}.",
            key=key,
            where=entries.where,
            span=span_text(dates, first.frequency),
            columns=in_yaml(columns),
        )
    ]
    if ahead := max(issued.ahead for each in datasets if (issued := getattr(each, key))):
        notes.append(
            notice(
                "issued_later",
                "{key}: what was issued up to {length} after the last actual figure is used.",
                key=key,
                length=first.frequency.counted(ahead),
            )
        )
    if lacking:
        notes.append(
            notice("not_issued", "{key}: there are none for {names}.", key=key, names=listed(lacking))
        )
    return replace(
        data,
        datasets=datasets,
        hashes=data.hashes | entries.hashes,
        findings=[*data.findings, *map(Finding, notes)],
    )


def _with_forecasts(dataset: Dataset, table: pd.DataFrame, timeline: Timeline) -> Dataset:
    """A `known` column of the same name is what the forecasts came to, and so is no longer known in advance."""
    shared = [name for name in dataset.known if name in table.columns.drop(PLACE)]
    if shared:
        truth = dataset.known[shared].iloc[: len(dataset)].dropna(how="all")
        table = pd.concat([table, truth.rename_axis("date").reset_index()], ignore_index=True)
    is_undated = table["as_of"].isna()
    is_past = timeline.rows(table["date"]) < len(dataset)
    if table["as_of"][is_past & (table["as_of"] < table["date"])].dt.normalize().nunique() >= LEAST_ISSUES:
        table = table.assign(as_of=table["as_of"].fillna(table["date"]))
    table = table.assign(as_of=table["as_of"].mask(is_undated & ~is_past, dataset.target.index[-1]))
    return replace(dataset, known=dataset.known.drop(columns=shared), forecasts=as_forecast(table, timeline))


def _on_bookings(entries: Entries) -> list[Finding]:
    if not entries.are_changes or "cancelled_on" in entries.roles:
        return []
    return [
        warning(
            "no_cancellations",
            "{where} has no dates of cancellation. If cancelled reservations were left out of it, the backtest "
            "knew who would cancel, and the forecast is too high. Export them too, with that date.",
            where=entries.where,
        )
    ]


def _on_forecasts(datasets: list[Dataset]) -> list[Finding]:
    issued: list[Issued] = [each.forecasts for each in datasets if each.forecasts]
    if not (known := [each for each in issued if np.any(each.issued == HINDSIGHT)]):
        return []
    return [
        warning(
            "hindsight",
            "The past values of {names} have no date of issue, so the backtest knew them in advance. Real "
            "forecasts will err more than it shows. Keep each day's forecast, with its `as_of`, for a fair test.",
            names=listed(known[0].names),
        )
    ]
