"""The layout of a sheet: detected, or the user's with what it leaves out."""

from dataclasses import replace

import numpy as np

from forecast_cli.core.notices import notice
from forecast_cli.data.layout_spec import LayoutSpec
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
from forecast_cli.data.read.layout.form import BLOCK, DATE_PARTS, SERIES, Heading, Layout
from forecast_cli.data.read.layout.headers import header_rows, joined_names
from forecast_cli.data.read.layout.roles import is_chosen_as_date, likely_role
from forecast_cli.data.read.layout.view import TOP, View
from forecast_cli.data.read.layout.years import year_of
from forecast_cli.data.read.table import kind_of_cells


def detect_layouts(view: View) -> list[Layout]:
    """Return a layout for each block of numbers in the sheet."""
    candidates = candidate_date_lines(view) if view.cells.size else []
    dated = date_headings(view, candidates)
    if (name := view.options.date) and not any(is_chosen_as_date(view, heading) for heading in dated):
        raise no_date_column(view, name)
    if not (blocks := blocks_in(view, dated) if dated else []):
        raise no_dates(view)
    if (
        not name
        and dated[0].role == "date"
        and all(h.runs_down for h in dated)
        and not blocks[-1].region.start
    ):
        refuse_rival_dates(view, dated[0], candidates)
    blocks = [block._replace(layout=_with_labels(view, block, is_given=False)) for block in blocks]
    layouts = [_with_dates_from_titles(view, block, blocks) for block in blocks]
    for at, title in enumerate(_block_titles(view, blocks)):
        # A title in the corner is not the name of the labels under it.
        text = as_text(*view.texts(title))
        headings = (
            h._replace(role=SERIES) if h.role == text and not h.is_date else h for h in layouts[at].headings
        )
        layouts[at] = replace(layouts[at], headings=(*headings, title._replace(role=BLOCK)))
    names = [name for name in ("sheet", "file") if name in view.asked_labels]
    names = [name for name in names if name not in map(folded, view.cells[:TOP].ravel())]
    return [layout.adding(*(Heading(name, name=name) for name in names)) for layout in layouts]


def given_layout(view: View, spec: LayoutSpec) -> Layout:
    """Return the config's layout, completed with the header and any part of the date that only a title gives."""
    layout, (rows, columns) = Layout.from_config(spec, view.cells.shape), view.cells.shape
    is_outside = any((h.row or 0) >= rows or (h.column or 0) >= columns for h in layout.headings)
    if is_outside or not (layout.rows and layout.columns):
        message = notice(
            "layout_outside",
            "layout: {where} ends at {last}, before a row or column that is named.",
            where=view.grid.where,
            last=Heading("", max(rows - 1, 0), max(columns - 1, 0)).address,
        )
        raise NoTable(message)
    above = range(layout.rows.start)[-TOP:]
    headings = tuple(_as_meant(view, layout, heading) for heading in layout.headings)
    block = Block(replace(layout, headings=headings), range(columns), above, above)
    block = block._replace(layout=_with_labels(view, block, is_given=True))
    return _with_dates_from_titles(view, block, [block])


def _as_meant(view: View, layout: Layout, heading: Heading) -> Heading:
    """Return a config's heading made exact: a title as its one cell, and whole dates as `date` by whatever name."""
    if heading.name == "title":
        for row, column in np.argwhere(view.cells[: layout.rows.start] != "")[:1].tolist():
            return Heading(heading.role, row, column)
    if heading.runs_across and len(filled := np.flatnonzero(view.texts(heading) != "").tolist()) == 1:
        return heading if list(layout.columns) == filled else heading._replace(column=filled[0])
    found = likely_role(view, heading, bare=True) if heading.is_date and heading.role != "year" else None
    if found and found.entries > 1 and (found.heading.role == "date") != (heading.role == "date"):
        return found.heading
    return heading


def _titles(view: View, block: Block, in_header: bool) -> list[Heading]:
    """Return the filled cells above a block: those outside its header, or else those in the header's corner."""
    columns = [at for at in block.region[:TOP] if not in_header or at not in block.layout.columns]
    rows = [row for row in block.above if (row in block.layout.heading_rows) == in_header]
    return [Heading("", row, at) for row in rows for at in columns if view.cells[row, at] != ""]


def _block_titles(view: View, blocks: list[Block]) -> tuple[Heading, ...]:
    """Return each block's nearest title, or else its header's corner, where these differ in more than a date."""
    for in_header in (False, True):
        for titles in zip(*(_titles(view, block, in_header)[::-1] for block in blocks), strict=False):
            if len({without_date(as_text(*view.texts(title))) for title in titles}) > 1:
                return titles
    return ()


