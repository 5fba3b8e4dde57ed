"""What the calendar does to a series, and what the model set aside, in words that an analyst can quote."""

import numpy as np
import pandas as pd

from forecast_cli.core.forecaster import Details, assumptions, merged, notes
from forecast_cli.core.names import LEVEL
from forecast_cli.core.notices import notice
from forecast_cli.core.periods import YEAR, Frequency
from forecast_cli.core.snapshot import Array, Snapshot
from forecast_cli.core.stretches import stretches
from forecast_cli.core.text import listed
from forecast_cli.models.calendar.effect import Effect
from forecast_cli.models.calendar.known import KNOWN
from forecast_cli.models.calendar.scale import Scale
from forecast_cli.models.calendar.screening import screened
from forecast_cli.models.calendar.state_space import FilterResults, State, StateSpace

_WEEKDAYS = pd.date_range("2024-01-01", periods=7).day_name()


def parts_ahead(
    effects: list[Effect], system: StateSpace, state: State, snapshot: Snapshot
) -> dict[str, Array]:
    """Scaled, by group. The level is that of an average ordinary period, from which the others depart."""
    rows = len(system.loadings) - snapshot.horizon
    groups = np.array([effect.group for effect in effects] + [LEVEL])
    ahead = system.parts(state, rows)
    year = slice(max(rows - snapshot.frequency.periods(YEAR), 0), rows)
    usual = system.loadings[year].mean(axis=0) * state.mean
    parts = {LEVEL: ahead.sum(axis=0)}
    for group in dict.fromkeys(groups[groups != LEVEL].tolist()):
        # Outside a holiday its effect is zero, but a month always holds some days off.
        is_relative = group != "event" and (group != "holiday" or not snapshot.frequency.by_day)
        parts[group] = (
            ahead[groups == group].sum(axis=0) - is_relative * usual[groups[system.owner] == group].sum()
        )
    if snapshot.frequency.by_day and "holiday" in parts:
        # A holiday acts like a Saturday, which is the holiday's doing and not the weekday's.
        weekday, is_usual = (
            np.asarray(snapshot.dates.day_of_week[-len(system.loadings) :]),
            _labels(snapshot)[1][-len(system.loadings) :] == "",
        )
        own = groups[system.owner] == "weekday"
        profile = (
            pd.Series(system.loadings[:, own] @ state.mean[own] - usual[own].sum())[is_usual]
            .groupby(weekday[is_usual])
            .mean()
        )
        plain = np.where(is_usual[rows:], parts["weekday"], profile.reindex(weekday[rows:], fill_value=0.0))
        parts["holiday"], parts["weekday"] = parts["holiday"] + parts["weekday"] - plain, plain
    parts[LEVEL] = 2 * parts[LEVEL] - np.sum(list(parts.values()), axis=0)
    return parts


def unscaled(parts: dict[str, Array], scale: Scale) -> dict[str, Array]:
    """Effects multiply, so the change from the level is shared out in proportion to their logs."""
    level, departure = scale.unscale(parts[LEVEL]), np.sum(list(parts.values()), axis=0) - parts[LEVEL]
    change = scale.unscale(parts[LEVEL] + departure) - level
    worth = np.divide(change, departure, out=scale.slope(level), where=np.abs(departure) > 1e-9)
    return {name: part * worth for name, part in parts.items()} | {LEVEL: level}


def effects_table(
    snapshot: Snapshot, effects: list[Effect], system: StateSpace, filtered: FilterResults, scale: Scale
) -> pd.DataFrame:
    """Each label's mean change, as a fraction, from an average ordinary period at the same level."""
    rows, screening = len(filtered.expected), screened(snapshot)
    span = slice(len(snapshot) - rows, len(snapshot))
    shares = system.loadings[:rows] * filtered.state.mean

    def part(chosen: list[bool]) -> Array:
        return shares[:, np.append(chosen, False)[system.owner]].sum(axis=1)

    shown = ("weekday", "holiday", "event") if snapshot.frequency.by_day else ("season", "holiday", "event")
    calendar = part([effect.group in shown and effect.is_lasting for effect in effects])
    usual, special = (labels[span] for labels in _labels(snapshot))
    ordinary = special == "" if (special == "").any() else np.ones(rows, bool)
    calendar = calendar - calendar[ordinary].mean()
    base = filtered.expected - calendar

    def change(shift: Array, where: np.ndarray) -> float:
        where = where & ~screening.set_aside[span]
        before = scale.unscale(base)[where].sum()
        return float(scale.unscale(base + shift)[where].sum() / before - 1) if before > 0 else np.nan

    found = {
        label: change(calendar, ordinary & (usual == label)) for label in _in_order(set(usual[ordinary]))
    }
    # Closures are left out of the fit, so the effects know nothing of a weekday that is shut.
    is_shut = (np.isnan(screening.values) & snapshot.observed)[span]
    found |= {label: -1.0 for label in found if is_shut[ordinary & (usual == label)].mean() > 0.9}
    found |= {label: change(calendar, special == label) for label in dict.fromkeys(special) if label}
    for at, name in enumerate(snapshot.known_names):
        if any(own := [effect.name in (KNOWN + name, f"{KNOWN}{name}:bends") for effect in effects]):
            column, added = snapshot.known[span, at], part(own)
            base = filtered.expected - added + added[column.argmin()]
            found[f"{name}, highest against lowest"] = change(
                added[column.argmax()] - added[column.argmin()], np.ones(rows, bool)
            )
    return pd.DataFrame({"effect": list(found), "change": list(found.values())}).dropna()


