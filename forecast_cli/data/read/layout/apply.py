"""From a layout to a table. Each number takes the headings of its row, its column and its titles."""

import numpy as np
import pandas as pd

from forecast_cli.core.errors import InputError, refusal
from forecast_cli.data import limits
from forecast_cli.data.read.cells import Cell, as_text, folded, last_marked, letter, map_distinct, shown
from forecast_cli.data.read.dates import not_a_date
from forecast_cli.data.read.layout.assemble import assembled_dates
from forecast_cli.data.read.layout.date_parts import without_date
from forecast_cli.data.read.layout.errors import no_values
from forecast_cli.data.read.layout.form import SERIES, Heading, Layout
from forecast_cli.data.read.layout.headers import distinct_names, joined_names
from forecast_cli.data.read.layout.undated import (
    labelled_as_summaries,
    passes_for_data,
    period_totals,
    unexplained_rows,
)
from forecast_cli.data.read.layout.view import View
from forecast_cli.data.read.numbers import is_missing, number
from forecast_cli.data.read.table import Column, Source, Table

VALUE = "value"
"""The name of numbers that no heading names."""
HeadingRows = dict[Heading, np.ndarray]
"""For each column of headings: the row in which the heading of each row of numbers is written."""


def apply_layout(view: View, layout: Layout, is_one_of_many: bool = False, as_long: bool = False) -> Table:
    """Return the table of one block. With `as_long`, the columns' names become a label, over one column of values."""
    if layout.is_turned:
        view, layout = view.turned, layout.turned()
    columns = np.setdiff1d(layout.columns, layout.heading_columns)
    rows = np.setdiff1d(layout.rows, layout.heading_rows, assume_unique=True).astype(int)
    rows, down = _dated_rows(view, layout, rows, columns)
    columns, turned = _dated_rows(view.turned, layout.turned(), columns, rows)
    if (layout.dates_across or as_long) and not len(columns):
        raise no_values(view.grid.where)
    naming = _naming_rows(view, layout)
    across = {h.turned(): at for h, at in turned.items() if len(at) and h.turned() not in naming}
    names = _column_names(view, layout, naming, columns, is_one_of_many)
    unnamed = VALUE if across or (naming and is_one_of_many) else None
    names = [name or unnamed or f"column {letter(at)}" for name, at in zip(names, columns, strict=True)]

    # A record is the part of a row that lies under one date and one set of labels.
    groups = _column_groups(view, across, names if as_long else [""] * len(names))
    firsts, count = [group[0] for group in groups if group], len(rows) * len(groups)
    limits.enforce_shape(view.grid.where, count, len(layout.headings) + len(groups[0]))

    def per_record(heading: Heading, line: np.ndarray) -> np.ndarray:
        """Return, for each record, the entry of a heading's line that belongs to it."""
        if heading in down:
            return line[down[heading]].repeat(len(groups))
        if heading in across:
            return np.tile(line[across[heading][firsts]], len(rows))
        return line.repeat(count)

    labels = {
        heading.role: Column(
            per_record(heading, _labels(view, heading)), np.broadcast_to(heading.column or 0, count)
        )
        for heading in layout.headings
        if not heading.is_date and (heading in across or not heading.runs_across)
    }
    if as_long:
        labels[SERIES] = Column(np.tile(np.array(names, object)[firsts], len(rows)), np.zeros(count, int))
        names = [VALUE] * len(names)
    values = _value_columns(
        view.cells[rows], [[(names[at], columns[at]) for at in g] for g in groups], [*labels]
    )
    dates, exists, date_column = np.full(count, np.datetime64("NaT", "s")), np.ones(count, bool), ""
    if layout.dates:
        dates, exists = assembled_dates(view, layout, per_record, len(groups))
        date_column = view.name_of((layout.dates_down or layout.dates)[-1], layout.heading_rows)
    table = Table(
        where=view.grid.where,
        options=view.options,
        date_column=date_column,
        dates=dates,
        columns=labels | values,
        lines=rows.repeat(len(groups)),
        sources=(Source(view.grid, view.is_turned, bool(across or as_long)),),
        source_of=np.zeros(count, int),
    )
    return _without_blanks(table, [*values], exists) if layout.dates_across or not exists.all() else table


