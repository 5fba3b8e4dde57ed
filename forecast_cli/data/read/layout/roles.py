"""Which rows and columns hold the parts of the dates."""

import re
from collections import Counter
from collections.abc import Collection
from typing import NamedTuple

import numpy as np
import pandas as pd

from forecast_cli.data.read.cells import Cell, each, folded, letter, sample_positions, without_point
from forecast_cli.data.read.layout.date_parts import (
    DATE_HEADING,
    dates_in_text,
    minute_of,
    part_of,
    roles_named,
)
from forecast_cli.data.read.layout.form import Heading, finest_last
from forecast_cli.data.read.layout.lines import TOP, Sheet
from forecast_cli.data.read.layout.weekdays import days_named, weekdays_in
from forecast_cli.data.read.layout.years import spans_two_years, years_in
from forecast_cli.data.read.numbers import is_missing, is_number, number
from forecast_cli.data.read.spellings import is_bare_number, is_date, unit_spelt
from forecast_cli.data.read.words import ROMAN, is_summary
from forecast_cli.data.spacing import is_regular

_RUNS = (
    ("month", {1}, {12}),
    ("day", {1}, range(28, 32)),
    ("week", {1}, {52, 53}),
    ("hour", {0, 3, 4, 5, 6}, range(23, 30)),
    ("hour", {1}, {24}),
)
"""Bare numbers with no heading are a part of a date if they run from one of the first to one of the second."""
_FEWEST = {"quarter": 3, "month": 3, "week": 3, "day": 7}
"""Distinct cells, where no heading says what they are. Gates are called D1 and D2 too."""
HINT, SHAPE, WORDS = range(3)
"""How sure a guess is: the cells could be years, they run as dates do, or they or their heading say so."""


class Guess(NamedTuple):
    """The better of two is the greater."""

    confidence: int
    is_dense: bool
    """Whether little else stands between its entries."""
    entries: int
    is_headed: bool
    heading: Heading


class _Sample(NamedTuple):
    """Some of the filled cells of a row or column."""

    heading: Heading
    cells: np.ndarray
    distinct: np.ndarray
    numbers: set[Cell]
    named: list[str]
    """The roles that its heading names."""

    def as_role(self, role: str, entries: Collection[Cell], confidence: int) -> Guess | None:
        """None where other cells outweigh the `entries`."""
        own = {*entries}
        if not own or len(self.numbers - own) > len(own) * (0.25 if self.numbers & own else 2):
            return None
        at = np.flatnonzero(each(self.cells, own.__contains__))
        between = np.delete(self.cells, at)[at[0] : at[-1] + 1 - len(at)]
        is_dense = 2 * sum(not is_summary(folded(cell)) for cell in between) < len(at)
        found = Guess(confidence, is_dense, len(own), role in self.named, self.heading._replace(role=role))
        return found if is_dense or confidence == WORDS else None


