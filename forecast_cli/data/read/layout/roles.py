"""Which part of a date one row or column holds, if any: by its spelling, its heading, or how its numbers run."""

import re
from collections import Counter
from collections.abc import Collection, Iterator
from dataclasses import replace
from itertools import filterfalse
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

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
from forecast_cli.data.read.layout.view import TOP
from forecast_cli.data.read.layout.weekdays import weekdays_in
from forecast_cli.data.read.layout.years import spans_two_years, years_in
from forecast_cli.data.read.numbers import is_missing, is_number, number
from forecast_cli.data.read.spellings import is_bare_number, is_date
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
_SMALL_OR_YEAR = re.compile(r"([0-5]?\d|(19\d|20[0-4]|25[3-8])\d|\d\d?(00|15|30|45))(\.0)?")
"""Numbers that may be a part of a date: a week or less, a year, or a time such as 0430."""
HINT, SHAPE, WORDS = range(3)
"""How sure a role is: the cells could be years, they run as dates do, or they or their heading say so."""
Readings = Iterator[tuple[str, Collection[Cell], int]]
"""Roles that a line may have, the likeliest first, each with the cells that have it and how sure it is."""


class Candidate(NamedTuple):
    """A role that a row or column may have. The fields are in order of priority, so `max` picks the best."""

    confidence: int
    is_dense: bool
    """Whether little else stands between its entries."""
    entries: int
    """How many distinct cells have the role."""
    is_headed: bool
    heading: Heading

    @property
    def role(self) -> str:
        """Return the part of a date that it is."""
        return self.heading.role


def is_chosen_as_date(heading: Heading) -> bool:
    """Return whether this is the row or column that the config names under `date`."""
    name = heading.view.options.date
    return name is not None and folded(name) in map(
        folded, [f"column {letter(heading.at)}", *heading.cells[:TOP]]
    )


def likely_role(
    heading: Heading,
    bare: bool = False,
    taken: Collection[str] = (),
    skipped: ArrayLike = (),
) -> Candidate | None:
    """Return the part of a date that a row or column most likely holds, or None.

    `bare` lets numbers such as 45413 be whole dates. The `skipped` cells, and words for the roles that are `taken`,
    belong to a title or to another line.
    """
    line = heading.cells
    words = [*filterfalse(is_bare_number, filter(None, line[:TOP]))]
    named = [role for cell in words for role in parts_named(cell) if role not in taken]
    is_chosen = is_chosen_as_date(heading)
    if not (named or is_chosen or _may_hold_dates(line, bare, heading.view.options.date_format)):
        return None
    cells = line[np.setdiff1d(sample_positions(len(line)), skipped)]
    cells = cells[cells != ""]
    numbers = set(filter(is_number, cells))
    for role, entries, confidence in _readings(heading, cells, numbers, words, named, bare):
        own = set(entries)
        if own and len(numbers - own) <= len(own) * (0.25 if numbers & own else 2):
            at = np.flatnonzero(map_distinct(cells, own.__contains__))
            between = [cell for cell in cells[at[0] : at[-1]] if cell not in own and not is_summary(cell)]
            if (is_dense := 2 * len(between) < len(at)) or confidence == WORDS:
                # The line that the config names counts even with one entry.
                count = max(len(own), 2 * is_chosen)
                return Candidate(confidence, is_dense, count, role in named, replace(heading, role=role))
    return None


def _may_hold_dates(line: np.ndarray, bare: bool, date_format: str | None) -> bool:
    """Return whether a line's cells could be dates or their parts. This rejects columns of counts cheaply."""
    cells = {*line[sample_positions(len(line), 20)]} - {""}
    numbers = list(filter(is_number, cells))
    counts = [cell for cell in numbers if not _SMALL_OR_YEAR.fullmatch(as_text(cell))]
    if bare or date_format:
        counts = [cell for cell in counts if not is_date(cell, date_format)]
    return len(counts) <= len(numbers) / 4 or 3 * len(numbers) <= 2 * len(cells)


def _readings(
    heading: Heading,
    cells: np.ndarray,
    numbers: set[Cell],
    words: list[Cell],
    named: list[str],
    bare: bool,
) -> Readings:
    """Yield the readings of a sample of a line's cells. `words` are those at its top, and `named` their roles."""
    options, distinct, is_chosen = heading.view.options, pd.unique(cells), is_chosen_as_date(heading)
    run = sorted({int(text) for text in map(without_point, numbers) if text.isdecimal()})
    whole = [cell for cell in distinct if is_date(cell, options.date_format)]
    worded = [cell for cell in whole if not is_bare_number(cell)]
    is_headed = is_chosen or any(map(is_date_heading, words))
    if options.date_format and (worded or is_headed):
        yield "date", whole, WORDS
    # Of the years 2010-11, 2011-12 and 2012-13, some pass for months.
    if worded[1:] and all(map(spans_two_years, worded)):
        whole, worded = [], []
    yield from _by_spelling(heading, cells, whole, worded, run, named)
    if worded[1:]:
        yield "date", worded, WORDS
        return
    years = distinct[years_in(distinct, options.era, "year" in named) > 0]
    if worded and not (named or numbers or len(years)):
        yield "date", worded, WORDS if is_chosen else HINT

    for role in named:
        # The minutes of a wait keep to no timetable.
        if role != "minute" or (run[1:] and run == [*range(0, 60, run[1])]):
            entries = {*distinct[heading.view.parsed(distinct, role).valid]}
            yield role, entries if role == "year" else entries - {*whole}, WORDS
    # Counts of that size make no regular series.
    may_be_whole = is_chosen or ((bare or options.date_format) and whole[1:])
    if may_be_whole and (is_headed or (2 * len(whole) > len(numbers) and is_regular(heading.dates))):
        yield "date", whole, WORDS if is_headed else SHAPE
    if len(years):
        steps = np.diff(np.unique(years_in(years, options.era)))
        are_many = len(steps) > 1 or (len(steps) == 1 and len(numbers) <= 2 and len(cells) > 6)
        yield "year", years, SHAPE if are_many and np.median(steps) == 1 else HINT
    elif "year" in named or not _numbers_places(heading, run):
        # Stations are numbered too, and their column says so.
        is_labelled = heading.runs_down and heading.cells[0] in words and not is_headed
        for role, firsts, lasts in _RUNS:
            is_full = run and run[0] in firsts and run[-1] in lasts and len(run) == np.ptp(run) + 1
            if is_full and (not is_labelled or (role == "month" and len(cells) < 24)):
                yield role, numbers, SHAPE
        numerals = [cell for cell in distinct if folded(cell) in ROMAN]
        if len(numerals) in (4, 12):
            yield "month" if numerals[4:] else "quarter", numerals, SHAPE
        if "year" in named and run and run[-1] < 100:  # Of an era, which applying it asks for.
            yield "year", numbers, WORDS
        # As in Visitors 2023, Visitors 2024.
        with_year = [
            cell for cell in distinct if heading.runs_across and len(dates_in_text(cell, "year")) == 1
        ]
        yield ("year", with_year, HINT) if with_year[1:] else ("date", worded, HINT)