def _in_order(labels: set[str]) -> list[str]:
    named = [*_WEEKDAYS, *pd.date_range("2024-01", periods=12, freq="MS").month_name()]
    return [name for name in named if name in labels] or sorted(labels - {""})


def _labels(snapshot: Snapshot) -> tuple[np.ndarray, np.ndarray]:
    """Each row's place in the season, and what makes it special, if anything."""
    dates, calendar = snapshot.dates, snapshot.calendar
    special = np.full(len(dates), "", object)
    patterns = {
        Frequency.DAILY: dates.day_name,
        Frequency.QUARTERLY: lambda: "Q" + dates.quarter.astype(str),
        Frequency.YEARLY: special.copy,
    }
    usual = np.asarray(patterns.get(snapshot.frequency, dates.month_name)(), object)
    if "break_day" in calendar:
        special[(calendar["days_to_break"] == 1)] = "eve of a break"
        special[calendar["makeup_workday"] > 0] = "make-up workday"
        for names in (calendar["holiday"], calendar.get("event_name", special)):
            special = np.where(names != "", names, special)
    return usual, special


def remarks(snapshot: Snapshot) -> Details:
    """What was set aside, and the closures that the forecast assumes."""
    screening, frequency = screened(snapshot), snapshot.frequency

    def day(row: int) -> str:
        return snapshot.dates[row].strftime(frequency.iso_format)

    said = []
    for first, stop in stretches(screening.disrupted)[-3:]:
        if stop < len(snapshot):
            said.append(
                notice(
                    "past_collapse",
                    "From {first} to {last} the flow was far below its ordinary years. "
                    "The season and the ranges are learnt without that span.",
                    first=day(first),
                    last=day(stop - 1),
                )
            )
        else:
            said.append(
                notice(
                    "collapse",
                    "Since {first} the flow has been far below its ordinary years. "
                    "The forecast follows its recent course.",
                    first=day(first),
                )
            )
    return merged(notes(*said), assumed(snapshot))


def assumed(snapshot: Snapshot) -> Details:
    screening, frequency, said = screened(snapshot), snapshot.frequency, []
    if lasted := screening.closures.open_ended:
        said.append(
            notice(
                "ends_closed",
                "The data ends in {periods} of zeros. They are taken for a closure that lasts as long again, and the "
                "range allows for its end. If they only mean no data, delete them. If you know when it ends, "
                "list its days as `closed` in a calendar file.",
                periods=frequency.counted(lasted),
            )
        )
    closures = screening.closures

    def dates(steps: np.ndarray) -> str:
        return listed(snapshot.dates[len(snapshot) :][steps].strftime(frequency.iso_format), 3)

    if closures.unrecorded.any():
        said.append(
            notice(
                "closed_without_rows",
                "These are taken to be closed, since the same times have had no rows: {dates}. "
                "If it is open then, add those rows.",
                dates=dates(closures.unrecorded),
            )
        )
    # That the nights are empty goes without saying.
    is_news = closures.chance < (0.99 if frequency.within_day else np.inf)
    if (
        inferred := closures.expected & is_news & ~closures.unrecorded & ~closures.listed[len(snapshot) :]
    ).any():
        said.append(
            notice(
                "closed_as_before",
                "These are taken to be closed, since it has been shut at such times before: {dates}.",
                dates=dates(inferred),
            )
        )
    return assumptions(*said)


def latest_shock(snapshot: Snapshot, expected: Array, forecast: Array) -> Details:
    """Whether days of the last week that were far from their forecast are taken to pass, or to last."""
    values = screened(snapshot).values
    with np.errstate(divide="ignore", invalid="ignore"):
        misses = pd.Series(np.abs(np.log(values / expected)))
    is_odd = (misses > max(np.log(2), 2 * misses[-98:-7].quantile(0.9))).to_numpy()
    odd = np.flatnonzero(is_odd & (misses.index >= len(values) - 7))
    if len(values) < 28 or not len(odd):
        return {}
    before, coming = pd.Series(values[: odd[0]][-28:]).median(), np.median(forecast[:7])
    dates = listed(snapshot.dates[odd].strftime(snapshot.frequency.iso_format), 3)
    if abs(coming - before) < abs(coming - np.median(values[odd])):
        said = notice(
            "passing_shock",
            "These days were far from the usual, and are taken for a shock that passes: {dates}.",
            dates=dates,
        )
    else:
        said = notice(
            "lasting_shock",
            "These days were far from the usual, and the change is taken to last for now: {dates}.",
            dates=dates,
        )
    return assumptions(said)
