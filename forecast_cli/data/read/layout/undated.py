"""Rows and sheets that have no date."""

import re

import numpy as np

from forecast_cli.core.errors import InputError
from forecast_cli.core.periods import Frequency
from forecast_cli.core.text import _, listed
from forecast_cli.data.read.cells import UNSAVED, each, folded, nearest_names, shown, unsaved_formula
from forecast_cli.data.read.layout.form import Layout
from forecast_cli.data.read.layout.lines import TOP, Sheet
from forecast_cli.data.read.layout.years import spans_two_years
from forecast_cli.data.read.numbers import is_number, number
from forecast_cli.data.read.spellings import is_date, read_cell, unit_spelt
from forecast_cli.data.read.words import is_summary


class NoTable(InputError):
    """A grid has no dates."""


def no_table(sheet: Sheet, part: str = "", layout: Layout | None = None) -> NoTable:
    """`part` is the one that the dates of `layout` lack."""
    rows = [row for row in sheet.cells[:TOP] if (row != "").any()][:3]
    seen = " / ".join(listed((shown(cell, 20) for cell in row if cell != ""), 4) for row in rows) or _(
        "empty"
    )
    if (sheet.cells == UNSAVED).any():
        cause = str(unsaved_formula(sheet.row_name(int((sheet.cells == UNSAVED).any(axis=1).argmax()))))
    elif layout:
        words = {"year": _("year"), "month": _("month"), "date": _("day")}
        cause = _(
            "The headings give no {part}, nor does one title or the name of the sheet or file. Write it there.",
            part=words[part],
        )
    elif date_format := sheet.options.date_format:
        cause = _("None fits `date_format` {date_format!r}.", date_format=date_format)
    else:
        cause = _("Dates need a year and two rows or more; `date_format` takes other spellings.")
    return NoTable(
        _(
            "{where}: found no column of dates. It begins: {seen}. {cause} Or point at the numbers, and say what "
            "each column or row of headings holds (date, year, quarter, month, week, day, hour, time, or a name of "
            "your own), as in `layout: {layout}`.",
            where=sheet.grid.where,
            seen=seen,
            cause=cause,
            layout=str(layout or '{cells: "C2:G25", headings: {A: Site, B: month, 1: year}}'),
        )
    )


def no_values(where: str) -> NoTable:
    return NoTable(
        _("{where} has dates, but no values. If it has some, point at them with `layout`.", where=where)
    )


def no_column(sheet: Sheet, name: str) -> NoTable:
    texts = [
        cell
        for cell in sheet.cells[:5].ravel()[:2000]
        if cell != "" and not (is_number(cell) or is_date(cell))
    ]
    if any(folded(name) == folded(text) for text in texts):
        return no_table(sheet)
    near = nearest_names(name, texts)
    return NoTable(
        _(
            "date: {where} has no column {name!r}. Nearest: {near}.",
            where=sheet.grid.where,
            name=name,
            near=near,
        )
    )


def period_totals(cells: np.ndarray, dates: np.ndarray) -> np.ndarray:
    """Which rows are dated by a month among its days, or by a quarter among its months."""
    months = dates.astype("datetime64[M]")
    spans = np.zeros(len(dates), int)
    firsts = np.flatnonzero(dates == months)
    # 202105 names a month, unless it was read as a week.
    firsts = firsts[each(cells[firsts], read_cell, "datetime64[s]") == dates[firsts]]
    spans[firsts] = each(
        cells[firsts], lambda c: {"month": 1, "quarter": 3}.get(unit_spelt(folded(c)), 0), int
    )
    totals = np.zeros(len(dates), bool)
    for span in np.unique(spans[spans > 0]):
        frequency = Frequency("month", int(span))
        finer = np.unique(dates[(spans < span) & ~np.isnat(dates)])
        periods, counts = np.unique(frequency.numbers(finer), return_counts=True)
        if (counts > 1).any():
            totals |= (spans == span) & np.isin(frequency.numbers(dates), periods)
    return totals


