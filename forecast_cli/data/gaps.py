"""Runs of missing values, and the span in which other columns are of use."""

from collections.abc import Callable, Sequence

import numpy as np
import pandas as pd

from forecast_cli.core.errors import InputError
from forecast_cli.core.periods import Frequency
from forecast_cli.core.stretches import stretches
from forecast_cli.data.read.cells import counted, listed


class Uncovered(InputError):
    """Keywords or known columns lack too much of the target's span."""

    def __init__(
        self, message: str, columns: Sequence[str] = (), bounds: dict[str, str] | None = None
    ) -> None:
        super().__init__(message)
        self.columns = columns
        self.bounds = bounds or {}
        """The `start`, the `end` or both that would do."""


def span_text(dates: pd.DatetimeIndex, frequency: Frequency) -> str:
    first, last = dates[[0, -1]].strftime(frequency.iso_format)
    return first if first == last else f"{first} to {last}"


def runs_text(
    dates: pd.DatetimeIndex, found: list[tuple[int, int]], frequency: Frequency, most: int = 5
) -> str:
    """The longest runs, in date order."""
    longest = sorted(sorted(found, key=lambda run: run[0] - run[1])[:most])
    texts = [f"{span_text(dates[a:b], frequency)} ({counted(b - a, frequency.noun)})" for a, b in longest]
    return ", ".join(texts) + (f" and {len(found) - most:,} more" if len(found) > most else "")


def gap_note(target: pd.Series, frequency: Frequency) -> str | None:
    gaps = stretches(target.isna().to_numpy())
    if not gaps:
        return None
    note = f"{target.name} lacks {counted(target.isna().sum(), frequency.noun)}; gaps are never scored."
    holes = [(start, stop) for start, stop in gaps if stop - start > frequency.short_gap]
    return note + (
        f" No model is trained on the holes: {runs_text(target.index, holes, frequency)}." if holes else ""
    )


def require_coverage(
    target: pd.Series,
    others: pd.DataFrame,
    frequency: Frequency,
    known: list[str],
    span_of: Callable[[str], str],
) -> None:
    """Only short gaps may be filled. Where the target is missing too, nothing is needed."""
    observed = target.notna().to_numpy()
    missing = np.isnan(others.to_numpy()[: len(target)])
    lacking = np.zeros(len(target), bool)
    faults: dict[str, tuple[int, int]] = {}
    for at in np.flatnonzero(missing.sum(axis=0) > min(frequency.short_gap, len(target) - 1)):
        for start, stop in stretches(missing[:, at]):
            if observed[start:stop].sum() > frequency.short_gap or stop - start == len(target):
                lacking[start:stop] = True
                faults.setdefault(others.columns[at], (start, stop))
    if not faults:
        return

    name, (start, stop) = next(iter(faults.items()))
    message = (
        f"{'known column' if name in known else 'keyword'} {name} has no values for "
        f"{span_text(target.index[start:stop], frequency)}, and at most "
        f"{counted(frequency.short_gap, frequency.noun)} may be filled. "
        f"It covers {span_of(name)}, and {target.name} covers "
        f"{span_text(target.index, frequency)}. "
    )
    if len(faults) > 1:
        message += f"Likewise: {listed(list(faults)[1:], 4)}. "
    if name in known:
        message += "If an empty cell means none, write 0. "
    first, after = max(stretches(~lacking), key=lambda run: run[1] - run[0], default=(0, 0))
    if after - first < 2:
        advice = "They share no span: leave it out, or export it for the target's dates."
        raise Uncovered(message + advice, list(faults))
    begin, end = target.index[[first, after - 1]].strftime(frequency.iso_format)
    bounds = ({"start": begin} if first else {}) | ({"end": end} if after < len(target) else {})
    advice = f"Set `start: {begin}` and `end: {end}`, or leave it out."
    raise Uncovered(message + advice, list(faults), bounds)
