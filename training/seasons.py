"""Examples of weeks, months and quarters."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from forecast_cli.core.periods import Frequency
from forecast_cli.models.auto.seasons import LearnedSeasons
from forecast_cli.models.flownet import seasons
from training.examples import Examples, random_steps
from training.simulate import Simulator
from training.sources import Source, dataset_of, summed

SHARES = {12: 0.8, 4: 0.1, 52: 0.1}
"""Of the examples, by the periods in a year."""
FREQUENCIES = {12: Frequency.MONTHLY, 4: Frequency.QUARTERLY, 52: Frequency.WEEKLY}
STEPS, AT_ONCE = 8, 500
PAST_YEARS = seasons.YEARS + 1
UNFORESEEN = 0.1
"""The weight of an example whose collapse began after its origin."""
Tables = dict[int, np.ndarray]
"""By the periods in a year: (series, row)."""


def examples_at(
    seen: np.ndarray, came: np.ndarray, cuts: np.ndarray, season: int, rng: np.random.Generator
) -> Examples:
    """Return an example of each series, of which `cuts` rows have been seen."""

    def taken(values: np.ndarray, rows: np.ndarray) -> np.ndarray:
        is_inside = (rows >= 0) & (rows < values.shape[-1])
        return np.where(is_inside, np.take_along_axis(values, rows * is_inside, -1), np.nan)

    steps = random_steps(rng, len(cuts), STEPS, seasons.LONGEST_LEAD_YEARS * season, 2.6)
    window = taken(seen, seasons.window_rows(cuts, season)).astype(np.float32)
    inputs = seasons.inputs_of(window, season, steps)
    is_live = (
        (np.isfinite(window).sum(axis=-1) >= 3)
        & (np.nansum(window, axis=-1) > 0)
        & np.isfinite(window[:, -1])
    )
    # Busy periods and near steps hold most of what a user's error is made of.
    busy = inputs.unit / inputs.unit.mean(axis=-1, keepdims=True)
    weights = is_live[:, None] * busy / (0.5 + np.sqrt(steps / season))
    # Nearly every real series collapsed in the same year, so they overstate the chance that the next one begins now.
    falls, last = np.cumsum(_falls(came, season), axis=-1), came.shape[-1] - 1
    before, now, then = (taken(falls, (cuts[:, None] - 1 + at).clip(0, last)) for at in (-season, 0, steps))
    weights *= np.where((before == now) & (then > now), UNFORESEEN, 1)
    return Examples.of(inputs, taken(came, cuts[:, None] - 1 + steps), weights)


def _falls(values: np.ndarray, season: int) -> np.ndarray:
    """Return the busy periods that had under half the flow of a year before."""
    before = np.pad(values[:, :-season], [(0, 0), (season, 0)])
    mean = np.nansum(values, axis=-1) / np.maximum(np.isfinite(values).sum(axis=-1), 1)
    return (values < before / 2) & (before > 0.3 * mean[:, None])


def _batches(count: int) -> Iterator[int]:
    """Yield the season of each batch, so that together they have about this many series."""
    for season, share in SHARES.items():
        yield from [season] * round(count * share / AT_ONCE)


def simulated(count: int, rng: np.random.Generator) -> Examples:
    """Return examples from four origins each of made-up series."""
    parts = []
    for season in _batches(count // 4):
        flows = Simulator(rng, AT_ONCE, 15 * season, season).seasonal_flows()
        # One origin in four is more often in the series' first years.
        first = np.isfinite(flows[1]).argmax(axis=1)
        for power in (1, 1, 1, 3):
            cuts = first + 3 + ((14 * season - first).clip(0) * rng.random(AT_ONCE) ** power).astype(int)
            parts.append(examples_at(*flows, cuts, season, rng))
    return Examples.joined(parts)


def tables_of(source: Source) -> Tables:
    """Return the series at each frequency that they can be summed to, with holidays divided out as in use."""
    table = source.table
    if source.frequency == "daily":
        months = summed(table, "MS", 0.8)
        tables = {52: summed(table, "W-MON", 0.8), 12: months, 4: summed(months, "QS", 1)}
    elif source.frequency == "monthly":
        tables = {12: table.asfreq("MS"), 4: summed(table, "QS", 1)}
    else:
        tables = {52: table.asfreq("7D")} if source.frequency == "weekly" else {4: table.asfreq("QS")}
    return {
        season: np.array([_without_holidays(own[name], season, source.region) for name in own])
        for season, own in tables.items()
        if own.count().max() > season
    }


def _without_holidays(values: pd.Series, season: int, region: str) -> np.ndarray:
    own = values.loc[values.first_valid_index() :]
    if not region or own.count() <= season or not own.std():
        return values.to_numpy()
    snapshot = dataset_of(own, FREQUENCIES[season], region).as_of(len(own) - 1, 1)
    return (own / LearnedSeasons(snapshot, None).factors(snapshot)[:-1]).reindex(values.index).to_numpy()


def real(sources: list[Tables], count: int, rng: np.random.Generator, disturbed: bool = False) -> Examples:
    """Return examples at random origins. A `disturbed` series is mixed with another, and meets made-up shocks."""
    parts = []
    for season in _batches(count):
        if not (tables := [source[season] for source in sources if season in source]):
            continue
        values = _drawn(tables, season, rng)
        if disturbed:
            other, share = _drawn(tables, season, rng), rng.uniform(0, 0.6, (AT_ONCE, 1))
            simulator = Simulator(rng, *values.shape, season)
            values = values ** (1 - share) * np.where(np.isnan(other), 1, other) ** share
            values *= simulator.collapse(0.1) * np.exp(0.4 * (simulator.level() + simulator.shocks()))
        parts.append(examples_at(values, values, np.full(AT_ONCE, PAST_YEARS * season), season, rng))
    return Examples.joined(parts)


def _drawn(tables: list[np.ndarray], season: int, rng: np.random.Generator) -> np.ndarray:
    """Return the years around a random origin of random series. Some are cut short, as a young series is."""
    sizes, before = np.array([np.isfinite(table).sum() ** 0.5 for table in tables]), PAST_YEARS * season
    found = np.full((AT_ONCE, before + seasons.LONGEST_LEAD_YEARS * season), np.nan)
    for own, which in zip(found, rng.choice(len(tables), AT_ONCE, p=sizes / sizes.sum()), strict=True):
        values = tables[which][rng.integers(len(tables[which]))]
        # Later years are more like those that users will forecast.
        cut = len(values) - 1 - int(rng.exponential(9 * season)) % (len(values) - 3)
        kept = min(cut, before if rng.random() < 0.7 else int(season * PAST_YEARS ** rng.uniform(-0.5, 1)))
        piece = values[cut - kept : cut + len(own) - before]
        own[before - kept : before - kept + len(piece)] = piece
    return (
        found / (np.nansum(found, axis=-1) / np.maximum(np.isfinite(found).sum(axis=-1), 1) + 1e-9)[:, None]
    )
