"""Blocks of numbers that stand side by side, or one above another."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import pandas as pd

from forecast_cli.data.read.cells import as_text, each, folded
from forecast_cli.data.read.layout.date_parts import dates_in_text, part_of, without_date
from forecast_cli.data.read.layout.form import Heading, Layout
from forecast_cli.data.read.layout.lines import TOP, Sheet
from forecast_cli.data.read.layout.roles import guess
from forecast_cli.data.read.layout.undated import dated_span
from forecast_cli.data.read.layout.years import year_of


class Block(NamedTuple):
    layout: Layout
    """With the headings of its dates."""
    region: range
    """The columns that its labels and titles may be in."""
    above: range
    """The rows that its titles may be in."""
    header: range
    """The rows that its header may be in, which are an earlier block's if it has none."""


def blocks_in(sheet: Sheet, dated: list[Heading]) -> list[Block]:
    """`dated` are the headings of the first block. The others repeat them further right or down."""
    whole = Layout(range(len(sheet.cells)), range(sheet.cells.shape[1]), (*dated,))
    return [block for region in _side_by_side(sheet, whole) for block in _stacked(sheet, region)]


def _side_by_side(sheet: Sheet, whole: Layout) -> Iterator[Layout]:
    """A block begins where the column of dates comes again or, without one, that of the labels."""
    cells, down = sheet.cells, whole.dates_down
    key = down[-1].at if down else 0
    top = max(int(sheet.line(down[-1]).valid.argmax()) - 1, 0) if down else whole.dates_across[-1].at
    header = cells[top]
    names = [folded(without_date(as_text(cell))) if cell != "" else None for cell in (*header, "")]

    def is_twin(at: int) -> bool:
        if not down:
            is_shared = np.mean((cells[:, 0] == cells[:, at])[cells[:, 0] != ""]) > 0.5
            return bool(
                names[at] == names[0] and is_shared and sheet.line(whole.dates_across[-1]).valid[at:].any()
            )
        if not any(names[key + step] == names[at + step] is not None for step in (0, 1)):
            return False
        own, first = sheet.line(down[-1]._replace(column=at)), sheet.line(down[-1])
        is_copy = "date" in own.parts and np.array_equal(
            own.parts["date"], first.parts["date"], equal_nan=True
        )
        # Under a title of its own, it dates the same series for something else.
        is_copy &= not (names[key + 1] == names[at + 1] and (cells[:top, at] != "").any())
        is_like = names[key] == names[at] or _is_like(sheet, down[-1]._replace(column=at))
        return bool(is_like and own.valid[:TOP].any() and not is_copy)

    # The dates that were found may be those of a later block, if the first is short.
    twins: list[int] = []
    for at in whole.columns:
        is_apart = all(abs(at - other) > 1 for other in (key, *twins[-1:]))
        twins += [at] if at == key or (is_apart and is_twin(at)) else []
    lead = max(twins[0] - int((header != "").argmax()), 0)
    starts = [0, *(max(at - lead, before + 2) for before, at in pairwise(twins)), len(header)]
    for at, (start, stop) in zip(twins, pairwise(starts), strict=True):
        moved = [h._replace(column=h.at + at - key) if h.runs_down else h for h in whole.headings]
        if all(start <= heading.at < stop for heading in moved if heading.runs_down):
            yield Layout(whole.rows, range(start, stop), (*moved,))


