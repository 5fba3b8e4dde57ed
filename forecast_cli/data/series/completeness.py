"""Whether a sum has all of its parts: the gates of a day, or the hours of one.

What is expected is judged from earlier rows alone. A part that stops may be late or gone for good, and only time
tells which. So each doubtful sum is given with the periods between which it is taken to be whole.
"""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from forecast_cli.core.snapshot import Array
from forecast_cli.data.dataset import PartialSums
from forecast_cli.data.read.cells import last_marked
from forecast_cli.data.series.flow import Flow

TURNS_TO_CLOSE = 4
"""A part that is absent on this many of its usual turns in a row has closed."""
_MEMORY, _REGULAR = 8, 0.7
"""A part is expected if it was there on more than this share of so many turns."""
NEGLIGIBLE = 0.01
"""The share of a sum that may be missing."""
_BUSY = 20
"""A part that is usually smaller than this may have no rows by chance."""


def never_whole(partial_sums: PartialSums) -> pd.Series:
    """Return a mask of the sums that lack a part, now that all the rows are known."""
    return np.isinf(partial_sums["since"]) | np.isfinite(partial_sums["until"])


def _absences(values: Array, absent: np.ndarray, *cycles: int) -> tuple[Array, tuple[Array, ...], Array]:
    """Return (period, part) tables of what absent parts usually bring, when they close, and when they return.

    What is usual goes by the first cycle that has come round before. Each cycle has its own closures.
    """
    by_cycle = (_in_cycle(values, absent, cycle) for cycle in dict.fromkeys(cycles))
    usual, closed_at, back_at, has_past = zip(*by_cycle, strict=True)
    return np.select(has_past, usual), closed_at, back_at[0]