def _naming_rows(view: View, layout: Layout) -> list[Heading]:
    """Return the rows of labels that name the columns: all that the config does not select or add up by."""
    adds_up = view.options.aggregate and set(view.options.value_names()) <= {VALUE}
    unasked = [heading for heading in layout.labels_across if folded(heading.role) not in view.asked_labels]
    return [heading for heading in unasked if heading.role == SERIES or not adds_up]


def _column_names(
    view: View, layout: Layout, naming: list[Heading], columns: np.ndarray, is_one_of_many: bool
) -> list[str]:
    """Return a name for each column of numbers, from the `naming` rows; "" for one that has none."""
    rows = sorted(heading.at for heading in naming)
    date_rows = [heading.at for heading in layout.dates_across]
    header = view.cells[rows][:, columns]
    if rows and max(date_rows, default=-1) > rows[-1]:  # A name stands once, over all its dates.
        lowest = view.cells[rows[-1]]
        header[-1] = lowest[last_marked(lowest != "")][columns]
    names = joined_names(header)
    if is_one_of_many or {*rows} & {*date_rows}:
        names = list(map(without_date, names))
    # The config may call a column by one of its headings, if no other column has that one.
    for wanted in set(view.options.value_names()) - set(names):
        under = {names[at] for at in np.flatnonzero((header == wanted).any(axis=0))}
        names = [wanted if {name} == under else name for name in names]
    return names


def _column_groups(view: View, across: HeadingRows, names: list[str]) -> list[list[int]]:
    """Return the columns in groups that have the same dates and labels above them, and the same of `names`."""
    keys = [
        line[written].tolist()
        for heading, written in across.items()
        for line in (view.line(heading).parts.values() if heading.is_date else [view.texts(heading)])
    ]
    groups: dict[tuple[object, ...], list[int]] = {}
    for at, key in enumerate(zip(*keys, names, strict=True)):
        groups.setdefault(key, []).append(at)
    return list(groups.values()) or [[]]


def _labels(view: View, heading: Heading) -> np.ndarray:
    """Return the cells of a heading that holds labels. A title gives its text, less any date in it."""
    texts = view.texts(heading)
    is_line = heading.runs_down or heading.runs_across
    return texts if is_line else np.array([without_date(as_text(texts[0]))], object)


def _value_columns(
    body: np.ndarray, groups: list[list[tuple[str, int]]], taken: list[str]
) -> dict[str, Column]:
    """Return the table's columns of values, by name. A group has the name and position of each cell of a record."""
    places: dict[str, dict[int, int]] = {}
    for number_of_group, group in enumerate(groups):
        names = [*taken, *(name for name, _at in group)]
        if len({*names}) < len(names):
            # Of equal headings, one with values under it keeps the plain name.
            is_empty = [False] * len(taken) + [not (body[:, at] != "").any() for _name, at in group]
            names = distinct_names(names, np.argsort(is_empty, kind="stable"))
        for name, (_name, at) in zip(names[len(taken) :], group, strict=True):
            places.setdefault(name, {})[number_of_group] = at
    columns = {}
    for name, place in places.items():
        positions = np.array([place.get(group, min(place.values())) for group in range(len(groups))])
        cells = body[:, positions] if groups[1:] else body[:, positions[0], None]
        cells[:, [group not in place for group in range(len(groups))]] = ""
        if not name.startswith("column ") or (cells != "").any():
            columns[name] = Column(cells.reshape(-1), np.broadcast_to(positions, cells.shape).reshape(-1))
    return columns


def _dated_rows(
    view: View, layout: Layout, rows: np.ndarray, columns: np.ndarray
) -> tuple[np.ndarray, HeadingRows]:
    """Return the rows that have a date, and where each one's headings are written.

    A heading that several rows share is often written once. A row of data that has no date is an error.
    """
    written = {heading: view.last_written(heading)[rows] for heading in layout.dates_down[:-1]}
    for key in layout.dates_down[-1:]:
        written[key] = _rows_of_dates(view, layout, rows, columns)
        validity = np.array([view.line(heading).valid[at] for heading, at in written.items()])
        valid = validity.all(axis=0)
        undated = unexplained_rows(view, layout, rows[~valid], columns)
        for row in undated[~labelled_as_summaries(view, layout, undated, columns, rows[valid])][:1]:
            at = np.searchsorted(rows, row)
            wrong = list(written)[validity[:, at].argmin()]
            raise _undated(view.place(int(row)), view.texts(wrong)[written[wrong][at]], wrong.role)
        if key.role == "date":
            valid &= ~period_totals(view.texts(key)[written[key]], view.line(key).parts["date"][written[key]])
        rows, written = rows[valid], {heading: at[valid] for heading, at in written.items()}
    return rows, _with_label_rows(view, layout, rows, written)


