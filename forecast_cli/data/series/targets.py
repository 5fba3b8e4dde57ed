"""Where in the main table the target is, for one series or for many."""

from dataclasses import dataclass
from itertools import filterfalse

from forecast_cli.core.errors import refusal
from forecast_cli.core.options import as_list
from forecast_cli.core.text import _, listed
from forecast_cli.data.read.cells import group_ids, no_column, repeats
from forecast_cli.data.read.table import Table
from forecast_cli.data.series.parts import code_columns, records_by_label
from forecast_cli.data.series.variables import Cells, Variables, variables_in
from forecast_cli.data.spec import DatasetSpec
from forecast_cli.data.totals import JOINER, is_worded_total


@dataclass(eq=False)
class Choice:
    """One series that the config asks for."""

    series: str | None
    """Its name among many. A lone series has none."""
    heading: str
    """The name of its variable."""
    cells: Cells
    labels: dict[str, str]
    """By column, where `series` names several columns of labels."""


def series_columns(table: Table, spec: DatasetSpec) -> list[str]:
    """Return the columns of labels that `series` names, or none if it lists target columns instead."""
    names = list(dict.fromkeys(as_list(spec.series)))
    if isinstance(spec.series, str) or set(names) & set(table.labels):
        return [] if spec.series == "all" and "all" not in table.columns else names
    are_codes = spec.target and spec.target not in names and set(names) <= set(table.columns)
    return names if are_codes and repeats(table.dates) else []


def candidates(table: Table, spec: DatasetSpec) -> Variables:
    """Return all that could be the target: the number columns or, in a long table, the labels."""
    if labelled_by := series_columns(table, spec):
        columns = [name for name in table.measures if name not in labelled_by]
        return Variables(table, {name: {"total": Cells(name, table.records)} for name in columns}, False)
    named = spec.series if isinstance(spec.series, list) else as_list(spec.target)
    in_rows = not set(named) <= set(table.columns) or (spec.series == "all" and not spec.aggregate)
    return variables_in(table, None, by_labels=in_rows)


def chosen_series(offered: Variables, spec: DatasetSpec) -> list[Choice]:
    """Return the series that `target` and `series` pick, or raise an error if they leave the choice open."""
    table = offered.table
    labelled_by = series_columns(table, spec)
    for name in labelled_by:
        table.column(name, "series")
    lists_targets = isinstance(spec.series, list) and not labelled_by
    if lists_targets and spec.target and spec.aggregate != "count":
        raise refusal("series_and_target", "a list under `series` names the targets; remove `target`")
    free = {name: cells for name, cells in offered.by_name.items() if name not in (*spec.known, *spec.where)}
    names = as_list(spec.series if lists_targets else spec.target)
    names = names or _unnamed_targets(table, free, takes_all=spec.series == "all" and not labelled_by)
    by_name = {name: Cells(name, table.records) for name in table.columns} | free
    for name in names:
        if name not in by_name:
            raise no_column(table.where, name, "series" if lists_targets else "target", by_name)
    if labelled_by:
        return _by_labels(table, names[0], labelled_by)
    return [Choice(name if spec.series else None, name, by_name[name], {}) for name in dict.fromkeys(names)]


def _unnamed_targets(table: Table, free: dict[str, Cells], takes_all: bool) -> list[str]:
    """Return the targets where the config names none: the only variable, or every one under `series: all`."""
    codes = code_columns(table)
    names = [name for name, cells in free.items() if cells.column not in codes]
    if not names:
        raise refusal(
            "no_numbers",
            "{where} has no column of numbers. It has: {names}. If each row is one visit, set "
            "`aggregate: count`.",
            where=table.where,
            names=listed(table.columns) or _("dates"),
        )
    if len(names) > 1 and not takes_all:
        raise refusal(
            "several_targets",
            "{where} has several series. Set `target` to one of: {names}.",
            where=table.where,
            names=listed(names, 30),
        )
    return names


def _by_labels(table: Table, target: str, columns: list[str]) -> list[Choice]:
    """Return a series for each combination of labels in these columns, named as in `L1 / Luz`."""
    texts = {column: table[column].texts for column in columns}
    choices = []
    for records in records_by_label(group_ids(*texts.values()), table.records).values():
        labels = {column: own[records[0]] for column, own in texts.items() if own[records[0]]}
        name = JOINER.join(labels.values())
        # A line's subtotal has no station.
        for blank in () if is_worded_total(name) else filterfalse(labels.__contains__, columns):
            raise refusal(
                "blank_label", "{place} is empty. Label every row.", place=table.place(records[0], blank)
            )
        choices.append(Choice(name, target, Cells(target, records), labels if len(columns) > 1 else {}))
    return choices
