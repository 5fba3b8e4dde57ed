"""The layout of a sheet: guessed, or the user's with what it leaves out."""

from dataclasses import replace

import numpy as np

from forecast_cli.core.errors import InputError
from forecast_cli.core.text import _, listed
from forecast_cli.data.layout_spec import LayoutSpec
from forecast_cli.data.read.cells import as_text, folded, letter, sample_positions, shown
from forecast_cli.data.read.layout.blocks import Block, blocks_in
from forecast_cli.data.read.layout.date_parts import dates_in_text, without_date
from forecast_cli.data.read.layout.form import BLOCK, DATE_PARTS, SERIES, Heading, Layout
from forecast_cli.data.read.layout.headers import header_rows, joined_names
from forecast_cli.data.read.layout.lines import TOP, Sheet
from forecast_cli.data.read.layout.roles import Guess, date_headings, guess, guesses, is_named, repeats
from forecast_cli.data.read.layout.undated import NoTable, no_column, no_table
from forecast_cli.data.read.layout.years import year_of
from forecast_cli.data.read.table import Column


def detect_layouts(sheet: Sheet) -> list[Layout]:
    """One for each block of numbers."""
    found = guesses(sheet, bare=False) if sheet.cells.size else []
    # Bare numbers are taken for whole dates only where nothing else is one.
    if sheet.cells.size and not any(own.heading.role == "date" and own.confidence for own in found):
        found = guesses(sheet, bare=True)
    dated = date_headings(sheet, found)
    if (name := sheet.options.date) and not any(is_named(sheet, heading, name) for heading in dated):
        raise no_column(sheet, name)
    if not (blocks := blocks_in(sheet, dated) if dated else []):
        raise no_table(sheet)
    if (
        not name
        and dated[0].role == "date"
        and all(h.runs_down for h in dated)
        and not blocks[-1].region.start
    ):
        _refuse_rivals(sheet, dated[0], found)
    blocks = [block._replace(layout=_with_labels(sheet, block, of_records=True)) for block in blocks]
    layouts = [_with_titles(sheet, block, blocks) for block in blocks]
    # A title that differs from block to block, or else the corner of their headers, is their label.
    above = [[_titles(sheet, block, in_header)[::-1] for block in blocks] for in_header in (False, True)]
    for titles in (titles for own in above for titles in zip(*own, strict=False)):
        if len({without_date(as_text(*sheet.texts(title))) for title in titles}) > 1:
            layouts = [
                _with_block_label(sheet, layout, title) for layout, title in zip(layouts, titles, strict=True)
            ]
            break
    asked = (sheet.asked & {"sheet", "file"}) and sheet.asked - {*map(folded, sheet.cells[:TOP].ravel())}
    return [own.adding(*(Heading(n, name=n) for n in ("sheet", "file") if n in asked)) for own in layouts]


def _with_block_label(sheet: Sheet, layout: Layout, title: Heading) -> Layout:
    """A title in the corner is not the name of the labels under it."""
    text = as_text(*sheet.texts(title))
    headings = (h._replace(role=SERIES) if h.role == text and not h.is_date else h for h in layout.headings)
    return replace(layout, headings=(*headings, title._replace(role=BLOCK)))


def given_layout(sheet: Sheet, spec: LayoutSpec) -> Layout:
    layout, (rows, columns) = Layout.of(spec, sheet.cells.shape), sheet.cells.shape
    outside = any((h.row or 0) >= rows or (h.column or 0) >= columns for h in layout.headings)
    if outside or not (layout.rows and layout.columns):
        last = Heading("", max(rows - 1, 0), max(columns - 1, 0)).address
        raise NoTable(
            _(
                "layout: {where} ends at {last}, before a row or column that is named.",
                where=sheet.grid.where,
                last=last,
            )
        )

    def exact(heading: Heading) -> Heading:
        if heading.name == "title":
            for row, column in np.argwhere(sheet.cells[: layout.rows.start] != "")[:1].tolist():
                return Heading(heading.role, row, column)
        if heading.runs_across and len(filled := np.flatnonzero(sheet.texts(heading) != "")) == 1:
            is_title = list(layout.columns) != filled.tolist()
            return heading._replace(column=int(filled[0])) if is_title else heading
        # Whole dates are read as such, whichever part they were called, and the other way round.
        found = guess(sheet, heading, bare=True) if heading.is_date and heading.role != "year" else None
        is_other = found and found.entries > 1 and (found.heading.role == "date") != (heading.role == "date")
        return found.heading if found and is_other else heading

    above = range(layout.rows.start)[-TOP:]
    block = Block(replace(layout, headings=(*map(exact, layout.headings),)), range(columns), above, above)
    block = block._replace(layout=_with_labels(sheet, block, of_records=False))
    return _with_titles(sheet, block, [block])


