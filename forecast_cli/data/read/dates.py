"""Dates as people and exports write them."""

import re
from collections.abc import Callable
from datetime import datetime, timedelta

import numpy as np
import pandas as pd

from forecast_cli.core.errors import InputError
from forecast_cli.core.text import _
from forecast_cli.data.errors import NeedsKeys
from forecast_cli.data.read.cells import Cell, as_text, folded, shown
from forecast_cli.data.read.excel_damage import refuse_months_made_days, unswapped, with_octobers
from forecast_cli.data.spacing import is_regular

_MONTHS = ["january", "february", "march", "april", "may", "june", "july"]
_MONTHS += ["august", "september", "october", "november", "december"]
_NUMERALS = [*"一二三四五六七八九十", "十一", "十二"]
MONTH_NUMBERS = {"sept": 9} | {
    name: number
    for number, (english, chinese) in enumerate(zip(_MONTHS, _NUMERALS, strict=True), 1)
    for name in (english, english[:3], chinese)
}

_WEEKDAY = re.compile(
    r"\(?(?:(?:星期|周|週)[一二三四五六日天]|\b(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\b\.?)\)?,?"
)
_RANGE = re.compile(r"(.{8,}?)(?: - | ?[~至] ?| to )\d.*")
_TIME = re.compile(
    r"(.+?)(?:,? |t|(?<=日))(上午|下午)? ?(\d\d?)(?:[时点]|:(\d\d)(?::(\d\d)(?:\.\d+)?)?) ?([ap]m)?"
    r" ?(?:z|utc|[-+]\d\d:?\d\d)?"
)
_YEAR, _SHORT_YEAR, _DAY = r"(?P<year>\d{4})", r"(?P<year>\d{4}|\d\d)", r"(?P<day>\d\d?)(?:st|nd|rd|th)?"
_MONTH, _NAME, _GAP = r"(?P<month>\d\d?)", r"(?P<month>[a-z]{3,9})\.?", r"[-/., ]*"
_SPELLINGS = [
    re.compile(pattern)
    for pattern in (
        rf"{_YEAR}[-/._ ]{_MONTH}(?:[-/._ ]{_DAY})?",
        rf"{_SHORT_YEAR} ?年 ?(?P<month>\d\d?|[一-龥]{{1,2}}) ?月份? ?(?:{_DAY} ?[日号]?)?",
        r"(?P<year>(?:19|20)\d\d)(?P<month>\d\d)(?:(?P<day>\d\d)(?:(?P<hour>\d\d)(?:00){0,2})?)?",
        r"(?P<year>\d{4})(?P<month>\d\d)(?P<day>\d\d)",
        rf"{_YEAR}m{_MONTH}",
        rf"{_MONTH}[-/]{_YEAR}",
        rf"{_YEAR}年?{_GAP}q(?P<quarter>[1-4])",
        rf"q(?P<quarter>[1-4]){_GAP}{_YEAR}",
        rf"{_YEAR}年 ?第?(?P<quarter>[1-4一二三四])季度?",
        rf"{_YEAR}(?:-?w|年第)(?P<week>\d\d?)周?",
        rf"{_YEAR}{_GAP}{_NAME}(?:{_GAP}{_DAY})?",
        rf"(?:{_DAY}{_GAP})?{_NAME}{_GAP}{_SHORT_YEAR}",
        rf"{_NAME}{_GAP}{_DAY}[-/., ]+{_SHORT_YEAR}",
    )
]
_ANY_ORDER = re.compile(r"(\d\d?)[-/.](\d\d?)[-/.](\d{4}|\d\d)")
_ORDERS = {"%d/%m/%Y": (0, 1, 2), "%m/%d/%Y": (1, 0, 2), "%y/%m/%d": (2, 1, 0)}
"""Where the day, the month and the year stand."""
_BARE_NUMBER = re.compile(r"\d+(\.\d+)?")
_IN_UTC = re.compile(r".*(z|utc|\+00:?00)|1\d{9}(\d{3})?")


def _from_parts(parts: dict[str, str]) -> datetime:
    def value(key: str, default: int = 1) -> int:
        text = parts.get(key) or str(default)
        return MONTH_NUMBERS.get(text) or int(text)

    year = value("year")
    if len(parts["year"]) <= 2:
        year += 2000 if year < 69 else 1900
    if parts.get("week"):
        return datetime.fromisocalendar(year, value("week"), 1)
    return datetime(year, value("month", 3 * value("quarter") - 2), value("day"), value("hour", 0))


def _day(text: str, order: tuple[int, int, int]) -> datetime:
    if found := _ANY_ORDER.fullmatch(text):
        return _from_parts(
            {key: found[at + 1] for key, at in zip(("day", "month", "year"), order, strict=True)}
        )
    if _BARE_NUMBER.fullmatch(text):
        if 10_000 <= float(text) < 73_051:
            return datetime(1899, 12, 30) + timedelta(minutes=round(float(text) * 1440))
        if re.fullmatch(r"1\d{9}(\d{3})?", text):
            return datetime(1970, 1, 1) + timedelta(seconds=int(text[:10]))
    for spelling in _SPELLINGS:
        if found := spelling.fullmatch(text):
            return _from_parts(found.groupdict())
    raise ValueError(text)


def _read(cell: Cell, order: tuple[int, int, int]) -> datetime | None:
    text = folded(cell).lstrip("'")
    if len(text) > 60:
        return None
    text = " ".join(_WEEKDAY.sub(" ", text).split())
    if span := _RANGE.fullmatch(text):
        text = span[1]
    try:
        if not (timed := _TIME.fullmatch(text)):
            return _day(text, order)
        half = timed[2] or timed[6]
        hour = int(timed[3]) % 12 + 12 * (half in ("pm", "下午")) if half else int(timed[3])
        clock = timedelta(hours=hour, minutes=int(timed[4] or 0), seconds=int(timed[5] or 0))
        return _day(timed[1].strip(), order) + clock if hour <= 24 else None
    except (ValueError, OverflowError):
        return None


