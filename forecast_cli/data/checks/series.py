"""The one pass over a target. It looks at each part on the file's own periods, since a sum hides the cause."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd

from forecast_cli.core.errors import InputError
from forecast_cli.core.text import N_, _
from forecast_cli.data.checks.ending import zero_warnings
from forecast_cli.data.checks.part import Part
from forecast_cli.data.checks.repeats import repeat_warnings
from forecast_cli.data.checks.scale import slip_warnings, unit_warnings
from forecast_cli.data.cumulative import is_meter, kind_of_total, may_be_meter
from forecast_cli.data.missing import suspected_code
from forecast_cli.data.parts import by_period
from forecast_cli.data.read.raw import RawTable
from forecast_cli.data.resampling import Clock
from forecast_cli.data.spec import DatasetSpec

_SHOWS_IN_SUM = 0.05
_RUNNING_TOTALS = {
    "year": N_(
        "{name} looks like a total for the year to date. Set `cumulative: year` to forecast each "
        "{period}'s own value, or `cumulative: none` to take the figures as they stand."
    ),
    "always": N_(
        "{name} looks like the reading of a meter, since it only grows. Set `cumulative: always` to forecast "
        "each {period}'s own count, or `cumulative: none` to take the figures as they stand."
    ),
}


def check_series(values: pd.Series, table: RawTable, clock: Clock, spec: DatasetSpec) -> list[str]:
    """Refuses what would give a wrong forecast as it stands, and returns warnings on what may.

    `values` are the periods of `table` that are used, by number.
    """
    periods, used = values.index.to_numpy(), values.to_numpy()
    periods, used = periods[~np.isnan(used)], used[~np.isnan(used)]
    if not len(used):
        return []
    name, spread = table.series or table.frame.columns[0], np.full(periods[-1] - periods[0] + 1, np.nan)
    spread[periods - periods[0]] = used
    whole = Part(name, spread, periods[0], clock, table.where, spec)
    parts = [whole]
    warnings: list[str] = []
    if (rows := table.parts.rows) is not None:
        rows = rows[rows["period"].isin(periods) & rows["value"].notna()]
        rows = rows.assign(period=rows["period"] - periods[0])
        if spec.aggregate in ("sum", "count"):
            labels = " ".join([*table.parts.headings, *table.parts.names]).strip()
            warnings += repeat_warnings(whole, rows, table.parts.is_log, labels)
        if len(table.parts.names) > 1 and not table.parts.is_log and spec.cumulative != "year":
            parts = list(_parts(whole, rows, table.parts.names, table.series))

    if spec.cumulative is None:
        dates = pd.DatetimeIndex(clock.starts(periods))
        if kind := kind_of_total(used, dates, clock.frequency, table.frame.columns[0]):
            raise _running_total(whole, kind)
    for part in parts:
        valued = part.values[~np.isnan(part.values)]
        is_growing = may_be_meter(valued, clock.frequency) or (
            part is not whole and is_meter(valued, clock.frequency)
        )
        if spec.cumulative is None and is_growing:
            raise _running_total(part, "always")
        if spec.missing is None and not table.parts.is_log and (code := suspected_code(valued)) is not None:
            raise _code_for_missing(part, code)
        warnings += [*unit_warnings(part), *slip_warnings(part), *zero_warnings(part)]
    return warnings


def _parts(whole: Part, rows: pd.DataFrame, names: np.ndarray, series: str | None) -> Iterator[Part]:
    columns = by_period(*(rows[key].to_numpy() for key in ("period", "part", "value")))
    least = _SHOWS_IN_SUM * np.nanmean(whole.values)
    for name, values in zip(names, columns.T, strict=False):
        if not np.isnan(values).all():
            yield replace(whole, name=f"{series} {name}" if series else name, values=values, least=least)


def _running_total(part: Part, kind: str) -> InputError:
    return InputError(_(_RUNNING_TOTALS[kind], name=part.name, period=part.frequency.noun))


def _code_for_missing(part: Part, code: float) -> InputError:
    rows = np.flatnonzero(part.values == code)
    message = _(
        "{where}: {name} is {code:.10g} on {count:,} dates, from {date}, as if that stood for a missing value. "
        "If so, set `missing: {code:.10g}`; or else `missing: none`.",
        where=part.where,
        name=part.name,
        code=code,
        count=len(rows),
        date=part.date(rows[0]),
    )
    return InputError(message)
