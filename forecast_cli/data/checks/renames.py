"""Series that seem to have changed their names."""

from collections.abc import Iterator
from difflib import SequenceMatcher
from itertools import chain
from operator import attrgetter, itemgetter

import numpy as np
import pandas as pd

from forecast_cli.core.errors import InputError
from forecast_cli.core.notices import notice
from forecast_cli.core.text import in_yaml
from forecast_cli.data.clock import Clock
from forecast_cli.data.dataset import silence_of_a_part
from forecast_cli.data.findings import Finding
from forecast_cli.data.read.cells import folded, repeats
from forecast_cli.data.read.table import Table
from forecast_cli.data.series.flow import Flow
from forecast_cli.data.series.parts import records_by_label
from forecast_cli.data.series.sums import Target
from forecast_cli.data.series.variables import Cells, Variables
from forecast_cli.data.spec import DatasetSpec
from forecast_cli.data.totals import JOINER

_MOST = 10_000
"""Pairs to compare. With more, a whole network has been replaced."""


def likely_renames(flows: list[Flow]) -> dict[Flow, Flow]:
    """Return old series with their new ones: one stops just as another starts, under a like name or at a like level.

    After a pause or a short overlap, it takes both.
    """
    frequency = flows[0].frequency
    firsts, lasts = np.array([flow.periods[[0, -1]] for flow in flows]).T
    ended, begun = np.flatnonzero(lasts < lasts.max()), np.flatnonzero(firsts > firsts.min())
    pauses = firsts[begun] - lasts[ended, None]
    is_near = (pauses >= -frequency.short_gap) & (pauses <= max(frequency.periods(92), 2))
    pairs, span = [], frequency.cycle if frequency.by_day else 1
    for row, column in np.argwhere(is_near & (firsts[begun] > firsts[ended, None]))[:_MOST]:
        old, new = flows[ended[row]], flows[begun[column]]
        low, high = sorted([np.nanmean(old.values[-span:]), np.nanmean(new.values[:span])])
        like_level = low / high if low > 0 else 0
        is_nested = _are_nested(old.name, new.name)
        like_name = is_nested or SequenceMatcher(None, old.name, new.name).ratio()
        follows = 0 < pauses[row, column] <= frequency.short_gap + 1
        # A few days say little of a level.
        is_too_new = pauses[row, column] == 1 and len(new) <= span
        if is_too_new or (like_level > 0.6 and (is_nested or follows)) or (follows and like_name > 0.7):
            pairs.append((like_name + like_level, old, new))
    found: dict[Flow, Flow] = {}
    for _likeness, old, new in sorted(pairs, key=itemgetter(0), reverse=True):
        if old not in found and new not in found.values():
            found[old] = new
    return found


def _are_nested(one: str, other: str) -> bool:
    """Return whether one of two names contains the other, as `01 Central` does `Central`."""
    shorter, longer = sorted((folded(one), folded(other)), key=len)
    return shorter in longer


def renamed_series(flows: list[Flow], spec: DatasetSpec) -> Iterator[Finding]:
    """Yield a warning on series that stop as others start. Raise it as an error while a total would count both."""
    pairs = [pair for pair in likely_renames(flows).items() if not pair[1].is_confirmed(0, spec.confirmed)]
    if not pairs:
        return
    # `rename` takes the labels that changed, and not the whole names.
    labels = (zip(old.name.split(JOINER), new.name.split(JOINER), strict=False) for old, new in pairs)
    newest = max((new for _old, new in pairs), key=attrgetter("first"))
    message = notice(
        "renamed_series",
        "A series stops just as another starts, on {date}. If only its name changed, join them with "
        "`rename: {names}` under `dataset`; or else set `confirmed: {date}`.",
        date=newest.date_text(0),
        names=in_yaml({before: after for before, after in chain(*labels) if before != after}),
    )
    if spec.total and len(newest) <= silence_of_a_part(newest.frequency):
        raise InputError(message)
    yield Finding(message, "warning")


def renamed_choices(whole: Table, offered: Variables, target: Target, spec: DatasetSpec) -> Iterator[Finding]:
    """Yield a warning if the rows that were picked out of the `whole` table go by another name on other dates.

    Raise it as an error if the series ends where a label changed.
    """
    clock = target.rows.clock
    for wanted, table, choices in _choices(whole, offered, target, spec):
        flows = [_rough_flow(label, table, cells, clock) for label, cells in choices.items() if label]
        flows = [flow for flow in flows if flow]
        for old, new in likely_renames(flows).items() if flows else ():
            is_in_span = clock.within(np.array([old.last, new.first]), [(spec.start, spec.end)]).all()
            if (old.name in wanted) == (new.name in wanted) or not is_in_span:
                continue
            message = notice(
                "renamed_label",
                "{old} ends on {date}, just as {new} starts. If only its name changed, set `rename: {names}`; "
                "or else use `start` or `end` to keep to one side of that date.",
                old=old.name,
                new=new.name,
                date=old.date_text(-1),
                names=in_yaml({new.name: old.name} if old.name in wanted else {old.name: new.name}),
            )
            # Labels that take turns, as years or Actual and Plan do, may be no names at all.
            is_name = repeats(table.dates) or _are_nested(old.name, new.name)
            is_heading = old.name in table.columns
            if old.name in wanted and is_name and not is_heading:
                raise InputError(message)
            if is_name or is_heading:
                yield Finding(message, "warning")


def _rough_flow(name: str, table: Table, cells: Cells, clock: Clock) -> Flow:
    """Return the sum of some cells in each period, unchecked."""
    values = table.parsed(cells.column)[cells.records]
    sums = pd.Series(values).groupby(clock.numbers(table.dates[cells.records])).sum(min_count=1)
    return Flow.of(name, clock, sums)


def _choices(
    whole: Table, offered: Variables, target: Target, spec: DatasetSpec
) -> Iterator[tuple[list[str], Table, dict[str, Cells]]]:
    """Yield each choice of rows that stops short of the table's span: its labels, its table, and all on offer."""
    span = np.ptp(whole.dates)
    for column, wanted in spec.where.items():
        texts = whole[column].texts
        if any(np.ptp(whole.dates[texts == label]) < span for label in wanted):
            table = whole.matching(spec.where | {column: list(pd.unique(texts))})
            labelled = records_by_label(table[column].texts, table.records)
            yield wanted, table, {label: Cells(target.rows.column, own) for label, own in labelled.items()}
    if (
        spec.series is None
        and spec.aggregate != "count"
        and np.ptp(offered.table.dates[target.rows.records]) < span
    ):
        yield [target.heading], offered.table, offered.by_name