def _stacked(sheet: Sheet, region: Layout) -> Iterator[Block]:
    """A block begins under another header, or under a title that gives its year or makes its rows new."""
    down, across = region.dates_down, region.dates_across
    cells = sheet.cells[:, : region.columns.stop]
    start = max((heading.at + 1 for heading in across), default=0)
    span = region.columns
    if across:
        span = dated_span(
            sheet.turned, region.turned(), span, np.arange(start, min(len(cells), start + 1000))
        )
    columns = np.setdiff1d(span, [heading.at for heading in down]).astype(int)
    records, headers, marks = _kinds_of_rows(sheet, region, columns, start)
    if not (span and len(records)):
        return

    def header_above(record: int) -> int:
        return int(headers[np.searchsorted(headers, records[record]) - 1]) if len(headers) else 0

    def edge(record: int) -> int:
        """The first title or header since the record before."""
        return int(marks[np.searchsorted(marks, records[record - 1])]) if record else 0

    cuts = np.setdiff1d(np.searchsorted(records, marks), [0, len(records)]).tolist()
    keys = np.zeros(len(records), int)
    for at in ([heading.at for heading in down] or range(region.columns.start, span.start)) if cuts else ():
        keys = pd.factorize(keys * len(keys) + pd.factorize(cells[records, at])[0])[0]
    newest = np.maximum.accumulate(keys)

    def begins_block(cut: int, stop: int) -> bool:
        old, new = (cells[header_above(record)] for record in (cut - 1, cut))
        titles = {*cells[edge(cut) : records[cut], region.columns.start :].ravel()} - {*old, ""}
        repeats = np.mean(keys[cut:stop] <= newest[cut - 1]) > 0.5
        is_dated = any(dates_in_text(title, role) for role in sheet.lacking(region) for title in titles)
        return bool((old[columns] != new[columns]).any() or is_dated or (titles and repeats))

    starts = [0, *(cut for cut, stop in pairwise([*cuts, len(records)]) if begins_block(cut, stop))]
    header = range(0)
    for first, stop in pairwise([*starts, len(records)]):
        shift = header_above(first) - across[-1].at if across else 0
        moved = [h._replace(row=h.at + shift) for h in across]
        moved = [
            new if _is_same(sheet, old, new) or _is_like(sheet, new) else old
            for old, new in zip(across, moved, strict=True)
        ]
        layout = Layout(range(records[first], records[stop - 1] + 1), span, (*down, *moved))
        if down:
            top = max([edge(first), *(heading.at + 1 for heading in moved)])
            within = range(top, edge(stop) if stop < len(records) else len(cells))
            layout = replace(layout, rows=dated_span(sheet, layout, within, columns))
        above = range(edge(first), layout.rows.start)[-TOP:]
        header = above if not header or header_above(first) in above else header
        if layout.rows:
            yield Block(layout, region.columns, above, header)


def _kinds_of_rows(sheet: Sheet, region: Layout, columns: np.ndarray, start: int) -> tuple[np.ndarray, ...]:
    """The records, the headers, and the rows that may part two blocks: those headers, and titles."""
    cells, down, across = sheet.cells[:, : region.columns.stop], region.dates_down, region.dates_across
    is_record = sheet.line(down[-1]).valid.copy() if down else (cells[:, columns] != "").any(axis=1)
    is_record[:start] = False
    others = np.flatnonzero(~is_record)
    others = others[(cells[others, region.columns.start :] != "").any(axis=1)]
    titles = others[~sheet.has_numbers(others, columns)]

    def is_header(row: int) -> bool:
        """A later one may stop short, as for a month that is not over."""
        own, first = cells[row, columns], cells[across[-1].at, columns]
        is_start = np.sum(own != "") > 2 and (own == first)[own != ""].all()
        return bool(is_start) or _is_like(sheet, across[-1]._replace(row=row))

    if across:
        rows = others if down else np.flatnonzero(is_record)
        first, own = cells[np.ix_(rows, columns[:3])], cells[across[-1].at, columns[:3]]
        maybe = each(first, lambda cell: bool(part_of(cell).unit or year_of(cell))) | (first == own)
        later = [row for row in rows[maybe.any(axis=1)].tolist() if row >= start]
        headers = np.array([across[-1].at, *filter(is_header, later)])
    else:
        headers = titles[2 * (cells[np.ix_(titles, columns)] != "").sum(axis=1) >= max(len(columns), 1)]
        # A row of words, such as `closed`, is no header if it stands among the records and shares no cell.
        shares = (
            (cells[headers] == cells[headers[:1]]) & (cells[headers] != "")
            if len(headers)
            else np.empty((0, 0))
        )
        headers = headers[shares.any(axis=1) | ~is_record[headers - 1]]
    moved = (h._replace(row=int(row) + h.at - across[-1].at) for h in across[:-1] for row in headers[1:])
    marks = np.union1d([*titles, *headers], [h.at for h in moved if _is_like(sheet, h)]).astype(int)
    is_record[marks] = False
    return np.flatnonzero(is_record), headers, marks


def _is_same(sheet: Sheet, old: Heading, new: Heading) -> bool:
    return new.at >= 0 and np.array_equal(sheet.texts(old), sheet.texts(new))


def _is_like(sheet: Sheet, heading: Heading) -> bool:
    found = (heading.row or 0) in range(len(sheet.cells)) and guess(sheet, heading, heading.role == "date")
    return bool(found and found.heading == heading)