def _read_as(cell: Cell, date_format: str) -> datetime | None:
    try:
        return datetime.strptime(as_text(cell), date_format).replace(tzinfo=None)
    except ValueError:
        # A workbook's own date cells arrive as ISO text, however Excel displays them.
        iso = re.match(r"\d{4}-\d\d-\d\d", as_text(cell)) and "%Y-%d" not in date_format
        return _read(cell, (0, 1, 2)) if iso else None


def is_date(cell: Cell, date_format: str | None = None) -> bool:
    if date_format:
        return _read_as(cell, date_format) is not None
    return _read(cell, (0, 1, 2)) is not None or _read(cell, (1, 0, 2)) is not None


def is_bare_number(cell: Cell) -> bool:
    """45413 and 201101 may be dates, but so may any count."""
    return not isinstance(cell, str) or bool(_BARE_NUMBER.fullmatch(folded(cell)))


def read_dates(
    cells: np.ndarray, place: Callable[[int], str], date_format: str | None = None, has_format: bool = True
) -> np.ndarray:
    """A date for each cell, NaT where there is none.

    `place` says where a cell is, for errors. `has_format` is whether the user can set a `date_format` for them.
    """
    codes, distinct = pd.factorize(cells)
    if date_format:
        return np.array([_read_as(cell, date_format) for cell in distinct], "datetime64[s]")[codes]

    texts = [folded(cell) for cell in distinct]
    in_doubt = [at for at, text in enumerate(texts) if _ANY_ORDER.match(_WEEKDAY.sub("", text).strip("' "))]
    readings = {
        name: np.array([_read(cell, order) for cell in distinct], "datetime64[s]")
        for name, order in list(_ORDERS.items())[: 3 if in_doubt else 1]
    }
    fewest = min(np.isnat(dates).sum() for dates in readings.values())
    possible = {
        d.tobytes(): (name, d) for name, d in reversed(readings.items()) if np.isnat(d).sum() == fewest
    }
    options = list(possible.values())[::-1]
    chosen = options if len(options) == 1 else [option for option in options if is_regular(option[1])]
    if len(chosen) != 1:
        example = texts[in_doubt[0]]
        mark, year = re.findall(r"[-/.]", example)[0], "%Y" if re.search(r"\d{4}", example) else "%y"
        formats = _(" or ").join(
            f'"{name.replace("/", mark).replace("%Y", year)}"' for name, _dates in options
        )
        where = place(int(np.argmax(codes == in_doubt[0])))
        if has_format:
            raise NeedsKeys(
                _(
                    "{where}: {cell} and the other dates can be read with the day or the month first. Set "
                    "`date_format` to {formats}, or write the year first.",
                    where=where,
                    cell=shown(example),
                    formats=formats,
                ),
                keys=["date_format"],
            )
        raise InputError(
            _(
                "{where}: {cell} and the other dates can be read with the day or the month first. Write "
                "the year first, as in 2024-05-01.",
                where=where,
                cell=shown(example),
            )
        )
    dates = chosen[0][1]
    _refuse_misleading(texts, dates, lambda at: place(int(np.argmax(codes == at))))
    refuse_months_made_days(dates, lambda at: place(int(np.argmax(codes == at))))
    return with_octobers(texts, codes, unswapped(dates, in_doubt)[codes])


def months_named(cell: Cell) -> int:
    """3 for a date that is spelt as a quarter, 1 for a month, and 0 for anything finer."""
    found = next(filter(None, (spelling.fullmatch(folded(cell)) for spelling in _SPELLINGS)), None)
    parts = found.groupdict() if found else {}
    return 3 if parts.get("quarter") else int(bool(parts.get("month") and not parts.get("day")))


def _refuse_misleading(texts: list[str], dates: np.ndarray, place: Callable[[int], str]) -> None:
    short = [at for at, text in enumerate(texts) if re.fullmatch(r"[a-z]{3,9}[- ]\d\d", text)]
    if len(short) > 2 and len({texts[at][:3] for at in short[:3]}) == 1:
        raise InputError(
            _(
                "{place}: {cell} has no year. Write dates as 2024-05-01.",
                place=place(short[0]),
                cell=shown(texts[short[0]]),
            )
        )
    in_utc = [at for at, text in enumerate(texts) if _IN_UTC.fullmatch(text) and not np.isnat(dates[at])]
    clocks = np.unique(dates[in_utc] - dates[in_utc].astype("datetime64[D]")).astype(int)
    if len(in_utc) > 2 and len(clocks) <= 2 and clocks.min() > 12 * 3600:
        raise InputError(
            _(
                "{place}: {cell} is in UTC, and looks like midnight of the next day in your time zone. "
                "Write local dates, as in 2024-05-01.",
                place=place(in_utc[0]),
                cell=shown(texts[in_utc[0]]),
            )
        )


def not_a_date(place: str, cell: Cell, has_format: bool = True) -> InputError:
    if cell == "":
        return InputError(
            _("{place}: the row has values but no date. Fill it in, or delete the row.", place=place)
        )
    if has_format:
        return NeedsKeys(
            _(
                "{place}: {cell} is not a date. Write it as 2024-05-01, or set `date_format`.",
                place=place,
                cell=shown(cell),
            ),
            keys=["date_format"],
        )
    return InputError(
        _("{place}: {cell} is not a date. Write it as 2024-05-01.", place=place, cell=shown(cell))
    )
