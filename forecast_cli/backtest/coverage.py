"""The periods that a prediction covers: those of `by`, of its goals and of a briefing."""

from dataclasses import replace
from typing import Any, get_args

import pandas as pd

from forecast_cli.backtest import spans
from forecast_cli.config.spec import Config
from forecast_cli.config.split import MAX_HORIZON
from forecast_cli.core.spans import DAY, TO_DATE, By, Span
from forecast_cli.data.dataset import Dataset

USUAL = "usual"
"""What a briefing is asked for by default: a week, or else the data's own period."""
_SO_FAR = {"quarter": ["year"], "year": ["year"]}
"""The periods of which a briefing says how they stand so far. Any other kind tells of the month too."""
_LOOKS_AHEAD = {"week": 6, "month": 7, "quarter": 31, "year": 92}
"""Days before a period's end from which its readers care more about the next one."""
_STILL_NEWS, _STILL_NEWS_BY_NAME = 7, 92
"""Days after a holiday in which `holiday`, or its name, still means that one."""
_HOLIDAY_IN_SIGHT = 14 * DAY
_CHARTED = {"day": 35, "week": 20, "month": 24, "quarter": 12, "year": 10}
"""How many periods a chart has at least."""


def covered(dataset: Dataset, config: Config, horizon: int) -> dict[Span, dict[str, Any]]:
    """Return the spans of periods.csv for a forecast of this horizon, each with what it is to a briefing.

    Every series has the spans of all the goals, so that a network's parts have each span that its total has.
    """
    asked = [span for kind in config.by for span in spans.touched(dataset, kind, horizon)]
    goals = {
        text: None
        for key, goal in config.goals.items()
        for text in (goal if isinstance(goal, dict) else [key])
    }
    asked += [spans.named(text, dataset) for text in goals]
    return {span: {} for span in asked} | (_briefed(dataset, config.brief) if config.brief else {})


def _briefed(dataset: Dataset, asked: str) -> dict[Span, dict[str, Any]]:
    """Return the spans of a briefing, given a kind of period, one period, or a holiday's name.

    Each has its columns of periods.csv. One with a `role` has a sentence: it has `ended`, is the month or the year
    `to date`, or is `coming`. The focus was asked for, and the pieces are the rows of the tables and the chart.
    """
    now, focus = spans.end_of(dataset), _focus(dataset, asked)
    spans.periods_through(focus, dataset)  # Refuses a period that is shorter than the data's own.
    kind = "week" if focus.kind == "holiday" else focus.kind
    under_way, following = _holding(dataset, now, kind), _next(dataset, kind)
    if focus.stop <= now:
        ended, coming = focus, [following]
    else:
        ended = _to_date(kind, now) if kind == "year" else _holding(dataset, under_way.start - DAY, kind)
        coming = [focus, under_way] if kind in ("week", "year") and focus == following else [focus]
    for span in spans.coming_breaks(dataset)[:1] if focus.kind == "week" else ():
        if span.start < now + _HOLIDAY_IN_SIGHT and _is_in_reach(dataset, span):
            coming.append(span)

    # Dates that have a sentence already, as in a short history, get no second one with another comparison.
    so_far = [
        _to_date(longer, now) for longer in _SO_FAR.get(kind, ("month", "year")) if longer != _usual(dataset)
    ]
    told = {
        (max(span.start, dataset.target.index[0]), span.stop): span for span in reversed([ended, *so_far])
    }
    roles = {span: "to date" for span in told.values() if span.start < ended.start or span.stop > ended.stop}
    roles |= dict.fromkeys(coming, "coming") | {ended: "ended"}
    pieces = _pieces(dataset, kind, [ended, *coming])
    return {
        span: {"role": roles.get(span), "is_focus": span == focus, "is_piece": span in pieces}
        for span in [*roles, *pieces]
    }


def _usual(dataset: Dataset) -> str:
    """Return the kind of period that a briefing covers by default: a week, or else the data's own."""
    return "week" if dataset.frequency.days <= 7 else str(dataset.frequency).removesuffix("ly")


def _focus(dataset: Dataset, asked: str) -> Span:
    """Return the period that the user means."""
    if asked == "holiday":
        return (spans.coming_breaks(dataset, _STILL_NEWS) or spans.touched(dataset, asked, 1))[0]
    if asked in (USUAL, *get_args(By)):
        return _next(dataset, _usual(dataset) if asked == USUAL else asked)
    return spans.named(asked, dataset, "--for", _STILL_NEWS_BY_NAME)


def _holding(dataset: Dataset, instant: pd.Timestamp, kind: str) -> Span:
    """Return the period of this kind that holds an instant. Weekly data has its own weeks, whatever day they begin."""
    is_own = kind == "week" and dataset.frequency.days == 7
    late = DAY * (dataset.target.index[0].weekday() if is_own else 0)
    span = Span.holding(instant - late, kind)
    return replace(span, start=span.start + late, stop=span.stop + late)


def _next(dataset: Dataset, kind: str) -> Span:
    """Return the period of this kind that is under way or, near its end, the next."""
    now = spans.end_of(dataset)
    span = _holding(dataset, now + _LOOKS_AHEAD.get(kind, 0) * DAY, kind)
    return span if _is_in_reach(dataset, span) else _holding(dataset, now, kind)


def _is_in_reach(dataset: Dataset, span: Span) -> bool:
    """Return whether the longest horizon covers a span. For quarters of an hour, that is ten days."""
    return (span.stop - spans.end_of(dataset)) / DAY <= MAX_HORIZON * dataset.frequency.days


def _to_date(kind: str, now: pd.Timestamp) -> Span:
    """Return the month or the year up to the data's end, which may be all of it."""
    span = Span.holding(now - pd.Timedelta(seconds=1), kind)
    return span if span.stop == now else replace(span, stop=now, name=span.name + TO_DATE)


def _pieces(dataset: Dataset, kind: str, told: list[Span]) -> list[Span]:
    """Return the days or longer periods of the spans that are told, and before them enough for a chart."""
    own = "day" if dataset.frequency.by_day else _usual(dataset)
    if (own in ("day", "week") and kind in ("quarter", "year")) or (own, kind) == ("week", "month"):
        own = "month"
    found = [_holding(dataset, max(span.stop for span in told) - DAY, own)]
    while found[-1].start > min(told).start or len(found) < _CHARTED[own]:
        found.append(_holding(dataset, found[-1].start - DAY, own))
    return found
