"""Series that seem to have changed their names."""

from collections.abc import Iterator
from dataclasses import replace
from difflib import SequenceMatcher

import numpy as np
import pandas as pd
import yaml

from forecast_cli.core.errors import InputError
from forecast_cli.core.notices import notice
from forecast_cli.core.periods import Frequency
from forecast_cli.data.dataset import Dataset
from forecast_cli.data.date_ranges import within
from forecast_cli.data.read.cells import folded
from forecast_cli.data.read.rows import Pick, groups, selected
from forecast_cli.data.read.table import Table
from forecast_cli.data.read.targets import series_in
from forecast_cli.data.spec import DatasetSpec

_MOST = 10_000
"""Pairs to compare. With more, a whole network has been replaced."""


def in_yaml(value: object) -> str:
    return yaml.safe_dump([value], default_flow_style=True, allow_unicode=True, width=1e9).strip()[1:-1]


def likely_renames(flows: dict[str, pd.Series], frequency: Frequency) -> dict[str, str]:
    """Old names with their new ones: one stops just as another starts, under a like name or at a like level.

    After a pause or a short overlap, it takes both.
    """
    names, series = list(flows), list(flows.values())
    spans = np.array([frequency.numbers(each.index.to_numpy()[[0, -1]]) for each in series]).reshape(-1, 2)
    if len(spans) < 2:
        return {}
    ended, begun = (np.flatnonzero(spans[:, 1] < spans.max()), np.flatnonzero(spans[:, 0] > spans.min()))
    pause, periods = spans[begun, 0] - spans[ended, 1][:, None], frequency.cycle if frequency.by_day else 1
    pairs = []
    is_next = (pause > 0) & (pause <= frequency.short_gap + 1)
    is_near = (pause >= -frequency.short_gap) & (pause <= max(frequency.periods(92), 2))
    for old, new in np.argwhere(is_near)[:_MOST]:
        follows, old, new = is_next[old, new], ended[old], begun[new]
        levels = series[old].iloc[-periods:].mean(), series[new].iloc[:periods].mean()
        like_level = min(levels) / max(levels) if min(levels) > 0 else 0
        like_name = max(
            SequenceMatcher(None, names[old], names[new]).ratio(), _nested(names[old], names[new])
        )
        is_same = _nested(names[old], names[new]) and like_level > 0.6 and spans[old, 0] < spans[new, 0]
        if is_same or (follows and (like_name > 0.7 or like_level > 0.6)):
            pairs.append((like_name + like_level, names[old], names[new]))
    found: dict[str, str] = {}
    for _likeness, old_name, new_name in sorted(pairs, reverse=True):
        if old_name not in found and new_name not in found.values():
            found[old_name] = new_name
    return found


def _nested(one: str, other: str) -> bool:
    shorter, longer = sorted((folded(one), folded(other)), key=len)
    return shorter in longer


def renames_among(datasets: list[Dataset]) -> dict[str, str]:
    return likely_renames({str(each.series): each.target for each in datasets}, datasets[0].frequency)


def other_name_warnings(
    table: Table, target: pd.Series, frequency: Frequency, spec: DatasetSpec
) -> Iterator[str]:
    """For a series that was picked out of `table` by a label, and goes by another on other dates."""
    for wanted, rows, picks in _choices(table, target, frequency, spec):
        flows = {
            label: pd.Series(rows.numbers(pick.column, pick.records, strict=False), rows.dates[pick.records])
            for label, pick in picks.items()
        }
        flows = {label: flow.dropna().groupby(level=0).sum() for label, flow in flows.items() if flow.count()}
        for old, new in likely_renames(flows, frequency).items():
            change = pd.DatetimeIndex([flows[old].index[-1], flows[new].index[0]])
            if (old in wanted) == (new in wanted) or not within(
                change, frequency, spec.start, spec.end
            ).all():
                continue
            message = notice(
                "renamed_label",
                "{old} ends on {date}, just as {new} starts. If only its name changed, set `rename: {names}`; "
                "or else use `start` or `end` to keep to one side of that date.",
                old=old,
                new=new,
                date=change[0].strftime(frequency.iso_format),
                names=in_yaml({new: old} if old in wanted else {old: new}),
            )
            # Labels that take turns, as years or Actual and Plan do, may be no names at all.
            is_name = sum(map(len, flows.values())) > len(np.unique(rows.dates)) or _nested(old, new)
            if old in wanted and is_name and old not in rows.columns:
                raise InputError(message)
            yield message


def _choices(
    table: Table, target: pd.Series, frequency: Frequency, spec: DatasetSpec
) -> Iterator[tuple[list[str], Table, dict[str, Pick]]]:
    """For each choice of rows that stops short of the table's span: the labels chosen, and all on offer."""
    table, name = table.spelt_as(spec.column_names()), str(target.name)

    def stops_short(marked: np.ndarray) -> bool:
        return not marked.any() or np.ptp(table.dates[marked]) < np.ptp(table.dates)

    for column, wanted in spec.where.items():
        texts = table.columns[column].texts
        if any(stops_short(texts == label) for label in wanted):
            others = {key: labels for key, labels in spec.where.items() if key != column}
            rows = selected(replace(table, options=spec.model_copy(update={"where": others})))
            value = name if name in rows.columns else next(iter(rows.measures))
            labelled = groups(rows.columns[column].texts, rows.records)
            yield wanted, rows, {label: Pick(value, records) for label, records in labelled.items()}
    own, every = (np.ptp(frequency.numbers(dates)) for dates in (target.index.to_numpy(), table.dates))
    if spec.series is None and spec.aggregate != "count" and own < every:
        found = series_in(selected(table), spec)
        yield [name], found.table, found.by_name()
