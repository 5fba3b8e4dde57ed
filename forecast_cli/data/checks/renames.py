"""Series that seem to have changed their names."""

from collections.abc import Iterator
from dataclasses import replace
from difflib import SequenceMatcher

import numpy as np
import pandas as pd

from forecast_cli.core.errors import InputError
from forecast_cli.core.notices import notice
from forecast_cli.core.periods import Frequency
from forecast_cli.core.text import in_yaml
from forecast_cli.data.clock import Clock
from forecast_cli.data.dataset import Dataset
from forecast_cli.data.findings import Finding
from forecast_cli.data.read.cells import folded
from forecast_cli.data.read.table import Table
from forecast_cli.data.series.parts import records_by_label
from forecast_cli.data.series.sums import Target
from forecast_cli.data.series.variables import Cells, Variables
from forecast_cli.data.spec import DatasetSpec
from forecast_cli.data.totals import JOINER

_MOST = 10_000
"""Pairs to compare. With more, a whole network has been replaced."""


def likely_renames(flows: dict[str, pd.Series], frequency: Frequency) -> dict[str, str]:
    """Return old names with their new ones: one stops just as another starts, under a like name or at a like level.

    After a pause or a short overlap, it takes both.
    """
    names, series = list(flows), list(flows.values())
    firsts, lasts = frequency.numbers(np.array([each.index.to_numpy()[[0, -1]] for each in series])).T
    ended, begun = np.flatnonzero(lasts < lasts.max()), np.flatnonzero(firsts > firsts.min())
    pauses = firsts[begun] - lasts[ended, None]
    is_near = (pauses >= -frequency.short_gap) & (pauses <= max(frequency.periods(92), 2))
    olds, news = np.nonzero(is_near & (firsts[begun] > firsts[ended, None]))
    pairs = []
    for old, new in zip(ended[olds[:_MOST]], begun[news], strict=False):
        periods = frequency.cycle if frequency.by_day else 1
        levels = np.nanmean(series[old].to_numpy()[-periods:]), np.nanmean(series[new].to_numpy()[:periods])
        like_level = min(levels) / max(levels) if min(levels) > 0 else 0
        is_nested = _are_nested(names[old], names[new])
        like_name = is_nested or SequenceMatcher(None, names[old], names[new]).ratio()
        follows = 0 < firsts[new] - lasts[old] <= frequency.short_gap + 1
        if (like_level > 0.6 and (is_nested or follows)) or (follows and like_name > 0.7):
            pairs.append((like_name + like_level, names[old], names[new]))
    found: dict[str, str] = {}
    for _likeness, old_name, new_name in sorted(pairs, reverse=True):
        if old_name not in found and new_name not in found.values():
            found[old_name] = new_name
    return found


def _are_nested(one: str, other: str) -> bool:
    """Return whether one of two names contains the other, as `01 Central` does `Central`."""
    shorter, longer = sorted((folded(one), folded(other)), key=len)
    return shorter in longer


def renamed_series(datasets: list[Dataset], spec: DatasetSpec) -> Iterator[Finding]:
    """Yield a warning on series that stop as others start. Raise it as an error while a total would count both."""
    by_name = {str(each.series): each for each in datasets if not each.is_superseded}
    frequency, newest = datasets[0].frequency, max(each.target.index[-1] for each in datasets)
    flows = {name: each.target for name, each in by_name.items()}
    renames, is_counted_twice = dict[str, str](), False
    for old, new in likely_renames(flows, frequency).items():
        clock = Clock.of(flows[new].index, frequency)
        start = clock.numbers(flows[new].index.to_numpy())[0]
        if not clock.is_confirmed(start, spec.confirmed):
            silence = clock.number(newest) - clock.number(flows[old].index[-1])
            is_counted_twice |= spec.total and silence <= replace(by_name[old], is_part=True).longest_silence
            # `rename` takes the labels that changed, and not the whole names.
            labels = zip(old.split(JOINER), new.split(JOINER), strict=False)
            renames |= {before: after for before, after in labels if before != after}
    if not renames:
        return
    message = notice(
        "renamed_series",
        "A series stops just as another starts, on {date}. If only its name changed, join them with "
        "`rename: {names}` under `dataset`; or else set `confirmed: {date}`.",
        date=clock.text(start),
        names=in_yaml(renames),
    )
    if is_counted_twice:
        raise InputError(message)
    yield Finding(message, "warning")


def renamed_choices(whole: Table, offered: Variables, target: Target, spec: DatasetSpec) -> Iterator[Finding]:
    """Yield a warning if the rows that were picked out of the `whole` table go by another name on other dates.

    Raise it as an error if the series ends where a label changed.
    """
    clock = target.rows.clock
    for wanted, table, choices in _choices(whole, offered, target, spec):
        flows = {}
        for label, (column, records) in choices.items():
            values = pd.Series(table.numbers(column, records, strict=False), table.dates[records]).dropna()
            if label and len(values):
                flows[label] = values.groupby(level=0).sum()
        for old, new in likely_renames(flows, clock.frequency).items():
            change = clock.numbers(np.array([flows[old].index[-1], flows[new].index[0]], "datetime64[s]"))
            if (old in wanted) == (new in wanted) or not clock.within(change, [(spec.start, spec.end)]).all():
                continue
            message = notice(
                "renamed_label",
                "{old} ends on {date}, just as {new} starts. If only its name changed, set `rename: {names}`; "
                "or else use `start` or `end` to keep to one side of that date.",
                old=old,
                new=new,
                date=clock.text(change[0]),
                names=in_yaml({new: old} if old in wanted else {old: new}),
            )
            # Labels that take turns, as years or Actual and Plan do, may be no names at all.
            is_name = sum(map(len, flows.values())) > len(np.unique(table.dates)) or _are_nested(old, new)
            if old in wanted and is_name and old not in table.columns:
                raise InputError(message)
            yield Finding(message, "warning")


def _choices(
    whole: Table, offered: Variables, target: Target, spec: DatasetSpec
) -> Iterator[tuple[list[str], Table, dict[str, Cells]]]:
    """Yield each choice of rows that stops short of the table's span: its labels, its table, and all on offer."""
    span = np.ptp(whole.dates)
    for column, wanted in spec.where.items():
        texts = whole.columns[column].texts
        if any(np.ptp(whole.dates[texts == label]) < span for label in wanted):
            table = whole.matching(spec.where | {column: list(pd.unique(texts))})
            labelled = records_by_label(table.columns[column].texts, table.records)
            yield wanted, table, {label: Cells(target.rows.column, own) for label, own in labelled.items()}
    if (
        spec.series is None
        and spec.aggregate != "count"
        and np.ptp(offered.table.dates[target.rows.records]) < span
    ):
        yield [target.choice.target], offered.table, offered.by_name()
