"""The dates on which something returns each year."""

from datetime import date, timedelta
from functools import lru_cache

from dateutil.relativedelta import relativedelta, weekday

_LAST_LUNAR_YEAR = 2099


def _years_later(first: date, years: int, rule: str) -> date:
    """Return the same date, lunar date or weekday of its month, such as the third Saturday. A fifth is the last."""
    if rule == "lunar":
        return _same_lunar_date(first, years)
    if rule == "yearly":
        return first + relativedelta(years=years)
    nth = (first.day + 6) // 7
    day, nth = (31, -1) if nth == 5 or rule == "last weekday" else (1, nth)
    return first + relativedelta(years=years, day=day, weekday=weekday(first.weekday(), nth))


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


@lru_cache(maxsize=1024)
def occurrences(first: date, rule: str | None, last_year: int) -> tuple[date, ...]:
    """Return the dates that a rule of repetition gives from `first` on, at least through `last_year`."""
    return first, *(
        _years_later(first, years, rule) for years in range(1, last_year - first.year + 2) if rule
    )
