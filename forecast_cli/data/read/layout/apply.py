"""From a layout to a table. Each number takes the headings of its row, its column and its titles."""

import numpy as np
import pandas as pd

from forecast_cli.core.errors import InputError
from forecast_cli.core.text import _
from forecast_cli.data import limits
from forecast_cli.data.read.cells import Cell, as_text, each, folded, letter, shown
from forecast_cli.data.read.dates import not_a_date
from forecast_cli.data.read.layout.assemble import assembled_dates
from forecast_cli.data.read.layout.date_parts import without_date
from forecast_cli.data.read.layout.form import SERIES, Heading, Layout
from forecast_cli.data.read.layout.headers import distinct_names, joined_names
from forecast_cli.data.read.layout.lines import Sheet, last_marked
from forecast_cli.data.read.layout.undated import no_values, period_totals, rows_with_data
from forecast_cli.data.read.numbers import is_missing, number
from forecast_cli.data.read.table import Column, Table

VALUE = "value"
"""The name of numbers that no heading names."""


def apply_layout(
    sheet: Sheet, layout: Layout, is_one_of_many: bool = False, as_long: bool = False
) -> tuple[Table, set[int]]:
    """The table, and the rows of the sheet that it uses. `as_long` makes a label of the columns' names."""
    if layout.dates_across and not layout.dates_down:
        return apply_layout(sheet.turned, layout.turned(), is_one_of_many, as_long)[0], {*layout.rows}
    columns = np.setdiff1d(layout.columns, [h.at for h in layout.headings if h.runs_down])
    rows = np.setdiff1d(layout.rows, [h.at for h in layout.headings if h.runs_across], assume_unique=True)
    rows, down = _dated_rows(sheet, layout, rows, columns)
    columns, turned = _dated_rows(sheet.turned, layout.turned(), columns, rows)
    if (layout.dates_across or as_long) and not len(columns):
        raise no_values(sheet.grid.where)
    naming = _naming_rows(sheet, layout)
    across = {h.turned(): at for h, at in turned.items() if len(at) and h.turned() not in naming}
    names = _column_names(sheet, layout, naming, columns, is_one_of_many)
    unnamed = VALUE if across or (naming and is_one_of_many) else None
    names = [name or unnamed or f"column {letter(at)}" for name, at in zip(names, columns, strict=True)]

    # A record is the part of a row that lies under one date and one set of labels.
    groups = _column_groups(sheet, across, names if as_long else [""] * len(names))
    firsts = [group[0] for group in groups if group]
    limits.enforce_shape(sheet.grid.where, len(rows) * len(groups), len(layout.headings) + len(groups[0]))

    def per_record(heading: Heading, line: np.ndarray) -> np.ndarray:
        if heading in down:
            return line[down[heading]].repeat(len(groups))
        if heading in across:
            return np.tile(line[across[heading][firsts]], len(rows))
        return line.repeat(len(rows) * len(groups))

    labels = {
        heading.role: Column(per_record(heading, _label_texts(sheet, heading)), heading.column or 0)
        for heading in layout.headings
        if not heading.is_date and (heading in across or not heading.runs_across)
    }
    if as_long:
        labels[SERIES] = Column(np.tile(np.array(names, object)[firsts], len(rows)), 0)
        names = [VALUE] * len(names)
    values = _value_columns(
        sheet.cells[rows], [[(names[at], columns[at]) for at in g] for g in groups], [*labels]
    )
    dates, exists = assembled_dates(sheet, layout, per_record, len(groups))
    key = (layout.dates_down or [heading for heading in layout.headings if heading.is_date])[-1]
    table = Table(
        where=sheet.grid.where,
        options=sheet.options,
        date_column=sheet.name_of(key, {heading.row for heading in layout.headings if heading.runs_across}),
        dates=dates,
        columns=labels | values,
        lines=rows.repeat(len(groups)),
        across=sheet.is_turned,
        offsets=np.tile(columns[firsts] - columns[0], len(rows)) if across or as_long else None,
        separator=sheet.grid.separator,
        indents=sheet.grid.indents,
        sheet="".join(sheet.grid.names[:-1]),
    )
    if layout.dates_across or not exists.all():
        table = _without_blanks(table, [*values], exists)
    return table, {*rows.tolist()}


def _naming_rows(sheet: Sheet, layout: Layout) -> list[Heading]:
    """The labels above the numbers name the columns, unless the config selects or adds up by them."""
    adds_up = sheet.options.aggregate and getattr(sheet.options, "target", None) in (None, VALUE)
    labels = [heading for heading in layout.headings if heading.runs_across and not heading.is_date]
    return [h for h in labels if folded(h.role) not in sheet.asked and (h.role == SERIES or not adds_up)]


def _column_names(
    sheet: Sheet, layout: Layout, naming: list[Heading], columns: np.ndarray, is_one_of_many: bool
) -> list[str]:
    rows = sorted(heading.at for heading in naming)
    header = sheet.cells[rows][:, columns]
    if rows and any(heading.at > rows[-1] for heading in layout.dates_across):
        header[-1] = sheet.cells[
            rows[-1], last_marked(sheet.cells[rows[-1]] != "")[columns]
        ]  # It spans its dates.
    names = joined_names(header)
    if is_one_of_many or {*rows} & {heading.at for heading in layout.dates_across}:
        names = list(map(without_date, names))
    # One of its headings is enough to name the target, if no other column has that one.
    if (target := getattr(sheet.options, "target", None)) and target not in names:
        under = {names[at] for at in np.flatnonzero((header == target).any(axis=0))}
        names = [target if {name} == under else name for name in names]
    return names