def guess(
    sheet: Sheet,
    heading: Heading,
    bare: bool = False,
    taken: Collection[str] = (),
    skipped: Collection[int] = (),
) -> Guess | None:
    """The role of a row or column. `bare` lets numbers be whole dates.

    The `skipped` cells, and the words for the roles that are `taken`, belong to a title or to another line.
    """
    line, options = sheet.texts(heading), sheet.options
    words = [cell for cell in line[:TOP] if cell != "" and not is_bare_number(cell)]
    named = [role for cell in words for role in roles_named(cell) if role not in taken]
    is_chosen = options.date is not None and is_named(sheet, heading, options.date)
    few = [cell for cell in line[sample_positions(len(line), 20)] if cell != ""] or list(
        line[line != ""][:20]
    )
    if not (named or is_chosen or _may_be_headings(few, bare, options.date_format)):
        return None
    cells = line[[at for at in sample_positions(len(line)).tolist() if at not in skipped]]
    distinct = pd.unique(cells := cells[cells != ""])
    sample = _Sample(heading, cells, distinct, set(filter(is_number, distinct)), named)
    whole = [cell for cell in distinct if is_date(cell, options.date_format)]
    worded = [cell for cell in whole if not is_bare_number(cell)]
    is_headed = is_chosen or any(DATE_HEADING.fullmatch(folded(cell)) for cell in words)
    if options.date_format and whole:
        return _as_dates(sheet, sample, whole, is_headed or bool(worded))
    # Of the years 2010-11, 2011-12 and 2012-13, some pass for months.
    if len(worded) > 1 and all(map(spans_two_years, worded)):
        whole, worded = [], []
    if found := _by_spelling(sample, whole, worded):
        return found
    if len(worded) > 1:
        return sample.as_role("date", worded, WORDS)
    years = list(distinct[years_in(distinct, options.era, "year" in named) > 0])
    if worded and not (named or sample.numbers or years):
        return sample.as_role("date", worded, WORDS if is_chosen else HINT)
    if found := _by_heading(sample, whole, years):
        return found
    if (is_chosen or (bare and len(whole) > 1)) and (found := _as_dates(sheet, sample, whole, is_headed)):
        return found
    if years:
        steps = np.diff(np.unique(years_in(np.array(years, object), options.era)))
        are_many = len(steps) > 1 or (len(steps) == 1 and len(sample.numbers) <= 2 and len(cells) > 6)
        return sample.as_role("year", years, SHAPE if are_many and np.median(steps) == 1 else HINT)
    if heading.runs_down and "year" not in named and _numbers_labels(sheet, heading):
        return None
    if heading.runs_across and _run(sample) == [*range(1, 25)] and _are_places(sheet, heading):
        return None
    # Stations are numbered too, and their column says so.
    is_labelled = heading.runs_down and line[0] in words and not is_headed
    return _by_run(sample, is_labelled) or sample.as_role("date", worded, HINT)


def _as_dates(sheet: Sheet, sample: _Sample, whole: list[Cell], is_sure: bool) -> Guess | None:
    """Counts such as 45413 pass for dates, but make no regular series."""
    found = sample.as_role("date", whole, WORDS if is_sure else SHAPE)
    return found if found and (is_sure or is_regular(sheet.line(found.heading).parts["date"])) else None


def _numbers_labels(sheet: Sheet, heading: Heading) -> bool:
    """Whether a column only numbers the names beside it."""
    rows = sheet.cells[:TOP, heading.at : heading.at + 2]
    pairs = {tuple(row) for row in rows.tolist() if is_bare_number(row[0])}
    names = {pair[-1] for pair in pairs if not (is_missing(pair[-1]) or is_number(pair[-1]))}
    return len(names) == len(pairs) > 0


def _are_places(sheet: Sheet, heading: Heading) -> bool:
    """Whether numbered columns differ in size with no regard to their neighbours, as the hours of a day do not."""
    body = sheet.cells[heading.at + 1 : heading.at + TOP, each(sheet.texts(heading), is_number)]
    values = pd.DataFrame(each(body, number, float)).replace(np.inf, np.nan)
    sizes = values.median().dropna()
    return bool(len(sizes) > 2 and sizes.std() > 0.2 * sizes.mean() > 0 and sizes.rank().autocorr() < 0.4)


def _run(sample: _Sample) -> list[int]:
    return sorted({int(text) for text in map(without_point, sample.numbers) if text.isdecimal()})


