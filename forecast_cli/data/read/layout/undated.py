"""Rows that have numbers and no date: which are summaries of the others, and which are data that lacks its date."""

import re

import numpy as np

from forecast_cli.core.periods import Frequency
from forecast_cli.data.read.cells import UNSAVED, folded, map_distinct, repeats
from forecast_cli.data.read.layout.form import Layout
from forecast_cli.data.read.layout.view import TOP, View
from forecast_cli.data.read.layout.years import spans_two_years
from forecast_cli.data.read.numbers import is_number, number
from forecast_cli.data.read.spellings import read_cell, unit_spelt
from forecast_cli.data.read.words import is_summary

_NUMBERED = ("date", "year", "day", "hour")
"""The parts of a date that a text with digits may be a slip for."""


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
            if repeats(periods := frequency.numbers(np.unique(dates[is_finer]))):
                is_total[rows] = np.isin(frequency.numbers(dates[rows]), periods)
    return is_total


def unexplained_rows(view: View, layout: Layout, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
    """Return those undated rows that have numbers, less repeated headers and those with `Total` for a date."""
    key, cells = layout.dates_down[-1], view.cells[rows][:, columns]
    is_header = (cells[:, None] == view.cells[layout.heading_rows][:, columns]).all(axis=2).any(axis=1)
    # Among plain years, 2021/2020 heads their ratio. Among finer dates, a year heads their total.
    is_fiscal = any(map(spans_two_years, key.line.years))
    other_period = r"\d{4}年?$" if key.role != "year" or is_fiscal else r".*\d{4} ?[-/] ?\d\d"
    is_total = map_distinct(
        key.cells[rows], lambda cell: is_summary(cell) or re.match(other_period, folded(cell))
    )
    return rows[view.has_numbers(rows, columns) & ~(is_header | is_total | key.line.coarser[rows])]


def labelled_as_summaries(
    view: View, layout: Layout, rows: np.ndarray, columns: np.ndarray, others: np.ndarray
) -> np.ndarray:
    """Return which undated rows have a label such as `Total`, left of `columns`, that the `others` never have."""
    labels = view.cells[:, : columns.min(initial=TOP)]
    worded = {cell for cell in labels[rows].flat if is_summary(cell) and not is_number(cell)}
    is_marked = map_distinct(labels[rows], (worded and worded - {*labels[others].flat}).__contains__)
    # A remark beside a mistyped date may say anything.
    has_date = map_distinct(
        layout.dates_down[-1].cells[rows], lambda cell: re.search(r"(\d\D*){7}", folded(cell))
    )
    return is_marked.any(axis=1) & ~has_date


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
    *coarser, key = layout.dates_down
    labels, rows = key.cells, np.arange(within.start, within.stop)
    dated = rows[key.valid[rows]]
    # A date that stands alone above the header is part of the title.
    while (
        len(dated) > 1
        and any(labels[dated[0] + 1 : dated[1]] != "")
        and not view.has_numbers(dated[:1], columns)
    ):
        dated = dated[1:]
    if not len(dated):
        return range(0)
    first, last = ends = dated[[0, -1]].tolist()
    is_written_once = np.sum(labels[first:last] == "") >= len(dated) - 1
    around = unexplained_rows(view, layout, rows[(rows < first) | (rows > last)], columns)
    blanks = 0
    for row, says_summary in zip(
        around.tolist(), labelled_as_summaries(view, layout, around, columns, dated), strict=True
    ):
        if labels[row] == "" and is_written_once and row == ends[-1] + 1:
            is_data = True
        elif says_summary or not all(view.has_numbers(np.arange(row, first), columns)):
            is_data = False
        elif labels[row] == "":
            blanks += row > last  # One row of numbers below the data may be a total with no label.
            is_data = blanks > 1 or passes_for_data(view, row, dated, columns)
        else:
            is_mistyped = (
                re.match(r"\d." if row < first else r".*\d", folded(labels[row])) and key.role in _NUMBERED
            )
            is_data = is_mistyped or any(heading.valid[row] for heading in coarser) or labels[row] == UNSAVED
        if is_data:
            ends.append(row)
    return range(min(ends), max(ends) + 1)
