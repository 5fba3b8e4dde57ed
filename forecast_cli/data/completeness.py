"""Whether a sum has all of its parts: the gates of a day, or the hours of one.

What is expected is judged from earlier rows alone. A part that stops may be late or gone for good, and only time
tells which. So each doubtful sum is given with the periods between which it is taken to be whole.
"""

from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
import pandas as pd

from forecast_cli.core.periods import Frequency
from forecast_cli.core.snapshot import Array

TURNS_TO_CLOSE = 4
"""A part that is absent on this many of its usual turns in a row has closed."""
_MEMORY, _REGULAR = 8, 0.7
"""A part is expected if it was there on more than this share of so many turns."""
NEGLIGIBLE = 0.01
"""The share of a sum that may be missing."""
_BUSY = 20
"""A part that is usually smaller than this may have no rows by chance."""

PartialSums: TypeAlias = pd.DataFrame
"""By period number: the sum is whole for one who has seen period `since` and not yet `until`. Either may be
infinite. `part` names what is absent, and is empty where that is a stretch of time."""


def partial_sums_of(
    periods: np.ndarray, since: Array, until: Array | float, part: np.ndarray | str
) -> PartialSums:
    return pd.DataFrame({"since": since, "until": until, "part": part}, periods)


def never_whole(partial_sums: PartialSums) -> pd.Series:
    """Marks the sums that lack a part, now that all the rows are known."""
    return np.isinf(partial_sums["since"]) | np.isfinite(partial_sums["until"])


@dataclass(frozen=True)
class _Absences:
    """Each is a table of periods by parts."""

    usual: Array
    """What an expected part brings as a rule, where it is absent; else 0."""
    closed_at: Array
    """The row at which its absence has lasted long enough to be a closure."""
    back_at: Array
    has_past: np.ndarray