def _by_spelling(sample: _Sample, whole: list[Cell], worded: list[Cell]) -> Guess | None:
    """Cells such as `Feb` and `9:00` say what they are."""
    dates = {*whole}
    others = [cell for cell in sample.distinct if cell not in dates]
    hours = [cell for cell in others if minute_of(cell) >= 0]
    if len(hours) > 2 and not sample.numbers & {*hours} and _are_hours(hours):
        return sample.as_role("hour", hours, WORDS)
    run = _run(sample) if sample.heading.runs_across and sample.numbers <= {*hours} else []
    if (
        len(run) > 7 and run[-1] > 900 and all(n % 5 == 0 for n in run) and _are_hours(hours)
    ):  # 0400, 0500, ...
        return sample.as_role("hour", hours, SHAPE)
    if len({*(weekdays := weekdays_in(sample.cells[:TOP])).tolist()} - {-1}) > 3:
        return sample.as_role("weekday", sample.cells[:TOP][weekdays >= 0], SHAPE)

    parts = [part for part in map(part_of, others[:TOP]) if part.unit and not part.year]
    units = Counter(part.unit for part in parts)
    months = [part_of(cell, "day").month for cell in worded[:3] if re.fullmatch(r"\D+\d\d", str(cell))]
    if len(months) == 3 and len({*months}) == 1:  # Jan-01, Jan-02 and Jan-03 are no years.
        units["day"] += len(worded)
    days = [part for part in parts if part.unit == "day"]
    if len(days) > 2 and all(part.month == part.number for part in days):  # 01 - January, 02 - February
        units["month"] = units.pop("day", 0)
    for role, count in units.most_common(1):
        entries = [cell for cell in sample.distinct if part_of(cell, role).unit == role]
        # 1-5 and 6-10 may be ages; days give themselves away by their number.
        fewest = 13 if all(re.fullmatch(r"[\d\W]+", folded(cell)) for cell in entries) else _FEWEST[role]
        if all(re.fullmatch(r"[kt]\d", folded(cell)) for cell in entries):  # So are terminals called.
            fewest = 4 if sample.heading.runs_across else 5
        is_all = role == "month" and 1 < count == len(sample.distinct)
        if (count >= fewest or is_all or role in sample.named) and count >= min(len(worded), TOP):
            return sample.as_role(role, entries, WORDS)
    # 2 to 12 are months after 2021年1月.
    firsts = whole if _run(sample) == [*range(2, 13)] else []
    firsts = [cell for cell in firsts if unit_spelt(folded(cell)) == "month"]
    return sample.as_role("month", [*sample.numbers, *firsts], WORDS) if firsts else None


def _by_heading(sample: _Sample, whole: list[Cell], years: list[Cell]) -> Guess | None:
    """Under `Month`, 2 is February."""
    for role in sample.named:
        if role == "hour":
            entries = [cell for cell in sample.distinct if minute_of(cell) >= 0]
        elif role == "minute":  # Those of a wait keep to no timetable.
            is_timetable = len(run := _run(sample)) > 1 and run == [*range(0, 60, run[1])]
            entries = [*sample.numbers] if is_timetable else []
        else:
            entries = [
                cell for cell in sample.distinct if part_of(cell, role).unit == role and cell not in whole
            ]
        if found := sample.as_role(role, years if role == "year" else entries, WORDS):
            return found
    return None


def _by_run(sample: _Sample, is_labelled: bool) -> Guess | None:
    run = _run(sample)
    for role, firsts, lasts in _RUNS:
        is_whole = run and run[0] in firsts and run[-1] in lasts and len(run) == run[-1] - run[0] + 1
        if is_whole and (not is_labelled or (role == "month" and len(sample.cells) < 24)):
            return sample.as_role(role, sample.numbers, SHAPE)
    numerals = {cell: ROMAN[folded(cell)] for cell in sample.distinct if folded(cell) in ROMAN}
    if len(numerals) in (4, 12) and max(numerals.values()) == len(numerals):
        return sample.as_role("month" if len(numerals) == 12 else "quarter", numerals, SHAPE)
    if "year" in sample.named and run and run[-1] < 100:  # Of an era, which applying it asks for.
        return sample.as_role("year", sample.numbers, WORDS)
    if sample.heading.runs_across:  # As in Visitors 2023, Visitors 2024.
        within = [cell for cell in sample.distinct if len(dates_in_text(cell, "year")) == 1]
        return sample.as_role("year", within, HINT) if len(within) > 1 else None
    return None


