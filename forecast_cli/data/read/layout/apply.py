"""From a layout to a table. Each number takes the headings of its row, its column and its titles."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
import pandas as pd

from forecast_cli.core.errors import InputError
from forecast_cli.core.text import _
from forecast_cli.data import limits
from forecast_cli.data.errors import NeedsKeys
from forecast_cli.data.read.cells import as_text, each, folded, letter, shown
from forecast_cli.data.read.dates import not_a_date
from forecast_cli.data.read.layout.date_parts import without_date
from forecast_cli.data.read.layout.form import SERIES, Heading, Layout, finest_last
from forecast_cli.data.read.layout.headers import distinct_names, joined_names
from forecast_cli.data.read.layout.lines import Sheet, last_at
from forecast_cli.data.read.layout.undated import data_among, period_totals
from forecast_cli.data.read.layout.years import calendar_years
from forecast_cli.data.read.numbers import is_missing, number
from forecast_cli.data.read.table import Column, Table

VALUE = "value"
"""The name of numbers that no heading names."""
_DAY = np.timedelta64(1, "D")


def applied(
    sheet: Sheet, layout: Layout, is_one_of_many: bool = False, as_long: bool = False
) -> tuple[Table, set[int]]:
    """The table, and the rows of the sheet that it uses. `as_long` makes a label of the columns' names."""
    if layout.dates_across and not layout.dates_down:
        return applied(sheet.turned, layout.turned(), is_one_of_many, as_long)[0], {*layout.rows}
    cells, options = sheet.cells, sheet.options
    columns = np.setdiff1d(layout.columns, [h.at for h in layout.headings if h.runs_down])
    rows = np.setdiff1d(layout.rows, [h.at for h in layout.headings if h.runs_across], assume_unique=True)
    rows, down = _headed(sheet, layout, rows, columns)
    columns, across = _headed(sheet.turned, layout.turned(), columns, rows)
    across = {heading.turned(): at for heading, at in across.items()}

    # The labels above the numbers name the columns, unless the config selects or adds up by them.
    adds_up = options.aggregate and getattr(options, "target", None) in (None, VALUE)
    naming = [
        h
        for h in across
        if not (h.is_date or folded(h.role) in sheet.asked or (adds_up and h.role != SERIES))
    ]
    names = joined_names(cells[sorted(heading.at for heading in naming)][:, columns])
    if is_one_of_many or {heading.at for heading in naming} & {heading.at for heading in layout.dates_across}:
        names = list(map(without_date, names))
    # One of its headings is enough to name the target, if no other column has that one.
    if (target := getattr(options, "target", None)) and target not in names:
        under = np.flatnonzero((cells[[heading.at for heading in naming]][:, columns] == target).any(axis=0))
        if len({names[at] for at in under}) == 1:
            names = [target if name == names[under[0]] else name for name in names]
    across = {heading: at for heading, at in across.items() if heading not in naming}
    is_nameless = across or (naming and is_one_of_many)
    names = [
        name or (VALUE if is_nameless else f"column {letter(at)}")
        for name, at in zip(names, columns, strict=True)
    ]

    # A record is a row's part under one date and one set of labels.
    groups: dict[tuple[object, ...], list[int]] = {}
    keys = [
        cells[heading.at, at] if not heading.is_date else _key(sheet, heading, at)
        for heading, at in across.items()
    ]
    for at, key in enumerate(zip(*keys, names if as_long else [""] * len(names), strict=True)):
        groups.setdefault(key, []).append(at)
    slots = list(groups.values()) or [[]]
    firsts = [slot[0] for slot in slots if slot]
    limits.enforce_shape(sheet.grid.where, len(rows) * len(slots), len(layout.headings) + len(slots[0]))

    def spread_out(heading: Heading, line: np.ndarray) -> np.ndarray:
        """A value of a line for each record."""
        if heading in down:
            return np.repeat(line[down[heading]], len(slots))
        return (
            np.tile(line[across[heading][firsts]], len(rows))
            if heading in across
            else line.repeat(len(rows) * len(slots))
        )

    table: dict[str, Column] = {}
    for heading in (h for h in layout.headings if not h.is_date and h not in naming):
        texts = sheet.texts(heading)
        texts = (
            texts
            if heading in down or heading in across
            else np.array([without_date(as_text(texts[0]))], object)
        )
        table[heading.role] = Column(spread_out(heading, texts), heading.column or 0)
    if as_long:
        table[SERIES], names = (
            Column(np.tile(np.array(names, object)[firsts], len(rows)), 0),
            [VALUE] * len(names),
        )
    sources: dict[str, dict[int, int]] = {}
    for slot, members in enumerate(slots):
        own = [*table, *(names[at] for at in members)]
        # Of equal headings, one with values under it keeps the plain name.
        is_empty = [False] * len(table) + [
            len({*own}) < len(own) and not (cells[rows, columns[at]] != "").any() for at in members
        ]
        for name, at in zip(
            distinct_names(own, np.argsort(is_empty, kind="stable"))[len(table) :], members, strict=True
        ):
            sources.setdefault(name, {})[slot] = int(columns[at])
    body = cells[rows]
    for name, source in sources.items():
        values = np.full((len(rows), len(slots)), "", object)
        values[:, list(source)] = body[:, list(source.values())]
        if not name.startswith("column ") or (values != "").any():
            table[name] = Column(values.ravel(), next(iter(source.values())))

    dates, exists = _dates(sheet, layout, spread_out, len(slots))
    key = (layout.dates_down or [h for h in layout.headings if h.is_date])[-1]
    offsets = np.tile(columns[firsts] - columns[0], len(rows)) if across or as_long else None
    found = Table(
        sheet.grid.where,
        options,
        sheet.name_of(key, {heading.row for heading in layout.headings if heading.runs_across}),
        dates,
        table,
        rows.repeat(len(slots)),
        sheet.is_turned,
        offsets,
    )
    found = replace(found, separator=sheet.grid.separator, sheet="".join(sheet.grid.names[:-1]))
    if layout.dates_across or not exists.all():
        found = _without_blanks(found, [name for name in sources if name in table], exists)
    return found, {*rows.tolist()}


