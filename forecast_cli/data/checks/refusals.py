"""Targets that would give a wrong forecast as they stand."""

import numpy as np
import pandas as pd

from forecast_cli.core.errors import InputError
from forecast_cli.core.periods import Frequency
from forecast_cli.core.snapshot import Array
from forecast_cli.core.text import N_, _
from forecast_cli.data.checks.jumps import changes_of_unit
from forecast_cli.data.cumulative import looks_cumulative
from forecast_cli.data.errors import NeedsKeys
from forecast_cli.data.spans import is_confirmed
from forecast_cli.data.spec import DatasetSpec

_EARLIEST_ZONE = pd.Timedelta(hours=14)
"""The file may come from anywhere, and the first clocks are this far ahead of UTC."""


def typed_rows(values: Array, dates: pd.DatetimeIndex, frequency: Frequency, name: str, where: str) -> int:
    """How many rows come before the zeros with which a sheet was filled in advance."""
    now = pd.Timestamp.now()
    if (now - dates[-1]).days > frequency.days + 1:
        return len(values)
    starts, ends = frequency.starts(dates), frequency.ends(dates)
    is_future = starts > pd.Timestamp.now("UTC").tz_localize(None) + _EARLIEST_ZONE
    if len(wrong := np.flatnonzero(is_future & (values != 0))):
        raise NeedsKeys(
            _(
                "{where}: {name} is {value:,.10g} on {date}, which has not come yet. Correct the date or "
                "empty the cell. If those rows are plans, set `end` to the last real date.",
                where=where,
                name=name,
                value=values[wrong[0]],
                date=dates[wrong[0]].strftime(frequency.iso_format),
            ),
            keys=["end"],
        )
    typed, ended = int(np.flatnonzero(values).max(initial=-1)) + 1, int((ends <= now).sum())
    # Zeros that run on into the future are days not yet typed in, unless they have lasted as a closure does.
    is_prefilled = starts[-1] > now and ended - typed <= max(frequency.periods(31), 3)
    return typed if is_prefilled and typed else max(typed, ended)


def require_own_values(values: Array, dates: pd.DatetimeIndex, frequency: Frequency, name: str) -> None:
    if looks_cumulative(values, dates, frequency, name):
        raise NeedsKeys(
            _(
                "{name} looks like a total for the year to date. Set `cumulative: year` to forecast each "
                "{period}'s own value, or `cumulative: none` to take the figures as they stand.",
                name=name,
                period=frequency.noun,
            ),
            keys=["cumulative"],
        )


def require_one_unit(target: pd.Series, frequency: Frequency, spec: DatasetSpec, where: str) -> None:
    """`target` has every period."""
    values = target.to_numpy()
    for row, power in changes_of_unit(values, frequency):
        if not is_confirmed(target.index[row], frequency, spec):
            raise _new_unit(target, row, power, frequency, where)


def _new_unit(target: pd.Series, row: int, power: int, frequency: Frequency, where: str) -> InputError:
    earlier = target.iloc[:row]
    template = (
        N_(
            "{where}: from {date}, {name} is about {factor:,} times smaller ({value:,.10g} after "
            "{before:,.10g}), as if its unit had changed. Write all of it in one unit, as in 28万 or 280000. "
            "If the fall is real, set `confirmed: {date}`."
        )
        if power < 0
        else N_(
            "{where}: from {date}, {name} is about {factor:,} times larger ({value:,.10g} after "
            "{before:,.10g}), as if its unit had changed. Write all of it in one unit, as in 28万 or 280000. "
            "If the rise is real, set `confirmed: {date}`."
        )
    )
    message = _(
        template,
        where=where,
        date=target.index[row].strftime(frequency.iso_format),
        name=target.name,
        factor=10 ** abs(power),
        value=target.iloc[row],
        before=earlier[earlier > 0].iloc[-1],
    )
    return NeedsKeys(message, keys=["confirmed"])
