"""Dates that are assembled: a piece such as `Feb` in the row, and its year in another cell or in a title."""

import re
from functools import partial
from typing import NamedTuple

import numpy as np
import pandas as pd

from forecast_cli.core.text import _
from forecast_cli.data.errors import NeedsKeys
from forecast_cli.data.read.cells import Cell, Grid, each, folded, shown, spread, without_point
from forecast_cli.data.read.numbers import is_number
from forecast_cli.data.read.spellings import is_bare_number, is_date, months_named, months_spanned, read_cell
from forecast_cli.data.read.undated import has_values, line_name
from forecast_cli.data.read.years import (
    YEAR_HEADING,
    fiscal_year,
    spans_two_years,
    year_in_titles,
    year_of,
    years_in,
)
from forecast_cli.data.spec import FileOptions

_HEADINGS = {
    "year": YEAR_HEADING,
    "month": r"月[份別]?|월|month|monat|mois|m[eê]s|mese|maand|månad|bulan|tháng|เดือน|месяц",
    "quarter": r"季度?|四半期|분기|quarter|qtr|quartal|trimestre",
    "week": r"[周週][次数數]?|주|(iso)?[ _]?week[ _]?(no\.?|num|number)?|wk|kw|woche|semaine|semana",
    "day": r"日|일|day|tag|jour|d[ií]a",
    "date": r"date|日期|日付",
}
_WORDED = {"month": "{}月", "quarter": "q{}", "week": "w{}"}
_TOP = 20
"""Pieces begin within this many rows and columns."""
_FULL_YEAR = 2004
"""It has both 29 February and a 53rd week."""


class Dated(NamedTuple):
    cells: np.ndarray
    """With dates running down."""
    columns: list[int]
    """Those that may be the dates."""
    turned: bool


def dated(piece: Cell, year: int = _FULL_YEAR) -> str:
    """A month, quarter, week or day that lacks only its year, as a date; "" for any other cell."""
    text = folded(piece)
    if not 1 < len(text) < 25 or is_bare_number(text) or is_date(text):
        return ""
    forms = ("{year}年{text}", "{year} {text}", "{text} {year}")
    form = next((form for form in forms if is_date(form.format(year=_FULL_YEAR, text=text))), "")
    whole = form.format(year=year, text=text)
    return "" if months_spanned(whole) else whole


def is_piece(cell: Cell) -> bool:
    return bool(dated(cell))


def month_of(cell: Cell) -> int:
    """The month in which a piece or a date lies; 0 for any other cell."""
    whole = dated(cell)
    if not (date := read_cell(whole or cell)):
        return 0
    return 1 if whole and date.year < _FULL_YEAR else date.month  # Week 1 may begin in December.


def day_number(cell: Cell) -> int:
    found = re.fullmatch(r"(?:第|day ?|d)?([0-9]{1,3})[天日号일]?", without_point(cell))
    return int(found[1]) if found else 0


def assembled(grid: Grid, options: FileOptions) -> Dated | None:
    ways = ((False, grid.cells), (True, grid.cells.T))
    for find in (_headed_pieces, _plain_pieces):
        for turned, cells in ways:
            if found := find(cells):
                return _with_years(grid, *found, turned, options)
    for complete in (partial(_days_of_one_month, grid), _roc_months, partial(_years_alone, era=options.era)):
        for turned, cells in ways:
            for at in range(min(cells.shape[1], _TOP)):
                if (column := complete(cells, at)) is not None:
                    cells = cells.copy()
                    cells[:, at] = column
                    return Dated(cells, [at], turned)
    return None


def _parts(row: np.ndarray) -> dict[str, int]:
    headings = list(enumerate(map(folded, row[:200])))
    return {part: at for part, words in _HEADINGS.items() for at, h in headings if re.fullmatch(words, h)}


def _worded(cell: Cell, unit: str) -> Cell:
    text = without_point(cell)
    return _WORDED[unit].format(text) if re.fullmatch(r"\d\d?|[一二三四五六七八九十]+", text) else cell


def _filled_down(values: np.ndarray, blank: np.ndarray) -> np.ndarray:
    return values[np.maximum.accumulate(np.where(blank, 0, np.arange(len(values))))]


