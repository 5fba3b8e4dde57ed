"""The spans that a prediction adds up: its holiday breaks, and those that `by`, `goals` and a briefing name."""

from collections import Counter
from functools import lru_cache

import numpy as np
import pandas as pd

from forecast_cli.backtest.amounts import in_own_unit
from forecast_cli.config.spec import Config
from forecast_cli.config.split import MAX_HORIZON
from forecast_cli.core.errors import InputError
from forecast_cli.core.last_year import Rows, breaks_a_year_apart
from forecast_cli.core.names import TOTAL
from forecast_cli.core.periods import Frequency
from forecast_cli.core.spans import DAY, Span
from forecast_cli.core.text import _, listed
from forecast_cli.data.calendar.calendar import Calendar
from forecast_cli.data.calendar.chinese import in_simplified
from forecast_cli.data.dataset import Dataset

_LONGEST_BREAK = 62
_SHORTEST = {"day": 1, "holiday": 1, "week": 7, "month": 31, "quarter": 92, "year": 366}
"""In days: data of longer periods cannot be added up to it."""


def breaks(dataset: Dataset, horizon: int) -> dict[Span, Span | None]:
    """Return every holiday break from the data's start through the horizon, each with last year's of its name.

    The last of them is whole. Only daily and finer data has any.
    """
    if dataset.calendar is None or not dataset.frequency.by_day:
        return {}
    return _breaks_between(dataset.calendar, dataset.target.index[0].normalize(), end_of(dataset, horizon))


@lru_cache(maxsize=16)  # A network's series mostly share them.
def _breaks_between(calendar: Calendar, first: pd.Timestamp, end: pd.Timestamp) -> dict[Span, Span | None]:
    """Return the calendar's breaks from `first` until `end`, each with last year's of its name."""
    days = pd.date_range(first - DAY, end + _LONGEST_BREAK * DAY)
    names = calendar.columns(days, Frequency.DAILY)["holiday"]
    counts, pairs = Counter(names), breaks_a_year_apart(names)
    # Where two places' breaks overlap they are one, under the name that has more days over the years.
    spans: dict[Rows | None, Span] = {
        (start, stop): Span(days[start], days[stop - 1] + DAY, max(names[start:stop], key=counts.__getitem__))
        for start, stop in pairs
    }
    return {spans[rows]: spans.get(earlier) for rows, earlier in pairs.items() if spans[rows].start < end}


def end_of(dataset: Dataset, horizon: int = 0) -> pd.Timestamp:
    """Return the instant at which the data ends and the forecast starts, or that so many periods later."""
    return dataset.frequency.moved(dataset.target.index[-1:], horizon + 1)[0]


def coming_breaks(dataset: Dataset, days_ago: int = 0) -> list[Span]:
    """Return the holiday breaks that are under way, begin in the next 400 days, or ended under `days_ago`."""
    since = end_of(dataset) - days_ago * DAY
    return [span for span in breaks(dataset, dataset.frequency.periods(400)) if span.stop > since]


def named(text: str, dataset: Dataset, key: str = "goals", days_ago: int = 0) -> Span:
    """Return the span that a text names: a period such as `2027-Q1`, or the first of the `coming_breaks` so called."""
    if span := Span.typed(text):
        if span.stop <= dataset.target.index[0] and dataset.series is None:
            raise InputError(_("{key}: {period} is before the data begins.", key=key, period=text))
        return span
    coming = coming_breaks(dataset, days_ago)
    places = dataset.calendar.places if dataset.calendar else ()
    wanted = text.casefold().removesuffix("假期").removesuffix("节")
    for span in coming:
        if wanted in (
            name.casefold().removesuffix("节") for name in (span.name, in_simplified(span.name, places))
        ):
            return span
    examples = ["2027", "2027-Q1", "2027-03", "2027-W09", *(span.name for span in coming)]
    raise InputError(
        _(
            "{key}: {period!r} is no period and no coming holiday. Write one such as {names}.",
            key=key,
            period=text,
            names=listed(dict.fromkeys(examples), 14),
        )
    )


def goals_of(dataset: Dataset, config: Config) -> dict[Span, float]:
    """Return the series' goals by span. One that names no series is for a network's total, or else for every series."""
    own = config.goals.get(str(dataset.series))
    goals = own if isinstance(own, dict) else {}
    if dataset.series == TOTAL or not config.dataset.total:
        goals = {key: goal for key, goal in config.goals.items() if not isinstance(goal, dict)} | goals
    spans = {named(text, dataset): goal for text, goal in goals.items()}
    return {
        span: in_own_unit(goal, dataset, config, (span.stop - span.start).days / dataset.frequency.days)
        for span, goal in spans.items()
    }


def touched(dataset: Dataset, kind: str, horizon: int) -> list[Span]:
    """Return the spans of this kind that the forecast touches, and at least the next one."""
    stop = end_of(dataset, horizon)
    if kind == "holiday":
        if coming := coming_breaks(dataset):
            return [span for span in coming if span.start < stop] or coming[:1]
        raise InputError(_("`holiday` needs daily or finer data, and a coming break under `holidays:`."))
    found = [Span.holding(end_of(dataset), kind)]
    while found[-1].stop < stop:
        found.append(Span.holding(found[-1].stop, kind))
    return found


def periods_through(span: Span, dataset: Dataset) -> int:
    """Return the horizon that reaches the span's end, or raise an error if the span is too short or too far ahead."""
    if dataset.frequency.days > _SHORTEST.get(span.kind, np.inf):
        raise InputError(
            _(
                "{period} is shorter than one period of {frequency} data.",
                period=span.name,
                frequency=dataset.frequency.adjective,
            )
        )
    last = dataset.target.index[-1]
    instants = np.array([last, span.stop - pd.Timedelta(seconds=1)], "datetime64[s]")
    periods = np.diff(dataset.frequency.numbers(instants, last.weekday())).item()
    if periods > MAX_HORIZON:
        raise InputError(
            _(
                "{period} ends more than {most} periods after the data. Choose a nearer one, or a coarser "
                "`dataset.frequency`.",
                period=span.name,
                most=MAX_HORIZON,
            )
        )
    return periods