def _absences(values: Array, absent: np.ndarray, cycle: int) -> _Absences:
    """Each part is compared with itself at the same point of earlier cycles, such as on earlier Mondays."""
    rows, parts = values.shape

    def folded(table: np.ndarray) -> np.ndarray:
        return np.pad(table, ((0, -rows % cycle), (0, 0))).reshape(-1, cycle * parts)

    def unfolded(table: np.ndarray) -> np.ndarray:
        return table.reshape(-1, parts)[:rows]

    def recent(table: np.ndarray) -> np.ndarray:
        """Over the turns up to the last on which the part was there."""
        total = np.cumsum(table, axis=0)
        total[_MEMORY:] -= total[:-_MEMORY].copy()
        return np.take_along_axis(total, last, axis=0)

    def next_row(marked: np.ndarray) -> Array:
        found = np.where(marked, turns * cycle + np.arange(cycle * parts) // parts, np.inf)
        return np.minimum.accumulate(found[::-1], axis=0)[::-1]

    present, absent = folded(~np.isnan(values)), folded(absent)
    turns = np.arange(len(present))[:, None]
    last = np.maximum.accumulate(np.where(present, turns, 0), axis=0)
    # A cycle with no rows at all is a hole in the file, and says nothing about the timetable.
    missed = absent & present.any(axis=1, keepdims=True)
    count = np.cumsum(missed, axis=0)
    run = count - np.maximum.accumulate(count * present, axis=0)
    times = recent(present)
    is_regular = times > _REGULAR * recent(present | missed)
    usual = recent(folded(np.abs(np.nan_to_num(values)))) / np.maximum(times, 1)
    has_lasted = run >= np.where(times > 0, TURNS_TO_CLOSE, 2)
    closed_at, back_at = next_row(has_lasted), next_row(present)
    has_past = np.cumsum(present | missed, axis=0) > (present | missed)
    tables = (
        usual * (absent & is_regular),
        np.where(closed_at < back_at, closed_at, np.inf),
        back_at,
        has_past,
    )
    return _Absences(*map(unfolded, tables))


def _usual(by_cycle: list[_Absences], is_log: bool) -> Array:
    """By the longest cycle that has come round before."""
    usual = np.select([each.has_past for each in by_cycle], [each.usual for each in by_cycle])
    return usual * (usual >= _BUSY) if is_log else usual


def _is_short(awaited: Array, values: Array, within: np.ndarray, is_log: bool) -> np.ndarray:
    """For each period. `within` has the period of each cell, in order, and `awaited` what an absent one brings.

    Where small parts come and go all the time, a loss must stand out from that.
    """
    missing, large = np.bincount(within, awaited), np.bincount(within, awaited * (awaited >= _BUSY))
    count, total = np.bincount(within, ~np.isnan(values)), np.abs(np.bincount(within, np.nan_to_num(values)))
    dated, whole = count > 0, np.maximum(missing + total, 1e-300)
    share, large_share = pd.Series((missing / whole)[dated]), (large / whole)[dated]
    earlier, change = share.shift().expanding(_MEMORY), share.diff().abs().shift().expanding(_MEMORY)
    ordinary = (earlier.median() + 3 * change.quantile(0.75)).fillna(np.inf if is_log else 0)
    stands_out = (share > ordinary.clip(lower=NEGLIGIBLE)) | ((large_share > 5 * NEGLIGIBLE) & (not is_log))

    # Counts that go down to 1 but never to 0, and are often absent, come from an export that omits zeros.
    smallest = np.fmin.accumulate(values)[np.flatnonzero(np.diff(within, append=-1))][dated]
    omits_zeros = (smallest == 1) & ((share > 0).shift().astype(float).expanding(_MEMORY).mean() > 0.05)
    found = np.zeros(len(dated), bool)
    is_quiet = (total < 5 * count)[dated]
    found[dated] = np.where(omits_zeros, (large_share > 0.4) & ~is_quiet, stands_out)
    return found


def lacking_parts(
    values: Array, blank: np.ndarray, names: np.ndarray, first: int, frequency: Frequency, is_log: bool
) -> PartialSums | None:
    """`values` has a row for each period from number `first`, and NaN where a part has no value.

    `blank` marks those that have a row all the same. If such a part returns, it was unreported and not closed.
    """
    present = ~np.isnan(values)
    begun, dated = np.logical_or.accumulate(present, axis=0), np.flatnonzero(present.any(axis=1))
    absent = begun & ~present & present.any(axis=1, keepdims=True)
    if not absent.any():
        return None
    cycles = dict.fromkeys([frequency.cycle if frequency.by_day else 1, 1])
    by_cycle = [_absences(values, absent, cycle) for cycle in cycles]
    usual = _usual(by_cycle, is_log)[dated] * ~_succeeded(values[dated])
    closed_at, back_at = by_cycle[0].closed_at[dated], by_cycle[0].back_at[dated]
    total = np.nansum(values[dated], axis=1)

    awaited = usual * (closed_at > dated[:, None])
    within = np.repeat(np.arange(len(dated)), values.shape[1])
    is_short = _is_short(awaited.ravel(), values[dated].ravel(), within, is_log)
    major = is_short[:, None] & (awaited >= awaited.max(axis=1, keepdims=True) / 10)
    unreported = blank[dated] & np.isfinite(back_at) & (usual > NEGLIGIBLE * np.abs(total)[:, None])
    since = np.where(major, closed_at, dated[:, None]).max(axis=1)
    until = np.where(unreported, back_at, np.inf).min(axis=1)
    partial_sums = partial_sums_of(
        dated + first, since + first, until + first, names[(usual * (major | unreported)).argmax(1)]
    )
    return partial_sums[is_short | np.isfinite(until)]


def _succeeded(values: Array) -> np.ndarray:
    """A part that stops just as one of its size starts has changed its name."""
    present, sizes = ~np.isnan(values), np.abs(np.nan_to_num(values))
    started = (sizes * (np.cumsum(present, axis=0) == 1)).sum(axis=1)
    stops = np.zeros_like(present)
    stops[1:] = present[:-1] & ~present[1:]
    stops[1:] &= (3 * started[1:] > (sizes[:-1] * stops[1:]).sum(axis=1))[:, None]
    latest = np.maximum.accumulate(np.where(stops | present, np.arange(len(present))[:, None], 0), axis=0)
    return np.take_along_axis(stops, latest, axis=0)


def lacking_time(
    values: Array, first: int, frequency: Frequency, within: np.ndarray, days: float, is_log: bool
) -> Array:
    """For each longer period, the number of the short one at which it is seen to be whole.

    `values` has every short period from number `first`, and `within` counts the longer ones, of `days`, from 0.
    """
    absent, rows = np.isnan(values), np.arange(len(values))
    starts = np.flatnonzero(np.diff(within, prepend=-1))
    if not (frequency.by_day and absent.any()):
        return np.where(np.logical_or.reduceat(absent, starts), np.inf, -np.inf)
    opening = int(absent.argmin())
    cycles = dict.fromkeys([frequency.cycle, frequency.season, 1])
    by_cycle = [_absences(values[:, None], (absent & (rows > opening))[:, None], cycle) for cycle in cycles]
    # New opening hours show within days, and a new closing day within weeks.
    closed_at = np.minimum(by_cycle[0].closed_at, by_cycle[-2].closed_at)[:, 0]
    awaited = _usual(by_cycle, is_log)[:, 0] * (closed_at > rows)

    # The first period has no past, so what it lacks at its start is told by the very next turn.
    step = min(frequency.season, frequency.periods(days))
    later = np.abs(np.nan_to_num(values[opening : opening + step]))
    awaited[:opening] = np.pad(later, (0, step))[(rows[:opening] - opening) % step]
    closed_at[:opening] = np.inf

    is_short = _is_short(awaited, values, within, is_log) if days <= 1 else np.bincount(within, awaited) > 0
    major = is_short[within] & (awaited >= np.maximum.reduceat(awaited, starts)[within] / 10)
    return np.maximum.reduceat(np.where(major, closed_at + first, -np.inf), starts)
