"""Which rows and columns hold the parts of the dates."""

import re
from collections import Counter
from collections.abc import Collection
from typing import NamedTuple

import numpy as np
import pandas as pd

from forecast_cli.data.read.cells import Cell, each, folded, letter, spread, without_point
from forecast_cli.data.read.layout.date_parts import DATE_HEADING, in_title, minute_of, piece_of, roles_named
from forecast_cli.data.read.layout.form import Heading, finest_last
from forecast_cli.data.read.layout.lines import TOP, Sheet
from forecast_cli.data.read.layout.years import spans_two_years, year_of, years_in
from forecast_cli.data.read.numbers import is_number
from forecast_cli.data.read.spellings import is_bare_number, is_date, unit_spelt
from forecast_cli.data.read.words import is_summary
from forecast_cli.data.spacing import is_regular

_RUNS = {"month": (1, 12, 12), "day": (1, 28, 31), "hour": (0, 23, 23)}
"""Bare numbers with no heading are a part of a date if they run from the first to between the other two."""
_FEWEST = {"quarter": 3, "month": 3, "week": 3, "day": 7}
"""Distinct cells, where no heading says what they are. Gates are called D1 and D2 too."""
HINT, SHAPE, WORDS = range(3)
"""How sure a guess is: the cells could be years, they run as dates do, or they or their heading say so."""


class Guess(NamedTuple):
    """The better of two is the greater."""

    sureness: int
    is_dense: bool
    """Whether little else stands between its entries."""
    entries: int
    is_headed: bool
    heading: Heading


def guess(
    sheet: Sheet, heading: Heading, bare: bool = False, taken: Collection[str] = (), corner: int | None = None
) -> Guess | None:
    """The role of a row or column. `bare` lets numbers be whole dates.

    The cell at `corner`, and the words for the roles that are `taken`, belong to a line that crosses it.
    """
    line, options = sheet.texts(heading), sheet.options
    top = [cell for cell in line[:TOP] if cell != "" and not is_bare_number(cell)]
    named = [role for cell in top for role in roles_named(cell) if role not in taken]
    is_chosen = options.date is not None and is_named(sheet, heading, options.date)
    few = [cell for cell in line[spread(len(line), 20)] if cell != ""] or list(line[line != ""][:20])
    if not (named or is_chosen or any(_may_be_part(cell, bare, options.date_format) for cell in few)):
        return None
    cells = line[[at for at in spread(len(line)).tolist() if at != corner]]
    cells = cells[cells != ""]
    distinct = pd.unique(cells)
    numbers = set(filter(is_number, distinct))

    def as_role(role: str, entries: list[Cell], sureness: int) -> Guess | None:
        if not entries or len(numbers - {*entries}) > len(entries) * (0.25 if numbers & {*entries} else 2):
            return None
        at = np.flatnonzero(each(cells, {*entries}.__contains__))
        others = sum(
            not is_summary(folded(cell)) for cell in np.delete(cells, at)[at[0] : at[-1] + 1 - len(at)]
        )
        found = Guess(
            sureness, 2 * others < len(at), len(entries), role in named, heading._replace(role=role)
        )
        return found if found.is_dense or sureness == WORDS else None

    whole = [cell for cell in distinct if is_date(cell, options.date_format)]
    worded = [cell for cell in whole if not is_bare_number(cell)]
    if options.date_format and whole:
        return as_role("date", whole, WORDS)
    years = list(distinct[years_in(distinct, options.era, "year" in named) > 0])
    hours = [cell for cell in distinct if minute_of(cell) >= 0]
    if len(hours) > 2 and not numbers & {*hours} and _are_hours(hours):
        return as_role("hour", hours, WORDS)
    # Of the years 2010-11, 2011-12 and 2012-13, some pass for months.
    if len(worded) > 1 and all(map(spans_two_years, worded)):
        whole, worded = [], []
    units = Counter(piece.unit for piece in map(piece_of, distinct) if piece.unit and not piece.year)
    months = [piece_of(cell, "day").month for cell in worded[:3] if re.fullmatch(r"\D+\d\d", str(cell))]
    if len(months) == 3 and len({*months}) == 1:  # Jan-01, Jan-02 and Jan-03 are no years.
        units["day"] += len(worded)
    for role, count in units.most_common(1):
        entries = [cell for cell in distinct if piece_of(cell, role).unit == role]
        # 1-5 and 6-10 may be ages; days give themselves away by their number.
        fewest = 13 if all(re.fullmatch(r"[\d\W]+", folded(cell)) for cell in entries) else _FEWEST[role]
        if count >= fewest or (role in named and count >= len(worded)):
            return as_role(role, entries, WORDS)

    run = sorted({int(text) for text in map(without_point, numbers) if text.isdecimal()})
    if run == [*range(2, 13)] and (firsts := [cell for cell in whole if unit_spelt(folded(cell)) == "month"]):
        return as_role("month", [*numbers, *firsts], WORDS)  # 2 to 12 after 2021年1月
    if len(worded) > 1 or (worded and not (named or run or years)):
        return as_role("date", worded, WORDS if len(worded) > 1 or is_chosen else HINT)
    for role in named:
        pieces = [cell for cell in distinct if piece_of(cell, role).unit == role and cell not in whole]
        if found := as_role(role, {"year": years, "hour": hours}.get(role, pieces), WORDS):
            return found
    is_headed = is_chosen or any(DATE_HEADING.fullmatch(folded(cell)) for cell in top)
    if (
        whole
        and (is_chosen or (bare and len(whole) > 1))
        and (found := as_role("date", whole, SHAPE + is_headed))
    ):
        return found if is_headed or is_regular(sheet.line(found.heading).parts["date"]) else None
    if years:
        steps = np.diff(np.unique(years_in(np.array(years, object), options.era)))
        return as_role("year", years, SHAPE if len(steps) > 1 and np.median(steps) == 1 else HINT)
    for role, (first, least, most) in _RUNS.items():
        # Stations are numbered too, and their column says so.
        is_free = (
            role == "month"
            or heading.runs_across
            or not any(folded(cell) for cell in line[:1] if cell in top)
        )
        if is_free and run and least <= run[-1] <= most and run == [*range(first, run[-1] + 1)]:
            return as_role(role, list(numbers), SHAPE)
    if "year" in named and run and run[-1] < 100:  # Of an era, which applying it asks for.
        return as_role("year", list(numbers), WORDS)
    if (
        len(within := [cell for cell in distinct if len(in_title(cell, "year")) == 1]) > 1
        and heading.runs_across
    ):
        return as_role("year", within, HINT)
    return as_role("date", worded, HINT)


