"""The errors for a sheet in which no table is found."""

from forecast_cli.core.errors import InputError
from forecast_cli.core.notices import notice
from forecast_cli.core.text import _, listed
from forecast_cli.data.read.cells import UNSAVED, folded, line_name, no_column, shown, unsaved_formula
from forecast_cli.data.read.layout.form import Layout
from forecast_cli.data.read.layout.view import TOP, View
from forecast_cli.data.read.numbers import is_number


class NoTable(InputError):
    """A sheet has no dated numbers. Among several sheets, that is no fault."""


def no_dates(view: View, layout: Layout | None = None) -> NoTable:
    """Return the error for a sheet with no dates, or one whose `layout` lacks a part of them."""
    rows = [row[row != ""] for row in view.cells[:TOP] if (row != "").any()]
    beginning = " / ".join(listed((shown(cell, 20) for cell in row), 4) for row in rows[:3])
    if (is_unsaved := (view.cells == UNSAVED).any(axis=1)).any():
        cause = str(unsaved_formula(line_name(int(is_unsaved.argmax()))))
    elif layout:
        cause = _(
            "The headings give no {part}, nor does one title or the name of the sheet or file. Write it there.",
            part={"year": _("year"), "month": _("month"), "date": _("day")}[layout.lacking[0]],
        )
    elif date_format := view.options.date_format:
        cause = _("None fits `date_format` {date_format!r}.", date_format=date_format)
    else:
        cause = _("Dates need a year and two rows or more; `date_format` takes other spellings.")
    message = notice(
        "no_dates",
        "{where}: found no column of dates. It begins: {seen}. {cause} Or point at the numbers, and say what "
        "each column or row of headings holds (date, year, quarter, month, week, day, hour, time, or a name of "
        "your own), as in `layout: {layout}`.",
        where=view.grid.where,
        seen=beginning or _("empty"),
        cause=cause,
        layout=str(layout or '{cells: "C2:G25", headings: {A: Site, B: month, 1: year}}'),
    )
    return NoTable(message)


def no_values(where: str) -> NoTable:
    """Return the error for a sheet that has dates and nothing beside them."""
    return NoTable(
        notice(
            "no_values",
            "{where} has dates, but no values. If it has some, point at them with `layout`.",
            where=where,
        )
    )


def no_date_column(view: View, name: str) -> NoTable:
    """Return the error for a sheet in which the column that `date` names is missing, or holds no dates."""
    texts = [cell for cell in view.cells[:5, :400].flat if cell and not is_number(cell)]
    if folded(name) in map(folded, texts):
        return no_dates(view)
    return NoTable(*no_column(view.grid.where, name, "date", texts).args)
