"""Blocks of numbers that stand side by side, or one above another."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import pandas as pd

from forecast_cli.data.read.cells import as_text, folded, map_distinct
from forecast_cli.data.read.layout.date_parts import dates_in_text, part_of, without_date
from forecast_cli.data.read.layout.form import Heading, Layout
from forecast_cli.data.read.layout.roles import likely_role
from forecast_cli.data.read.layout.undated import dated_span
from forecast_cli.data.read.layout.view import TOP, View
from forecast_cli.data.read.layout.years import year_of
from forecast_cli.data.read.spellings import is_bare_number


class Block(NamedTuple):
    """One block of numbers, while its labels and titles are still to be found."""

    layout: Layout
    """With the headings of its dates."""
    region: range
    """The columns that its labels and titles may be in."""
    above: range
    """The rows that its titles may be in."""
    header: range
    """The rows that its header may be in, which are an earlier block's if it has none."""


def blocks_in(view: View, dated: list[Heading]) -> list[Block]:
    """Return the sheet's blocks: the one that `dated` head, and any with such headings to its right or below it."""
    whole = Layout(range(len(view.cells)), range(view.cells.shape[1]), (*dated,))
    return [block for region in _side_by_side(view, whole) for block in _stacked(view, region)]


def _side_by_side(view: View, whole: Layout) -> Iterator[Layout]:
    """Yield the sheet in regions of columns, each beginning where the column of dates, or of labels, comes again."""
    cells, down, across = view.cells, whole.dates_down, whole.dates_across
    key = down[-1].at if down else 0
    top = max(int(view.line(down[-1]).valid.argmax()) - 1, 0) if down else across[-1].at
    names = [folded(without_date(as_text(cell))) if cell != "" else None for cell in (*cells[top], "")]

    def repeats_labels(at: int) -> bool:
        """Return whether a column has the first one's heading and labels, and dates to its right."""
        is_shared = np.mean((cells[:, 0] == cells[:, at])[cells[:, 0] != ""]) > 0.5
        return bool(names[at] == names[0] and is_shared and view.line(across[-1]).valid[at:].any())

    def dates_another_block(at: int) -> bool:
        """Return whether a column is headed as the column of dates is, and has dates that are no mere copy."""
        if not any(names[key + step] == names[at + step] is not None for step in (0, 1)):
            return False
        twin = down[-1]._replace(column=at)
        if names[key] != names[at] and not _is_like(view, twin, down[-1]):
            return False
        own, first = view.line(twin), view.line(down[-1])
        is_copy = "date" in own.parts and np.array_equal(
            own.parts["date"], first.parts["date"], equal_nan=True
        )
        # Under a title of its own, it dates the same series for something else.
        has_own_title = names[key + 1] == names[at + 1] and (cells[:top, at] != "").any()
        return bool(own.valid[:TOP].any() and (has_own_title or not is_copy))

    # The dates that were found may be those of a later block, if the first is short.
    is_twin, twins = dates_another_block if down else repeats_labels, list[int]()
    for at in whole.columns:
        is_apart = all(abs(at - other) > 1 for other in (key, *twins[-1:]))
        twins += [at] * (at == key or (is_apart and is_twin(at)))
    labels_before = max(twins[0] - int((cells[top] != "").argmax()), 0)
    starts = [0, *(max(at - labels_before, before + 2) for before, at in pairwise(twins)), cells.shape[1]]
    for at, (start, stop) in zip(twins, pairwise(starts), strict=True):
        moved = [heading._replace(column=heading.at + at - key) for heading in down]
        if all(start <= heading.at < stop for heading in moved):
            yield Layout(whole.rows, range(start, stop), (*moved, *across))


