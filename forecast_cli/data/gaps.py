"""Runs of missing values, and the span in which other columns are of use."""

from functools import reduce
from itertools import chain

import numpy as np
import pandas as pd

from forecast_cli.core.errors import InputError
from forecast_cli.core.notices import coded
from forecast_cli.core.periods import Frequency
from forecast_cli.core.stretches import stretches
from forecast_cli.core.text import _, listed
from forecast_cli.data.dataset import Dataset

Runs = list[tuple[int, int]]
"""The start and stop of each stretch of rows."""


class Uncovered(InputError):
    """Keywords or known columns lack too much of the target's span."""

    columns: list[str]
    bounds: dict[str, str]
    """The `start`, the `end` or both that would do."""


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


def require_coverage(dataset: Dataset, sources: list[tuple[pd.DataFrame, Frequency]]) -> None:
    """Raise `Uncovered` if a keyword or known column has too long a gap. `sources` are the columns as read."""
    target, frequency = dataset.target, dataset.frequency
    faults = lacking_runs(target, dataset.search, frequency) | lacking_runs(target, dataset.known, frequency)
    if not faults:
        return
    name, *others = faults
    heading, is_known = name.removesuffix("@total"), name in dataset.known
    spans = [
        span_text(dates, own)
        for frame, own in sources
        if len(dates := frame.filter([heading]).dropna(how="all").index)
    ]
    message = _(
        "{name} has no values for {gap}, and at most {longest} may be filled. It covers {span}, and {target} "
        "covers {target_span}.",
        name=_("known column {name}", name=name) if is_known else _("keyword {name}", name=name),
        gap=span_text(target.index[slice(*faults[name][0])], frequency),
        longest=frequency.counted(frequency.short_gap),
        span=next(iter(spans), _("no dates")),
        target=target.name,
        target_span=span_text(target.index, frequency),
    )
    sentences = [message, _("Likewise: {names}.", names=listed(others, 4))][: len(faults)]
    if is_known:
        sentences.append(_("If an empty cell means none, write 0."))

    is_covered = np.ones(len(target), bool)
    for start, stop in chain(*faults.values()):
        is_covered[start:stop] = False
    first, after = max(stretches(is_covered), key=np.diff, default=(0, 0))
    bounds = {}
    if after - first < 2:
        sentences.append(_("They share no span: leave it out, or export it for the target's dates."))
    else:
        begin, end = target.index[[first, after - 1]].strftime(frequency.iso_format)
        bounds = ({"start": begin} if first else {}) | ({"end": end} if after < len(target) else {})
        sentences.append(_("Set `start: {begin}` and `end: {end}`, or leave it out.", begin=begin, end=end))
    if "end" in bounds and not is_known:
        sentences.append(
            _("In place of `end`, `ends_with_keywords: true` lets `predict` use the later rows too.")
        )
    error = Uncovered(coded("uncovered", reduce(_then, sentences)))
    error.columns, error.bounds = list(faults), bounds
    raise error


def _then(first: str, second: str) -> str:
    """Return two sentences as one phrase, which can still be put into another language."""
    return _("{first} {second}", first=first, second=second)
