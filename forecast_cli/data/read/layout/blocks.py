"""Blocks of numbers that stand side by side, or one above another."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import pairwise, starmap

import numpy as np

from forecast_cli.data.read.cells import as_text, folded, group_ids, map_distinct
from forecast_cli.data.read.layout.date_parts import dates_in_text, part_of, without_date
from forecast_cli.data.read.layout.form import Heading, Layout
from forecast_cli.data.read.layout.roles import likely_role
from forecast_cli.data.read.layout.undated import dated_span
from forecast_cli.data.read.layout.view import TOP, View
from forecast_cli.data.read.layout.years import year_of
from forecast_cli.data.read.spellings import is_bare_number


@dataclass(frozen=True, repr=False)
class Block(Layout):
    """A layout whose labels and titles are still to be found."""

    region: range
    """The columns that its labels and titles may be in."""
    above: range
    """The rows that its titles may be in."""
    header: range
    """The rows that its header may be in, which are an earlier block's if it has none."""


def blocks_in(view: View, dated: list[Heading]) -> list[Block]:
    """Return the sheet's blocks: the one that `dated` head, and any with such headings to its right or below it."""
    whole = Layout(range(len(view.cells)), range(view.cells.shape[1]), dated)
    return [block for region in _side_by_side(view, whole) for block in _stacked(view, region)]


def _side_by_side(view: View, whole: Layout) -> Iterator[Layout]:
    """Yield the sheet in regions of columns, each beginning where the column of dates, or of labels, comes again."""
    cells, down, across = view.cells, whole.dates_down, whole.dates_across
    key, top = (down[-1].at, max(int(down[-1].valid.argmax()) - 1, 0)) if down else (0, across[-1].at)
    names = [cell != "" and folded(without_date(as_text(cell))) for cell in (*cells[top], "")]

    def begins_region(at: int) -> bool | np.bool_:
        """Return whether a column repeats the first one's labels, or is headed as the dates are and has others."""
        is_named, is_next_named = (names[at + step] == names[key + step] is not False for step in (0, 1))
        if not down:
            return names[at] == names[0] and np.mean((cells[:, 0] == cells[:, at])[cells[:, 0] != ""]) > 0.5
        twin = replace(down[-1], column=at)
        if not (is_named or (is_next_named and _is_like(twin, down[-1]))):
            return False
        # A copy of the dates under a title of its own dates the same series for something else.
        is_copy = twin.role == "date" and np.array_equal(twin.dates, down[-1].dates)
        return twin.valid[:TOP].any() and (not is_copy or (is_next_named and any(cells[:top, at] != "")))

    # The dates that were found may be those of a later block, if the first is short.
    twins: list[int] = []
    for at in whole.columns:
        if at == key or (abs(at - key) > 1 and at - 1 not in twins and begins_region(at)):
            twins.append(at)
    labels_before = max(twins[0] - int((cells[top] != "").argmax()), 0)
    starts = [0, *(max(at - labels_before, before + 2) for before, at in pairwise(twins)), len(whole.columns)]
    for at, region in zip(twins, starmap(range, pairwise(starts)), strict=True):
        moved = [replace(heading, column=heading.at + at - key) for heading in down]
        if all(heading.at in region for heading in moved):
            yield Layout(whole.rows, region, moved + across)


