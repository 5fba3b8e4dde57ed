"""The last rows of a target, which may be filled in advance, unfinished, or no actual figures at all."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from forecast_cli.core.errors import refusal
from forecast_cli.core.notices import coded
from forecast_cli.core.periods import Frequency
from forecast_cli.core.text import in_yaml, ngettext
from forecast_cli.data.clock import Clock
from forecast_cli.data.findings import Finding, note, warning
from forecast_cli.data.read.cells import shown
from forecast_cli.data.read.table import Table
from forecast_cli.data.series.flow import Flow
from forecast_cli.data.series.sums import Target
from forecast_cli.data.spec import DatasetSpec

_EARLIEST_ZONE = pd.Timedelta(hours=14)
"""The file may come from anywhere, and the first clocks are this far ahead of UTC."""


def drop_unfinished(target: Target, spec: DatasetSpec) -> Iterator[Finding]:
    """Cut off any zeros typed in advance and any period that is not over, and yield notes that say so."""
    clock = target.flow.clock
    now = clock.number(pd.Timestamp.now())
    if target.flow.last >= now and (count := _prefilled_rows(target, now)):
        target.end_before(target.flow.periods[-count], "prefilled_zeros")
        message = ngettext(
            "The last row is 0 for a time that has not ended, and is read as blank.",
            "The last {count:,} rows are 0 and run past the present, so they are read as blank.",
            count,
        )
        yield Finding(coded("prefilled_zeros", message))
    flow = target.flow
    if len(flow) < 2:
        return
    if target.is_log and flow.frequency.within_day and spec.frequency and not spec.frequency.within_day:
        clock, is_unfinished = Clock(Frequency.DAILY), _stops_early(target)
    else:
        is_unfinished = flow.last >= now and _is_under_way(flow, spec)
    last = flow.clock.ending_in(flow.periods[-1], clock)
    if is_unfinished and not clock.is_confirmed(last, spec.confirmed):
        target.end_before(flow.clock.numbers(clock.starts(last)), "unfinished_period")
        yield note(
            "unfinished_period",
            "The last {period}, {date}, is left out, since it seems to be unfinished. If it is whole, set "
            "`confirmed: {date}`.",
            period=clock.frequency.noun,
            date=clock.text(last),
        )


def _prefilled_rows(target: Target, now: int) -> int:
    """Return how many of the last rows are zeros that were filled in advance. Any other future value is an error."""
    flow = target.flow
    is_typed = np.nan_to_num(flow.values) != 0
    latest = flow.clock.number(pd.Timestamp.now("UTC").tz_localize(None) + _EARLIEST_ZONE)
    for row in np.flatnonzero(is_typed & (flow.periods > latest)).tolist():
        raise refusal(
            "future_value",
            "{where}: {name} is {value:,.10g} on {date}, which has not come yet. Correct the date or "
            "empty the cell. If those rows are plans, set `end` to the last real date.",
            where=target.rows.table.where,
            name=flow.name,
            value=flow.values[row],
            date=flow.date_text(row),
        )
    typed, ended = np.flatnonzero(is_typed).max(initial=-1) + 1, max(now - flow.first, 0)
    # Zeros that run on into the future are days not yet typed in, unless they have lasted as a closure does.
    is_prefilled = typed and flow.last > now and ended - typed <= max(flow.frequency.periods(31), 3)
    return len(flow) - (typed if is_prefilled else max(typed, ended))


def _is_under_way(flow: Flow, spec: DatasetSpec) -> bool:
    """Return whether the current period's value is a partial one.

    Today's may have been typed after closing, and a week may be dated by its end, so their size must show it.
    """
    frequency = flow.frequency
    may_be_ended = frequency == Frequency.WEEKLY and flow.clock.label.weekday() and not spec.week_dated_by
    if not (frequency.by_day or may_be_ended):
        return True
    lag = min(frequency.season, len(flow) - 1) if frequency.by_day else 1
    return bool(flow.values[-1] < 0.8 * pd.Series(flow.values[-1 - lag :: -lag][:3]).median())


def _stops_early(target: Target) -> bool:
    """Return whether a log ends at a time of day after which most days, and this weekday, had many more rows."""
    rows = target.rows
    times = pd.DatetimeIndex(rows.table.dates[rows.records[rows.periods <= target.flow.last]])
    last_day = times[-1].normalize()
    times = times[times >= last_day - pd.Timedelta(weeks=8)]
    is_later = pd.Series(times.time > times[-1].time()).groupby(times.normalize())
    is_busy = ((is_later.sum() >= 4) & (is_later.mean() > 0.1)).iloc[:-1]
    on_this_weekday = is_busy[is_busy.index.day_of_week == last_day.weekday()]
    return bool(is_busy.mean() > 0.7 and not on_this_weekday.mean() < 0.5)


def final_zeros(flow: Flow, confirmed: list[str]) -> Iterator[Finding]:
    """Yield a warning if a flow ends in zeros where it usually has many, as if never filled in."""
    values, cycle = flow.values, flow.frequency.cycle
    if values[-1] != 0:
        return
    start = np.flatnonzero(np.nan_to_num(values)).max(initial=-1) + 1
    if not start or len(values) - start > flow.frequency.periods(366):
        return
    earlier = pd.Series(values[:start]).iloc[-3 * cycle :]
    usual = earlier.groupby(earlier.index % cycle).median()
    zeros = start + np.flatnonzero(values[start:] == 0)
    expected = usual.reindex(zeros % cycle, fill_value=values[start - 1]).to_numpy()
    for row in zeros[expected >= max(flow.negligible, 10)][:1]:
        if not flow.is_confirmed(row, confirmed):
            yield warning(
                "ends_with_zeros",
                "{name} is 0 from {date} to the end, which is unusual. If those rows were never filled in, empty "
                "them; or else set `confirmed: {date}`.",
                name=flow.name,
                date=flow.date_text(row),
            )


def require_one_kind_of_row(table: Table, targets: list[Target], spec: DatasetSpec) -> None:
    """Raise an error if a label that was always the same changes for good near the end, as Actual does to Forecast."""
    used = [*spec.label_names(), *targets[0].rows.part_headings]
    records = np.concatenate([each.rows.records[~np.isnan(each.rows.values)] for each in targets])
    dates, clock = table.dates[records], targets[0].rows.clock
    for name in table.labels:
        labels = table[name].texts[records]
        is_usual = labels == labels[dates.argmin()]
        if name in used or is_usual.all():
            continue
        change, usual = dates[~is_usual].min(), labels[is_usual][0]
        later = len(np.unique(dates[dates >= change]))
        is_for_good = dates[is_usual].max() < change and 3 * later < len(np.unique(dates))
        # One remark in an empty column is no new kind of row.
        if (
            is_for_good
            and (usual or later > 1)
            and not clock.is_confirmed(clock.numbers(change), spec.confirmed)
        ):
            raise refusal(
                "label_changes",
                "{where}: from {date} on, the rows have {label} under {name}, and all before have {usual}. If they "
                "are not actual figures, set `where: {kept}`. If they are, set `where: {both}`.",
                where=table.where,
                date=clock.text(clock.numbers(change)),
                label=shown(labels[~is_usual][0]),
                name=name,
                usual=shown(usual),
                kept=in_yaml({name: usual}),
                both=in_yaml({name: list(pd.unique(labels))}),
            )
