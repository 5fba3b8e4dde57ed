"""The spans that a prediction adds up: its holiday breaks, and those that `by` and `goals` name."""

from collections import Counter

import numpy as np
import pandas as pd

from forecast_cli.config.spec import Config
from forecast_cli.config.split import MAX_HORIZON
from forecast_cli.core.errors import InputError
from forecast_cli.core.names import TOTAL
from forecast_cli.core.spans import DAY, Span
from forecast_cli.core.stretches import stretches
from forecast_cli.core.text import _, listed
from forecast_cli.data.calendar.chinese import in_simplified
from forecast_cli.data.dataset import Dataset

_LONGEST_BREAK = 62
_SHORTEST = {"holiday": 1, "week": 7, "month": 31, "quarter": 92, "year": 366}
"""In days: data of longer periods cannot be added up to it."""


def breaks(dataset: Dataset, horizon: int) -> list[Span]:
    """Return every holiday break from the data's start through the horizon, the last of them whole.

    Only daily and finer data has any.
    """
    frequency = dataset.frequency
    if dataset.calendar is None or not frequency.by_day:
        return []
    first, last = dataset.dates(len(dataset) + horizon)[[0, -1]].normalize()
    days = pd.date_range(first - DAY, last + _LONGEST_BREAK * DAY)
    names = dataset.calendar.columns(days, frequency.DAILY)["holiday"]
    counts = Counter(names)
    # Where two places' breaks overlap they are one, under the name that has more days over the years.
    return [
        Span.of_days(days[start], days[stop - 1], max(names[start:stop], key=counts.__getitem__))
        for start, stop in stretches(names != "")
        if days[start] <= last
    ]


def _now(dataset: Dataset) -> pd.Timestamp:
    """Return the instant at which the forecast starts."""
    return dataset.frequency.ends(dataset.target.index[-1:])[0]


def _coming_breaks(dataset: Dataset) -> list[Span]:
    """Return the holiday breaks that are under way or begin in the next 400 days."""
    now = _now(dataset)
    return [span for span in breaks(dataset, dataset.frequency.periods(400)) if span.stop > now]


def _named(text: str, dataset: Dataset) -> Span:
    """Return the span that a goal names: a period such as `2027-Q1`, or the next holiday break of that name."""
    if span := Span.typed(text):
        if span.stop <= dataset.target.index[0] and dataset.series is None:
            raise InputError(_("goals: {period} is before the data begins.", period=text))
        return span
    coming = _coming_breaks(dataset)
    for span in coming:
        if text.casefold() in (
            span.name.casefold(),
            in_simplified(span.name, dataset.calendar.places if dataset.calendar else ()),
        ):
            return span
    raise InputError(
        _(
            "goals: {period!r} is no period and no coming holiday. Write one such as {names}.",
            period=text,
            names=listed(
                dict.fromkeys(["2027", "2027-Q1", "2027-03", "2027-W09", *(s.name for s in coming)]), 14
            ),
        )
    )


def goals_of(dataset: Dataset, config: Config) -> dict[Span, float]:
    """Return the series' goals by span. One that names no series is for a network's total, or else for every series."""
    own = config.goals.get(str(dataset.series))
    goals = own if isinstance(own, dict) else {}
    if dataset.series == TOTAL or not config.dataset.total:
        goals = {key: goal for key, goal in config.goals.items() if not isinstance(goal, dict)} | goals
    return {_named(text, dataset): goal for text, goal in goals.items()}


def touched(dataset: Dataset, config: Config, horizon: int) -> list[Span]:
    """Return the spans of `by` that the forecast touches, and at least the next one."""
    if not config.by:
        return []
    stop = dataset.frequency.ends(dataset.dates(len(dataset) + horizon)[-1:])[0]
    if config.by == "holiday":
        if not (coming := _coming_breaks(dataset)):
            raise InputError(
                _("by: `holiday` needs daily or finer data, and a coming break under `holidays:`.")
            )
        found = [span for span in coming if span.start < stop] or coming[:1]
    else:
        found = [Span.holding(_now(dataset), config.by)]
        while found[-1].stop < stop:
            found.append(Span.holding(found[-1].stop, config.by))
    return found


def of_goals(dataset: Dataset, config: Config) -> list[Span]:
    """Return the spans of the goals of all the series, so that a network's parts have every span that its total has."""
    texts = [
        text for key, goal in config.goals.items() for text in (goal if isinstance(goal, dict) else [key])
    ]
    return [_named(text, dataset) for text in texts]


def periods_through(span: Span, dataset: Dataset) -> int:
    """Return the horizon that reaches the span's end, or raise an error if the span is too short or too far ahead."""
    if dataset.frequency.days > _SHORTEST[span.kind]:
        raise InputError(
            _(
                "{period} is shorter than one period of {frequency} data.",
                period=span.name,
                frequency=dataset.frequency.adjective,
            )
        )
    last = np.array([dataset.target.index[-1].to_numpy(), (span.stop - pd.Timedelta(seconds=1)).to_numpy()])
    periods = int(np.diff(dataset.frequency.numbers(last, dataset.target.index[-1].weekday()))[0])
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