def _may_be_headings(cells: list[Cell], bare: bool, date_format: str | None) -> bool:
    """A quick look, which columns of counts fail."""
    numbers = set(filter(is_number, {*cells}))
    texts = [
        text
        for text in {*cells} - numbers
        if re.search(r"\d", str(text)) or part_of(text).unit or folded(text) in ROMAN
    ]
    if sum(any(days_named(text)) for text in {*cells} - numbers) > 3:
        return True
    parts = [n for n in map(number, numbers) if n % 1 == 0 and (0 <= n < 54 or 1900 <= n < 2643)]
    parts += [n for n in map(number, numbers) if 100 <= n < 1900 and n % 100 in (0, 15, 30, 45)]
    if 2 * len(texts) >= len(numbers) - len(parts) and (texts or parts):
        return True
    dates = [cell for cell in numbers if is_date(cell, date_format)] if bare or date_format else []
    return max(len(parts), len(dates)) > 0.7 * len(numbers)


def _are_hours(cells: list[Cell]) -> bool:
    """Age groups go by more than one, and 01-02 and 01-03 begin alike."""
    steps = np.diff([minute_of(cell) for cell in cells]) % 1440
    is_clock = all(re.search(r"[:时点時點시]|[ap]\.?m", folded(cell)) for cell in cells)
    return bool(
        (is_clock or len(cells) > 5) and np.ptp(steps) == 0 and 0 < steps[0] <= (480 if is_clock else 60)
    )


def is_named(sheet: Sheet, heading: Heading, name: str) -> bool:
    return name == f"column {letter(heading.at)}" or folded(name) in map(folded, sheet.texts(heading)[:TOP])


def guesses(sheet: Sheet, bare: bool) -> list[Guess]:
    """Lines of headings cross only where neither has an entry: what stands under `Jan` is a count."""
    cells, titles = sheet.cells, _title_rows(sheet.cells)
    everywhere = np.arange(cells.shape[1])
    down = [
        own for at in everywhere.tolist() if (own := guess(sheet, Heading("", column=at), bare, (), titles))
    ]
    down = [
        own
        for own in down
        if own.confidence
        or own.heading.role == "date"
        or _heads_numbers(sheet.turned, own.heading.turned(), [])
    ]
    top, corner = min(len(cells), TOP), []
    if (key := max(down, default=None)) and key.is_dense and key.confidence > HINT:
        corner, rows = [key.heading.at], np.flatnonzero(sheet.line(key.heading).valid[:top])
        others = np.delete(everywhere, key.heading.at)[sample_positions(len(everywhere) - 1, 20)]
        top = next((row for row in rows.tolist() if sheet.has_numbers(np.array([row]), others)[0]), top)
    taken = {own.heading.role for own in down if own.is_headed}
    if key and key.heading.role == "date" and key.entries > 1:
        taken |= {"year", "month", "day"}
    across: list[Guess] = []
    for row in range(top):
        if found := guess(sheet, Heading("", row), bare, taken, corner):
            across += [found] if _heads_numbers(sheet, found.heading, down) else []
        elif any(own.confidence for own in across) and sheet.has_numbers(np.array([row]), everywhere)[0]:
            break
    if (header := max(across, default=None)) and header.confidence and header.entries > 2:
        line = sheet.line(header.heading)
        crossed = [
            g for g in down if line.valid[g.heading.at] or (line.coarser[g.heading.at] and g.entries == 1)
        ]
        down = [own for own in down if own not in crossed]
        across = [own for own in across if own.confidence or own.heading.at <= header.heading.at]
        left = int(line.valid.argmax())
    else:
        left = key.heading.at if key else 0
    return [g for g in down if g.confidence or g.heading.at < left or g.heading.role == "date"] + across


def _heads_numbers(sheet: Sheet, heading: Heading, down: list[Guess]) -> bool:
    """Years or dates that stand over other headings are the titles of blocks."""
    dated = [own.heading.at for own in down if own.confidence == WORDS and own.entries > 2 and own.is_dense]
    columns = np.setdiff1d(np.flatnonzero(sheet.line(heading).valid), dated)
    rows = heading.at + 1 + sample_positions(len(sheet.cells) - heading.at - 1, 40)
    return any(sheet.has_numbers(rows, columns[[at]]).any() for at in sample_positions(len(columns), 40))