def _with_dates_from_titles(view: View, block: Block, blocks: list[Block]) -> Layout:
    """Return a block's layout with the year, month or date that it lacks taken from a title, or a name."""
    layout = block.layout
    for role in view.lacking(layout):
        own, top = (sorted([*_titles(view, b, False), *_titles(view, b, True)]) for b in (block, blocks[0]))
        top += [Heading("", name="sheet")] * bool(view.grid.sheet)
        header = view.cells[layout.heading_rows][:, layout.columns].ravel()
        if blocks[1:] and role == "month" and any(dates_in_text(cell, role) for cell in header):
            break  # Its columns have months of their own, which no title overrules.
        # First each title of the block, then all those of the sheet, which must agree, and last the file's name.
        for titles in (*([title] for title in own[::-1] if blocks[1:]), top, [Heading("", name="file")]):
            says = {text: title for title in titles for text in dates_in_text(view.texts(title)[0], role)}
            found = {year_of(text) if role == "year" else text for text in says}
            if len(found) == 1 and 0 not in found:
                layout = layout.adding(says[max(says, key=len)]._replace(role=role))
            if role not in view.lacking(layout) or (found and titles is top):
                break
    if view.lacking(layout):
        raise no_dates(view, layout)
    return layout


def _with_labels(view: View, block: Block, is_given: bool) -> Layout:
    """Return a block's layout with its header and, unless the config gave it, with its columns of labels."""
    layout = block.layout
    if layout.is_turned:
        # Where the dates come again, a row above or below them may say for what.
        top = (
            block.above.start
            if repeats_dates(view, layout.dates_across, layout.columns)
            else layout.rows.start
        )
        left = range(block.region.start, layout.columns.start)[-TOP:]
        turned = Block(layout.turned(), range(top, layout.rows.stop), range(0), left)
        return _with_labels(view.turned, turned, is_given).turned()
    if not layout.dates_down:
        return layout
    body, key = view.cells[layout.rows.start : layout.rows.stop], layout.dates_down[-1].at
    sample = body[sample_positions(len(body), 40)]
    values = np.setdiff1d(layout.columns, layout.heading_columns).tolist()
    used = np.zeros(body.shape[1], bool)
    used[values] = [(sample[:, at] != "").any() or (body[:, at] != "").any() for at in values]
    if not layout.labels_across:
        for row in header_rows(view, block.header, key, used, layout.heading_rows):
            name = as_text(view.cells[row, key])
            has_name = (
                name and name not in DATE_PARTS and (view.is_turned or folded(name) in view.asked_labels)
            )
            layout = layout.adding(Heading(name if has_name else SERIES, row))
    for heading in layout.dates_across if not layout.labels_across else ():
        # In `Adult 2023` and `Child 2023`, the words beside the years name the series.
        years = view.texts(heading)[view.line(heading).valid]
        if (
            heading.role == "year"
            and len({without_date(as_text(cell)) for cell in years if not year_of(cell)}) > 1
        ):
            layout = layout.adding(Heading(SERIES, heading.at))
    if is_given:
        return layout

    region, count = block.region, len(layout.headings)
    names = dict(
        zip(region, joined_names(view.cells[layout.heading_rows][:, region], fill=False), strict=True)
    )
    values = [at for at in values if used[at] or (names[at] and not view.is_turned)]
    # Labels stand outside the block or before its first numbers. Text among the numbers stays a column like them.
    for at in [*(at for at in region if at not in layout.columns), *values[:-1]]:
        # A label with no heading is named alike in every block, so that they can be joined.
        unnamed = (
            f"label {len(layout.headings) - count + 1}"
            if view.is_turned
            else f"column {letter(at - region.start)}"
        )
        name = names[at].title() if names[at] in DATE_PARTS else names[at] or unnamed
        is_new = at not in layout.heading_columns and all(name != heading.role for heading in layout.headings)
        is_asked = folded(name) in view.asked_labels and at not in values
        is_label = is_new and (is_asked or kind_of_cells(sample[:, at]) == "labels")
        if at in values and (not is_label or names[at] in DATE_PARTS):
            break
        if is_label:
            layout, values = layout.adding(Heading(name, column=at)), values[at in values :]
    return replace(layout, columns=range(values[0], values[-1] + 1)) if values else layout
