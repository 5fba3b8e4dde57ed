"""Made-up days: holidays, days that recur, weather, and the upsets that real flows meet."""

import numpy as np
import pandas as pd

from forecast_cli.core.occasions import NONE, numbered
from forecast_cli.core.periods import Frequency
from forecast_cli.data.calendar.calendar import Calendar
from forecast_cli.models.calendar.alignments import alignments
from training.simulate import Simulator


def _calendar(dates: pd.DatetimeIndex, region: str) -> dict[str, np.ndarray]:
    return Calendar((region,)).columns(dates, Frequency.DAILY) if region else {}


def planted(dates: pd.DatetimeIndex, region: str, rng: np.random.Generator) -> np.ndarray:
    """Return a factor for each day: a few occasions that come back each year, each by its own way of counting."""
    logs, ways = np.zeros(len(dates)), list(alignments(dates, _calendar(dates, region)).values())
    for _occasion in range(rng.integers(2, 9)):
        labels = ways[0] if rng.random() < 0.3 else ways[rng.integers(len(ways))]
        if (labels != NONE).any():
            starts = np.flatnonzero(labels == rng.choice(labels[labels != NONE]))
            sizes = (
                rng.choice([-1, 1])
                * rng.uniform(0.25, 1.5)
                * rng.normal(1, rng.uniform(0.01, 0.15), len(starts))
            )
            for day in range(int(32 ** rng.random() ** 2.5)):
                logs[(starts + day).clip(0, len(dates) - 1)] = np.where(sizes < 0, 1.6 * sizes, sizes)
    return np.exp(logs)


def _holidays(dates: pd.DatetimeIndex, region: str, weekend: float, rng: np.random.Generator) -> np.ndarray:
    """Return, in logs, what the days off do. A break is like a weekend, but each has a size of its own."""
    if not (calendar := _calendar(dates, region)):
        return weekend * (dates.day_of_week >= 5)
    names = numbered(calendar["holiday"])
    sizes = np.append(
        weekend * rng.uniform(0, 1) + rng.normal(0, 0.05 + abs(weekend) / 2, names.max() + 1), 0
    )
    feasts = [
        (calendar.get("eid_offset", 99) + 15) / 14.5,
        (calendar.get("lunar_offset", 99) - 2) / rng.uniform(5, 12),
    ]
    by_feasts = sum(rng.normal(-0.2, 0.5) * (np.abs(offset) < 1) for offset in feasts)
    return weekend * calendar["day_off"] + sizes[names] + by_feasts


def daily_flow(one: Simulator, dates: pd.DatetimeIndex, region: str) -> tuple[pd.Series, pd.DataFrame | None]:
    """Return a flow and any weather that it knows. Some have next to no noise, and some visitors on few days."""
    rng = one.rng
    weekdays = one.size(0.08, 0.8) * rng.standard_normal(7)[dates.day_of_week]
    noise = one.size(0.05, 0.9) * (one.noise() + one.chance(0.5) * one.wandering(one.size(2 / 365, 0.7)))
    steady = (
        rng.normal(0.08, 0.25) * one.years * one.chance(0.6) * (1 + 6 * one.chance(0.1) * (len(dates) < 800))
    )
    steady += (len(dates) < 850) * one.chance(0.15) * one.size(2.2, 0.4) * -np.expm1(-one.years / 1.5) * 1.5
    level = np.where(one.chance(0.5), one.level() + one.shocks(), steady)
    heat, feels_it = one.wandering(3 / 365), one.chance(0.2)
    logs = (
        level + 1.5 * one.season() * one.chance(0.7) + weekdays + noise + feels_it * one.size(0.1, 0.6) * heat
    )
    logs += _holidays(dates, region, rng.normal(0, 0.35), rng) + np.log(
        planted(dates, region, rng)
    ) * one.chance(0.6)
    comes = rng.random(one.shape) > one.chance(0.16) * one.between(0.4, 0.95)
    counts = rng.poisson(np.exp(logs.clip(-9, 9)) * comes * one.size(3000, 3.3).clip(0.1, 1e8))[0].astype(
        float
    )
    return pd.Series(counts, dates), pd.DataFrame({"heat": heat[0]}, dates) if feels_it else None


def upsets(rng: np.random.Generator, rows: int, within: int) -> tuple[np.ndarray, np.ndarray]:
    """Return a factor on the days as they were recorded, and as they were, which differ by slips of the keyboard.

    There are strikes and spikes, and one change that starts this soon. It may pass, or stay.
    """
    one = Simulator(rng, 1, rows, 365.25)
    since, lasts = np.arange(rows) - rng.integers(within * 0.7), 1000 ** rng.random() ** 1.7
    change = np.where(one.chance(0.75), -one.size(0.9, 1).clip(0, 4.5), one.size(0.3, 0.7).clip(0, 1.5))
    share = ((since + 1) / min(lasts, 12 ** rng.random() ** 2)).clip(0, 1)
    share = (
        share * np.exp(-np.maximum(since + 1 - lasts, 0) / (lasts * one.size(0.15, 1.5))) * one.chance(0.85)
    )
    unrest = np.exp(1.3 * one.wandering(7 / 365) - 0.8)  # Strikes and storms come in clusters.
    is_brief = rng.random(one.shape) < one.chance(0.5) * 0.04 * unrest
    brief = (is_brief * rng.normal(-0.5, 1, one.shape) * one.size(1.1, 0.5)).clip(-4, 1.2)
    came = ((1 + share * np.expm1(change)) * np.exp(brief + _storms(one)))[0]
    slips = rng.choice([1, 10, 0.1], rows, p=[0.96, 0.03, 0.01]) ** one.chance(0.6)[0]
    return came * slips, came


def _storms(one: Simulator) -> np.ndarray:
    """Return, in logs, typhoons and holidays that no calendar lists. Most real falls of a few days are of this kind."""
    found = np.zeros(one.shape)
    for first in np.flatnonzero(one.rng.random(one.shape[-1]) < 0.025 * one.chance(0.6).any()):
        days = found[..., first : first + one.rng.integers(2, 6)]
        size = one.size(0.9, 0.8).clip(0, 4) * np.where(one.chance(0.8), -1, 0.5)
        days += size * one.rng.uniform(0.3, 1, days.shape)
    return found
