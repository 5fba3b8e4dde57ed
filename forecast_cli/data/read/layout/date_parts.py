"""What one heading says of a date: `Feb`, `Q3`, `第2天`, `1-2 pm`, or the month in a title."""

import re
from datetime import datetime
from functools import lru_cache
from typing import NamedTuple

from forecast_cli.data.read.cells import Cell, folded, without_point
from forecast_cli.data.read.layout.years import YEAR_IN_TEXT, year_of
from forecast_cli.data.read.spellings import WEEKDAY, is_bare_number, months_spanned, read_cell, unit_spelt
from forecast_cli.data.read.words import ROMAN, is_summary

_WORDED = {"month": "{}月", "quarter": "q{}", "week": "w{}", "day": "{}日"}
_FULL_YEAR = 2004
"""It has both 29 February and a 53rd week."""
_CLOCK = (
    r"(?:(?:hour|hr|h)[ _]?)?(上午|下午|午前|午後|오전|오후)? ?"
    r"(\d\d?)(?:[时点時點시h]台?|(?:[:h.]|(?<=\d\d))([0-5]\d)(?::\d\d)?)?"
    r" ?(?:([ap])\.?m\.?|hrs?|uhr)?"
)
_HOURS = re.compile(
    rf"(?:(?:from|von|van|de|dalle|kl\.?) )?{_CLOCK}"
    rf"(?: ?(?:[-~–—〜至到]|tot?|bis|till?|[aà]|às|alle) ?(?:{_CLOCK}|(?<=to )[a-z ]+))?"
    r"(?:시간대)? ?(?:(이전|以?前)|이후|以?[後后降])?",
    re.ASCII,
)
_MONTH_IN_TEXT = r"(?:\d\d?|[一二三四五六七八九十]+)[月월]|[^\W\d_一-鿿]{3,}"
_DAY_IN_TEXT = re.compile(
    r"(?<!\d)(?:\d{2,4}年\d\d?月\d\d?日?|\d{4}[-/._]?\d\d?[-/._]?\d\d?|\d\d? \w{3,} \d{4}|\w{3,} \d\d?, \d{4})(?!\d)"
)


class DatePart(NamedTuple):
    """A quarter, month, week or day, with 0 for what it does not say."""

    unit: str = ""
    year: int = 0
    month: int = 0
    number: int = 0
    """Of its week or day."""


@lru_cache(1 << 14)
def part_of(cell: Cell, role: str = "") -> DatePart:
    """Return the quarter, month, week or day that a heading names, or an empty part.

    `role` says which of these a bare number is, and whether Jan 15 is a day.
    """
    text = without_point(cell)
    if role in ("month", "quarter"):
        text = re.sub(r"^m(?=\d\d$)", "", str(ROMAN.get(text, text)))
    if role in _WORDED and re.fullmatch(r"\d\d?|[一二三四五六七八九十]+", text):
        text = _WORDED[role].format(text)
    if not 1 < len(text) < 40 or (is_bare_number(text) and unit_spelt(text) != "month"):
        return DatePart()
    if day := re.fullmatch(
        r"(?:第|day ?|d)?0*([1-9]\d{0,2})(?:[天日号일.]|st|nd|rd|th)?", WEEKDAY.sub("", text).strip()
    ):
        return DatePart("day", number=int(day[1]))
    # With a year beside it, a part is a whole date.
    forms = [text, f"{_FULL_YEAR}年{text}", f"{_FULL_YEAR} {text}", f"{text} {_FULL_YEAR}"]
    for form in reversed(forms) if role == "day" else forms:
        if (date := read_cell(form)) and (form == text or not re.fullmatch(r"[^qktw]\d", text)):
            return _part_of_date(date, form, role, has_year=form == text)
    return _part_in_two_languages(text)


def _part_of_date(date: datetime, text: str, role: str, has_year: bool) -> DatePart:
    """Return the quarter, month, week or day that `text` spells, given the date that it was read as."""
    unit, (year, week, _weekday) = unit_spelt(text), date.isocalendar()
    if unit == "week":  # Week 1 may begin in December.
        return DatePart(unit, year * has_year, date.month if week > 1 else 1, week)
    if span := months_spanned(text):
        _year, first, last = span
        return DatePart("quarter", date.year * has_year, first) if last - first == 2 else DatePart()
    if (role, unit) == ("month", "day") and not has_year and date.day == date.month:
        unit = role  # As in 02 - February.
    return DatePart(unit, date.year * has_year, date.month, date.day * (unit == "day"))


