"""Which part of a date one row or column holds, if any: by its spelling, its heading, or how its numbers run."""

import re
from collections import Counter
from collections.abc import Collection
from typing import NamedTuple

import numpy as np
import pandas as pd

from forecast_cli.data.read.cells import (
    Cell,
    as_text,
    folded,
    letter,
    map_distinct,
    sample_positions,
    without_point,
)
from forecast_cli.data.read.layout.date_parts import dates_in_text, minute_of, part_of
from forecast_cli.data.read.layout.form import Heading
from forecast_cli.data.read.layout.view import TOP, View
from forecast_cli.data.read.layout.weekdays import weekdays_in
from forecast_cli.data.read.layout.years import spans_two_years, years_in
from forecast_cli.data.read.numbers import is_missing, is_number, number
from forecast_cli.data.read.spellings import is_bare_number, is_date, unit_spelt
from forecast_cli.data.read.words import ROMAN, is_date_heading, is_summary, parts_named
from forecast_cli.data.spacing import is_regular

_RUNS = (
    ("month", {1}, {12}),
    ("day", {1}, range(28, 32)),
    ("week", {1}, {52, 53}),
    ("hour", {0, 3, 4, 5, 6}, range(23, 30)),
    ("hour", {1}, {24}),
)
"""Bare numbers with no heading are a part of a date if they run from one of the first to one of the second."""
_SMALL_OR_YEAR = re.compile(r"([0-5]?\d|(19|2[0-6])\d\d|\d\d?(00|15|30|45))(\.0)?")
"""Numbers that may be a part of a date: a week or less, a year, or a time such as 0430."""
HINT, SHAPE, WORDS = range(3)
"""How sure a role is: the cells could be years, they run as dates do, or they or their heading say so."""


class Candidate(NamedTuple):
    """A role that a row or column may have. The fields are in order of priority, so `max` picks the best."""

    confidence: int
    is_dense: bool
    """Whether little else stands between its entries."""
    entries: int
    """How many distinct cells have the role."""
    is_headed: bool
    heading: Heading


class _Sample(NamedTuple):
    """Some of the filled cells of a row or column."""

    heading: Heading
    cells: np.ndarray
    distinct: np.ndarray
    numbers: set[Cell]
    run: list[int]
    """Its distinct whole numbers, sorted."""
    named: list[str]
    """The roles that its heading names."""

    def as_role(self, role: str, entries: Collection[Cell], confidence: int) -> Candidate | None:
        """Return the candidate whose `entries` have this role, or None where the other cells outweigh them."""
        own = {*entries}
        if not own or len(self.numbers - own) > len(own) * (0.25 if self.numbers & own else 2):
            return None
        at = np.flatnonzero(map_distinct(self.cells, own.__contains__))
        between = [cell for cell in self.cells[at[0] : at[-1]] if cell not in own and not is_summary(cell)]
        is_dense = 2 * len(between) < len(at)
        found = Candidate(
            confidence, is_dense, len(own), role in self.named, self.heading._replace(role=role)
        )
        return found if is_dense or confidence == WORDS else None

    def cells_as(self, unit: str) -> list[Cell]:
        """Return the distinct cells that can be read as a quarter, month, week or day, whichever `unit` is."""
        return [cell for cell in self.distinct if part_of(cell, unit).unit == unit]


def is_chosen_as_date(view: View, heading: Heading) -> bool:
    """Return whether this is the row or column that the config names under `date`."""
    name = view.options.date
    names = map(folded, [f"column {letter(heading.at)}", *view.texts(heading)[:TOP]])
    return name is not None and folded(name) in names


