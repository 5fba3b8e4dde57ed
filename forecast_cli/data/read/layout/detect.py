"""The layout of a sheet: detected, or the user's with what it leaves out."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import product

import numpy as np

from forecast_cli.core.notices import notice
from forecast_cli.core.options import as_list
from forecast_cli.data.layout_spec import NAMES, LayoutSpec
from forecast_cli.data.read.cells import as_text, folded, letter, sample_positions
from forecast_cli.data.read.layout.blocks import Block, blocks_in
from forecast_cli.data.read.layout.date_parts import dates_in_text, without_date
from forecast_cli.data.read.layout.dating import (
    candidate_date_lines,
    date_headings,
    refuse_rival_dates,
    repeats_dates,
)
from forecast_cli.data.read.layout.errors import NoTable, no_date_column, no_dates
from forecast_cli.data.read.layout.form import BLOCK, SERIES, Heading, Layout, address, heading_at
from forecast_cli.data.read.layout.headers import header_rows, joined_names
from forecast_cli.data.read.layout.roles import is_chosen_as_date, likely_role
from forecast_cli.data.read.layout.view import DATE_PARTS, TOP, View
from forecast_cli.data.read.layout.years import year_of
from forecast_cli.data.read.table import kind_of_cells


def detect_layouts(view: View) -> list[Layout]:
    """Return a layout for each block of numbers in the sheet."""
    candidates = candidate_date_lines(view) if view.cells.size else []
    dated, name = date_headings(candidates), view.options.date
    if name and not any(is_chosen_as_date(heading) for heading in dated):
        raise no_date_column(view, name)
    if not (blocks := dated and blocks_in(view, dated)):
        raise no_dates(view)
    if dated[0].role == "date" and not (name or blocks[-1].dates_across or blocks[-1].region.start):
        refuse_rival_dates(dated[0], candidates)
    blocks = [_with_labels(view, block, is_given=False) for block in blocks]
    layouts: list[Layout] = [_with_dates_from_titles(view, block, blocks) for block in blocks]
    for at, title in enumerate(_block_titles(view, blocks)):
        # A title in the corner is not the name of the labels under it.
        headings = (replace(h, role=SERIES) if h.role == title.cells[0] else h for h in layouts[at].headings)
        layouts[at] = replace(layouts[at], headings=[*headings, replace(title, role=BLOCK)])
    # The name of the sheet or file is a label too, if the config asks for it and no heading has that word.
    names = view.asked_labels.intersection(NAMES).difference(view.grid.corner.splitlines())
    return [layout.adding(*(heading_at(view, name, name) for name in sorted(names))) for layout in layouts]


def given_layout(view: View, spec: LayoutSpec) -> Layout:
    """Return the config's layout, completed with the header and any part of the date that only a title gives."""
    height, width = view.cells.shape
    first, last = (heading_at(view, corner) for corner in spec.cells.split(":"))
    rows = range(height)[first.row : None if last.row is None else last.row + 1]
    columns = range(width)[first.column : None if last.column is None else last.column + 1]
    headings = [
        heading_at(view, key, role) for key, roles in spec.headings.items() for role in as_list(roles)
    ]
    is_outside = any((h.row or 0) >= height or (h.column or 0) >= width for h in headings)
    if is_outside or not (rows and columns):
        raise NoTable(
            notice(
                "layout_outside",
                "layout: {where} ends at {last}, before a row or column that is named.",
                where=view.grid.where,
                last=address(height - 1, width - 1),
            )
        )
    above = range(rows.start)[-TOP:]
    block = Block(rows, columns, list(map(_as_meant, headings)), range(width), above, above)
    block = _with_labels(view, block, is_given=True)
    return _with_dates_from_titles(view, block, [block])


def _as_meant(heading: Heading) -> Heading:
    """Return a config's heading with whole dates as `date`, though it calls them months or weeks."""
    found = heading.role in ("quarter", "month", "week", "day") and likely_role(heading, bare=True)
    return found.heading if found and found.role == "date" and found.entries > 1 else heading


def _titles(view: View, block: Block) -> list[Heading]:
    """Return the filled cells above a block that are outside its header or in its corner, from the top."""
    return [
        Heading(view, row, at)
        for row, at in product(block.above, block.region[:TOP])
        if view.cells[row, at] != "" and not (row in block.heading_rows and at in block.columns)
    ]