def _refuse_rivals(sheet: Sheet, key: Heading, found: list[Guess]) -> None:
    confidence = next(own.confidence for own in found if own.heading == key)
    found = [own for own in found if own.heading.role == "date" and own.confidence >= confidence]
    columns = {own.heading: own.entries for own in found if own.heading.runs_down}
    dates = {heading: sheet.line(heading).parts["date"][sheet.line(heading).valid] for heading in columns}
    # A column of weeks beside the days only repeats them. Dates that never repeat are another table's.
    rivals = [
        heading
        for heading, own in dates.items()
        if columns[heading] > max(0.6 * columns[key], 1) or 2 < len(np.unique(own)) == len(own)
        if not np.array_equal(own, dates[key])
    ]
    if rivals:
        names = [sheet.name_of(heading) for heading in (key, *rivals)]
        names = names if len({*names}) == len(names) else [f"column {letter(h.at)}" for h in (key, *rivals)]
        raise InputError(
            _(
                "{where} has dates in several columns: {names}. Set `date` to one of them.",
                where=sheet.grid.where,
                names=listed(map(shown, names)),
            )
        )


def _titles(sheet: Sheet, block: Block, in_header: bool) -> list[Heading]:
    """The cells above a block. In its header, those are the ones that stand over its headings."""
    header = {heading.at for heading in block.layout.headings if heading.runs_across}
    columns = [at for at in block.region[:TOP] if not in_header or at not in block.layout.columns]
    rows = [row for row in block.above if (row in header) == in_header]
    return [Heading("", row, at) for row in rows for at in columns if sheet.cells[row, at] != ""]


def _with_titles(sheet: Sheet, block: Block, blocks: list[Block]) -> Layout:
    """A missing part comes from a block's nearest title, or all the sheet's and its name, or the file's name."""
    layout = block.layout
    for role in sheet.lacking(layout):
        own, top = (sorted([*_titles(sheet, b, False), *_titles(sheet, b, True)]) for b in (block, blocks[0]))
        top += [Heading("", name="sheet")] * (len(sheet.grid.names) > 1)
        header = sheet.cells[[h.at for h in layout.headings if h.runs_across]][:, layout.columns]
        if len(blocks) > 1 and role == "month" and any(dates_in_text(cell, role) for cell in header.ravel()):
            break  # Its columns have months of their own, which no title overrules.
        for sources in (
            *([title] for title in own[::-1] if len(blocks) > 1),
            top,
            [Heading("", name="file")],
        ):
            says = {
                text: source for source in sources for text in dates_in_text(sheet.texts(source)[0], role)
            }
            found = {year_of(text) if role == "year" else text for text in says}
            if len(found) == 1 and 0 not in found:
                layout = layout.adding(says[max(says, key=len)]._replace(role=role))
            if role not in sheet.lacking(layout) or (found and sources is top):
                break
    if lacking := sheet.lacking(layout):
        raise no_table(sheet, lacking[0], layout)
    return layout


def _with_labels(sheet: Sheet, block: Block, of_records: bool) -> Layout:
    """With the header that tells its series apart and, if wanted, the labels of its records."""
    layout, region, above = block.layout, block.region, block.header
    if layout.dates_across and not layout.dates_down:
        # Where the dates come again, a row above or below them may say for what.
        top = block.above.start if repeats(sheet, layout.dates_across, layout.columns) else layout.rows.start
        left = range(region.start, layout.columns.start)[-TOP:]
        turned = Block(layout.turned(), range(top, layout.rows.stop), range(0), left)
        return _with_labels(sheet.turned, turned, of_records).turned()
    if not layout.dates_down:
        return layout
    body, asked = sheet.cells[layout.rows.start : layout.rows.stop], sheet.asked
    sample = body[sample_positions(len(body), 40)]
    values = [at for at in layout.columns if at not in {h.at for h in layout.headings if h.runs_down}]
    used = np.zeros(body.shape[1], bool)
    used[values] = [(sample[:, at] != "").any() or (body[:, at] != "").any() for at in values]
    if not any(heading.runs_across and not heading.is_date for heading in layout.headings):
        for row in header_rows(sheet, layout, above, used):
            name = as_text(sheet.cells[row, layout.dates_down[-1].at])
            has_name = name and name not in DATE_PARTS and (sheet.is_turned or folded(name) in asked)
            layout = layout.adding(Heading(name if has_name else SERIES, row))
    if not of_records:
        return layout

    header = sheet.cells[sorted(heading.at for heading in layout.headings if heading.runs_across)]
    names = dict(zip(region, joined_names(header[:, region], fill=False), strict=True))
    values = [at for at in values if used[at] or (names[at] and not sheet.is_turned)]
    count = len(layout.headings)
    # Text among the numbers stays a column like them.
    for at in [*(at for at in region if at not in layout.columns), *values[:-1]]:
        # The same in every block, so that they can be joined.
        unnamed = (
            f"label {len(layout.headings) - count + 1}"
            if sheet.is_turned
            else f"column {letter(at - region.start)}"
        )
        name = names[at].title() if names[at] in DATE_PARTS else names[at] or unnamed
        is_new = not any(name == h.role or (h.runs_down and h.at == at) for h in layout.headings)
        is_label = Column(sample[:, at], at).holds == "labels" or (folded(name) in asked and at not in values)
        if at in values and not (is_label and is_new and names[at] not in DATE_PARTS):
            break
        if is_label and is_new:
            layout, values = layout.adding(Heading(name, column=at)), values[at in values :]
    return replace(layout, columns=range(values[0], values[-1] + 1)) if values else layout
