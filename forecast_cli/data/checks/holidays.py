"""Which countries' holidays show in a series."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from forecast_cli.core.periods import Frequency
from forecast_cli.core.stretches import stretches
from forecast_cli.data.arrays import without_gaps
from forecast_cli.data.calendar.calendar import Calendar, of_kinds
from forecast_cli.data.calendar.official import listed_days

_PLACES = (
    *("CN", "HK", "MO", "TW", "JP", "KR", "SG", "MY", "TH", "VN", "ID", "PH", "IN", "TR"),
    *("US", "CA", "MX", "BR", "AU", "NZ", "GB", "DE", "FR", "ES", "IT", "NL", "FI", "PL"),
)
"""The places that are tried."""
_DAYS = 3 * 365
_FEWEST_DAYS = 70
_PLAIN, _PLAINER = 4.5, 5.5
"""In standard errors: for a first place, and for a further one, which the days around a holiday may mimic."""
_DISTINCT = 3.5
"""The same, for the holidays that a further place does not share with a rival."""
_MOST_PLACES = 3


def places_that_show(
    targets: list[pd.Series],
    frequency: Frequency,
    calendar: Calendar | None = None,
    favoured: str | None = None,
) -> Iterator[str | None]:
    """Yield the places whose holidays stand out in the targets where `calendar` explains nothing, plainest first.

    Places share many holidays. A `favoured` one is taken if it is nearly as plain as the best, and otherwise
    None is yielded last if the data cannot tell the best from a rival.
    """
    if not frequency.by_day:
        return
    # The sum of the largest series shows what they have in common.
    largest = sorted(targets, key=np.nansum)[-20:]
    daily = pd.concat(largest, axis=1, sort=True).sum(axis=1, min_count=1).resample("D").sum(min_count=1)
    deviations = _deviations(daily)
    days = deviations.index
    if calendar and len(days):
        # Over all the dates, since the models will ask for that calendar anyway.
        deviations = deviations.mask(_around(explained_days(calendar, daily.index))[-len(days) :])
    # This spares loading the holidays of a series that has nothing left to explain.
    if len(stretches((deviations > max(0.1, 6 * deviations.median())).to_numpy())) < 3:
        return
    deviations = deviations.where(days.day_of_week < 5)
    years = range(days[0].year, days[-1].year + 1)
    taken = calendar.places if calendar else ()
    holidays = {
        place: days.isin(pd.to_datetime([*listed_days(place, years, ("public",))]))
        for place in _PLACES
        if place not in taken
    }
    for count in range(_MOST_PLACES):
        scores = _scores(deviations, holidays)
        place = max(scores, key=scores.__getitem__)
        plain, least = (_PLAINER, _DISTINCT) if count or taken else (_PLAIN, _PLAIN)
        if scores[place] < plain:
            return
        rivals = {
            other
            for other, score in scores.items()
            if score > 2
            and _score(_surprise(deviations.mask(_around(holidays[other])))[holidays[place]]) < least
        }
        if favoured and (favoured in rivals or scores[favoured] > 0.8 * scores[place]):
            place = favoured
        elif rivals - {place}:
            yield None
            return
        yield place
        deviations = deviations.mask(_around(explained_days(Calendar((place,)), days)))


def _deviations(target: pd.Series) -> pd.Series:
    """Return how far each day is from the same weekday of the weeks around it, as a log ratio."""
    target = target.iloc[-_DAYS:]
    level = target[target > 0].median()
    if target.count() < _FEWEST_DAYS or not level > 0 or target.min() < 0:
        return target.iloc[:0]
    logs = np.log(target.to_numpy() + level / 20)
    weeks = pd.DataFrame(np.pad(logs, (0, -len(logs) % 7), constant_values=np.nan).reshape(-1, 7))
    usual = weeks.rolling(7, center=True, min_periods=3).median().to_numpy().ravel()
    return pd.Series(np.abs(logs - usual[: len(logs)]), target.index)


def explained_days(calendar: Calendar, days: pd.DatetimeIndex) -> np.ndarray:
    """Return a mask of the days that the calendar has as a holiday break, a closure or an event."""
    marks = of_kinds(calendar.columns(days, Frequency.DAILY), ("holiday_break", "closed", "event"))
    return np.any(list(marks.values()), axis=0)


def _around(marked: np.ndarray, days: int = 1) -> np.ndarray:
    """Return a mask of the marked days and of so many `days` on either side of each."""
    return np.convolve(marked, np.ones(2 * days + 1), "same") > 0


def _surprise(deviations: pd.Series) -> np.ndarray:
    """Return each day's deviation as a rank-based score, which is exponential with a mean of 1 for any series."""
    return -np.log(deviations.rank(ascending=False) / (deviations.count() + 1)).to_numpy()


def _score(surprise: np.ndarray) -> float:
    """Return by how many standard errors these days' mean surprise stands out."""
    own = without_gaps(surprise)
    return float((own - 1).sum() / np.sqrt(max(len(own), 1)))


def _scores(deviations: pd.Series, holidays: dict[str, np.ndarray]) -> dict[str, float]:
    """Return by how many standard errors each place's holidays stand out, or 0 if only a few of them do."""
    surprise = _surprise(deviations)
    is_large = (deviations > max(0.1, 3 * deviations.median())).to_numpy()
    scores = dict.fromkeys(holidays, 0.0)
    for place, marked in holidays.items():
        is_often = is_large[marked].sum() >= 0.25 * deviations[marked].count()
        # One storm may fall on anybody's holiday.
        if is_often and len(stretches(_around(marked & is_large, 7))) >= 3:
            scores[place] = _score(surprise[marked])
    return scores