def _block_titles(view: View, blocks: list[Block]) -> tuple[Heading, ...]:
    """Return each block's nearest title, or else its header's corner, where these differ in more than a date."""
    for in_header in (False, True):
        own = ([t for t in _titles(view, b)[::-1] if (t.row in b.heading_rows) == in_header] for b in blocks)
        for titles in zip(*own, strict=False):
            if len({without_date(as_text(*title.cells)) for title in titles}) > 1:
                return titles
    return ()


def _with_dates_from_titles(view: View, block: Block, blocks: list[Block]) -> Layout:
    """Return a block's layout with the year, month or date that it lacks taken from a title, or a name."""
    layout = block
    for role in layout.lacking:
        header = view.cells[layout.heading_rows][:, layout.columns].flat
        if blocks[1:] and role == "month" and any(dates_in_text(cell, role) for cell in header):
            break  # Its columns have months of their own, which no title overrules.
        # First each title of the block, then all those of the sheet, which must agree, and last the file's name.
        own = [[title] for title in _titles(view, block)[::-1] if blocks[1:]]
        top = _titles(view, blocks[0]) + [heading_at(view, "sheet")] * bool(view.grid.sheet)
        for titles in (*own, top, [heading_at(view, "file")]):
            says = {text: title for title in titles for text in dates_in_text(title.cells[0], role)}
            if len({year_of(text) or text for text in says}) == 1:
                layout = layout.adding(replace(says[max(says, key=len)], role=role))
            if role not in layout.lacking or (says and titles is top):
                break
    if layout.lacking:
        raise no_dates(view, layout)
    return layout


def _with_labels(view: View, layout: Block, is_given: bool) -> Block:
    """Return a block's layout with its header and, unless the config gave it, with its columns of labels."""
    if layout.is_turned:
        # Where the dates come again, a row above or below them may say for what.
        first = layout.above if repeats_dates(layout.dates_across, layout.columns) else layout.rows
        left = range(layout.region.start, layout.columns.start)[-TOP:]
        region = range(first.start, layout.rows.stop)
        turned = Block(**vars(layout.turned()), region=region, above=range(0), header=left)
        return replace(layout, **vars(_with_labels(view.turned, turned, is_given).turned()))
    if not layout.dates_down:
        return layout
    body = view.cells[layout.rows.start : layout.rows.stop]
    sample = body[sample_positions(len(body), 40)]
    values = np.setdiff1d(layout.columns, layout.heading_columns).tolist()
    used = [at for at in values if (sample[:, at] != "").any() or (body[:, at] != "").any()]
    if not layout.labels_across:
        layout = layout.adding(*_header(view, layout, used))
    if is_given:
        return layout

    names, count = joined_names(view.cells[layout.heading_rows], fill=False), len(layout.headings)
    values = sorted({*used, *(at for at in values if names[at])})
    # Labels stand outside the block or before its first numbers. Text among the numbers stays a column like them.
    for at in [*(at for at in layout.region if at not in layout.columns), *values[:-1]]:
        # A label with no heading is named alike in every block, so that they can be joined.
        name = names[at] or (
            f"label {len(layout.headings) - count + 1}"
            if view.is_turned
            else f"column {letter(at - layout.region.start)}"
        )
        is_new = at not in layout.heading_columns and all(name != heading.role for heading in layout.headings)
        is_asked = folded(name) in view.asked_labels and at not in values
        if is_new and name not in DATE_PARTS and (is_asked or kind_of_cells(sample[:, at]) == "labels"):
            layout, values = layout.adding(Heading(view, column=at, role=name)), values[at in values :]
        elif at in values:
            break
    return replace(layout, columns=range(values[0], values[-1] + 1)) if values else layout


def _header(view: View, layout: Block, used: list[int]) -> Iterator[Heading]:
    """Yield the rows that name the `used` columns of a block whose dates run down."""
    key = layout.dates_down[-1].at
    rows = header_rows(view, layout.header, key, used, layout.heading_rows)
    for row in rows:
        name = as_text(view.cells[row, key])
        has_name = name and name not in DATE_PARTS and (view.is_turned or folded(name) in view.asked_labels)
        yield Heading(view, row, role=name if has_name else SERIES)
    for heading in () if rows else layout.dates_across:
        # In `Adult 2023` and `Child 2023`, the words beside the years name the series.
        years = heading.cells[heading.valid]
        if (
            heading.role == "year"
            and len({without_date(as_text(cell)) for cell in years if not year_of(cell)}) > 1
        ):
            yield replace(heading, role=SERIES)
