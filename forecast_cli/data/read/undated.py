"""The rows of a table that have no date."""

import re

import numpy as np

from forecast_cli.core.errors import InputError
from forecast_cli.core.periods import Frequency
from forecast_cli.core.text import _, ngettext
from forecast_cli.data.read.cells import Cell, each, folded, letter, shown
from forecast_cli.data.read.dates import not_a_date
from forecast_cli.data.read.numbers import is_number, number
from forecast_cli.data.read.spellings import months_named, read_cell

_SUMMARY = re.compile(
    r".*(合 *计|总 *计|小 *计|累计|[合總小]計|汇总|总和|全年|平均|均值|同比|环比).*|\d{4}年?|"
    r"(\d{4}-)?(.*([年累]計|前年|伸び?率|構成比|増減|增[减減长長]|합계|총계|소계|증감).*|[計计계%]|年間)|"
    r".*\b(total|subtotal|sum|average|mean|annual|ytd|yoy|change|gesamt|insgesamt|summe|totale)\b.*"
)


def line_name(at: int, across: bool) -> str:
    return _("column {column}", column=letter(at)) if across else _("row {row}", row=at + 1)


def has_values(row: np.ndarray, date: int) -> bool:
    return any(is_number(cell) for at, cell in enumerate(row) if at != date)


def period_totals(cells: np.ndarray, dates: np.ndarray) -> np.ndarray:
    """Which rows are dated by a month among its days, or by a quarter among its months."""
    months = dates.astype("datetime64[M]")
    spans = np.zeros(len(dates), int)
    firsts = np.flatnonzero(dates == months)
    # 202105 names a month, unless it was read as a week.
    firsts = firsts[each(cells[firsts], read_cell, "datetime64[s]") == dates[firsts]]
    spans[firsts] = each(cells[firsts], months_named, int)
    totals = np.zeros(len(dates), bool)
    for span in np.unique(spans[spans > 0]):
        frequency = Frequency("month", int(span))
        finer = np.unique(dates[(spans < span) & ~np.isnat(dates)])
        periods, counts = np.unique(frequency.numbers(finer), return_counts=True)
        if (counts > 1).any():
            totals |= (spans == span) & np.isin(frequency.numbers(dates), periods)
    return totals


def ignored_rows(
    where: str,
    cells: np.ndarray,
    date: int,
    dated: np.ndarray,
    totals: np.ndarray,
    header: set[int],
    across: bool,
) -> list[str]:
    """Titles, totals and notes. An undated row that looks like data is an error, since it would be lost."""
    first, last = np.flatnonzero(dated)[[0, -1]]
    undated = np.flatnonzero(~dated)
    filled = undated[(cells[undated] != "").any(axis=1)]
    headings = [list(cells[row]) for row in header]
    ignored, unlabelled = [], []
    for row in filled.tolist():
        if row in header:
            continue
        label = folded(cells[row, date])
        if first < row < last and _reorders(list(cells[row]), headings, date):
            raise InputError(
                _(
                    "{where}, {line}: a second header names other columns than the first. Give all the "
                    "rows the same columns, or keep one table.",
                    where=where,
                    line=line_name(row, across),
                )
            )
        is_data = row > max(header, default=-1) and not totals[row] and has_values(cells[row], date)
        if (
            is_data
            and list(cells[row]) not in headings
            and not any(_is_summary(c, label) for c in cells[row])
        ):
            # One unlabelled row of numbers below the data is a total.
            unlabelled += [row] if row > last and not label else []
            if (
                first < row < last
                or re.search(r"\d", label)
                or len(unlabelled) > 1
                or (not label and _passes_for_data(cells[row], cells, dated, date))
            ):
                wrong = unlabelled[0] if len(unlabelled) > 1 else row
                raise not_a_date(
                    _("{where}, {position}", where=where, position=line_name(wrong, across)),
                    cells[wrong, date],
                )
        ignored.append(f"{line_name(row, across)}: {shown(next(cell for cell in cells[row] if cell != ''))}")
    if empty := len(undated) - len(filled):
        ignored.append(
            ngettext("{count:,} empty column", "{count:,} empty columns", empty)
            if across
            else ngettext("{count:,} empty row", "{count:,} empty rows", empty)
        )
    return ignored


def _passes_for_data(row: np.ndarray, cells: np.ndarray, dated: np.ndarray, date: int) -> bool:
    """By its values: it is neither the sum nor the mean of the dated rows, nor a row of codes or percentages."""
    columns = [at for at, cell in enumerate(row) if at != date and is_number(cell)][:24]
    own, body = each(row[columns], number, float), each(cells[:, columns][dated].ravel(), number, float)
    body = np.ma.masked_invalid(body.reshape(-1, len(columns)))
    is_summary = np.ma.array(
        [abs(own - told) <= 0.5 + abs(told) / 1000 for told in (body.sum(0), body.mean(0))]
    )
    # A long table may be a part of what was summed. In a short one, a year may dwarf the years of a collapse.
    fits = ~is_summary.any(0) & ((own <= 2 * body.max(0)) | (len(body) <= 20))
    return bool(fits.filled(False).mean() > 0.5 and (own >= body.min(0) / 2).filled(False).any())


def _reorders(row: list[Cell], headings: list[list[Cell]], date: int) -> bool:
    return row not in headings and any(row[date] == heading[date] != "" for heading in headings)


def _is_summary(cell: Cell, label: str) -> bool:
    text = folded(cell)
    return bool(_SUMMARY.fullmatch(text)) and (text == label or not is_number(cell))
