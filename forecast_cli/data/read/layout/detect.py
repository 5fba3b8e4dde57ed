"""The layout of a sheet: guessed, or the user's with what it leaves out."""

from dataclasses import replace

import numpy as np

from forecast_cli.core.text import _, listed
from forecast_cli.data.errors import NeedsKeys
from forecast_cli.data.layout_spec import LayoutSpec
from forecast_cli.data.read.cells import as_text, folded, letter, shown, spread
from forecast_cli.data.read.layout.blocks import Block, blocks_in
from forecast_cli.data.read.layout.date_parts import in_title, without_date
from forecast_cli.data.read.layout.form import BLOCK, DATE_PARTS, SERIES, Heading, Layout
from forecast_cli.data.read.layout.headers import header_rows, joined_names
from forecast_cli.data.read.layout.lines import TOP, Sheet
from forecast_cli.data.read.layout.roles import Guess, date_headings, guess, guesses, is_named
from forecast_cli.data.read.layout.undated import NoTable, no_column, no_table
from forecast_cli.data.read.layout.years import year_of
from forecast_cli.data.read.table import Column


def detected(sheet: Sheet) -> list[Layout]:
    """One for each block of numbers."""
    found = guesses(sheet, bare=False) if sheet.cells.size else []
    # Bare numbers are taken for whole dates only where nothing else is one.
    if sheet.cells.size and not any(own.heading.role == "date" and own.sureness for own in found):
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
    blocks = [block._replace(layout=_named(sheet, block, with_labels=True)) for block in blocks]
    layouts = [_with_titles(sheet, block, blocks) for block in blocks]
    # A title that differs from block to block, or else the corner of their headers, is their label.
    for in_header in (False, True) if len(blocks) > 1 else ():
        titles = [title for block in blocks for title in _titles(sheet, block, in_header)[-1:]]
        if len(titles) == len(blocks) and len({without_date(as_text(*sheet.texts(t))) for t in titles}) > 1:
            layouts = [_titled(sheet, layout, title) for layout, title in zip(layouts, titles, strict=True)]
            break
    asked = (sheet.asked & {"sheet", "file"}) and sheet.asked - {*map(folded, sheet.cells[:TOP].ravel())}
    return [own.adding(*(Heading(n, name=n) for n in ("sheet", "file") if n in asked)) for own in layouts]


def _titled(sheet: Sheet, layout: Layout, title: Heading) -> Layout:
    """A title in the corner is not the name of the labels under it."""
    text = as_text(*sheet.texts(title))
    headings = (h._replace(role=SERIES) if h.role == text else h for h in layout.headings)
    return replace(layout, headings=(*headings, title._replace(role=BLOCK)))


def given(sheet: Sheet, spec: LayoutSpec) -> Layout:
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
        if heading.name == "title" or heading.runs_across:
            within = range(layout.rows.start) if heading.name else range(heading.at, heading.at + 1)
            cells = np.argwhere(sheet.cells[within.start : within.stop] != "").tolist()
            if cells and (heading.name or len(cells) == 1):  # A row with one cell is a title.
                return (
                    Heading(heading.role, within[cells[0][0]], cells[0][1])
                    if cells[0][1] not in layout.columns or len(layout.columns) > 1 or heading.name
                    else heading
                )
        # Whole dates are read as such, whichever part they were called, and the other way round.
        found = guess(sheet, heading, bare=True) if heading.is_date and heading.role != "year" else None
        is_other = found and found.entries > 1 and (found.heading.role == "date") != (heading.role == "date")
        return found.heading if found and is_other else heading

    above = range(layout.rows.start)[-TOP:]
    block = Block(replace(layout, headings=(*map(exact, layout.headings),)), range(columns), above, above)
    block = block._replace(layout=_named(sheet, block, with_labels=False))
    return _with_titles(sheet, block, [block])


def _refuse_rivals(sheet: Sheet, key: Heading, found: list[Guess]) -> None:
    sureness = next(own.sureness for own in found if own.heading == key)
    found = [own for own in found if own.heading.role == "date" and own.sureness >= sureness]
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
        raise NeedsKeys(
            _(
                "{where} has dates in several columns: {names}. Set `date` to one of them.",
                where=sheet.grid.where,
                names=listed(map(shown, names)),
            ),
            keys=["date"],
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
        for sources in (
            *([title] for title in own[::-1] if len(blocks) > 1),
            top,
            [Heading("", name="file")],
        ):
            says = {text: source for source in sources for text in in_title(sheet.texts(source)[0], role)}
            found = {year_of(text) if role == "year" else text for text in says}
            if len(found) == 1 and 0 not in found:
                layout = layout.adding(says[max(says, key=len)]._replace(role=role))
            if role not in sheet.lacking(layout) or (found and sources is top):
                break
    if lacking := sheet.lacking(layout):
        raise no_table(sheet, lacking[0], layout)
    return layout


def _named(sheet: Sheet, block: Block, with_labels: bool) -> Layout:
    """With the header that tells its series apart and, if wanted, the labels of its records."""
    layout, region, above = block.layout, block.region, block.header
    if layout.dates_across and not layout.dates_down:
        turned = Block(
            layout.turned(), layout.rows, range(0), range(region.start, layout.columns.start)[-TOP:]
        )
        return _named(sheet.turned, turned, with_labels).turned()
    if not layout.dates_down:
        return layout
    body, asked = sheet.cells[layout.rows.start : layout.rows.stop], sheet.asked
    sample = body[spread(len(body), 40)]
    values = [at for at in layout.columns if at not in {h.at for h in layout.headings if h.runs_down}]
    used = np.zeros(body.shape[1], bool)
    used[values] = [(sample[:, at] != "").any() or (body[:, at] != "").any() for at in values]
    if not any(heading.runs_across and not heading.is_date for heading in layout.headings):
        for row in header_rows(sheet, layout, above, used):
            name = as_text(sheet.cells[row, layout.dates_down[-1].at]) if sheet.is_turned else ""
            layout = layout.adding(Heading(name if name and name not in DATE_PARTS else SERIES, row))
    if not with_labels:
        return layout

    header = sheet.cells[sorted(heading.at for heading in layout.headings if heading.runs_across)]
    names = joined_names(header, fill=False)
    values = [at for at in values if used[at] or (names[at] and not sheet.is_turned)]
    # Text among the numbers stays a column like them.
    for at in [*(at for at in region if at not in layout.columns), *values[:-1]]:
        name = names[at] if names[at] and names[at] not in DATE_PARTS else f"column {letter(at)}"
        is_new = not any(name == h.role or (h.runs_down and h.at == at) for h in layout.headings)
        is_label = Column(sample[:, at], at).holds == "labels" or (folded(name) in asked and at not in values)
        if at in values and not (is_label and is_new and names[at] not in DATE_PARTS):
            break
        if is_label and is_new:
            layout, values = layout.adding(Heading(name, column=at)), values[at in values :]
    return replace(layout, columns=range(values[0], values[-1] + 1)) if values else layout
