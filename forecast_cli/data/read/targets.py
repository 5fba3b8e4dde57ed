"""Where in the main table the target is, for one series or for many."""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from forecast_cli.core.errors import InputError
from forecast_cli.core.options import as_list
from forecast_cli.core.text import _, listed
from forecast_cli.data.read.parts import code_columns, combined, without_totals
from forecast_cli.data.read.rows import Pick, groups, whole
from forecast_cli.data.read.searches import Keywords, keywords_in
from forecast_cli.data.read.table import Table
from forecast_cli.data.spec import DatasetSpec
from forecast_cli.data.totals import is_worded_total


@dataclass(frozen=True)
class Targets:
    by_series: dict[str | None, tuple[str, Pick]]
    """The name and place of each target. A lone series has no label."""
    label_columns: list[str]
    """Those whose values name the series."""
    main: Keywords
    """The table, and all the series in it."""
    labels: dict[str, dict[str, str]] = field(default_factory=dict)
    """Of each series, by column, where there are several columns of labels."""


def label_columns(table: Table, spec: DatasetSpec) -> list[str]:
    """Those that `series` names. A list names targets instead if it holds only numbers that could be."""
    names = list(dict.fromkeys(as_list(spec.series or [])))
    if not set(names) <= set(table.columns):
        return []
    if isinstance(spec.series, str) or set(names) & set(table.holding("labels")):
        return names
    return names if spec.target and spec.target not in names and pd.Index(table.dates).has_duplicates else []


def series_in(table: Table, spec: DatasetSpec) -> Keywords:
    """All that could be the target: the number columns or, in a long table, the labels."""
    if labelled_by := label_columns(table, spec):
        table = without_totals(table, labelled_by)
        columns = [name for name in table.measures if name not in labelled_by]
        return Keywords(table, {name: {"total": whole(table, name)} for name in columns}, is_export=False)
    named = _named(spec, [])
    in_rows = not set(named) <= set(table.columns) or (spec.series == "all" and not spec.aggregate)
    return keywords_in(table, None, by_labels=in_rows)


def _named(spec: DatasetSpec, labelled_by: list[str]) -> list[str]:
    if isinstance(spec.series, list) and not labelled_by:
        return spec.series
    return [spec.target] if spec.target else []


def targets_in(table: Table, spec: DatasetSpec) -> Targets:
    label = label_columns(table, spec)
    named, names = _named(spec, label), as_list(spec.series or [])
    has_labels = set(names) & set(table.holding("labels"))
    if spec.series != "all" and (isinstance(spec.series, str) or has_labels):
        for name in names:
            table.column(name, "series")
    if isinstance(spec.series, list) and spec.target and not label and spec.aggregate != "count":
        raise InputError(_("a list under `series` names the targets; remove `target`"))
    main = series_in(table, spec)
    table = main.table
    offered = {name: pick for name, pick in main.by_name().items() if name not in (*spec.known, *spec.where)}
    codes = [] if named or len(offered) < 2 else code_columns(table)
    names = named or [name for name, pick in offered.items() if pick.column not in codes]
    if not names:
        raise InputError(
            _(
                "{where} has no column of numbers. It has: {names}. If each row is one visit, set "
                "`aggregate: count`.",
                where=table.where,
                names=listed(table.columns) or _("dates"),
            )
        )
    if len(names) > 1 and not named and (label or spec.series != "all"):
        raise InputError(
            _(
                "{where} has several series. Set `target` to one of: {names}.",
                where=table.where,
                names=listed(names, 30),
            )
        )
    offered |= {name: whole(table, name) for name in table.columns if name not in offered}
    for name in names:
        if name not in offered:
            raise table.no_column(name, "series" if named == spec.series else "target", list(offered))
    if not label:
        return Targets({name if spec.series else None: (name, offered[name]) for name in names}, [], main)
    series, labels = _series_of_records(table, label)
    by_series = {key: (names[0], Pick(names[0], rows)) for key, rows in groups(series, table.records).items()}
    return Targets(dict(by_series.items()), label, main, labels if len(label) > 1 else {})


def _series_of_records(table: Table, columns: list[str]) -> tuple[np.ndarray, dict[str, dict[str, str]]]:
    """The name of each record's series, such as `L1 / Luz`, and each series' labels."""
    key = np.zeros(len(table.dates), int)
    for column in columns:
        key = combined(key, table.columns[column].texts)
    names, labels = [], {}
    for record in np.unique(key, return_index=True)[1]:
        own = {column: table.columns[column].texts[record] for column in columns}
        blank = next((column for column, label in own.items() if not label), None)
        # A line's subtotal has no station.
        if blank and not any(map(is_worded_total, own.values())):
            raise InputError(_("{place} is empty. Label every row.", place=table.place(record, blank)))
        names.append(" / ".join(filter(None, own.values())))
        labels[names[-1]] = {column: label for column, label in own.items() if label}
    return np.array(names, object)[key], labels