def _stacked(view: View, region: Layout) -> Iterator[Block]:
    """Yield a region's blocks from the top. One begins under a new header, or a title that dates it or labels it."""
    down, across = region.dates_down, region.dates_across
    cells, span = view.cells[:, : region.columns.stop], region.columns
    body = np.arange(max(region.heading_rows, default=-1) + 1, len(cells))
    if across:
        # A year that stands alone above a later block does not make numbers of the labels below it.
        valued = body[:1000][view.has_numbers(body[:1000], np.flatnonzero(across[-1].valid)[:TOP])]
        span = dated_span(view.turned, region.turned(), span, valued)
    columns = np.setdiff1d(span, region.heading_columns).astype(int)
    records, headers, dividers = _kinds_of_rows(view, region, columns, body)
    if not (span and len(records)):
        return
    # For each record: the nearest header above it, and the first title or header since the record before.
    header_of = np.append(headers, headers.max(initial=0))[np.searchsorted(headers, records) - 1]
    edges = np.append(dividers, len(cells))[np.searchsorted(dividers, [0, *records[:-1], len(cells)])]
    edges[0] = 0
    # Each distinct date or label gets a number in the order of the file, so a smaller one has been seen before.
    cuts = np.setdiff1d(np.searchsorted(records, dividers), [0, len(records)])
    naming = region.heading_columns or range(region.columns.start, span.start)
    keys = group_ids(0 * records, *(cells[records, at] for at in naming if len(cuts)))
    newest = np.maximum.accumulate(keys)

    def begins_block(cut: int, stop: int) -> bool:
        """Return whether the records from `cut` to `stop` are a block of their own."""
        old, new = cells[header_of[[cut - 1, cut]]]
        titles = {*cells[edges[cut] : records[cut], region.columns.start :].flat} - {*old, ""}
        is_dated = any(dates_in_text(title, role) for role in region.lacking for title in titles)
        is_repeat = titles and np.mean(keys[cut:stop] <= newest[cut - 1]) > 0.5
        return any((old != new)[columns]) or is_dated or bool(is_repeat)

    starts = [0, *(cut for cut, stop in pairwise([*cuts, len(records)]) if begins_block(cut, stop))]
    header = range(0)
    for first, stop in pairwise([*starts, len(records)]):
        moved = [_moved_down(heading, header_of[first] - across[-1].at) for heading in across]
        rows, headings = range(records[first], records[stop - 1] + 1), down + moved
        if down:
            top = max([edges[first], *(heading.at + 1 for heading in moved)])
            rows = dated_span(view, Layout(rows, span, headings), range(top, edges[stop]), columns)
        above = range(edges[first], rows.start)[-TOP:]
        header = above if not header or header_of[first] in above else header
        if rows:
            yield Block(rows, span, headings, region.columns, above, header)


def _kinds_of_rows(
    view: View, region: Layout, columns: np.ndarray, body: np.ndarray
) -> tuple[np.ndarray, ...]:
    """Return three arrays of rows: the records, the headers, and the headers and titles that may divide blocks.

    `body` are the rows below the first row of dates, if there is one.
    """
    cells, down, across = view.cells, region.dates_down, region.dates_across
    records = body[down[-1].valid[body] if down else (cells[body][:, columns] != "").any(axis=1)]
    others = np.delete(region.rows, records)
    titles = others[(cells[others][:, region.columns] != "").any(axis=1) & ~view.has_numbers(others, columns)]
    if across:
        rows = np.intersect1d(others, body) if down else records
        headers = np.array([across[-1].at, *_repeated_date_rows(view, across[-1], rows, columns)])
    else:
        headers = titles[2 * (cells[titles][:, columns] != "").sum(axis=1) >= max(len(columns), 1)]
        # A row of words, such as `closed`, is no header if it stands among the records and shares no cell.
        own = cells[headers, : region.columns.stop]
        headers = headers[((own == own[:1]) & (own != "")).any(axis=1) | ~np.isin(headers - 1, records)]
    # A header of several rows, such as years over months, comes again with all of them.
    upper = [_moved_down(heading, row - across[-1].at).at for heading in across for row in headers]
    dividers = np.unique(np.array([*titles, *headers, *upper], int))
    return np.setdiff1d(records, dividers, assume_unique=True), headers, dividers


def _repeated_date_rows(view: View, heading: Heading, rows: np.ndarray, columns: np.ndarray) -> Iterator[int]:
    """Yield those of `rows` that hold dates as the row `heading` does, though they may stop short."""
    first, beginnings = heading.cells[columns], view.cells[:, columns[:3]][rows]
    is_spelt = map_distinct(beginnings, lambda cell: part_of(cell).unit or year_of(cell))
    for row in rows[(is_spelt | (beginnings == first[:3])).any(axis=1)].tolist():
        own = view.cells[row, columns]
        if 2 < sum(own != "") == sum((own == first) & (own != "")) or _is_like(
            replace(heading, row=row), heading
        ):
            yield row


def _moved_down(heading: Heading, shift: int) -> Heading:
    """Return the row of dates that lies so far below `heading`, if there is one like it; else `heading` itself."""
    moved = replace(heading, row=int(heading.at + shift))
    is_like = moved.at < len(heading.view.cells) and (
        all(heading.cells == moved.cells) or _is_like(moved, heading)
    )
    return moved if is_like else heading


def _is_like(other: Heading, first: Heading) -> bool:
    """Return whether another line holds the same part of a date as the `first`, as bare numbers only if that does."""
    bare = first.role == "date" and is_bare_number(first.cells[first.valid.argmax()])
    found = likely_role(other, bare)
    return bool(found and found.heading == other)