def _column_groups(sheet: Sheet, across: dict[Heading, np.ndarray], names: list[str]) -> list[list[int]]:
    """The columns that have the same dates and labels above them, and the same of `names`."""
    keys = [
        line[source].tolist()
        for heading, source in across.items()
        for line in (sheet.line(heading).parts.values() if heading.is_date else [sheet.texts(heading)])
    ]
    groups: dict[tuple[object, ...], list[int]] = {}
    for at, key in enumerate(zip(*keys, names, strict=True)):
        groups.setdefault(key, []).append(at)
    return list(groups.values()) or [[]]


def _label_texts(sheet: Sheet, heading: Heading) -> np.ndarray:
    """A title may hold a date beside its label."""
    texts = sheet.texts(heading)
    is_line = heading.runs_down or heading.runs_across
    return texts if is_line else np.array([without_date(as_text(texts[0]))], object)


def _value_columns(
    body: np.ndarray, groups: list[list[tuple[str, int]]], taken: list[str]
) -> dict[str, Column]:
    """A column for each name. A group lists the names and positions of the cells of one record."""
    sources: dict[str, dict[int, int]] = {}
    for place, group in enumerate(groups):
        names = [*taken, *(name for name, _at in group)]
        if len({*names}) < len(names):
            # Of equal headings, one with values under it keeps the plain name.
            is_empty = [False] * len(taken) + [not (body[:, at] != "").any() for _name, at in group]
            names = distinct_names(names, np.argsort(is_empty, kind="stable"))
        for name, (_name, at) in zip(names[len(taken) :], group, strict=True):
            sources.setdefault(name, {})[place] = int(at)
    columns = {}
    for name, source in sources.items():
        positions = list(source.values())
        if len(groups) == 1:
            cells = body[:, positions[0]]
        else:
            cells = np.full((len(body), len(groups)), "", object)
            cells[:, list(source)] = body[:, positions]
        if not name.startswith("column ") or (cells != "").any():
            columns[name] = Column(cells.reshape(-1), positions[0])
    return columns


def _dated_rows(
    sheet: Sheet, layout: Layout, rows: np.ndarray, columns: np.ndarray
) -> tuple[np.ndarray, dict[Heading, np.ndarray]]:
    """The rows that have dates and, for each column of headings, the row in which each one's heading stands.

    A heading that several rows share is often written once.
    """
    dates, labels = layout.dates_down, [h for h in layout.headings if h.runs_down and not h.is_date]
    source = {heading: sheet.last_written(heading)[rows] for heading in dates[:-1]}
    if dates:
        key, line = dates[-1], sheet.line(dates[-1])
        source[key] = _rows_of_dates(sheet, layout, rows, columns)
        valid = np.all([sheet.line(heading).valid[source[heading]] for heading in dates], axis=0)
        if len(lost := rows_with_data(sheet, layout, rows[~valid], columns)):
            at = np.searchsorted(rows, lost[0])
            wrong = next(heading for heading in dates if not sheet.line(heading).valid[source[heading][at]])
            raise _undated(sheet.place(int(lost[0])), sheet.texts(wrong)[source[wrong][at]], wrong.role)
        if "date" in line.parts:
            valid &= ~period_totals(sheet.texts(key)[source[key]], line.parts["date"][source[key]])
        rows, source = rows[valid], {heading: at[valid] for heading, at in source.items()}

    def repeats(at: dict[Heading, np.ndarray]) -> int:
        return int(pd.DataFrame({h: sheet.texts(h)[own] for h, own in at.items()}).duplicated().sum())

    plain = source | dict.fromkeys(labels, rows)
    written = {heading: sheet.texts(heading)[rows] != "" for heading in labels}
    sparse = [heading for heading, own in written.items() if own[:1].any() and not own.all()]
    filled = plain | {heading: sheet.last_written(heading)[rows] for heading in sparse}
    # A remark beside the first row belongs to that row alone.
    is_label = layout.dates_across or any(folded(heading.role) in sheet.asked for heading in sparse)
    is_once = sparse and (is_label or repeats(plain)) and not repeats(filled)
    return rows, filled if is_once else plain


def _rows_of_dates(sheet: Sheet, layout: Layout, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
    """A row takes the finest part of its date from above only if most do, and another heading tells it apart."""
    key = layout.dates_down[-1]
    inner = [h for h in layout.headings if h.runs_down and (not h.is_date or h.at > key.at)]
    undated = rows_with_data(sheet, layout, rows[~sheet.line(key).valid[rows]], columns)
    if not inner or 2 * len(undated) < len(rows) - len(undated) - 1:
        return rows
    shares = np.isin(rows, undated) & (sheet.texts(max(inner, key=lambda h: h.at))[rows] != "")
    return np.where(shares, sheet.last_written(key)[rows], rows)


def _undated(place: str, cell: Cell, role: str) -> InputError:
    if role == "year" and folded(cell).removesuffix("年").isdecimal() and len(folded(cell)) < 4:
        return InputError(
            _(
                "{place}: {cell} has no year that can be read. Write the year in full or, if it counts from "
                "an era, set `era` to roc (民國), reiwa or heisei.",
                place=place,
                cell=shown(cell),
            )
        )
    return not_a_date(place, cell)


def _without_blanks(table: Table, names: list[str], exists: np.ndarray) -> Table:
    """A grid has cells for days that have not come yet, and for 30 February."""
    filled = np.zeros(len(exists), bool)
    for name in names:
        cells = table.columns[name].cells
        filled |= (own := ~each(cells, is_missing))
        if len(wrong := [at for at in np.flatnonzero(own & ~exists) if number(cells[at]) not in (0, np.inf)]):
            raise InputError(
                _(
                    "{place} holds {cell}, but the calendar has no such day or week.",
                    place=table.place(int(wrong[0]), name),
                    cell=shown(cells[wrong[0]]),
                )
            )
    return table.keep(np.flatnonzero(filled & exists))
