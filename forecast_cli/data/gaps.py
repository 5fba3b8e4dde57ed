"""Runs of missing values, and the span in which other columns are of use."""

from collections.abc import Callable, Sequence

import numpy as np
import pandas as pd

from forecast_cli.core.errors import InputError
from forecast_cli.core.notices import notice
from forecast_cli.core.periods import Frequency
from forecast_cli.core.stretches import stretches
from forecast_cli.core.text import _, listed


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
    return first if first == last else _("{first} to {last}", first=first, last=last)


def runs_text(
    dates: pd.DatetimeIndex, found: list[tuple[int, int]], frequency: Frequency, most: int = 5
) -> str:
    """The longest runs, in date order."""
    longest = sorted(sorted(found, key=lambda run: run[0] - run[1])[:most])
    texts = listed(
        (
            _("{span} ({length})", span=span_text(dates[a:b], frequency), length=frequency.counted(b - a))
            for a, b in longest
        ),
        most,
    )
    return (
        _("{names} and {count:,} more", names=texts, count=len(found) - most) if len(found) > most else texts
    )


def gap_note(target: pd.Series, frequency: Frequency) -> str | None:
    gaps = stretches(target.isna().to_numpy())
    if not gaps:
        return None
    missing = frequency.counted(target.isna().sum())
    if holes := [(start, stop) for start, stop in gaps if stop - start > frequency.short_gap]:
        return notice(
            "gaps",
            "{name} lacks {missing}; gaps are never scored. No model is trained on the holes: {spans}.",
            name=target.name,
            missing=missing,
            spans=runs_text(target.index, holes, frequency),
        )
    return notice("gaps", "{name} lacks {missing}; gaps are never scored.", name=target.name, missing=missing)


def lacking_runs(
    target: pd.Series, others: pd.DataFrame, frequency: Frequency
) -> dict[str, list[tuple[int, int]]]:
    """For each column, the gaps that are too long to fill. Where the target is missing too, nothing is needed."""
    observed = ~np.isnan(target.to_numpy())
    missing = np.isnan(others.to_numpy()[: len(target)])
    faults: dict[str, list[tuple[int, int]]] = {}
    for at in np.flatnonzero(missing.sum(axis=0) > min(frequency.short_gap, len(target) - 1)):
        for start, stop in stretches(missing[:, at]):
            if observed[start:stop].sum() > frequency.short_gap or stop - start == len(target):
                faults.setdefault(others.columns[at], []).append((start, stop))
    return faults


def require_coverage(
    target: pd.Series,
    others: pd.DataFrame,
    frequency: Frequency,
    known: list[str],
    span_of: Callable[[str], str],
) -> None:
    faults = lacking_runs(target, others, frequency)
    if not faults:
        return
    lacking = np.zeros(len(target), bool)
    for start, stop in (run for runs in faults.values() for run in runs):
        lacking[start:stop] = True

    name = next(iter(faults))
    start, stop = faults[name][0]
    gap, longest = span_text(target.index[start:stop], frequency), frequency.counted(frequency.short_gap)
    sentences = [
        _(
            "known column {name} has no values for {gap}, and at most {longest} may be filled.",
            name=name,
            gap=gap,
            longest=longest,
        )
        if name in known
        else _(
            "keyword {name} has no values for {gap}, and at most {longest} may be filled.",
            name=name,
            gap=gap,
            longest=longest,
        ),
        _(
            "It covers {span}, and {target} covers {target_span}.",
            span=span_of(name),
            target=target.name,
            target_span=span_text(target.index, frequency),
        ),
    ]
    if len(faults) > 1:
        sentences.append(_("Likewise: {names}.", names=listed(list(faults)[1:], 4)))
    if name in known:
        sentences.append(_("If an empty cell means none, write 0."))
    first, after = max(stretches(~lacking), key=lambda run: run[1] - run[0], default=(0, 0))
    if after - first < 2:
        advice = _("They share no span: leave it out, or export it for the target's dates.")
        raise Uncovered(" ".join([*sentences, advice]), list(faults))
    begin, end = target.index[[first, after - 1]].strftime(frequency.iso_format)
    bounds = ({"start": begin} if first else {}) | ({"end": end} if after < len(target) else {})
    advice = _("Set `start: {begin}` and `end: {end}`, or leave it out.", begin=begin, end=end)
    if "end" in bounds and name not in known:
        later = _("In place of `end`, `ends_with_keywords: true` lets `predict` use the later rows too.")
        advice = f"{advice} {later}"
    raise Uncovered(" ".join([*sentences, advice]), list(faults), bounds)
