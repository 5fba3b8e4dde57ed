"""A series that goes on in another unit, as when counts turn into ten thousands."""

import numpy as np

from forecast_cli.core.errors import refusal
from forecast_cli.core.stretches import stretches
from forecast_cli.core.text import N_
from forecast_cli.data.arrays import has_fraction, valued_rows, without_gaps
from forecast_cli.data.checks.unusual import logs_of, nan_median, shifted
from forecast_cli.data.series.flow import Flow

_FEWEST = 6
"""The values that show a series' unit."""
_NEW_UNIT = (
    N_(
        "{where}: from {date}, {name} is about {factor:,} times smaller ({value:,.10g} after "
        "{before:,.10g}), as if its unit had changed. Write all of it in one unit, as in 28万 or 280000. "
        "If the fall is real, set `confirmed: {date}`."
    ),
    N_(
        "{where}: from {date}, {name} is about {factor:,} times larger ({value:,.10g} after "
        "{before:,.10g}), as if its unit had changed. Write all of it in one unit, as in 28万 or 280000. "
        "If the rise is real, set `confirmed: {date}`."
    ),
)


def require_one_unit(flow: Flow, where: str, confirmed: list[str]) -> None:
    """Raise an error if a flow plainly goes on in a unit that is a thousand or more times smaller or larger."""
    if not np.nanmax(flow.values) > 300 * np.min(flow.values, where=flow.values > 0, initial=np.inf):
        return
    logs, lag = logs_of(flow.values), flow.frequency.season if flow.frequency.by_day else 1
    rows = valued_rows(logs)
    jumps = (logs - nan_median(shifted(logs, lag * np.arange(1, 4))))[rows]
    for start, stop in stretches(np.abs(jumps) > 2.5):
        row, power = rows[start], round(jumps[start])
        if start < _FEWEST or stop - start < 2 or flow.is_confirmed(row, confirmed):
            continue
        before, after = flow.values[rows[start - _FEWEST : start]], flow.values[rows[start:stop]]
        small, large = (after, before) if power < 0 else (before, after)
        # A collapse or a reopening keeps to whole people.
        turns_fractional = np.mean(has_fraction(small)) > 0.5 and not (large % 1).any()
        was_seen = (np.abs(logs[row % lag : row : lag] - logs[row]) < 1).any()
        if turns_fractional or (np.median(small) >= 10 and not was_seen and _keeps_pattern(flow, row, power)):
            raise refusal(
                "change_of_unit",
                _NEW_UNIT[power > 0],
                where=where,
                date=flow.date_text(row),
                name=flow.name,
                factor=10 ** abs(power),
                value=after[0],
                before=before[-1],
            )


def _keeps_pattern(flow: Flow, row: int, power: int) -> bool:
    """Return whether the values from `row` on repeat the season before, but for a power of ten, as no collapse does."""
    logs, frequency = logs_of(flow.values), flow.frequency
    lag = frequency.season if row > frequency.season else 1
    after = logs[row:][: 3 * lag if frequency.by_day else _FEWEST]
    misses = np.abs(after - power - np.resize(logs[row - lag : row], len(after)))
    misses = without_gaps(misses)
    # Closed borders took some monthly series down a thousandfold, but only after a month that was cut short.
    is_sudden = not logs[row - 1] < logs[row - 1 - lag] - 0.2
    fewest = 2 if abs(power) > 3 else 3 if frequency.by_day else _FEWEST
    fewest = max(fewest, frequency.periods(0.5))
    return bool(is_sudden and len(misses) >= fewest and np.mean(misses < 0.15) >= 0.8)