def _headed_pieces(cells: np.ndarray) -> tuple[np.ndarray, int, int | None] | None:
    """A copy in which 1 under `Month` is 1月, that column, and the column that is headed `Year`."""
    for header in range(min(len(cells) - 1, _TOP)):
        parts = _parts(cells[header])
        for unit in (unit for unit in _WORDED if unit in parts):
            at, body = parts[unit], cells[header + 1 :]
            pieces = each(body[:, at], partial(_worded, unit=unit), object)
            if unit == "month" and (of_days := [parts[part] for part in ("day", "date") if part in parts]):
                months = _filled_down(each(pieces, month_of, int), pieces == "")
                days = each(body[:, of_days], day_number, int).max(axis=1)
                pieces[months * days > 0] = [
                    f"{m}月{d}日" for m, d in zip(months, days, strict=True) if m * d
                ]
            if any(map(is_piece, pd.unique(pieces[spread(len(pieces))]))):
                cells = cells.copy()
                cells[header:, [other for part, other in parts.items() if part not in ("year", "week")]] = ""
                cells[header:, at] = ["date", *pieces]
                return cells, at, parts.get("year")
    return None


def _plain_pieces(cells: np.ndarray) -> tuple[np.ndarray, int, None] | None:
    for at in range(min(cells.shape[1], _TOP)):
        column = cells[:, at]
        pieces = list(filter(is_piece, pd.unique(column[spread(len(cells))])))
        # 1-5 and 6-10 may be ages; days give themselves away by their number.
        if len(pieces) > (12 if all(re.fullmatch(r"[\d\W]+", folded(cell)) for cell in pieces) else 2):
            return cells.copy(), at, None
        if _numbers_months(cells, at):
            cells = cells.copy()
            cells[:, at] = each(column, partial(_worded, unit="month"), object)
            return cells, at, None
    return None


def _numbers_months(cells: np.ndarray, at: int) -> bool:
    """1 to 12 are months below a row of years, and so are 2 to 12 after 2021年1月."""
    column = cells[: 2 * _TOP, at]
    numbers = each(column, day_number, int)
    if not {*range(2, 13)} <= {*numbers} <= {*range(13)}:
        return False
    if 1 not in numbers or any(map(months_named, column[numbers == 0])):
        return any(months_named(cell) and is_date(cell) for cell in column)
    above = np.delete(cells[: int(np.argmax(numbers > 0))], at, axis=1)
    return np.count_nonzero(numbers) == 12 and any(map(year_of, above.ravel()[:2000]))


def _with_years(
    grid: Grid, cells: np.ndarray, at: int, beside: int | None, turned: bool, options: FileOptions
) -> Dated | None:
    """Column `at` has the pieces. Their years stand beside them, above them, among them or in a title."""
    pieces = cells[:, at].copy()
    rows, months = np.flatnonzero(each(pieces, is_piece)), each(pieces, month_of, int)
    if beside is None:
        beside = _column_of_years(cells[rows, :at])
    for line in range(min(rows[0], _TOP) if beside is None else 0):
        years = years_in(cells[line], options.era)
        if not (years[at] or is_date(pieces[line])) and any(
            map(is_number, cells[np.ix_(rows, years > 0)].ravel())
        ):
            if years[:at].any():
                return None
            # Turned, it has a row for each year, which layouts.py unfolds.
            shift = fiscal_year(grid, [months[rows]], cells[line, years > 0], options)[1]
            cells[line, years > 0] = [f"{label + shift}-01-01" for label in years[years > 0]]
            return Dated(cells.T, [line], not turned)

    alone = years_in(pieces, options.era)
    if beside is not None:
        alone, blank = years_in(cells[:, beside], options.era), cells[:, beside] == ""
        labels, years = cells[alone > 0, beside], _filled_down(alone, blank)
        # A year's own total stays recognisable, and a row with a mistyped month is reported.
        for row in np.flatnonzero((years > 0) & (months == 0) & ~blank):
            cells[row, at] = f"{years[row]}-{folded(pieces[row])}".rstrip("-")
        cells[(years > 0) | (pieces == "date"), beside] = ""
    elif alone[: rows[0]].any():
        labels, years = pieces[alone > 0], _filled_down(alone, alone == 0)
        cells[alone > 0, at] = [str(label) for label in alone[alone > 0]]
    elif (stated := _stated_years(cells, at, rows)).any():
        onwards = _counted_on(stated, months)
        labels, years = pieces[:0], _counted_on(onwards[::-1], months[::-1])[::-1]
    elif title := year_in_titles(cells[: rows[0], :_TOP].ravel(), grid.names):
        labels, years = np.array([title], object), np.full(len(cells), year_of(title))
    else:
        return None
    if len(lacking := rows[years[rows] == 0]):
        place = _("{where}, {position}", where=grid.where, position=line_name(lacking[0], turned))
        cell = shown((grid.cells.T if turned else grid.cells)[lacking[0], at])
        raise NeedsKeys(
            _(
                "{place}: {cell} has no year that can be read. Write the year in full or, if it counts from "
                "an era, set `era` to roc (民國), reiwa or heisei.",
                place=place,
                cell=cell,
            ),
            keys=["era"],
        )
    if len(labels):
        orders = [months[rows][years[rows] == label] for label in np.unique(years[rows])]
        first, shift = fiscal_year(grid, orders, labels, options)
        years = years + shift + (months < first)
    pairs = list(zip(pieces[rows], years[rows].tolist(), strict=True))
    whole = {pair: dated(*pair) for pair in set(pairs)}
    cells[rows, at] = [whole[pair] for pair in pairs]
    return Dated(cells, [at], turned)