def _title_rows(cells: np.ndarray) -> set[int]:
    """Rows of one cell that stand above fuller rows, as titles do. Among dated rows, they only lack values."""
    rows = sample_positions(len(cells))
    own, below = ((cells[np.minimum(at, len(cells) - 1), :TOP] != "").sum(axis=1) for at in (rows, rows + 1))
    titles = rows[(own == 1) & (below > 1)]
    return {*titles.tolist()} if len(titles) > 1 else set()


def date_headings(sheet: Sheet, found: list[Guess]) -> list[Heading]:
    """The lines that date the numbers, each finer than the last. Titles may have to give the coarsest parts."""
    best: dict[str, Guess] = {}
    most = {
        role: max(g.entries for g in found if g.heading.role == role)
        for role in {g.heading.role for g in found}
    }
    wanted = sheet.options.date
    for own in sorted(
        found,
        key=lambda g: (
            -g.confidence,
            not g.is_dense,
            not g.is_headed and g.entries < 0.6 * most[g.heading.role],
        ),
    ):
        best.setdefault(own.heading.role, own)
    for own in reversed(found if wanted else []):
        if is_named(sheet, own.heading, str(wanted)):
            best[own.heading.role] = own._replace(entries=max(own.entries, 2))

    chosen: list[Heading] = []
    days = np.inf  # From one of their dates to the next.
    date = best.pop("date", None)
    if date and (
        date.entries > 1 or ("year" not in best and date.is_dense and repeats(sheet, [date.heading]))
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
    room = {"week": (365, 7), "month": (365, 28), "quarter": (365, 89), "day": (28, 1)}
    room |= {"weekday": (7, 1), "hour": (1, 0), "minute": (0, 0)}
    for role, (needed, left) in room.items():
        if (own := best.get(role)) is None or _is_asked_for(sheet, own, chosen):  # type: ignore[assignment]
            continue
        beside = [heading for heading in chosen if heading.runs_down == own.heading.runs_down]
        adds = not beside or repeats(sheet, beside) or (own.confidence == WORDS and not is_whole)
        fits = {
            "weekday": days == 7,
            "hour": (is_whole and own.confidence == WORDS) or days == 1 or not chosen,
            "minute": bool(chosen) and chosen[-1].role == "hour",
        }
        if not fits.get(role, True):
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
        best["year"].entries < 3 or not best["year"].confidence
    ):
        return []
    return finest_last(chosen)


def repeats(sheet: Sheet, headings: list[Heading], within: range | None = None) -> bool:
    """Whether the lines give several rows the same date, as they do where it is written once."""
    span = slice(within.start, within.stop) if within else slice(None)
    valid, texts = sheet.line(headings[-1]).valid[span], [sheet.texts(h)[span] for h in headings]
    is_sparse = 3 * np.sum(texts[-1][valid.argmax() :] == "") > len(valid)
    return bool(is_sparse or pd.DataFrame(dict(enumerate(own[valid] for own in texts))).duplicated().any())


def _is_asked_for(sheet: Sheet, own: Guess, chosen: list[Heading]) -> bool:
    """Beside other dates, a line stays as it is where the config names it, or one of its cells."""
    options, cells = sheet.options, sheet.texts(own.heading)
    if not chosen:
        return False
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
    elif own.heading.role in ("weekday", "hour") and own.heading.runs_across:
        is_all = getattr(options, "series", None) == "all" and not repeats(sheet, chosen)
        if is_all or names & {*map(folded, pd.unique(cells))}:
            return True
    valid = sheet.line(own.heading).valid
    above = [cell for cell in cells[: valid.argmax()] if cell != ""]
    is_label = own.heading.runs_down and sheet.asked & {*map(folded, above[-1:])}
    return bool(is_label or (names and names & {*map(folded, pd.unique(cells[valid]))}))
