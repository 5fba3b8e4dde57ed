"""A briefing for a director: the period that has ended, the year so far, and what is to come."""

import math
import re

import pandas as pd

from forecast_cli.core.errors import InputError
from forecast_cli.core.last_year import WHOLE_WEEKS
from forecast_cli.core.notices import code_of, keys_in
from forecast_cli.core.periods import Frequency
from forecast_cli.core.text import N_, _, listed, worded
from forecast_cli.report.document import Block, Bullets, Document, Sections
from forecast_cli.report.labels import dates_in_words, paragraph
from forecast_cli.report.rounding import run_as_shown
from forecast_cli.report.run import MOMENT, Run, credits_of, marks_of
from forecast_cli.report.tables.formats import percent
from forecast_cli.report.topics import bookings, briefing_tables, goals, network, periods
from forecast_cli.report.topics.periods import Period
from forecast_cli.runs.results import Results

_TITLES = {
    "day": N_("{name}: daily briefing"),
    "week": N_("{name}: weekly briefing"),
    "month": N_("{name}: monthly briefing"),
    "quarter": N_("{name}: quarterly briefing"),
    "year": N_("{name}: the year {period}"),
    "holiday": N_("{name}: how {period} went"),
    "ahead": N_("{name}: the outlook for {period}"),
}
_WHOLE_TITLE = re.compile("(?i)([简通专]报|汇报|报告|计划|briefing)$")
_KIND_OF_SHEET = re.compile("(?<=..)([日周月季年]报表?|统计表|报表)$")
"""A sheet called 客流日报 gives 客流周报."""
_ASSUMPTIONS = {
    "season_unknown": N_(
        "There is under a year of data, so the season is unknown, and later figures are less sure."
    ),
    "ends_closed": N_(
        "Where the counts have lately been zero, the forecast takes that for a closure that goes on."
    ),
    "closed_as_before": N_("Times at which it has usually been closed are forecast as closed again."),
}
_LARGEST_PARTS = 3
_MOST_PAST_ROWS = 12
_FAR_BELOW, _MOST_LOW_DAYS = 0.6, 3
"""A share of the period's middle day, and how many such days are still the exception."""
_NUMBERS = N_("1. {title}"), N_("2. {title}")


def briefing(results: Results) -> Document:
    """Return the briefing of a prediction that was made for one."""
    run = run_as_shown(results, is_briefing=True)
    rows = run.totals(run.lead, table="periods").dropna(subset="role")
    if not (focus := next(rows[rows["is_focus"]].itertuples(), None)):
        raise InputError(
            _("{key}: {period} is before the data begins.", key="--for", period=run.config["brief"])
        )
    ended, to_date, coming = (
        [row for row in rows.itertuples() if row.role == role] for role in ("ended", "to date", "coming")
    )
    # How this year will end belongs with how it has gone.
    this_year = [coming.pop(0)] if focus.kind == "year" and len(coming) > 1 else []
    past: list[Block | None] = [_about_past(run, row) for row in ended]
    past += [periods.outcome(run, row) for row in [*to_date[::-1], *this_year]]
    outlook: list[Block | None] = [line for row in coming for line in _about_future(run, row)]
    outlook += [*map(paragraph, goals.goals(run)), briefing_tables.chart(run)]

    # Two tables at most: one on what has ended, and the days or months of what was asked for.
    past.append(briefing_tables.by_series(run, (ended or [focus])[0], focus))
    is_short = not run.many and ended and ended[0].days <= _MOST_PAST_ROWS
    if focus.role == "ended" or is_short:
        past.append(briefing_tables.by_date(run, ended))
    if focus.role != "ended" or not run.many:
        outlook.append(briefing_tables.by_date(run, [row for row in coming if row.kind == coming[0].kind]))

    parts = {_("What has happened"): past, _("What to expect"): outlook}
    is_ahead = focus.role == "coming" and focus.kind in ("holiday", "year")
    order = reversed(parts) if is_ahead else parts
    numbered: Sections = {
        _(number, title=title): parts[title] for number, title in zip(_NUMBERS, order, strict=True)
    }
    numbered[_("Notes")] = [Bullets(_notes(run, rows, coming[0]))]
    title = _title(run.title, "ahead" if is_ahead and focus.kind == "holiday" else focus.kind, focus)
    last = run.now - MOMENT
    through = _(
        "Data through {date} {year}.", date=dates_in_words(last, last, Frequency.DAILY, True), year=last.year
    )
    credits = credits_of([run])
    credits += [worded(line) for line in run.manifest.notes if code_of(line) == "weather_credit"]
    return Document(title, marks_of([run]), [], numbered, through, credits=credits, config=results.config)


def _title(given: str, kind: str, focus: Period) -> str:
    """Return the briefing's title: the given one if it is whole, or else its subject with the kind of period."""
    if _WHOLE_TITLE.search(given):
        return given
    return _(_TITLES[kind], name=_KIND_OF_SHEET.sub("", given), period=focus.period)


