"""China's breaks in a year with no published schedule, by the State Council's standing rule from 2025."""

from collections.abc import Iterator
from datetime import date, timedelta
from functools import lru_cache

from forecast_cli.data.calendar.official import listed_days

FIRST_YEAR = 2025
_MON, _TUE, _WED, _FRI, _SAT, _SUN = 0, 1, 2, 4, 5, 6
_SINCE_SATURDAY = {_SUN: 1, _MON: 2, _TUE: 3}


@lru_cache
def is_published(year: int) -> bool:
    """Return whether the `holidays` package has China's schedule of make-up workdays for that year."""
    days = listed_days("CN", range(year, year + 1), ("public",))
    return year < FIRST_YEAR or any(day.year == year for day in days.weekend_workdays)


@lru_cache
def by_standing_rule(year: int) -> tuple[dict[date, date], list[date]]:
    """Return a year's days off, each with its holiday's date, and its make-up workdays, by China's standing rule."""
    statutory = listed_days("CN", range(year, year + 1), ("public",), observed=False)
    holidays = [
        (day, name) for day in sorted(statutory) for name in statutory.get_list(day) if "调休" not in name
    ]
    breaks = {
        holiday: [first + timedelta(at) for at in range(length)]
        for holiday, first, length in _breaks({name: day for day, name in reversed(holidays)})
    }
    off = {day: holiday for holiday, days in breaks.items() for day in days}
    workdays: list[date] = []
    for days in breaks.values():
        owed = sum(day.weekday() < _SAT for day in days) - sum(day in days for day, _name in holidays)
        free = [day for day in _nearest_weekends(days[0], days[-1]) if day not in (*off, *workdays)]
        workdays += free[: max(owed, 0)]
    return off, workdays


def _breaks(first_days: dict[str, date]) -> Iterator[tuple[date, date, int]]:
    """Yield each break's holiday, first day and length, given the first date of each statutory holiday."""
    eve, labour, national, autumn = (first_days[name] for name in ("农历除夕", "劳动节", "国庆节", "中秋节"))
    # Eight days from the eve, and nine where a day of the weekend touches them.
    yield first_days["春节"], eve - timedelta(eve.weekday() == _MON), 8 + (eve.weekday() in (_MON, _FRI))
    yield labour, labour - timedelta(_SINCE_SATURDAY.get(labour.weekday(), 0)), 5
    is_joined = (national - autumn).days <= 2
    yield national, min(national, autumn) if is_joined else national, 7 + is_joined
    for name in ("元旦", "清明节", "端午节", *(() if is_joined else ("中秋节",))):
        day = first_days[name]
        yield (
            day,
            day - timedelta(min(_SINCE_SATURDAY.get(day.weekday(), 0), 2)),
            1 if day.weekday() == _WED else 3,
        )


def _nearest_weekends(first: date, last: date) -> Iterator[date]:
    """Yield the Saturdays and Sundays that may be worked for a break, the nearest first.

    A whole weekend is worked only where it touches the break.
    """
    for away in range(1, 15):
        for day, farther in ((first - timedelta(away), _SAT), (last + timedelta(away), _SUN)):
            # Days are made up within a week after the break, or else before it.
            if day.weekday() >= _SAT and (away <= 2 or day.weekday() != farther) and (day - last).days <= 7:
                yield day