def _column_of_years(cells: np.ndarray) -> int | None:
    for at in reversed(range(cells.shape[1])):
        labels = [cell for cell in pd.unique(cells[:, at]) if cell != ""]
        if labels and all(map(year_of, labels)):
            return at
    return None


def _stated_years(cells: np.ndarray, at: int, rows: np.ndarray) -> np.ndarray:
    """The years of whole dates among the pieces. One with no values is a title or a note, unless a piece follows."""

    def year(cell: Cell) -> int:
        date = None if is_number(cell) and not months_named(cell) else read_cell(cell)
        return date.year if date and not spans_two_years(cell) else 0

    stated = each(cells[:, at], year, int)
    for row in np.setdiff1d(np.flatnonzero(stated), rows - 1):
        stated[row] *= has_values(cells[row], at)
    return stated


def _counted_on(stated: np.ndarray, months: np.ndarray) -> np.ndarray:
    """Each row has the year that was last written, until the months begin again."""
    years, year, before = np.zeros(len(stated), int), 0, 0
    for row in np.flatnonzero(months):
        step = int(months[row] - before)
        year = stated[row] or (year and year + (step < -6) - (step > 8))
        years[row], before = year, months[row]
    return years


def _days_of_one_month(grid: Grid, cells: np.ndarray, at: int) -> np.ndarray | None:
    """A month to a sheet: the rows are numbered 1 to 31, and a title or a name gives the month."""
    first = next((row for row in range(1, min(len(cells), _TOP)) if day_number(cells[row, at]) == 1), None)
    if first is None:
        return None
    days = each(cells[:, at], day_number, int)
    headed = re.fullmatch(f"{_HEADINGS['day']}|{_HEADINGS['date']}", folded(cells[first - 1, at]))
    if days.max() > 31 or (is_number(cells[first, at]) and not headed):
        return None
    # 2024-05 in a name is a year and a month.
    texts = [
        re.sub(r"(?<!\d)(20\d\d)[-._]?(\d\d)(?![-.\d])", r"\1年\2月", folded(text)[:200])
        for text in (*cells[:first, :_TOP].ravel(), *grid.names)
    ]
    words = [re.findall(r"(?:\d\d?|[一二三四五六七八九十]+)[月월]|[a-zà-ü]{3,}", text) for text in texts]
    titles = len(texts) - len(grid.names)
    months = {month_of(word) for some in words[:-1] for word in some} - {0} or {*map(month_of, words[-1])} - {
        0
    }
    year = year_in_titles(texts[:titles], texts[titles:])
    if len(months) != 1 or not year:
        return None
    start = pd.Timestamp(year_of(year), months.pop(), 1)
    column = cells[:, at].copy()
    column[days > 0] = [f"{start:%Y-%m}-{day:02}" for day in days[days > 0]]
    return column


def _roc_months(cells: np.ndarray, at: int) -> np.ndarray | None:
    """110.01 and 110-01 are dates only where nothing else is."""

    def month(cell: Cell) -> Cell:
        found = re.fullmatch(
            r"(9\d|1[01]\d)[-.](0[1-9]|1[0-2])", cell if isinstance(cell, str) else f"{cell:.2f}"
        )
        return f"民國{found[1]}年{found[2]}月" if found else cell

    sample = pd.unique(cells[spread(len(cells)), at])
    months = sum(month(cell) != cell for cell in sample)
    return each(cells[:, at], month, object) if months > max(5, 0.8 * sum(map(is_number, sample))) else None


def _years_alone(cells: np.ndarray, at: int, era: str | None) -> np.ndarray | None:
    sample = pd.unique(cells[spread(len(cells)), at])
    years = np.setdiff1d(years_in(sample, era), [0])
    if len(years) < max(3, 0.8 * sum(map(is_number, sample))) or np.median(np.diff(years)) != 1:
        return None
    years = years_in(cells[:, at], era)
    return np.where(years > 0, np.char.add(years.astype(str), "-01-01").astype(object), cells[:, at])
