"""The dates on which something returns each year."""

from collections.abc import Callable
from datetime import date, timedelta
from functools import lru_cache

from dateutil.relativedelta import relativedelta, weekday

_LAST_LUNAR_YEAR = 2099


def _same_date(first: date, years: int) -> date:
    """Return the same day and month, so many years later."""
    return first + relativedelta(years=years)


def _same_weekday(first: date, years: int) -> date:
    """Return the same weekday of that month, such as its third Saturday, so many years later. A fifth is the last."""
    nth = (first.day + 6) // 7
    if nth == 5:
        return _last_weekday(first, years)
    return first + relativedelta(years=years, day=1, weekday=weekday(first.weekday(), nth))


def _last_weekday(first: date, years: int) -> date:
    """Return the last such weekday of that month, so many years later."""
    return first + relativedelta(years=years, day=31, weekday=weekday(first.weekday(), -1))


def _same_lunar_date(first: date, years: int) -> date:
    """Return the same Chinese lunar date, so many years later. The new year's eve stays the eve."""
    from borax.calendars.lunardate import LunarDate

    lunar = LunarDate.from_solar(first)
    year = min(lunar.year + years, _LAST_LUNAR_YEAR)
    if (lunar + timedelta(1)).year > lunar.year:  # The new year's eve is the 29th or the 30th.
        return LunarDate(year + 1, 1, 1).to_solar_date() - timedelta(1)
    month = LunarDate(year, lunar.month, 1)
    same = month + timedelta(lunar.day - 1)
    return (same if same.day == lunar.day else same - timedelta(1)).to_solar_date()


RULES: dict[str, Callable[[date, int], date]] = {
    "yearly": _same_date,
    "weekday": _same_weekday,
    "last weekday": _last_weekday,
    "lunar": _same_lunar_date,
}


@lru_cache(maxsize=1024)
def occurrences(first: date, rule: str | None, last_year: int) -> tuple[date, ...]:
    """Return the dates that a rule of repetition gives from `first` on, at least through `last_year`."""
    return first, *(RULES[rule](first, years) for years in range(1, last_year - first.year + 2) if rule)