def _part_in_two_languages(text: str) -> DatePart:
    """Return the part of a date that a heading such as `Ocak - January` names twice, or an empty part."""
    halves = re.split(r"[-–/|()\n]|(?:(?<=月)| )(?=[a-z]{3})|(?<=[a-z]{3}) ", text)
    found = {part_of(half.strip()) for half in halves if half.strip() and halves[1:]}
    known = found - {DatePart()}
    # One of the languages may be unknown, if a mark parts the two words.
    is_twice = len(known) == 1 and (known == found or re.fullmatch(r"\w+ ?[-–/|(\n] ?\w+\)?", text))
    return known.pop() if is_twice and not is_summary(text) else DatePart()


@lru_cache(1 << 12)
def minute_of(cell: Cell) -> int:
    """Return the minutes from midnight at which `9`, `09:00`, `9时` or `9-10 am` begins; -1 for any other cell."""
    text = " ".join(without_point(cell).split()).replace("noon", "12pm").replace("midnight", "12am")
    text = text.zfill(4) if len(text) == 3 and text.isdecimal() else text  # A workbook keeps 0400 as 400.
    if not (found := _HOURS.fullmatch(text)) or int(found[2]) > 29:
        return -1
    hour, half = int(found[2]), found[1] or found[4]
    if half:
        hour = hour % 12 + 12 * (half in ("下午", "午後", "오후", "p"))
    elif found[8]:  # It begins at most twelve hours before it ends.
        end = int(found[6]) % 12 + 12 * (found[8] == "p")
        hour = (end - (end - hour) % 12) % 24
    return 60 * (hour - bool(found[9])) + int(found[3] or 0)


def _with_months_spelt_out(text: str) -> str:
    """Return a folded title with 2024-05, 2024.5 and 05/2024 written as 2024年5月."""
    text = re.sub(r"(?<![-./\d])(0?[1-9]|1[0-2])[./](20\d\d)(?!\d)", r"\2年\1月", text)
    return re.sub(r"(?<!\d)(20\d\d)(?:[-._/]|(?=\d\d))(0?[1-9]|1[0-2])(?![-./\d])", r"\1年\2月", text)


def dates_in_text(title: Cell, role: str) -> set[str]:
    """Return the years, months or whole dates (whichever `role` is) that a title names, each as text of its own."""
    text = folded(title)[:200]
    if role == "date":
        return {str(date.date()) for date in map(read_cell, _DAY_IN_TEXT.findall(text)) if date}
    if role == "year":
        found = YEAR_IN_TEXT.findall(text)
        found = found if any(map(year_of, found)) else YEAR_IN_TEXT.findall(_with_months_spelt_out(text))
        return set({year_of(year): year for year in sorted(found, key=len)}.values())
    # `List` and `out` are months in some languages, so one that stands before a year comes first.
    for pattern in (rf"({_MONTH_IN_TEXT})\W*\d{{4}}", _MONTH_IN_TEXT):
        found_parts = map(part_of, re.findall(pattern, _with_months_spelt_out(text)))
        if months := {f"{part.month}月" for part in found_parts if part.unit == role}:
            return months
    return set()


def without_date(label: str) -> str:
    """Return a label less any date, month or year in it: `Cars` for `Cars, March 2024`."""
    label = re.sub(r"(?<=\D)\.\d$", "", label)  # As pandas marks a repeated heading.
    whole = _DAY_IN_TEXT.sub(lambda date: "" if read_cell(date[0]) else date[0], label)
    parts = re.sub(_MONTH_IN_TEXT, lambda word: "" if part_of(word[0]).unit else word[0], whole)
    rest = YEAR_IN_TEXT.sub("", parts)
    return (
        label
        if rest == parts and whole == label
        else " ".join(rest.replace("()", "").split()).strip(" ,:-_年")
    )
