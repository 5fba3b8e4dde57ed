"""Labels that stay English in a run's tables, and the names of days and months, as a reader sees them."""

import re
from functools import cache

import pandas as pd

from forecast_cli.core.names import SCENARIO
from forecast_cli.core.periods import Frequency
from forecast_cli.core.spans import Span
from forecast_cli.core.text import N_, _, current_language, pgettext
from forecast_cli.report.counts import Cell

# fmt: off
_KNOWN = {
    # Effects.
    N_("eve of a break"), N_("make-up workday"), N_("Q1"), N_("Q2"), N_("Q3"), N_("Q4"),
    # Reasons.
    N_("the difference in error never varies"), N_("not among the hottest related words"), N_("excluded"),
    N_("not included"), N_("no variation"), N_("too few pairs, or no variation"), N_("an earlier regime"),
    N_("not published in time"), N_("another lead is better"), N_("not significant"),
    N_("no search series"), N_("it is all zero or empty"), N_("it is constant"),
    # Members of `auto`.
    N_("neural network"), N_("calendar, with trees"), N_("calendar, steady growth"), N_("calendar, changing growth"),
    N_("calendar, additive"), N_("calendar"), N_("bookings"), N_("chronos, given the calendar's effects"),
    N_("recovery, at its latest pace"), N_("recovery, at its usual pace"), N_("recovery, back to the old level"),
    # Components.
    N_("trend"), N_("season"), N_("remainder"), N_("residue"), N_("rest"),
    # Headings of the tables that are shown as they were stored.
    N_("model"), N_("series"), N_("component"), N_("member"), N_("weight"), N_("error"), N_("effect"),
    N_("change"), N_("setting"), N_("settings"), N_("chosen"), N_("train"), N_("validation"), N_("gradient"),
    N_("(all)"),
}
_WITH_FIELDS = (
    N_("related to {seed}"), N_("not above {threshold}"), N_("fewer than {count} pairs"),
    N_("not in the top {count}"), N_("it duplicates {other}"), N_("{column}, highest against lowest"),
    N_("the test needs {needed} origins, and has {count}"), N_("the test needs {needed} series, and has {count}"),
    N_("a random model needs `repeats: {needed}`, and has {count}"),
)
_EFFECTS = {
    "level": N_("ordinary level"), "weekday": N_("weekday"), "time of day": N_("time of day"), "season": N_("season"),
    "holiday": N_("holiday"), "event": N_("event"), "known": N_("known columns"), "keywords": N_("keywords"),
    "bookings": N_("bookings"), "forecasts": N_("others' forecasts"), "closed": N_("closure"),
    "capacity": N_("capacity"),
}
# fmt: on
_DATE_FIELDS = {"minute": "yMMMd", "day": "yMMMd", "month": "yMMMM"}
"""As the skeletons of Unicode's date formats."""
_PATTERNS = {template: re.sub(r"\{(\w+)\}", r"(?P<\1>.+)", template) for template in _WITH_FIELDS}


def shown_label(stored: object) -> str:
    """Return a label from a run's tables in the reader's language.

    One that is not ours, such as the name of a user's holiday, is left as it is.
    """
    text = str(stored)
    for template, pattern in _PATTERNS.items():
        if fields := re.fullmatch(pattern, text):
            return _(template, **fields.groupdict())
    return _(text) if text in _KNOWN else _names_of_dates(current_language()).get(text, text)


@cache
def _names_of_dates(language: str) -> dict[str, str]:
    """Return the language's own name for each English weekday, short weekday and month."""
    if language == "en":
        return {}
    from babel.dates import format_date  # It is slow to import.

    in_every_month_and_weekday = pd.date_range("2024-01-01", periods=12, freq="32D")
    return {
        format_date(date, english, "en"): format_date(date, own, language)
        for date in in_every_month_and_weekday
        for english, own in {"EEEE": "EEEE", "EEE": "EEE", "MMMM": "MMM"}.items()
    }


def model_label(name: str) -> str:
    """Return a model's name for a table or a legend. Only that of a review's scenario is translated."""
    return _("scenario") if name == SCENARIO else name


def effect_label(stored: object) -> str:
    """Return what a reader calls an `effect` of explain.csv. One that is not ours keeps its name."""
    return _(_EFFECTS[str(stored)]) if stored in _EFFECTS else str(stored)


def weekday_name(date: pd.Timestamp, short: bool = False) -> str:
    """Return the date's day of the week in the reader's language, abbreviated if `short`."""
    return shown_label(date.day_name()[:3] if short else date.day_name())


def plural_noun(frequency: Frequency) -> str:
    """Return what the frequency's periods are called when there is no count, as in "days ahead"."""
    nouns = {
        "hourly": _("hours"),
        "daily": _("days"),
        "weekly": _("weeks"),
        "monthly": _("months"),
        "quarterly": _("quarters"),
        "yearly": _("years"),
    }
    return nouns.get(str(frequency)) or _("{minutes}-minute periods", minutes=frequency.multiple)


def date_cell(date: pd.Timestamp, frequency: Frequency) -> str:
    """Return the cell of the period that holds this date, with the format that Excel gives it."""
    styles = {"minute": "yyyy-mm-dd hh:mm", "day": "yyyy-mm-dd", "month": "yyyy-mm"}
    return Cell(
        frequency.written(date), date, "yyyy" if frequency == Frequency.YEARLY else styles[frequency.unit]
    )


def dates_in_words(first: pd.Timestamp, last: pd.Timestamp, frequency: Frequency, is_plain: bool) -> str:
    """Return one date or a span for a sentence. Chinese has 年月日, and English ISO dates unless it is to be plain."""
    if not is_plain and (frequency.unit == "month" or current_language() == "en"):
        ends = [frequency.written(date) for date in (first, last)]
    else:
        from babel.dates import format_interval, format_skeleton

        locale, fields = {"en": "en_GB", "zh": "zh"}[current_language()], _DATE_FIELDS[frequency.unit]
        if is_plain and frequency.unit == "day":
            return " ".join(format_interval(first, last, "MMMd", locale=locale).split())
        ends = [
            format_skeleton(fields, date, locale=locale) + f" {date:%H:%M}" * frequency.within_day
            for date in (first, last)
        ]
    return one_or_span(*ends)


def period_label(name: str) -> str:
    """Return a period's name for a sentence, where a bare 2027 is no Chinese. A holiday keeps its name."""
    if (span := Span.typed(name)) is None or span.kind == "day":
        return name
    if span.kind == "week":
        return _("{year}-W{week:02}", year=int(name[:4]), week=span.start.week)
    return Frequency.named(f"{span.kind}ly").written(span.start)


def sentence(*clauses: str) -> str:
    """Return the clauses as one sentence, with the reader's own commas and full stop."""
    return pgettext("between clauses", ", ").join(clauses) + _(".")


def paragraph(*sentences: str) -> str:
    """Return the sentences that say anything as one text. Chinese puts no space between them."""
    return " ".join(filter(None, sentences)).replace("。 ", "。")


def range_label(level: int) -> str:
    """Return the name of a prediction interval, such as "80% range"."""
    return _("{level}% range", level=level)


def from_to(first: str, last: str) -> str:
    """Return two ends as one phrase, such as "1 to 7", in the reader's language."""
    return _("{first} to {last}", first=first, last=last)


def one_or_span(first: str, last: str) -> str:
    """Return "1 to 7", or only "1" where both ends are the same."""
    return first if first == last else from_to(first, last)