def _stacked(view: View, region: Layout) -> Iterator[Block]:
    """Yield a region's blocks from the top. One begins under a new header, or a title that dates it or labels it."""
    down, across = region.dates_down, region.dates_across
    cells, span = view.cells[:, : region.columns.stop], region.columns
    start = max(region.heading_rows, default=-1) + 1
    if across:
        span = dated_span(view.turned, region.turned(), span, np.arange(start, min(len(cells), start + 1000)))
    columns = np.setdiff1d(span, region.heading_columns).astype(int)
    records, headers, dividers = _kinds_of_rows(view, region, columns, start)
    if not (span and len(records)):
        return

    def header_above(record: int) -> int:
        """Return the row of the nearest header above a record."""
        return int(headers[np.searchsorted(headers, records[record]) - 1]) if len(headers) else 0

    def edge(record: int) -> int:
        """Return the row of the first title or header since the record before."""
        if record == len(records):
            return len(cells)
        return int(dividers[np.searchsorted(dividers, records[record - 1])]) if record else 0

    cuts = np.setdiff1d(np.searchsorted(records, dividers), [0, len(records)]).tolist()
    # Each distinct date or label gets a number in the order of the file, so a smaller one has been seen before.
    keys = np.zeros(len(records), int)
    for at in (region.heading_columns or range(region.columns.start, span.start)) if cuts else ():
        keys = pd.factorize(keys * len(keys) + pd.factorize(cells[records, at])[0])[0]
    newest = np.maximum.accumulate(keys)

    def begins_block(cut: int, stop: int) -> bool:
        """Return whether the records from `cut` to `stop` are a block of their own."""
        old, new = cells[header_above(cut - 1)], cells[header_above(cut)]
        titles = {*cells[edge(cut) : records[cut], region.columns.start :].ravel()} - {*old, ""}
        repeats = np.mean(keys[cut:stop] <= newest[cut - 1]) > 0.5
        is_dated = any(dates_in_text(title, role) for role in view.lacking(region) for title in titles)
        return bool((old[columns] != new[columns]).any() or is_dated or (titles and repeats))

    starts = [0, *(cut for cut, stop in pairwise([*cuts, len(records)]) if begins_block(cut, stop))]
    header = range(0)
    for first, stop in pairwise([*starts, len(records)]):
        moved = [_moved_down(view, heading, header_above(first) - across[-1].at) for heading in across]
        layout = Layout(range(records[first], records[stop - 1] + 1), span, (*down, *moved))
        if down:
            top = max([edge(first), *(heading.at + 1 for heading in moved)])
            layout = replace(layout, rows=dated_span(view, layout, range(top, edge(stop)), columns))
        above = range(edge(first), layout.rows.start)[-TOP:]
        header = above if not header or header_above(first) in above else header
        if layout.rows:
            yield Block(layout, region.columns, above, header)


def _kinds_of_rows(view: View, region: Layout, columns: np.ndarray, start: int) -> tuple[np.ndarray, ...]:
    """Return three arrays of rows: the records, the headers, and the headers and titles that may divide blocks."""
    cells, down, across = view.cells[:, : region.columns.stop], region.dates_down, region.dates_across
    is_record = view.line(down[-1]).valid.copy() if down else (cells[:, columns] != "").any(axis=1)
    is_record[:start] = False
    others = np.flatnonzero(~is_record)
    others = others[(cells[others, region.columns.start :] != "").any(axis=1)]
    titles = others[~view.has_numbers(others, columns)]
    if across:
        rows = others[others >= start] if down else np.flatnonzero(is_record)
        headers = np.array([across[-1].at, *_repeated_date_rows(view, across[-1], rows, columns)])
    else:
        headers = titles[2 * (cells[np.ix_(titles, columns)] != "").sum(axis=1) >= max(len(columns), 1)]
        # A row of words, such as `closed`, is no header if it stands among the records and shares no cell.
        shares = (cells[headers] == cells[headers[:1]]) & (cells[headers] != "")
        headers = headers[shares.any(axis=1) | ~is_record[headers - 1]]
    # A header of several rows, such as years over months, comes again with all of them.
    upper = [
        _moved_down(view, heading, row - across[-1].at) for heading in across[:-1] for row in headers[1:]
    ]
    dividers = np.union1d(
        [*titles, *headers], [heading.at for heading in upper if heading not in across]
    ).astype(int)
    is_record[dividers] = False
    return np.flatnonzero(is_record), headers, dividers


def _repeated_date_rows(view: View, heading: Heading, rows: np.ndarray, columns: np.ndarray) -> Iterator[int]:
    """Yield those of `rows` that hold dates as the row `heading` does, though they may stop short."""
    first, beginnings = view.cells[heading.at, columns], view.cells[np.ix_(rows, columns[:3])]
    may_be = map_distinct(beginnings, lambda cell: bool(part_of(cell).unit or year_of(cell))) | (
        beginnings == first[:3]
    )
    for row in rows[may_be.any(axis=1)].tolist():
        own = view.cells[row, columns]
        is_start = np.sum(own != "") > 2 and (own == first)[own != ""].all()
        if is_start or _is_like(view, heading._replace(row=row), heading):
            yield row


def _moved_down(view: View, heading: Heading, shift: int) -> Heading:
    """Return the row of dates that lies so far below `heading`, if there is one like it; else `heading` itself."""
    moved = heading._replace(row=int(heading.at + shift))
    if moved.at not in range(len(view.cells)):
        return heading
    return (
        moved
        if np.array_equal(view.texts(heading), view.texts(moved)) or _is_like(view, moved, heading)
        else heading
    )


def _is_like(view: View, other: Heading, first: Heading) -> bool:
    """Return whether another line holds the same part of a date as the `first`, as bare numbers only if that does."""
    bare = first.role == "date" and is_bare_number(view.texts(first)[view.line(first).valid.argmax()])
    found = likely_role(view, other, bare)
    return bool(found and found.heading == other)