def _by_spelling(
    heading: Heading,
    cells: np.ndarray,
    whole: list[Cell],
    worded: list[Cell],
    run: list[int],
    named: list[str],
) -> Readings:
    """Yield the readings of cells that say what they are, such as `9:00`, `Mon` or `Feb`. `run` are its numbers."""
    distinct = pd.unique(cells)
    others = pd.Index(distinct).difference(whole, sort=False)
    hours = [cell for cell in others if minute_of(cell) >= 0]
    if hours[2:] and _are_evenly_spaced_times(hours):
        if not any(map(is_number, hours)):
            yield "hour", hours, WORDS
        elif heading.runs_across and run[7:] and run[-1] > 900 and not any(np.mod(run, 5)):  # 0400, 0500, ...
            yield "hour", hours, SHAPE
    weekdays = weekdays_in(cells[:TOP])
    if len({*weekdays} - {-1}) > 3:
        yield "weekday", cells[:TOP][weekdays >= 0], SHAPE

    parts = [part for part in map(part_of, others[:TOP]) if part.unit and not part.year]
    units = Counter(part.unit for part in parts)
    months = [part_of(cell, "day").month for cell in worded[:3] if re.fullmatch(r"\D+\d\d", str(cell))]
    if months[2:] and len({*months}) == 1:  # Jan-01, Jan-02 and Jan-03 are no years.
        units["day"] += len(worded)
    if (
        2 < units["day"] == sum(part.month == part.number for part in parts if part.unit == "day")
    ):  # 01 - January, 02 - February
        units["month"] = units.pop("day")
    for role, count in units.most_common(1):
        entries = [cell for cell in distinct if part_of(cell, role).unit == role]
        is_all = role == "month" and 1 < count == len(distinct)
        is_enough = is_all or role in named or count >= _fewest_entries(role, entries, heading)
        if is_enough and count >= min(len(worded), TOP):
            yield role, entries, WORDS
    if whole and run == [*range(2, 13)]:  # They are months after 2021年1月.
        yield "month", [cell for cell in distinct if part_of(cell, "month").month], WORDS


def _fewest_entries(role: str, entries: list[Cell], heading: Heading) -> int:
    """Return how many distinct cells it takes to prove a role that no heading names."""
    texts = "".join(map(folded, entries))
    if re.fullmatch(r"([kt]\d)+", texts):  # Terminals are called T1 too.
        return 4 if heading.runs_across else 5
    if re.fullmatch(r"[\d\W]+", texts):  # 1-5 and 6-10 may be ages.
        return 13
    return 7 if role == "day" else 3  # Gates are called D1 and D2 too.


def _are_evenly_spaced_times(cells: list[Cell]) -> bool:
    """Return whether the cells are times of day at even steps, as age groups and 01-02, 01-03 are not."""
    step, *others = np.unique(np.diff([*map(minute_of, cells)]) % 1440)
    is_clock = all(re.search(r"[:时点時點시]|[ap]\.?m", folded(cell)) for cell in cells)
    return not others and 0 < step <= (480 if is_clock else 60 * (len(cells) > 5))


def _numbers_places(heading: Heading, run: list[int]) -> bool:
    """Return whether a line only numbers places: a column the names beside it, or a row 24 unrelated columns."""
    if heading.runs_down:
        pairs = {
            tuple(row)
            for row in heading.view.cells[:TOP, heading.at : heading.at + 2]
            if is_bare_number(row[0])
        }
        names = {pair[-1] for pair in pairs if not (is_missing(pair[-1]) or is_number(pair[-1]))}
        return len(names) == len(pairs) > 0
    if run != [*range(1, 25)]:
        return False
    # An hour is about as busy as the next, and a station is not.
    body = heading.view.cells[heading.at + 1 :, map_distinct(heading.cells, is_number)][:TOP]
    sizes = pd.DataFrame(map_distinct(body, number, float)).replace(np.inf, np.nan).median().dropna()
    return len(sizes) > 2 and sizes.std() > 0.2 * sizes.mean() > 0 and sizes.rank().autocorr() < 0.4
