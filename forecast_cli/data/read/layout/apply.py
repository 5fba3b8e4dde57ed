"""From a layout to a table. Each number takes the headings of its row, its column and its titles."""

import re
from collections import Counter
from collections.abc import Collection

import numpy as np
import pandas as pd

from forecast_cli.core.errors import InputError, refusal
from forecast_cli.data import limits
from forecast_cli.data.read.cells import (
    Cell,
    as_text,
    folded,
    group_ids,
    last_marked,
    letter,
    map_distinct,
    repeats,
    shown,
)
from forecast_cli.data.read.dates import not_a_date
from forecast_cli.data.read.layout.assemble import assembled_dates
from forecast_cli.data.read.layout.date_parts import without_date
from forecast_cli.data.read.layout.errors import no_values
from forecast_cli.data.read.layout.form import SERIES, Heading, Layout
from forecast_cli.data.read.layout.headers import joined_names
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
    """Return the table of one block. With `as_long`, the columns' names are labels, over one column of values."""
    if layout.is_turned:
        view, layout = view.turned, layout.turned()
    columns = np.setdiff1d(layout.columns, layout.heading_columns)
    rows = np.setdiff1d(layout.rows, layout.heading_rows, assume_unique=True).astype(int)
    rows, down = _dated_rows(view, layout, rows, columns)
    columns, turned = _dated_rows(view.turned, layout.turned(), columns, rows)
    naming = [] if as_long else _naming_rows(view, layout)
    across = {h.turned(): at for h, at in turned.items() if h.turned() not in naming}
    if across and not len(columns):
        raise no_values(view.grid.where)
    unnamed = VALUE if across or is_one_of_many else None
    names = _column_names(view, layout, naming, columns, is_one_of_many)
    names = [name or unnamed or f"column {letter(at)}" for name, at in zip(names, columns, strict=True)]

    # A record is the part of a row that lies under one date and one set of labels: a group of columns.
    lines = (
        line[written]
        for heading, written in across.items()
        for line in (heading.line.parts.values() if heading.is_date else [heading.cells])
    )
    groups = group_ids(0 * columns, *lines)
    firsts = np.unique(groups, return_index=True)[1]
    per_row = len(firsts) or 1
    count = len(rows) * per_row
    limits.enforce_shape(view.grid.where, count, len(layout.headings) + len({*names}))

    def per_record(heading: Heading, line: np.ndarray) -> np.ndarray:
        """Return, for each record, the entry of a heading's line that belongs to it."""
        if heading in down:
            return line[down[heading]].repeat(per_row)
        return np.resize(line[across[heading][firsts]] if heading in across else line, count)

    labels = {
        heading.role: Column(
            per_record(heading, _labels(heading)), np.broadcast_to(heading.column or 0, count)
        )
        for heading in layout.headings
        if not (heading.is_date or heading in naming)
    }
    values = _value_columns(view.cells[np.ix_(rows, columns)], columns, names, groups, labels)
    dates, date_column = np.full(count, None, "datetime64[s]"), ""
    if layout.dates:
        dates = assembled_dates(view, layout, per_record, per_row)
        date_column = (layout.dates_down or layout.dates)[-1].caption(layout.heading_rows)
    source = Source(view.grid, view.is_turned, view.is_turned or bool(across))
    table = Table(
        view.grid.where,
        view.options,
        date_column,
        dates,
        labels | values,
        rows.repeat(per_row),
        (source,),
        np.zeros(count, int),
    )
    has_blanks = layout.dates_across or (layout.dates and np.isnat(dates).any())
    return _without_blanks(table, values) if has_blanks else table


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


def _labels(heading: Heading) -> np.ndarray:
    """Return the cells of a heading that holds labels. A title gives its text, less any date in it."""
    texts = heading.cells
    is_line = heading.runs_down or heading.runs_across
    return texts if is_line else np.array([without_date(as_text(texts[0]))], object)


def _value_columns(
    body: np.ndarray, columns: np.ndarray, names: list[str], groups: np.ndarray, taken: Collection[str]
) -> dict[str, Column]:
    """Return the table's columns of values by name, given the position, name and group of each column of `body`.

    Of equal names in a group, the first that has values stays plain, and the next is `name (2)`.
    """
    is_empty = [not any(cell != "" for cell in cells) for cells in body.T]
    places: dict[str, dict[int, int]] = {}
    seen = Counter[tuple[str, int]]()
    for at in np.argsort(is_empty, kind="stable"):
        name, group = key = names[at], groups[at]
        while name in taken or group in places.get(name, ()):
            seen[key] += 1
            name = f"{names[at]} ({seen[key] + 1})"
        if not (is_empty[at] and name.startswith("column ")):
            places.setdefault(name, {})[group] = at
    found = {}
    for name, place in places.items():
        own = np.array([place.get(group, -1) for group in np.unique(groups)])
        cells = body[:, own]
        cells[:, own < 0] = ""
        found[name] = Column(cells.ravel(), np.tile(columns[np.where(own < 0, own.max(), own)], len(body)))
    return found


