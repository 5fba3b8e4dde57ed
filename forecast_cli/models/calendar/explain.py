"""What the calendar does to a series, in words that an analyst can quote."""

import numpy as np
import pandas as pd

from forecast_cli.core import closures
from forecast_cli.core.periods import Frequency
from forecast_cli.core.snapshot import Array, Snapshot
from forecast_cli.models.calendar.covariance import Effect, weights_of
from forecast_cli.models.calendar.process import Posterior
from forecast_cli.models.calendar.scale import Scale
from forecast_cli.models.calendar.window import KNOWN

_WEEKDAYS = pd.date_range("2024-01-01", periods=7).day_name()


def effects_table(
    snapshot: Snapshot,
    first: int,
    effects: list[Effect],
    posterior: Posterior,
    scale: Scale,
) -> pd.DataFrame:
    """Each label's mean change, as a fraction, from an average ordinary period at the same level."""
    rows, weights = len(posterior.surprises), weights_of(posterior.factor, posterior.surprises)
    parts = [effect.applied(weights, rows) for effect in effects]
    calendar = np.sum(
        [part for effect, part in zip(effects, parts, strict=True) if effect.is_calendar], axis=0
    )
    usual, special = (labels[first : first + rows] for labels in _labels(snapshot))
    ordinary = special == "" if (special == "").any() else np.ones(rows, bool)
    calendar = calendar - calendar[ordinary].mean()
    noise = sum(part for effect, part in zip(effects, parts, strict=True) if effect.name == "noise")
    base = sum(parts) - noise - calendar

    def change(shift: Array, where: np.ndarray) -> float:
        before = scale.unscale(base)[where].sum()
        return float(scale.unscale(base + shift)[where].sum() / before - 1) if before > 0 else np.nan

    found = {
        label: change(calendar, ordinary & (usual == label)) for label in _in_order(set(usual[ordinary]))
    }
    # Closures are left out of the fit, so the effects know nothing of a weekday or an hour that is shut.
    is_shut = np.isnan(closures.when_open(snapshot))[first:] & snapshot.observed[first:]
    found |= {label: -1.0 for label in found if is_shut[ordinary & (usual == label)].mean() > 0.9}
    found |= {label: change(calendar, special == label) for label in dict.fromkeys(special) if label}
    for effect, part in zip(effects, parts, strict=True):
        if effect.name.startswith(KNOWN) and effect.columns is not None:
            column = effect.columns[:rows, 0]
            label = f"{effect.name.removeprefix(KNOWN)}, highest against lowest"
            found[label] = change(part[column.argmax()] - part[column.argmin()], np.ones(rows, bool))
    return pd.DataFrame({"effect": list(found), "change": list(found.values())}).dropna()


def _in_order(labels: set[str]) -> list[str]:
    named = [*_WEEKDAYS, *pd.date_range("2024-01", periods=12, freq="MS").month_name()]
    return [name for name in named if name in labels] or sorted(labels)


def _labels(snapshot: Snapshot) -> tuple[np.ndarray, np.ndarray]:
    """Each row's place in the season, and what makes it special, if anything."""
    dates, calendar = snapshot.dates, snapshot.calendar
    patterns = {Frequency.HOURLY: dates.strftime("%H:00"), Frequency.DAILY: dates.day_name()}
    patterns[Frequency.QUARTERLY] = "Q" + dates.quarter.astype(str)
    usual = np.asarray(patterns.get(snapshot.frequency, dates.month_name()), object)
    special = np.full(len(dates), "", object)
    if "break_day" in calendar:
        special[(calendar["days_to_break"] == 1)] = "eve of a break"
        special[calendar["makeup_workday"] > 0] = "make-up workday"
        for names in (calendar["holiday"], calendar.get("event_name", special)):
            special = np.where(names != "", names, special)
    return usual, special