def _key(sheet: Sheet, heading: Heading, at: np.ndarray) -> list[tuple[object, ...]]:
    return list(zip(*(part[at].tolist() for part in sheet.line(heading).parts.values()), strict=True))


def _headed(
    sheet: Sheet, layout: Layout, rows: np.ndarray, columns: np.ndarray
) -> tuple[np.ndarray, dict[Heading, np.ndarray]]:
    """The rows that have dates and, for each column of headings, the row in which each one's heading stands."""
    dates, labels = layout.dates_down, [h for h in layout.headings if h.runs_down and not h.is_date]
    # A heading that several rows share is often written once.
    source = {heading: last_at(sheet.texts(heading) != "")[rows] for heading in dates}
    if dates:
        key, line = dates[-1], sheet.line(dates[-1])
        undated = data_among(sheet, layout, rows[~line.valid[rows]], columns)
        is_once = 2 * len(undated) >= len(rows) - len(undated) - 1 and bool(labels)
        shares = np.isin(rows, undated) & is_once
        for label in labels[-1:]:
            shares &= sheet.texts(label)[rows] != ""
        source[key] = np.where(shares, source[key], rows)
        valid = np.all([sheet.line(heading).valid[source[heading]] for heading in dates], axis=0)
        if len(lost := data_among(sheet, layout, rows[~valid], columns)):
            _refuse(
                sheet,
                dates,
                int(lost[0]),
                {h: int(at[np.searchsorted(rows, lost[0])]) for h, at in source.items()},
            )
        if "date" in line.parts:
            valid &= ~period_totals(sheet.texts(key)[source[key]], line.parts["date"][source[key]])
        rows, source = rows[valid], {heading: at[valid] for heading, at in source.items()}

    def repeats(at: dict[Heading, np.ndarray]) -> bool:
        return bool(pd.DataFrame({h: sheet.texts(h)[own] for h, own in at.items()}).duplicated().any())

    plain = source | dict.fromkeys(labels, rows)
    blank = [
        h
        for h in labels
        if len(rows) and (sheet.texts(h)[rows] == "").any() and sheet.texts(h)[rows[0]] != ""
    ]
    filled = plain | {heading: last_at(sheet.texts(heading) != "")[rows] for heading in blank}
    return rows, filled if blank and repeats(plain) and not repeats(filled) else plain


