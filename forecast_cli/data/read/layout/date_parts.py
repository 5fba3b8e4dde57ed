"""What one heading says of a date: `Feb`, `Q3`, `第2天`, `1-2 pm`, or the month in a title."""

import re
from functools import lru_cache
from typing import NamedTuple

from forecast_cli.data.read.cells import Cell, folded, without_point
from forecast_cli.data.read.layout.years import YEAR_IN_TEXT, year_of
from forecast_cli.data.read.spellings import WEEKDAY, is_bare_number, months_spanned, read_cell, unit_spelt
from forecast_cli.data.read.words import ROMAN, is_summary

DATE_HEADING = re.compile(
    r"(统计|数据|交易)?(日期|时间|時間|月份|年月|季度|月|周|天|日)|指标(名称)?|date(time)?|time(stamp)?|day|week|month|"
    r"quarter|period|ds|dt"
)
_HEADINGS = {
    "year": r"年[份度次別]?|년도?|연도|(fiscal|financial|calendar|iso)?[ _]?year|yr|fy|ja[ah]r|année|año|ann?o|år|rok|"
    r"tahun|năm|ปี|год|yıl|vuosi",
    "quarter": r"季度?|四半期|분기|quarter|qtr|quartal|trimestre|kvartal|kwartaal",
    "month": r"月[份別]?|월|month|monat|mois|m[eê]s|mese|maand|månad|måned|bulan|tháng|เดือน|месяц|ay|kuukausi",
    "week": r"[周週][次数數]?|주|(iso)?[ _]?week[ _]?(no\.?|num|number)?|wk|kw|woche|semaine|semana",
    "day": r"日|일|day|tag|dag|jour|d[ií]a|giorno|gün|date|日期|日付",
    "hour": r"小[时時]|[时時]([间間段刻]|間帯)?|시간대?|hours?|hr|time|stunde|uhrzeit|heure|h?ora|uur|saat",
    "minute": r"分[钟鐘]?|분|min|minut(e[ns]?|os?|i)?",
}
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
    """`role` says what a bare number is, and that Jan 15 is a day."""
    text = without_point(cell)
    if role in ("month", "quarter") and text in ROMAN:
        text = str(ROMAN[text])
    text = re.sub(r"^m(?=\d\d$)", "", text) if role == "month" else text
    if role in _WORDED and re.fullmatch(r"\d\d?|[一二三四五六七八九十]+", text):
        text = _WORDED[role].format(text)
    if not 1 < len(text) < 40 or (is_bare_number(text) and unit_spelt(text) != "month"):
        return DatePart()
    alone = text if text.startswith("month") else WEEKDAY.sub("", text).strip()
    if day := re.fullmatch(r"(?:第|day ?|d)?(\d{1,3})(?:[天日号일.]|st|nd|rd|th)?", alone):
        return DatePart("day", number=int(day[1])) if int(day[1]) else DatePart()
    forms = [text, f"{_FULL_YEAR}年{text}", f"{_FULL_YEAR} {text}", f"{text} {_FULL_YEAR}"]
    for form in reversed(forms) if role == "day" else forms:
        if (date := read_cell(form)) and (form == text or not re.fullmatch(r"[^qktw]\d", text)):
            unit, (year, week, _weekday) = unit_spelt(form), date.isocalendar()
            if unit == "week":  # Week 1 may begin in December.
                return DatePart(unit, year * (form == text), date.month if week > 1 else 1, week)
            if span := months_spanned(form):
                return (
                    DatePart("quarter", date.year * (form == text), span[1])
                    if span[2] - span[1] == 2
                    else DatePart()
                )
            if (role, unit) == ("month", "day") and form != text and date.day == date.month:
                unit = role  # As in 02 - February.
            return DatePart(unit, date.year * (form == text), date.month, date.day * (unit == "day"))
    # In two languages, as Ocak - January is.
    halves = [half.strip() for half in re.split(r"[-–/|()\n]|(?:(?<=月)| )(?=[a-z]{3})|(?<=[a-z]{3}) ", text)]
    found_parts = [part_of(half) for half in halves if half and len(halves) > 1]
    known = {part for part in found_parts if part.unit}
    is_twice = len(known) == 1 and (
        DatePart() not in found_parts or re.fullmatch(r"\w+ ?[-–/|(\n] ?\w+\)?", text)
    )
    return known.pop() if is_twice and not is_summary(text) else DatePart()


@lru_cache(1 << 12)
def minute_of(cell: Cell) -> int:
    """When `9`, `09:00`, `9时` or `9-10 am` begins, in minutes from midnight; -1 for any other cell."""
    text = without_point(cell).replace("noon", "12pm").replace("midnight", "12am")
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


@lru_cache(1 << 14)
def roles_named(cell: Cell) -> tuple[str, ...]:
    """The parts of a date that a heading such as `Month`, `Yıl / Year` or `日\\月` names."""
    words = [word.strip() for word in re.split(r"[-/\\|()\n]", folded(cell))]
    return (*(role for word in words[:3] for role, own in _HEADINGS.items() if re.fullmatch(own, word)),)


def _spelt_out(title: Cell) -> str:
    """2024-05, 2024.5 and 05/2024 in a name are a year and a month."""
    text = re.sub(r"(?<![-./\d])(0?[1-9]|1[0-2])[./](20\d\d)(?!\d)", r"\2年\1月", folded(title)[:200])
    return re.sub(r"(?<!\d)(20\d\d)(?:[-._/]|(?=\d\d))(0?[1-9]|1[0-2])(?![-./\d])", r"\1年\2月", text)


def dates_in_text(title: Cell, role: str) -> set[str]:
    """The years, months or whole dates that a text names, each spelt as a heading of its own."""
    if role == "date":
        return {
            str(date.date()) for date in map(read_cell, _DAY_IN_TEXT.findall(folded(title)[:200])) if date
        }
    if role == "year":
        found = YEAR_IN_TEXT.findall(folded(title)[:200])
        found = found if any(map(year_of, found)) else YEAR_IN_TEXT.findall(_spelt_out(title))
        return set({year_of(year): year for year in sorted(found, key=len)}.values())
    # `List` and `out` are months in some languages, so one that stands before a year comes first.
    for pattern in (rf"({_MONTH_IN_TEXT})\W*\d{{4}}", _MONTH_IN_TEXT):
        found_parts = map(part_of, re.findall(pattern, _spelt_out(title)))
        if months := {f"{part.month}月" for part in found_parts if part.unit == role}:
            return months
    return set()


def without_date(label: str) -> str:
    """`Cars` for `Cars, March 2024`."""
    label = re.sub(r"(?<=\D)\.\d$", "", label)  # As pandas marks a repeated heading.
    whole = _DAY_IN_TEXT.sub(lambda date: "" if read_cell(date[0]) else date[0], label)
    parts = re.sub(_MONTH_IN_TEXT, lambda word: "" if part_of(word[0]).unit else word[0], whole)
    rest = YEAR_IN_TEXT.sub("", parts)
    return (
        label
        if rest == parts and whole == label
        else " ".join(rest.replace("()", "").split()).strip(" ,:-_年")
    )
