"""Years that stand apart from their months: as labels, in titles, and as fiscal years."""

import re
from collections.abc import Sequence

import numpy as np
import pandas as pd

from forecast_cli.core.errors import InputError
from forecast_cli.core.text import _
from forecast_cli.data.file_spec import FileOptions
from forecast_cli.data.read.cells import Cell, Grid, each, folded, shown, without_point
from forecast_cli.data.read.words import ERAS, era_of, gregorian_year, is_japanese, plain_date_text

_LABEL = re.compile(
    r"(?:fy ?)?(?P<year>(?:19|2[056])\d\d|(?<=fy)\d\d|(?:1[3-9]|[23]\d)(?=/))"
    r"(?: ?[-/–~] ?(?P<next>\d{4}|\d\d))? ?(?:年度?)?"
)
YEAR_IN_TEXT = re.compile(
    r"(?<![\d.])((?:(?:民[國国]|令和|平成) ?(?:\d{1,3}|元)|1[01]\d)年|(?:fy ?)?(?:19|20)\d\d(?:[-/–](?:20)?\d\d)?)"
    r"(?![-/.]\d|(?<=\d)\d|年?比)"
)


def year_of(cell: Cell) -> int:
    """Of 2021, 令和3年度, FY2021 and 2021/22; 0 for any other cell."""
    text = without_point(cell)
    if len(text) > 30 or not (found := _LABEL.fullmatch(plain_date_text(text))):
        return 0
    year = gregorian_year(int(found["year"])) + 2000 * (len(found["year"]) == 2)
    return year if year < 2100 and (not found["next"] or int(found["next"]) % 100 == (year + 1) % 100) else 0


def years_in(cells: np.ndarray, era: str | None, headed: bool = False) -> np.ndarray:
    """For a row or column of labels. 98年 has the era of the labels before it; under `Year`, so have 98 and R3."""
    texts = {cell: without_point(cell) for cell in pd.unique(cells)}
    if headed:
        texts = {
            cell: text + "年" * bool(re.fullmatch(r"[rhs]?(\d{1,3}|元)", text))
            for cell, text in texts.items()
        }
    years, eras = {}, [era_of(text) for text in texts.values()]
    latest = next(filter(None, eras), None)
    for (cell, text), own in zip(texts.items(), eras, strict=True):
        latest = own or latest
        short = re.fullmatch(r"(\d\d?)年度?", text)
        years[cell] = ERAS[known] + int(short[1]) if short and (known := era or latest) else year_of(text)
    return each(cells, years.__getitem__, int)


def spans_two_years(cell: Cell) -> bool:
    return bool(year_of(cell) and re.search(r"\d ?[-/–~] ?\d", folded(cell)))


def carry_years_forward(stated: np.ndarray, months: np.ndarray) -> np.ndarray:
    """Each row has the year that was last written, until the months begin again."""
    years, year, before = np.zeros(len(stated), int), 0, 0
    for row in np.flatnonzero(months):
        step = int(months[row] - before)
        year = stated[row] or (year and year + (step < -6) - (step > 8))
        years[row], before = year, months[row]
    return years


def _first_month(months: np.ndarray) -> int:
    """April for April to March, in that order or the reverse; else January."""
    order = pd.unique(months)
    if len(order) > 2 and np.median(np.diff(order)) < 0:
        order = order[::-1]
    steps = np.diff(order)
    wraps = np.sum(steps < 0) == 1 and steps.min() <= -9 and order[-1] < order[0]
    return int(order[0]) if wraps else 1


def calendar_years(
    grid: Grid, years: np.ndarray, months: np.ndarray, named: Sequence[Cell], options: FileOptions
) -> np.ndarray:
    """In a fiscal year, January lies in the next. Months are in the order of the file, and `named` as written."""
    orders = [months[years == year] for year in np.unique(years)]
    firsts = [_first_month(order) for order in orders if order.min() <= 3 and order.max() >= 10]
    first, spans = min(firsts, default=1), any(map(spans_two_years, named))
    if orders and not firsts and (spans or options.year_named_by):  # The year has not reached January yet.
        return years + (months < orders[0][0]) - (not spans and options.year_named_by == "last_month")
    if not named:
        return years + (months < first)
    corner = [folded(cell) for cell in grid.cells[:20, :20].ravel()]
    is_fiscal = any(re.fullmatch(r"fy ?\d*|(fiscal|financial)[ _]?year", text) for text in corner)
    # 年度 is the calendar year in China. In Japan it is one only if a first year that is cut short shows that.
    heading = "".join(corner)
    is_fiscal |= bool(firsts and "年度" in heading and is_japanese(heading) and orders[0].min() == 1)
    if first == 1 and (spans or is_fiscal):
        raise InputError(
            _(
                "{where}: {year} is a fiscal year, and the order of its months does not show where it "
                "begins. Put them in the order of time, or write calendar years.",
                where=grid.where,
                year=shown(named[0]),
            )
        )
    if first == 1 or spans:
        return years + (months < first)
    # Japan names April to March by the year of April. Elsewhere, both ways are usual.
    named_by = options.year_named_by or (
        "first_month" if first == 4 and re.search("月|年度", heading) else None
    )
    if named_by is None:
        raise InputError(
            _(
                "{where}: each year begins in month {month}, so {year} may be the fiscal year that begins "
                "then or the one that ends then. Set `year_named_by` to first_month or last_month.",
                where=grid.where,
                month=first,
                year=shown(named[0]),
            )
        )
    return years + (months < first) - (named_by == "last_month")