def likely_role(
    view: View,
    heading: Heading,
    bare: bool = False,
    taken: Collection[str] = (),
    skipped: Collection[int] = (),
) -> Candidate | None:
    """Return the part of a date that a row or column most likely holds, or None.

    `bare` lets numbers such as 45413 be whole dates. The `skipped` cells, and words for the roles that are `taken`,
    belong to a title or to another line.
    """
    line, options = view.texts(heading), view.options
    words = [cell for cell in line[:TOP] if cell != "" and not is_bare_number(cell)]
    named = [role for cell in words for role in parts_named(cell) if role not in taken]
    is_chosen = is_chosen_as_date(view, heading)
    if not (named or is_chosen or _may_hold_dates(line, bare, options.date_format)):
        return None
    cells = line[[at for at in sample_positions(len(line)).tolist() if at not in skipped]]
    distinct = pd.unique(cells := cells[cells != ""])
    numbers = set(filter(is_number, distinct))
    run = sorted({int(text) for text in map(without_point, numbers) if text.isdecimal()})
    sample = _Sample(heading, cells, distinct, numbers, run, named)
    whole = [cell for cell in distinct if is_date(cell, options.date_format)]
    worded = [cell for cell in whole if not is_bare_number(cell)]
    is_headed = is_chosen or any(map(is_date_heading, words))
    if options.date_format and whole:
        return _as_whole_dates(view, sample, whole, is_headed or bool(worded))
    # Of the years 2010-11, 2011-12 and 2012-13, some pass for months.
    if len(worded) > 1 and all(map(spans_two_years, worded)):
        whole, worded = [], []
    if found := _role_by_spelling(sample, whole, worded):
        return found
    years = distinct[years_in(distinct, options.era, "year" in named) > 0]
    if len(worded) > 1 or (worded and not (named or numbers or len(years))):
        return sample.as_role("date", worded, WORDS if is_chosen or worded[1:] else HINT)
    if found := _role_by_heading(sample, whole, years):
        return found
    if (is_chosen or (bare and len(whole) > 1)) and (
        found := _as_whole_dates(view, sample, whole, is_headed)
    ):
        return found
    if len(years):
        steps = np.diff(np.unique(years_in(years, options.era)))
        are_many = len(steps) > 1 or (len(steps) == 1 and len(numbers) <= 2 and len(cells) > 6)
        return sample.as_role("year", years, SHAPE if are_many and np.median(steps) == 1 else HINT)
    if heading.runs_down and "year" not in named and _numbers_the_next_column(view, heading):
        return None
    if heading.runs_across and run == [*range(1, 25)] and _heads_unrelated_columns(view, heading):
        return None
    # Stations are numbered too, and their column says so.
    is_labelled = heading.runs_down and line[0] in words and not is_headed
    return _role_by_run(sample, is_labelled) or sample.as_role("date", worded, HINT)


def _may_hold_dates(line: np.ndarray, bare: bool, date_format: str | None) -> bool:
    """Return whether a line's cells could be dates or their parts. This rejects columns of counts cheaply."""
    cells = {*line[sample_positions(len(line), 20)]} - {""} or {*line[line != ""][:20]}
    counts = [cell for cell in cells if not _SMALL_OR_YEAR.fullmatch(as_text(cell)) and is_number(cell)]
    if bare or date_format:
        counts = [cell for cell in counts if not is_date(cell, date_format)]
    return 3 * len(counts) <= 2 * len(cells) > 0


def _as_whole_dates(view: View, sample: _Sample, whole: list[Cell], is_sure: bool) -> Candidate | None:
    """Return the line as one of whole dates if that is sure, or if they make a regular series as counts do not."""
    found = sample.as_role("date", whole, WORDS if is_sure else SHAPE)
    return found if found and (is_sure or is_regular(view.line(found.heading).parts["date"])) else None


def _role_by_spelling(sample: _Sample, whole: list[Cell], worded: list[Cell]) -> Candidate | None:
    """Return the role of cells that say what they are, such as `9:00`, `Mon` or `Feb`; else None."""
    dates, run = {*whole}, sample.run
    others = [cell for cell in sample.distinct if cell not in dates]
    hours = [cell for cell in others if minute_of(cell) >= 0]
    if len(hours) > 2 and _are_evenly_spaced_times(hours):
        if sample.numbers.isdisjoint(hours):
            return sample.as_role("hour", hours, WORDS)
        are_clock_numbers = len(run) > 7 and run[-1] > 900 and all(n % 5 == 0 for n in run)  # 0400, 0500, ...
        if are_clock_numbers and sample.heading.runs_across and sample.numbers <= {*hours}:
            return sample.as_role("hour", hours, SHAPE)
    weekdays = weekdays_in(sample.cells[:TOP])
    if len({*weekdays} - {-1}) > 3:
        return sample.as_role("weekday", sample.cells[:TOP][weekdays >= 0], SHAPE)

    parts = [part for part in map(part_of, others[:TOP]) if part.unit and not part.year]
    units = Counter(part.unit for part in parts)
    months = [part_of(cell, "day").month for cell in worded[:3] if re.fullmatch(r"\D+\d\d", str(cell))]
    if len(months) == 3 and len({*months}) == 1:  # Jan-01, Jan-02 and Jan-03 are no years.
        units["day"] += len(worded)
    days = [part for part in parts if part.unit == "day"]
    if len(days) > 2 and all(part.month == part.number for part in days):  # 01 - January, 02 - February
        units["month"] = units.pop("day")
    for role, count in units.most_common(1):
        entries = sample.cells_as(role)
        is_all = role == "month" and 1 < count == len(sample.distinct)
        is_enough = is_all or role in sample.named or count >= _fewest_entries(role, entries, sample.heading)
        if is_enough and count >= min(len(worded), TOP):
            return sample.as_role(role, entries, WORDS)
    # 2 to 12 are months after 2021年1月.
    firsts = [cell for cell in whole if run == [*range(2, 13)] and unit_spelt(folded(cell)) == "month"]
    return sample.as_role("month", [*sample.numbers, *firsts], WORDS) if firsts else None