def _may_be_part(cell: Cell, bare: bool, date_format: str | None) -> bool:
    """A quick look, which most columns of counts fail."""
    if not is_bare_number(cell):
        return bool(piece_of(cell).unit or (not is_number(cell) and re.search(r"\d", str(cell))))
    if (bare or date_format) and is_date(cell, date_format):
        return True
    return without_point(cell) in ("1", "2") or (len(without_point(cell)) == 4 and bool(year_of(cell)))


def _are_hours(cells: list[Cell]) -> bool:
    """Age groups go by more than one, and 01-02 and 01-03 begin alike."""
    steps = np.diff([minute_of(cell) for cell in cells]) % 1440
    is_clock = all(re.search(r"[:时点時點시]|[ap]\.?m", folded(cell)) for cell in cells)
    return bool((is_clock or len(cells) > 5) and np.ptp(steps) == 0 and 0 < steps[0] <= 60)


def is_named(sheet: Sheet, heading: Heading, name: str) -> bool:
    return name == f"column {letter(heading.at)}" or folded(name) in map(folded, sheet.texts(heading)[:TOP])


def guesses(sheet: Sheet, bare: bool) -> list[Guess]:
    """Lines of headings cross only where neither has an entry: what stands under `Jan` is a count."""
    cells = sheet.cells
    everywhere = np.arange(cells.shape[1])
    down = list(filter(None, (guess(sheet, Heading("", column=at), bare) for at in range(cells.shape[1]))))
    top, corner = min(len(cells), TOP), None
    if (key := max(down, default=None)) and key.is_dense and key.sureness > HINT:
        corner, rows = key.heading.at, np.flatnonzero(sheet.line(key.heading).valid[:top])
        others = np.delete(everywhere, key.heading.at)[spread(len(everywhere) - 1, 20)]
        top = next((row for row in rows.tolist() if sheet.has_numbers(np.array([row]), others)[0]), top)
    taken = {own.heading.role for own in down if own.is_headed}
    if key and key.heading.role == "date" and key.entries > 1:
        taken |= {"year", "month", "day"}
    across: list[Guess] = []
    for row in range(top):
        if found := guess(sheet, Heading("", row), bare, taken, corner):
            across.append(found)
        elif any(each.sureness for each in across) and sheet.has_numbers(np.array([row]), everywhere)[0]:
            break
    if (header := max(across, default=None)) and header.sureness and header.entries > 2:
        line = sheet.line(header.heading)
        entries = line.valid
        down = [
            g for g in down if not (entries[g.heading.at] or (line.coarser[g.heading.at] and g.entries == 1))
        ]
        across = [each for each in across if each.sureness or each.heading.at <= header.heading.at]
        left = int(entries.argmax())
    else:
        left = key.heading.at if key else 0
    return [
        each for each in down if each.sureness or each.heading.at < left or each.heading.role == "date"
    ] + across