def _rows_of_dates(view: View, layout: Layout, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
    """Return the row in which each row's date is written: an earlier one, where each group has its date once."""
    key = layout.dates_down[-1]
    inner = [h for h in layout.headings if h.runs_down and (not h.is_date or h.at > key.at)]
    undated = unexplained_rows(view, layout, rows[~view.line(key).valid[rows]], columns)
    is_usual = 2 * len(undated) >= len(rows) - len(undated) - 1 or any(heading.is_date for heading in inner)
    if not (inner and is_usual):
        return rows
    labelled = undated[view.texts(max(inner, key=lambda heading: heading.at))[undated] != ""]
    # What a label says decides nothing, unless it stands only once, beside numbers unlike the others.
    is_lone = ~pd.DataFrame(view.cells[rows][:, [h.at for h in inner]]).duplicated(keep=False)
    lone = np.intersect1d(labelled, rows[is_lone])
    lone = lone[labelled_as_summaries(view, layout, lone, columns, rows[:0])]
    summaries = [row for row in lone if not passes_for_data(view, row, np.setdiff1d(rows, lone), columns)]
    return np.where(np.isin(rows, np.setdiff1d(labelled, summaries)), view.last_written(key)[rows], rows)


def _with_label_rows(view: View, layout: Layout, rows: np.ndarray, written: HeadingRows) -> HeadingRows:
    """Return `written` with the labels' rows too. A blank takes the label above where that tells the rows apart."""

    def has_repeats(at: HeadingRows) -> bool:
        """Return whether two rows would have all their headings in common."""
        return bool(pd.DataFrame({h: view.texts(h)[own] for h, own in at.items()}).duplicated().any())

    labels = [heading for heading in layout.headings if heading.runs_down and not heading.is_date]
    is_filled = {heading: view.texts(heading)[rows] != "" for heading in labels}
    sparse = [heading for heading, own in is_filled.items() if own[:1].any() and not own.all()]
    plain = written | dict.fromkeys(labels, rows)
    filled = plain | {heading: view.last_written(heading)[rows] for heading in sparse}
    # A remark beside the first row belongs to that row alone.
    is_label = layout.dates_across or any(folded(heading.role) in view.asked_labels for heading in sparse)
    return filled if sparse and (is_label or has_repeats(plain)) and not has_repeats(filled) else plain


def _undated(place: str, cell: Cell, role: str) -> InputError:
    """Return the error for a row of data whose cell is not the part of a date that its column holds."""
    if role == "year" and folded(cell).removesuffix("年").isdecimal() and len(folded(cell)) < 4:
        return refusal(
            "era_in_doubt",
            "{place}: {cell} has no year that can be read. Write the year in full or, if it counts from "
            "an era, set `era` to roc (民國), reiwa or heisei.",
            place=place,
            cell=shown(cell),
        )
    return not_a_date(place, cell)


def _without_blanks(table: Table, names: list[str], exists: np.ndarray) -> Table:
    """Return the table less its empty records, which a grid has for days to come and for 30 February."""
    is_filled = np.zeros(len(exists), bool)
    for name in names:
        cells = table.columns[name].cells
        is_filled |= (own := ~map_distinct(cells, is_missing))
        for record in (at for at in np.flatnonzero(own & ~exists) if number(cells[at]) not in (0, np.inf)):
            raise refusal(
                "no_such_day",
                "{place} holds {cell}, but the calendar has no such day or week.",
                place=table.place(record, name),
                cell=shown(cells[record]),
            )
    return table.keep(np.flatnonzero(is_filled & exists))