def _fewest_entries(role: str, entries: list[Cell], heading: Heading) -> int:
    """Return how many distinct cells it takes to prove a role that no heading names."""
    if all(re.fullmatch(r"[kt]\d", folded(cell)) for cell in entries):  # Terminals are called T1 too.
        return 4 if heading.runs_across else 5
    if all(re.fullmatch(r"[\d\W]+", folded(cell)) for cell in entries):  # 1-5 and 6-10 may be ages.
        return 13
    return 7 if role == "day" else 3  # Gates are called D1 and D2 too.


def _are_evenly_spaced_times(cells: list[Cell]) -> bool:
    """Return whether the cells are times of day at even steps, as age groups and 01-02, 01-03 are not."""
    steps = np.diff([minute_of(cell) for cell in cells]) % 1440
    is_clock = all(re.search(r"[:时点時點시]|[ap]\.?m", folded(cell)) for cell in cells)
    return bool(
        (is_clock or len(cells) > 5) and np.ptp(steps) == 0 and 0 < steps[0] <= (480 if is_clock else 60)
    )


def _role_by_heading(sample: _Sample, whole: list[Cell], years: np.ndarray) -> Candidate | None:
    """Return the role that a line's header word names, such as Month, if its cells can have it; else None."""
    entries: Collection[Cell]
    for role in sample.named:
        if role == "year":
            entries = years
        elif role == "hour":
            entries = [cell for cell in sample.distinct if minute_of(cell) >= 0]
        elif role == "minute":  # Those of a wait keep to no timetable.
            is_timetable = len(sample.run) > 1 and sample.run == [*range(0, 60, sample.run[1])]
            entries = sample.numbers if is_timetable else []
        else:
            entries = {*sample.cells_as(role)} - {*whole}
        if found := sample.as_role(role, entries, WORDS):
            return found
    return None


def _role_by_run(sample: _Sample, is_labelled: bool) -> Candidate | None:
    """Return the role that a full run of numbers suggests, such as 1 to 12 or I to IV; else None."""
    run = sample.run
    for role, firsts, lasts in _RUNS:
        is_full = run and run[0] in firsts and run[-1] in lasts and len(run) == run[-1] - run[0] + 1
        if is_full and (not is_labelled or (role == "month" and len(sample.cells) < 24)):
            return sample.as_role(role, sample.numbers, SHAPE)
    numerals = {cell: ROMAN[folded(cell)] for cell in sample.distinct if folded(cell) in ROMAN}
    if len(numerals) in (4, 12) and max(numerals.values()) == len(numerals):
        return sample.as_role("month" if len(numerals) == 12 else "quarter", numerals, SHAPE)
    if "year" in sample.named and run and run[-1] < 100:  # Of an era, which applying it asks for.
        return sample.as_role("year", sample.numbers, WORDS)
    # As in Visitors 2023, Visitors 2024.
    with_year = [
        cell
        for cell in sample.distinct
        if sample.heading.runs_across and len(dates_in_text(cell, "year")) == 1
    ]
    return sample.as_role("year", with_year, HINT) if with_year[1:] else None


def _numbers_the_next_column(view: View, heading: Heading) -> bool:
    """Return whether a column only gives a number to each of the names beside it."""
    rows = view.cells[:TOP, heading.at : heading.at + 2]
    pairs = {tuple(row) for row in rows.tolist() if is_bare_number(row[0])}
    names = {pair[-1] for pair in pairs if not (is_missing(pair[-1]) or is_number(pair[-1]))}
    return len(names) == len(pairs) > 0


def _heads_unrelated_columns(view: View, heading: Heading) -> bool:
    """Return whether numbered columns differ in size regardless of their neighbours, as stations do and hours don't."""
    body = view.cells[heading.at + 1 : heading.at + TOP, map_distinct(view.texts(heading), is_number)]
    sizes = pd.DataFrame(map_distinct(body, number, float)).replace(np.inf, np.nan).median().dropna()
    return bool(len(sizes) > 2 and sizes.std() > 0.2 * sizes.mean() > 0 and sizes.rank().autocorr() < 0.4)
