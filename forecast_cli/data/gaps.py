"""Runs of missing values, and the span in which other columns are of use."""

import re
from itertools import chain

import numpy as np
import pandas as pd

from forecast_cli.core.errors import refusal
from forecast_cli.core.periods import Frequency
from forecast_cli.core.stretches import stretches
from forecast_cli.core.text import _, listed
from forecast_cli.data.dataset import Dataset

Runs = list[tuple[int, int]]
"""The start and stop of each stretch of rows."""


def long_runs(marked: pd.Series, least: int = 3) -> Runs:
    """Return the runs of at least so many marked rows. Three zeros may be a closure, or missing data."""
    return [(start, stop) for start, stop in stretches(marked) if stop - start >= least]


def span_text(dates: pd.DatetimeIndex, frequency: Frequency) -> str:
    """Return the first and last of these dates in words, as in "2024-01-01 to 2024-03-31"."""
    first, last = dates[[0, -1]].strftime(frequency.iso_format)
    return first if first == last else _("{first} to {last}", first=first, last=last)


def runs_text(dates: pd.DatetimeIndex, runs: Runs, frequency: Frequency, most: int = 5) -> str:
    """Return the spans and lengths of the longest runs in words, in date order, with a count of the others."""
    longest = sorted(sorted(runs, key=lambda run: run[0] - run[1])[:most])
    texts = [
        _(
            "{span} ({length})",
            span=span_text(dates[start:stop], frequency),
            length=frequency.counted(stop - start),
        )
        for start, stop in longest
    ]
    return listed(texts + [""] * (len(runs) - most), most)


def lacking_runs(target: pd.Series, others: pd.DataFrame, frequency: Frequency) -> dict[str, Runs]:
    """Return, by column, the gaps that are too long to fill. Where the target is missing too, nothing is needed."""
    observed = ~np.isnan(target.to_numpy())
    missing = np.isnan(others.to_numpy()[: len(target)])
    faults: dict[str, Runs] = {}
    for at in np.flatnonzero(missing.sum(axis=0) > min(frequency.short_gap, len(target) - 1)):
        for start, stop in stretches(missing[:, at]):
            if observed[start:stop].sum() > frequency.short_gap or stop - start == len(target):
                faults.setdefault(others.columns[at], []).append((start, stop))
    return faults


def require_coverage(dataset: Dataset, as_read: list[pd.DataFrame]) -> None:
    """Raise an error if a keyword or known column has too long a gap, with the `start` and `end` that would do."""
    target, frequency = dataset.target, dataset.frequency
    faults = lacking_runs(target, dataset.search, frequency) | lacking_runs(target, dataset.known, frequency)
    if not faults:
        return
    is_covered = np.ones(len(target), bool)
    for start, stop in chain(*faults.values()):
        is_covered[start:stop] = False
    first, after = max(stretches(is_covered), key=np.diff, default=(0, 0))
    name = next(iter(faults))
    if after - first < 2:
        advice = _("They share no span: leave it out, or export it for the target's dates.")
    else:
        begin, end = target.index[[first, after - 1]].strftime(frequency.iso_format)
        advice = _("Set `start: {begin}` and `end: {end}`, or leave it out.", begin=begin, end=end)
        if name in dataset.known:
            advice = _("{advice} If an empty cell means none, write 0.", advice=advice)
        elif after < len(target):
            advice = _(
                "{advice} In place of `end`, `ends_with_keywords: true` lets `predict` use the later rows too.",
                advice=advice,
            )
    dates = pd.concat(as_read).filter([re.sub(r"#\d+|@total$", "", name)]).dropna(how="all").index
    gap = target.index[slice(*faults[name][0])]
    raise refusal(
        "uncovered",
        "Too many values are missing in {names}. {name} has no values for {gap}, and at most {longest} may be "
        "filled. It covers {span}, and {target} covers {target_span}. {advice}",
        names=listed(faults, 4),
        name=name,
        gap=span_text(gap, frequency),
        longest=frequency.counted(frequency.short_gap),
        span=span_text(dates, frequency) if len(dates) else _("no dates"),
        target=target.name,
        target_span=span_text(target.index, frequency),
        advice=advice,
    )