def _refuse(sheet: Sheet, dates: list[Heading], row: int, source: dict[Heading, int]) -> None:
    wrong = next(heading for heading in dates if not sheet.line(heading).valid[source[heading]])
    cell = sheet.texts(wrong)[source[wrong]]
    if wrong.role == "year" and folded(cell).removesuffix("年").isdecimal() and len(folded(cell)) < 4:
        raise NeedsKeys(
            _(
                "{place}: {cell} has no year that can be read. Write the year in full or, if it counts from "
                "an era, set `era` to roc (民國), reiwa or heisei.",
                place=sheet.place(row),
                cell=shown(cell),
            ),
            keys=["era"],
        )
    raise not_a_date(sheet.place(row), cell)


def _dates(
    sheet: Sheet, layout: Layout, spread_out: Callable[[Heading, np.ndarray], np.ndarray], slots: int
) -> tuple[np.ndarray, np.ndarray]:
    """The date of each record, and whether the calendar has it."""
    parts: dict[str, np.ndarray] = {}
    years: tuple = ()
    # A line that is named for a part comes before one that only mentions it.
    for heading in finest_last([heading for heading in layout.headings if heading.is_date]):
        line = sheet.line(heading)
        years = years if "year" in parts else line.years
        parts = {part: spread_out(heading, values) for part, values in line.parts.items()} | parts
        if heading.role in ("hour", "time"):
            step = slots if heading.runs_down else 1
    month = parts.get("month", parts.get("quarter"))
    dates = parts.get("date")
    if dates is None or (month is not None and "day" not in parts):
        year = parts["year"] if dates is None else dates.astype("datetime64[Y]").astype(int) + 1970
        if month is not None and (years or dates is not None):
            year = calendar_years(sheet.grid, year, month, years, sheet.options)
        dates = (12 * (year - 1970) + (0 if month is None or "week" in parts else month - 1)).astype(
            "datetime64[M]"
        )
    dates, exists = dates.astype("datetime64[s]"), np.ones(len(dates), bool)
    if ("week" in parts and "date" not in parts) or ("week" in parts and "day" not in parts):
        fourth = dates.astype("datetime64[D]").astype(int) + 3  # 4 January lies in week 1.
        mondays = (fourth - (fourth + 3) % 7 + 7 * (parts["week"] - 1)).astype("datetime64[D]")
        exists = (mondays + 3).astype("datetime64[Y]") == dates.astype("datetime64[Y]")
        dates = mondays.astype(dates.dtype)
    if "day" in parts:
        starts, dates = dates, dates + (parts["day"] - 1) * _DAY
        if (starts == starts.astype("datetime64[M]")).all() and parts["day"].max(initial=0) <= 31:
            exists &= dates.astype("datetime64[M]") == starts
    if "minute" in parts:
        dates = dates + _from_midnight(parts["minute"], dates, step) * np.timedelta64(1, "m")
    return dates, exists


def _from_midnight(minutes: np.ndarray, days: np.ndarray, step: int) -> np.ndarray:
    """1 to 24 name each hour by its end, and a timetable's hours past midnight lie in the next day."""
    order = pd.unique(minutes)
    if len(order) > 1 and order.max() == 1440 and order.min() * len(order) == 1440:
        return minutes - order.min()
    falls = np.flatnonzero(np.diff(order) < 0)
    if len(falls) == 1 and order[-1] < order[0] and order[falls[0]] - order[falls[0] + 1] >= 22 * 60:
        first = int(np.argmax(minutes < order[0]))
        return minutes + 1440 * (minutes < order[0]) * (days[first] == days[first - step])
    return minutes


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
