"""Examples of weeks, months and quarters."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from forecast_cli.models.flownet import seasons
from training.examples import Examples, random_steps
from training.simulate import Simulator
from training.sources import Source, summed

SHARES = {12: 0.8, 4: 0.1, 52: 0.1}
"""Of the examples, by the periods in a year."""
PANEL = 6
"""The most series that are drawn together."""
AT_ONCE = 1500
UNFORESEEN = 0.1
"""The weight of an example whose collapse began after its origin."""


def examples_at(values: np.ndarray, cuts: np.ndarray, season: int, rng: np.random.Generator) -> Examples:
    """From (panel, series, row) values, of which each panel has seen `cuts` rows."""
    padded = np.pad(values, [(0, 0), (0, 0), (0, 1)], constant_values=np.nan)

    def taken(rows: np.ndarray) -> np.ndarray:
        return np.take_along_axis(
            padded, np.where((rows < 0) | (rows > values.shape[-1]), -1, rows)[:, None], -1
        )

    steps = random_steps(rng, len(cuts), seasons.LONGEST_LEAD_YEARS * season, 2)
    window = taken(seasons.window_rows(cuts, season))
    inputs = seasons.inputs_of(window, season, steps)
    is_live = (np.isfinite(window).sum(axis=-1) >= 3) & (np.nansum(window, axis=-1) > 0)
    # Busy periods and near steps hold most of what a user's error is made of.
    busy = inputs.unit / inputs.unit.mean(axis=-1, keepdims=True)
    weights = is_live[..., None] * busy / (0.5 + np.sqrt(steps[:, None] / season))
    # Nearly every real series collapsed in the same year, so they overstate the chance that the next one begins now.
    falls = np.nancumsum(_falls(values, season), axis=-1)
    fallen = [
        np.take_along_axis(falls, (cuts[:, None] - 1 + at).clip(0, values.shape[-1] - 1)[:, None], -1)
        for at in (-2 * season, 0, steps)
    ]
    weights *= np.where((fallen[0] == fallen[1]) & (fallen[2] > fallen[1]), UNFORESEEN, 1)
    return Examples.of(inputs, taken(cuts[:, None] - 1 + steps), weights)


def _falls(values: np.ndarray, season: int) -> np.ndarray:
    """The busy periods that had under half the flow of a year before."""
    before = np.pad(values[..., :-season], [(0, 0), (0, 0), (season, 0)])
    mean = np.nansum(values, axis=-1) / np.maximum(np.isfinite(values).sum(axis=-1), 1)
    return (values < before / 2) & (before > 0.3 * mean[..., None])


def _batches(count: int) -> Iterator[tuple[int, int, int]]:
    """The season, the panels and their size. Half of all series are alone."""
    for season, share in SHARES.items():
        for size, part in ((1, 0.5), (2, 0.1), (PANEL, 0.4)):
            panels = round(count * share * part / size)
            for start in range(0, panels, AT_ONCE // size):
                yield season, min(AT_ONCE // size, panels - start), size


def simulated(count: int, rng: np.random.Generator) -> Examples:
    parts, origins = [], 4
    for season, panels, size in _batches(count // origins):
        values = Simulator(rng, panels, size, 14 * season, season).seasonal_flows()
        parts += [
            examples_at(values, rng.integers(season // 2, 13.5 * season, panels), season, rng)
            for _ in range(origins)
        ]
    return Examples.joined(parts)


def tables_of(source: Source) -> dict[int, pd.DataFrame]:
    """At each frequency that the source's own can be summed to."""
    table = source.table
    if source.frequency == "daily":
        months = summed(table, "MS", 0.8)
        return {52: summed(table, "W", 0.8), 12: months, 4: summed(months, "QS", 1)}
    if source.frequency == "monthly":
        return {12: table, 4: summed(table, "QS", 1)}
    return {52 if source.frequency == "weekly" else 4: table}


def real(sources: list[Source], count: int, rng: np.random.Generator, disturbed: bool = False) -> Examples:
    """A `disturbed` series is mixed with another, and meets simulated shocks, so that few sources go further."""
    tables = [
        (source, season, table.to_numpy().T)
        for source in sources
        for season, table in tables_of(source).items()
    ]
    parts = []
    for season, panels, size in _batches(count):
        usable = [
            values
            for source, own, values in tables
            if own == season
            and (size == 1 or (source.is_panel and len(values) > 1))
            and values.shape[1] > season
        ]
        values = _drawn(usable, panels, size, season, rng)
        if disturbed:
            other, share = _drawn(usable, panels, size, season, rng), rng.uniform(0, 0.6, (panels, 1, 1))
            simulator = Simulator(rng, *values.shape, season)
            values = np.fmax(values * 0, values ** (1 - share) * np.where(np.isnan(other), 1, other) ** share)
            values = values * simulator.collapse(0.1) * np.exp(0.4 * (simulator.level() + simulator.shocks()))
        parts.append(examples_at(values, np.full(panels, 11 * season), season, rng))
    return Examples.joined(parts)


def _drawn(
    tables: list[np.ndarray], panels: int, size: int, season: int, rng: np.random.Generator
) -> np.ndarray:
    """Eleven years before a random origin and two after it. Some are cut short, as a young series is."""
    sizes = np.array([np.isfinite(table).sum() ** 0.5 for table in tables])
    found = np.full((panels, size, 13 * season), np.nan)
    for panel, which in enumerate(rng.choice(len(tables), panels, p=sizes / sizes.sum())):
        table = tables[which]
        # Later years are more like those that users will forecast.
        cut = table.shape[1] - 1 - int(rng.exponential(9 * season)) % (table.shape[1] - 3)
        kept = 11 * season if rng.random() < 0.7 else int(season * 11 ** rng.uniform(-0.2, 1))
        first, chosen = max(cut - kept, 0), rng.permutation(len(table))[:size]
        piece = table[chosen, first : cut + 2 * season]
        start = 11 * season - (cut - first)
        found[panel, : len(chosen), start : start + piece.shape[1]] = piece
    return (
        found / (np.nansum(found, axis=-1) / np.maximum(np.isfinite(found).sum(axis=-1), 1) + 1e-9)[..., None]
    )
