"""What a forecast is compared with: the same periods, and the same holiday, a year before."""

import pandas as pd

from forecast_cli.core.periods import YEAR, Frequency
from forecast_cli.core.spans import Span

WHOLE_WEEKS = 364
A_MONTH = 28
MOVES_BY = 45
"""Days by which a lunar holiday, or Easter, may move from one year to the next."""


def year_in_periods(frequency: Frequency, first: pd.Timestamp, horizon: int) -> int:
    """How far back last year is. Under a month of days meets the same weekdays, and a longer span the same dates."""
    if not frequency.by_day:
        return frequency.season
    if horizon < frequency.periods(A_MONTH):
        return frequency.periods(WHOLE_WEEKS)
    return frequency.periods((first - (first - pd.DateOffset(years=1))).days)


def break_a_year_before(span: Span, breaks: list[Span]) -> Span | None:
    """The break of its name, wherever it fell."""
    same = (each for each in breaks if each.name == span.name)
    return next((each for each in same if abs((span.start - each.start).days - YEAR) <= MOVES_BY), None)