def _in_cycle(values: Array, absent: np.ndarray, cycle: int) -> list[np.ndarray]:
    """Return four (period, part) tables, each judged at the same point of a cycle.

    They hold what an expected part usually brings where it is absent, the row at which its absence becomes a closure,
    the next row at which it has a value, and whether that point has come round before.
    """
    rows, parts = values.shape

    def folded(table: np.ndarray) -> np.ndarray:
        """Return a (period, part) table with one row for each cycle."""
        return np.pad(table, ((0, -rows % cycle), (0, 0))).reshape(-1, cycle * parts)

    def trailing_sum(table: np.ndarray) -> np.ndarray:
        """Return sums over the few cycles that end at the part's last value."""
        total = table.cumsum(axis=0)
        total[_MEMORY:] -= total[:-_MEMORY].copy()
        return np.take_along_axis(total, last, axis=0)

    def next_row(marked: np.ndarray) -> Array:
        """Return the next marked row at the same point of the cycle, or infinity if there is none."""
        found = np.where(marked, turns * cycle + np.arange(cycle * parts) // parts, np.inf)
        return np.minimum.accumulate(found[::-1])[::-1]

    present, absent = folded(~np.isnan(values)), folded(absent)
    turns = np.arange(len(present))[:, None]
    last = last_marked(present)
    # A cycle with no rows at all is a hole in the file, and says nothing about the timetable.
    missed = absent & present.any(axis=1, keepdims=True)
    count, is_due = missed.cumsum(axis=0), present | missed
    run = count - np.maximum.accumulate(count * present)
    times = trailing_sum(present)
    is_regular = times > _REGULAR * trailing_sum(is_due)
    usual = trailing_sum(folded(np.abs(np.nan_to_num(values)))) / np.maximum(times, 1)
    has_lasted = run >= np.where(times > 0, TURNS_TO_CLOSE, 2)
    closed_at, back_at = next_row(has_lasted), next_row(present)
    has_past = is_due.cumsum(axis=0) > is_due
    closed_at[closed_at >= back_at] = np.inf
    tables = usual * (absent & is_regular), closed_at, back_at, has_past
    return [table.reshape(-1, parts)[:rows] for table in tables]


def _is_short(
    awaited: Array, values: Array, within: np.ndarray, is_log: bool, has_blank: ArrayLike
) -> np.ndarray:
    """Return a mask of the periods whose sum lacks too much of what was awaited.

    `within` has the period of each cell, in order, and `awaited` what an absent one usually brings.
    """
    missing, total = np.bincount(within, awaited), np.abs(np.bincount(within, np.nan_to_num(values)))
    lasts = np.flatnonzero(np.diff(within, append=-1))
    smallest, largest = np.fmin.accumulate(values)[lasts], np.fmax.accumulate(values)[lasts]
    # Where single people are counted, a small part or a quiet day may have no row because nobody came.
    counts_people = is_log | ((smallest <= 1) & (largest > 1) & (total % 1 == 0) & np.logical_not(has_blank))
    is_quiet = total < 5 * np.bincount(within, ~np.isnan(values))
    beyond_chance = np.where(
        missing > total + _BUSY, missing, np.bincount(within, awaited * (awaited >= _BUSY))
    )
    return (
        np.where(counts_people, beyond_chance * ~is_quiet, missing) > (0.05 if is_log else NEGLIGIBLE) * total
    )


def lacking_parts(
    flow: Flow, values: Array, blank: np.ndarray, names: Sequence[str], is_log: bool
) -> PartialSums | None:
    """Return the periods in which the sum `flow` lacks one of its parts, or None if no part is ever absent.

    `values` is (period, part), with NaN for no value. `blank` marks those that have a row all the same: if such a
    part returns, it was unreported and not closed.
    """
    present = ~np.isnan(values)
    begun, dated = np.logical_or.accumulate(present), np.flatnonzero(present.any(axis=1))
    absent = begun & ~present & present.any(axis=1, keepdims=True)
    if not absent.any():
        return None
    frequency = flow.frequency
    # Gates need not keep the same hours, so an hour is never judged by the one before it.
    cycles = frequency.cycle if frequency.by_day else 1, frequency.periods(1)
    usual, closures, back_at = _absences(values, absent, *cycles)
    values, blank, closed_at, back_at = values[dated], blank[dated], closures[0][dated], back_at[dated]
    usual = usual[dated] * ~_succeeded(values)
    # A tiny part is no loss, even while the others are shut.
    sizes = np.abs(flow.values[dated])
    least = NEGLIGIBLE * sizes.cumsum() / np.arange(1, len(sizes) + 1)

    awaited = usual * (closed_at > dated[:, None])
    within = np.repeat(np.arange(len(dated)), values.shape[1])
    is_short = _is_short(awaited.ravel(), values.ravel(), within, is_log, blank.any(axis=1))
    is_short &= awaited.sum(axis=1) > least
    major = is_short[:, None] & (awaited >= awaited.max(axis=1, keepdims=True) / 10)
    unreported = blank & np.isfinite(back_at) & (usual > np.maximum(least, NEGLIGIBLE * sizes)[:, None])
    since = np.where(major, closed_at, dated[:, None]).max(axis=1)
    until = np.where(unreported, back_at, np.inf).min(axis=1)
    part = np.take(names, (usual * (major | unreported)).argmax(axis=1))
    found = pd.DataFrame(
        {"since": since + flow.first, "until": until + flow.first, "part": part}, dated + flow.first
    )
    return found[is_short | np.isfinite(until)]


def _succeeded(values: Array) -> np.ndarray:
    """Return a (period, part) mask of the parts that stopped just as others of their size started, as on a renaming."""
    present, sizes = ~np.isnan(values), np.abs(np.nan_to_num(values))
    started = (sizes * (np.cumsum(present, axis=0) == 1)).sum(axis=1)
    stops = np.zeros_like(present)
    stops[1:] = present[:-1] & ~present[1:]
    stops[1:] &= (3 * started[1:] > (sizes[:-1] * stops[1:]).sum(axis=1))[:, None]
    return np.take_along_axis(stops, last_marked(stops | present), axis=0)


def lacking_time(flow: Flow, within: np.ndarray, days: float, is_log: bool) -> Array:
    """Return, for each longer period, the number of the short period from which its sum is taken to be whole.

    `within` gives each row of `flow` its longer period, of `days`, from 0. Minus infinity means that nothing lacks.
    """
    values, frequency = flow.values, flow.frequency
    absent, rows = np.isnan(values), np.arange(len(values))
    starts = np.flatnonzero(np.diff(within, prepend=-1))
    if not (frequency.by_day and absent.any()):
        return np.where(np.logical_or.reduceat(absent, starts), np.inf, -np.inf)
    opening = int(absent.argmin())
    is_missed = absent & (rows > opening)
    usual, closures, _back_at = _absences(
        values[:, None], is_missed[:, None], frequency.cycle, frequency.season
    )
    # New opening hours show within days, and a new closing day within weeks.
    closed_at = np.min(closures, axis=0).ravel()
    awaited = usual.ravel() * (closed_at > rows)

    # The first cycle has no history, so expect of it the rows that the next one has.
    step = min(frequency.season, frequency.periods(days))
    early = np.flatnonzero(absent[: opening + step])
    next_turns = np.maximum(early + step, opening + (early - opening) % step)
    awaited[early], closed_at[early] = np.abs(np.nan_to_num(flow.at(flow.first + next_turns))), np.inf

    is_short = (
        _is_short(awaited, values, within, is_log, False) if days <= 1 else np.bincount(within, awaited) > 0
    )
    major = is_short[within] & (awaited >= np.maximum.reduceat(awaited, starts)[within] / 10)
    return np.maximum.reduceat(np.where(major, closed_at + flow.first, -np.inf), starts)