def _dated_rows(
    view: View, layout: Layout, rows: np.ndarray, columns: np.ndarray
) -> tuple[np.ndarray, HeadingRows]:
    """Return the rows that have a date, and where each one's headings are written.

    A heading that several rows share is often written once. A row of data that has no date is an error.
    """
    written = {heading: heading.last_written for heading in layout.dates_down}
    for key in layout.dates_down[-1:]:
        written[key] = _rows_of_dates(view, layout, rows, columns)
        is_dated = np.all([heading.valid[at] for heading, at in written.items()], axis=0)
        rows, undated = rows[is_dated[rows]], unexplained_rows(view, layout, rows[~is_dated[rows]], columns)
        for row in undated[~labelled_as_summaries(view, layout, undated, columns, rows)].tolist():
            wrong = next(heading for heading, at in written.items() if not heading.valid[at[row]])
            raise _undated(view.place(row), wrong.cells[written[wrong][row]], wrong.role)
        if key.role == "date":
            at = written[key][rows]
            rows = rows[~period_totals(key.cells[at], key.line.parts["date"][at])]
    return rows, _with_label_rows(view, layout, rows, {heading: at[rows] for heading, at in written.items()})


def _rows_of_dates(view: View, layout: Layout, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
    """Return, for every row, the one in which its date is written: an earlier one, where a group has its date once."""
    key, written = layout.dates_down[-1], np.arange(len(view.cells))
    inner = [h for h in layout.headings if h.runs_down and (not h.is_date or h.at > key.at)]
    undated = unexplained_rows(view, layout, rows[~key.valid[rows]], columns)
    if inner and (3 * len(undated) >= len(rows) - 1 or any(heading.is_date for heading in inner)):
        labels = view.cells[:, sorted(heading.at for heading in inner)]
        labelled = undated[labels[undated, -1] != ""]
        # What a label says decides nothing, unless it stands only once, beside numbers unlike the others.
        lone = np.intersect1d(labelled, rows[~pd.DataFrame(labels[rows]).duplicated(keep=False)])
        lone = lone[labelled_as_summaries(view, layout, lone, columns, rows[:0])]
        written[labelled] = key.last_written[labelled]
        for row in lone:
            if not passes_for_data(view, row, np.setdiff1d(rows, lone), columns):
                written[row] = row
    return written


def _with_label_rows(view: View, layout: Layout, rows: np.ndarray, written: HeadingRows) -> HeadingRows:
    """Return `written` with the labels' rows too. A blank takes the label above where that tells the rows apart."""

    def has_repeats(at: HeadingRows) -> bool:
        """Return whether two rows would have all their headings in common."""
        return repeats(*(heading.cells[own] for heading, own in at.items()))

    plain = {heading: rows for heading in layout.headings if heading.runs_down} | written
    is_blank = {heading: heading.cells[rows] == "" for heading in plain if not heading.is_date}
    sparse = {h: h.last_written[rows] for h, own in is_blank.items() if own.any() and not own[0]}
    # A remark beside the first row belongs to that row alone.
    is_label = layout.dates_across or any(folded(heading.role) in view.asked_labels for heading in sparse)
    return (
        plain | sparse
        if sparse and (is_label or has_repeats(plain)) and not has_repeats(plain | sparse)
        else plain
    )


def _undated(place: str, cell: Cell, role: str) -> InputError:
    """Return the error for a row of data whose cell is not the part of a date that its column holds."""
    if role == "year" and re.fullmatch(r"\d\d?年?", folded(cell)):
        return refusal(
            "era_in_doubt",
            "{place}: {cell} has no year that can be read. Write the year in full or, if it counts from "
            "an era, set `era` to roc (民國), reiwa or heisei.",
            place=place,
            cell=shown(cell),
        )
    return not_a_date(place, cell)


def _without_blanks(table: Table, values: dict[str, Column]) -> Table:
    """Return the table less its empty records, which a grid has for days to come and for 30 February."""
    is_filled, exists = np.False_, ~np.isnat(table.dates)
    for name, column in values.items():
        is_filled = is_filled | ~map_distinct(column.cells, is_missing)
        for record in table.records[~exists]:
            if 0 < abs(number(column.cells[record])) < np.inf:
                raise refusal(
                    "no_such_day",
                    "{place} holds {cell}, but the calendar has no such day or week.",
                    place=table.place(record, name),
                    cell=shown(column.cells[record]),
                )
    return table.keep(is_filled & exists)