def rows_with_data(sheet: Sheet, layout: Layout, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
    """Those of these undated rows that have values, and are no total, average or repeated header."""
    cells, key = sheet.cells, layout.dates_down[-1]
    rows = rows[~sheet.line(key).coarser[rows]]
    rows = rows[sheet.has_numbers(rows, columns)]
    for heading in (heading for heading in layout.headings if heading.runs_across):
        rows = rows[(cells[np.ix_(rows, columns)] != cells[heading.at, columns]).any(axis=1)]

    is_fiscal = key.role == "year" and any(map(spans_two_years, sheet.line(key).years))

    def is_total(row: int) -> bool:
        label = folded(cells[row, key.at])
        # A note beside a mistyped date may say anything.
        words = cells[row, : columns[0] * (len(re.findall(r"\d", label)) < 7)][:TOP]
        is_year = re.fullmatch(r"\d{4}年?", label) and key.role != "year"
        is_ratio = key.role == "year" and not is_fiscal and re.search(r"\d{4} ?[-/] ?\d\d", label)
        return bool(is_year or is_ratio) or any(
            is_summary(folded(cell)) for cell in (label, *words) if not is_number(cell)
        )

    return np.array([row for row in rows.tolist() if not is_total(row)], int)


def dated_span(sheet: Sheet, layout: Layout, within: range, columns: np.ndarray) -> range:
    """From the first dated row to the last, with any around them that pass for data and would else be lost."""
    key = layout.dates_down[-1]
    labels, rows = sheet.texts(key), np.arange(within.start, within.stop)
    valid = sheet.line(key).valid
    dated = rows[valid[rows]]
    # A date that stands alone above the header is part of the title.
    while (
        len(dated) > 1
        and (labels[dated[0] + 1 : dated[1]] != "").any()
        and not sheet.has_numbers(dated[:1], columns)
    ):
        dated = dated[1:]
    if not len(dated):
        return range(0)
    first, last = dated[[0, -1]].tolist()
    is_sparse = np.sum(labels[first:last] == "") >= len(dated) - 1
    ends, unlabelled = [first, last], 0
    for row in rows_with_data(sheet, layout, rows[(rows < first) | (rows > last)], columns).tolist():
        if row < first and not sheet.has_numbers(np.arange(row, first), columns).all():
            continue
        if labels[row] == "":
            # One unlabelled row of numbers below the data is a total.
            unlabelled += row > last
            is_data = (
                unlabelled > 1
                or (is_sparse and row == ends[-1] + 1)
                or _passes_for_data(sheet, row, dated, columns)
            )
        else:
            is_data = key.role in ("date", "year", "day", "hour") and bool(
                re.match(r"\d." if row < first else r".*\d", folded(labels[row]))
            )
            is_data |= labels[row] == UNSAVED or any(
                sheet.line(heading).valid[row] for heading in layout.dates_down[:-1]
            )
        ends += [row] * is_data
    return range(min(ends), max(ends) + 1)


def _passes_for_data(sheet: Sheet, row: int, dated: np.ndarray, columns: np.ndarray) -> bool:
    """By its values: it is neither the sum nor the mean of the dated rows, nor a row of codes or percentages."""
    columns = columns[each(sheet.cells[row, columns], is_number)][:24]
    own = each(sheet.cells[row, columns], number, float)
    body = np.ma.masked_invalid(each(sheet.cells[np.ix_(dated, columns)], number, float))
    is_total = np.ma.array(
        [abs(own - told) <= 0.5 + abs(told) / 1000 for told in (body.sum(0), body.mean(0))]
    )
    # A long table may be a part of what was summed. In a short one, a year may dwarf the years of a collapse.
    fits = ~is_total.any(0) & ((own <= 2 * body.max(0)) | (len(body) <= 20))
    return bool(fits.filled(False).mean() > 0.5 and (own >= body.min(0) / 2).filled(False).any())
