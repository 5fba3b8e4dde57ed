"""Rows that have numbers and no date: which are summaries of the others, and which are data that lacks its date."""

import re

import numpy as np

from forecast_cli.core.periods import Frequency
from forecast_cli.data.read.cells import UNSAVED, folded, map_distinct
from forecast_cli.data.read.layout.form import Layout
from forecast_cli.data.read.layout.view import TOP, View
from forecast_cli.data.read.layout.years import spans_two_years
from forecast_cli.data.read.numbers import is_number, number
from forecast_cli.data.read.spellings import read_cell, unit_spelt
from forecast_cli.data.read.words import is_summary


def period_totals(cells: np.ndarray, dates: np.ndarray) -> np.ndarray:
    """Return which rows are dated by a whole month among its days, or by a quarter among its months."""
    firsts = np.flatnonzero(dates == dates.astype("datetime64[M]"))
    # 202105 names a month, unless it was read as a week.
    firsts = firsts[map_distinct(cells[firsts], read_cell, "datetime64[s]") == dates[firsts]]
    units = map_distinct(cells[firsts], lambda cell: unit_spelt(folded(cell)), object)
    is_total, is_finer = np.zeros(len(dates), bool), ~np.isnat(dates)
    for unit, frequency in (("quarter", Frequency.QUARTERLY), ("month", Frequency.MONTHLY)):
        if len(rows := firsts[units == unit]):
            is_finer[rows] = False
            periods = frequency.numbers(np.unique(dates[is_finer]))
            if len(np.unique(periods)) < len(periods):
                is_total[rows] = np.isin(frequency.numbers(dates[rows]), periods)
    return is_total


def unexplained_rows(view: View, layout: Layout, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
    """Return those undated rows that have numbers, less repeated headers and those with `Total` for a date."""
    cells, key = view.cells, layout.dates_down[-1]
    rows = rows[~view.line(key).coarser[rows]]
    rows = rows[view.has_numbers(rows, columns)]
    for header in layout.heading_rows:
        rows = rows[(cells[np.ix_(rows, columns)] != cells[header, columns]).any(axis=1)]
    # Among plain years, 2021/2020 heads their ratio. Among finer dates, a year heads their total.
    is_fiscal = any(map(spans_two_years, view.line(key).years))
    other_period = r"\d{4}年?$" if key.role != "year" else r"(?!)" if is_fiscal else r".*\d{4} ?[-/] ?\d\d"
    is_total = map_distinct(
        cells[rows, key.at], lambda cell: is_summary(cell) or bool(re.match(other_period, folded(cell)))
    )
    return rows[~is_total]


def labelled_as_summaries(
    view: View, layout: Layout, rows: np.ndarray, columns: np.ndarray, others: np.ndarray
) -> np.ndarray:
    """Return which undated rows have a label such as `Total`, left of `columns`, that the `others` never have."""
    # A remark beside a mistyped date may say anything.
    dates = view.texts(layout.dates_down[-1])[rows]
    has_date = map_distinct(dates, lambda cell: len(re.findall(r"\d", folded(cell))) >= 7)
    is_marked = np.zeros(len(rows), bool)
    for labels in view.cells.T[: columns.min(initial=TOP)]:
        if (
            is_worded := map_distinct(labels[rows], lambda cell: is_summary(cell) and not is_number(cell))
        ).any():
            is_marked |= is_worded & ~map_distinct(labels[rows], set(labels[others]).__contains__)
    return is_marked & ~has_date


def passes_for_data(view: View, row: int, others: np.ndarray, columns: np.ndarray) -> bool:
    """Return whether a row's numbers are of the size of the other rows', and neither their sum nor their mean."""
    columns = columns[map_distinct(view.cells[row, columns], is_number)][:24]
    own = map_distinct(view.cells[row, columns], number, float)
    body = np.ma.masked_invalid(map_distinct(view.cells[np.ix_(others, columns)], number, float))
    summaries = np.ma.array([body.sum(0), body.mean(0)])
    adds_up = (abs(own - summaries) <= 0.5 + abs(summaries) / 1000).any(0)
    # A long table may be a part of what was summed. In a short one, a year may dwarf the years of a collapse.
    fits = ~adds_up & ((own <= 2 * body.max(0)) | (len(body) <= 20))
    return bool(fits.filled(False).mean() > 0.5 and (own >= body.min(0) / 2).filled(False).any())


def dated_span(view: View, layout: Layout, within: range, columns: np.ndarray) -> range:
    """Return the rows from the first date to the last, with any around them that are data and would else be lost."""
    key = layout.dates_down[-1]
    labels, rows = view.texts(key), np.arange(within.start, within.stop)
    dated = rows[view.line(key).valid[rows]]
    # A date that stands alone above the header is part of the title.
    while (
        len(dated) > 1
        and (labels[dated[0] + 1 : dated[1]] != "").any()
        and not view.has_numbers(dated[:1], columns)
    ):
        dated = dated[1:]
    if not len(dated):
        return range(0)
    first, last = dated[[0, -1]].tolist()
    is_written_once = np.sum(labels[first:last] == "") >= len(dated) - 1
    around = unexplained_rows(view, layout, rows[(rows < first) | (rows > last)], columns)
    is_labelled = labelled_as_summaries(view, layout, around, columns, dated)
    ends, blanks = [first, last], 0
    for row, says_summary in zip(around.tolist(), is_labelled, strict=True):
        if labels[row] == "" and is_written_once and row == ends[-1] + 1:
            is_data = True
        elif says_summary or not view.has_numbers(np.arange(row, first), columns).all():
            is_data = False
        elif labels[row] == "":
            blanks += row > last  # One row of numbers below the data may be a total with no label.
            is_data = blanks > 1 or passes_for_data(view, row, dated, columns)
        else:
            has_digits = re.match(r"\d." if row < first else r".*\d", folded(labels[row]))
            is_mistyped = bool(has_digits) and key.role in ("date", "year", "day", "hour")
            has_other_part = any(view.line(heading).valid[row] for heading in layout.dates_down[:-1])
            is_data = is_mistyped or has_other_part or labels[row] == UNSAVED
        ends += [row] * is_data
    return range(min(ends), max(ends) + 1)