def _about_past(run: Run, row: Period) -> str:
    """Return the paragraph on the period that has ended."""
    said = [periods.outcome(run, row), periods.peak(run, row), _record(run, row), _lowest(run, row)]
    if (
        load := row.forecast / row.capacity / (1 if run.data.rates else run.frequency.periods(row.days))
    ) >= 0:
        said.append(_("On average it was {load} full.", load=percent(load)))
    return paragraph(*said, network.shares(run, row, _LARGEST_PARTS))


def _about_future(run: Run, row: Period) -> list[str]:
    """Return the paragraphs on a period that is to come."""
    peak = periods.peak(run, row) if row.days <= periods.A_QUARTER else ""
    outlook = paragraph(periods.outcome(run, row), peak, _lowest(run, row), *goals.risks(run, row.span))
    return [outlook, paragraph(bookings.on_hand(run, row)), goals.scenario(run, row)]


def _lowest(run: Run, row: Period) -> str:
    """Return a sentence that names a day far below the rest of its period, which its reader would ask about."""
    days = briefing_tables.pieces_of(run, row).query("kind == 'day'")
    shares = days.set_index("start")["forecast"] / days["forecast"].median()
    if not 0 < len(low := shares[shares < _FAR_BELOW]) <= _MOST_LOW_DAYS:
        return ""
    said = [
        _("{date} at {share}", date=run.day_with_weekday(date), share=percent(share, ".0"))
        for date, share in low.items()
    ]
    return _("Well below the period's usual day: {dates}.", dates=listed(said))


def _record(run: Run, row: Period) -> str:
    """Return a sentence if the period, or its peak day, is the highest in a history of a year or more."""
    earlier = run.history()["actual"][: row.start - MOMENT]
    if len(earlier) < run.frequency.periods(364) or run.data.rates or row.kind == "year":
        return ""
    since = _("{year}-{month:02}", year=run.beginning.year, month=run.beginning.month)
    unit = max(run.frequency, Frequency.DAILY)
    earlier = earlier.resample("D").sum() if run.frequency.by_day else earlier
    count = math.ceil(row.days / unit.days - 0.1)  # A long month is still one.
    if count > 1 and row.forecast > earlier.rolling(count, 1).sum().max():
        words = N_("No stretch of {length} has had more, in figures that go back to {since}.")
    elif (row.at_peak if count > 1 else row.forecast) > earlier.max():
        words = N_("That is a record for one {period}, in figures that go back to {since}.")
    else:
        return ""
    return _(words, length=unit.counted(count), period=unit.noun, since=since)


def _notes(run: Run, shown: pd.DataFrame, coming: Period) -> list[str]:
    """Return how far such forecasts have been off, what cannot be compared, and the doubts that touch a figure."""
    notes, manifest = [], run.manifest
    if miss := percent(coming.usual_miss):
        words = N_("Past forecasts of as long a time as {period} were off by {share} on average.")
        notes.append(_(words, share=miss, period=periods.name_of(run, coming, is_short=True)))
        if coming.kind == "holiday":
            notes.append(_("Those were mostly of ordinary days. Holidays miss by more."))
    if pd.notna(coming.lower_80):
        notes.append(_("A figure falls in its likely range about four times in five. Ranges do not add up."))
    if lacking := [periods.name_of(run, row) for row in shown.itertuples() if not row.last_year > 0]:
        notes.append(
            _(
                "Last year's figures are lacking, so there is no comparison for {periods}.",
                periods=listed(lacking),
            )
        )
    if len(lacking) < len(shown) and run.frequency.by_day:
        notes.append(_("Last year means the same weekday or, for a holiday, the same holiday."))
        notes += [
            _moved_days(run, row) for row in shown.query("kind == 'week' and last_year > 0").itertuples()
        ]
    if (estimated := shown["estimated"].max()) > 0 and not run.data.rates:
        notes.append(
            _(
                "Some dates have no count. The totals include up to {value} of estimates for them.",
                value=run.amount(estimated),
            )
        )
    since = f"{shown[shown['role'] != 'to date']['start'].min():%Y-%m-%d}"
    doubts = " ".join(line for line in manifest.warnings if "confirmed" in keys_in(line))
    if dates := sorted(
        {date for date in re.findall(r"\d{4}-\d\d(?:-\d\d)?", doubts) if date >= since[: len(date)]}
    ):
        dates = [run.date_in_words(pd.Timestamp(date)) for date in dates]
        notes.append(
            _("The figures for {dates} are unusual, and have yet to be confirmed.", dates=listed(dates, 3))
        )
    # That the nights are closed goes without saying.
    assumed = set(map(code_of, manifest.assumptions)) - {"closed_as_before" * run.frequency.within_day}
    return [*filter(None, notes), *(_(text) for code, text in _ASSUMPTIONS.items() if code in assumed)]


def _moved_days(run: Run, week: Period) -> str:
    """Return a note if a week's comparable days are not the week of a year before, which a reader would look up."""
    back = pd.Timedelta(days=WHOLE_WEEKS)
    plain = run.history()["actual"][week.start - back : week.stop - back - MOMENT]
    if math.isclose(plain.agg("mean" if run.is_rate() else "sum"), week.last_year, rel_tol=0.01):
        return ""
    return _(
        "A holiday has moved, so {period} is compared with last year's matching days from nearby weeks: {value}.",
        period=periods.name_of(run, week, is_short=True),
        value=run.amount(week.last_year),
    )