def date_headings(sheet: Sheet, found: list[Guess]) -> list[Heading]:
    """The lines that date the numbers, each finer than the last. Titles may have to give the coarsest parts."""
    best: dict[str, Guess] = {}
    most = {
        role: max(g.entries for g in found if g.heading.role == role)
        for role in {g.heading.role for g in found}
    }
    wanted = sheet.options.date
    for own in sorted(
        found, key=lambda g: (-g.sureness, not g.is_dense, g.entries < 0.6 * most[g.heading.role])
    ):
        best.setdefault(own.heading.role, own)
    for own in reversed(found if wanted else []):
        if is_named(sheet, own.heading, str(wanted)):
            best[own.heading.role] = own._replace(entries=max(own.entries, 2))

    chosen: list[Heading] = []
    days = np.inf  # From one of their dates to the next.
    date = best.pop("date", None)
    if date and (
        date.entries > 1 or ("year" not in best and date.is_dense and _repeat(sheet, [date.heading]))
    ):
        dates = np.unique(sheet.line(date.heading).parts["date"])
        dates, chosen = dates[~np.isnat(dates)], [date.heading]
        days = np.min(np.diff(dates) / np.timedelta64(1, "D"), initial=np.inf)
        days = days if (dates == dates.astype("datetime64[D]")).all() else 0
    elif "year" in best:
        chosen = [best["year"].heading]
    if "day" in best or ("month" in best and "week" in best and best["week"].entries < 7):
        best.pop("week", None)
    is_whole = bool(chosen) and chosen[0].role == "date"
    # The days that the lines so far must leave for each role, and those that it leaves.
    room = {"week": (365, 7), "month": (365, 28), "quarter": (365, 89), "day": (28, 1), "hour": (1, 0)}
    for role, (needed, left) in room.items():
        if (own := best.get(role)) is None or _is_asked_for(sheet, own, chosen):  # type: ignore[assignment]
            continue
        beside = [heading for heading in chosen if heading.runs_down == own.heading.runs_down]
        adds = not beside or _repeat(sheet, beside) or (own.sureness == WORDS and not is_whole)
        if role == "hour" and not (is_whole or days == 1 or not chosen):
            continue
        if adds and days >= (min(needed, own.entries) if role == "day" else needed):
            chosen, days = [*chosen, own.heading], left
        elif own.is_headed and role == "quarter" and not is_whole:
            chosen.append(own.heading)  # It adds nothing to the months, and is no series.
    if is_whole and not wanted and any(heading.role == "day" for heading in chosen):
        # A row of days runs from its first date, whichever column that is in.
        rivals = [own.heading for own in found if own.heading.role == "date" and own.entries >= most["date"]]
        chosen[0] = min(rivals, key=lambda heading: np.nanmin(sheet.line(heading).parts["date"]))
    if [heading.role for heading in chosen] == ["year"] and (
        best["year"].entries < 3 or not best["year"].sureness
    ):
        return []
    return finest_last(chosen)


def _repeat(sheet: Sheet, headings: list[Heading]) -> bool:
    """Whether the lines give several rows the same date, as they do where it is written once."""
    valid = sheet.line(headings[-1]).valid
    is_sparse = 3 * np.sum(sheet.texts(headings[-1])[valid.argmax() :] == "") > len(valid)
    return bool(is_sparse or pd.DataFrame({h: sheet.texts(h)[valid] for h in headings}).duplicated().any())


def _is_asked_for(sheet: Sheet, own: Guess, chosen: list[Heading]) -> bool:
    """Beside other dates, a line stays as it is where the config names it, or one of its cells."""
    options, cells = sheet.options, sheet.texts(own.heading)
    if not chosen:
        return False
    labels = sheet.asked
    names = {*map(folded, options.column_names())} - {
        *map(folded, options.where),
        folded(str(getattr(options, "series", ""))),
    }
    beside = [heading for heading in chosen if heading.runs_down == own.heading.runs_down]
    if own.heading.role == "hour" and beside:
        # Where some rows have no time, or only its cells tell it, a sum is by the day.
        others = cells[sheet.line(beside[-1]).valid & ~sheet.line(own.heading).valid]
        if (options.aggregate and not own.is_headed) or not all(
            map(is_summary, map(folded, pd.unique(others)))
        ):
            return chosen[0].role == "date"
    elif own.heading.role == "hour":
        is_all = (
            getattr(options, "series", None) == "all"
            and own.heading.runs_across
            and not _repeat(sheet, chosen)
        )
        if is_all or names & {*map(folded, pd.unique(cells))}:
            return True
    is_label = own.heading.runs_down and labels & {*map(folded, cells[:TOP])}
    return bool(
        is_label or (names and names & {*map(folded, pd.unique(cells[sheet.line(own.heading).valid]))})
    )
