"""The network's inputs for weeks, months and quarters. Arrays are (panel, series, row), with NaN in gaps.

The base forecast is the latest level times the season. The rivals are other forecasts, as departures from it.
"""

import numpy as np

from forecast_cli.core.periods import YEAR
from forecast_cli.core.snapshot import Array
from forecast_cli.models.flownet.decomposition import (
    OFF_SEASON,
    TINY,
    YEARS,
    Decomposition,
    by_year,
    fading,
    ratio,
)
from forecast_cli.models.flownet.network import Inputs, compress

RECENT_ROWS = 18
"""That are read one by one. All ten years are also read by the quarter."""
LONGEST_LEAD_YEARS = 2
RIVALS = 28
"""The step features that are forecasts in their own right."""


def window_rows(rows: int | np.ndarray, season: int) -> np.ndarray:
    """The rows of the last ten years, in whole years, so that a week is skipped now and then. Negative before row 0."""
    starts = np.round(np.arange(YEARS, 0, -1) * (YEAR / 7 if season == 52 else season)).astype(int)
    return np.asarray(rows)[..., None] + (np.arange(season) - starts[:, None]).ravel()


def inputs_of(window: Array, season: int, steps: np.ndarray) -> Inputs:
    """`window` has the rows that `window_rows` names, none negative. `steps` is (panel, step), counted from 1."""
    past = _Past(window, season)
    ahead = _Ahead(past, steps)
    shared, rivals = ahead.shared_rivals(), ahead.rivals()
    # Where the rivals disagree, the error is likely to be as large.
    unit = np.sqrt(ahead.noise**2 * (0.5 + ahead.lead) + np.mean(np.abs(shared + rivals), axis=0) ** 2)
    rivals += [
        np.median(rivals[:7], axis=0),
        past.lately(past.values, past.seen, 0.01) - ahead.base,
        past.level - ahead.base,
    ]
    shared_steps, own_steps = (
        np.stack([compress(each / unit) / 3 for each in some], -1) for some in (shared, rivals)
    )
    shared_history, own_history = past.features()

    changes = compress(past.changes / past.noise) * np.minimum(past.pairs, 1) * fading(season, 6)
    kinship = _kinship(changes, past.seen[..., -2:].max(-1))
    strength = kinship.sum(axis=-1, keepdims=True)
    kinship = kinship / (strength + 0.05)
    from_panel = (kinship @ shared_steps.reshape(*unit.shape[:-1], -1)).reshape(shared_steps.shape)
    return Inputs(
        np.concatenate([shared_history, own_history, kinship @ shared_history, np.log1p(strength)], axis=-1),
        np.concatenate([shared_steps, from_panel, own_steps, ahead.features(unit)], axis=-1),
        ahead.base * past.size,
        unit * past.size,
    )


def _exposure(factors: Array) -> Array:
    """How much a period of the year says about the level."""
    return (factors + OFF_SEASON) / (1 + OFF_SEASON)


class _Past:
    """The history, in units of its own mean."""

    def __init__(self, window: Array, season: int) -> None:
        seen: Array = (~np.isnan(window)).astype(np.float32)
        self.size = ratio(np.nansum(window, axis=-1), seen.sum(axis=-1))[..., None] + TINY
        values: Array = np.nan_to_num(window / self.size).astype(np.float32)
        self.season, self.seen, self.values = season, seen, values
        self.parts = parts = Decomposition.of(values, seen, season)
        self.exposure = exposure = _exposure(parts.held_out)
        # Time is counted in visitors, so that a campsite's winter does not push its summer out of mind.
        self._age = (np.cumsum(exposure[..., ::-1], axis=-1)[..., ::-1] - exposure) / season
        self.level = self.lately(values, seen, 0.1) / np.maximum(self.lately(parts.held_out, seen, 0.1), 0.01)
        self.peak = np.maximum((parts.level * seen).max(axis=-1, keepdims=True), 0.1)
        self.departure = seen * (values - self.level * parts.held_out) / exposure
        self.changes = self.departure - np.roll(self.departure, 1, axis=-1)
        self.pairs = seen * np.roll(seen, 1, axis=-1) * np.minimum(exposure, np.roll(exposure, 1, axis=-1))
        self.pairs[..., 0] = 0
        # A mean of roots, which one collapse moves little.
        typical_change = self.lately(np.sqrt(np.abs(self.changes)), self.pairs, 1) ** 2
        self.noise = 1.4 * typical_change + 0.003 * self.peak + 0.003 * self.level

    def lately(self, each: Array, weights: Array, half_life_years: float) -> Array:
        weights = weights * np.exp2(-np.minimum(self._age / half_life_years, 24))
        return ((each * weights).sum(axis=-1) / (weights.sum(axis=-1) + 1e-20))[..., None]

    def smoothed(self, half_life_years: float) -> Array:
        """The level by another memory, less the base's."""
        return self.lately(self.departure, self.seen * self.exposure, half_life_years)

    def features(self) -> tuple[Array, Array]:
        """Those that the panel's other series also read, and the rest."""
        seen, parts, level, peak, noise = self.seen, self.parts, self.level, self.peak, self.noise
        quarters = (*seen.shape[:-1], 4 * YEARS, -1)
        counted = (seen * self.exposure).reshape(quarters).sum(axis=-1)
        by_quarter = ratio((self.departure * self.exposure).reshape(quarters).sum(axis=-1), counted)
        moves, quarterly_moves = compress(self.departure / noise) / 3, compress(by_quarter / noise) / 3
        heights = (counted > 0) * (level + by_quarter) / peak
        shared = [
            moves[..., -8:],
            quarterly_moves[..., -8:],
            heights[..., -24::2],
            np.log(noise / peak) / 3,
            np.log(level / peak + 0.01) / 2,
            np.log(noise / (level + noise)) / 3,
        ]
        own = [
            moves[..., -RECENT_ROWS:-8],
            seen[..., -RECENT_ROWS:],
            np.sqrt(parts.held_out[..., -6:]),
            (seen * (level + self.departure) / peak)[..., -8:].clip(0, 2),
            compress(seen * (self.values - level) / noise)[..., -4:] / 5,
            quarterly_moves[..., -24:-8],
            by_year(heights).mean(axis=-1),
            heights[..., -23::2],
            by_year(seen).mean(axis=-1),
            by_year(parts.weights).mean(axis=-1),
            *(
                np.log(self.lately(np.abs(self.changes), self.pairs, years) / noise + 0.1)
                for years in (0.25, 1, 4)
            ),
            np.log(self.lately(np.abs(parts.misfit), parts.weights, 100) + 0.01) / 3,
            parts.factors.std(axis=-1, keepdims=True),
            np.broadcast_to([self.season == 4, self.season == 52], (*seen.shape[:-1], 2)),
        ]
        return np.concatenate(shared, axis=-1), np.concatenate(own, axis=-1)


class _Ahead:
    """The steps of the horizon, each beside the same period of earlier years."""

    def __init__(self, past: _Past, steps: np.ndarray) -> None:
        season, seen, parts = past.season, past.seen, past.parts
        self.past, self.steps = past, np.broadcast_to(steps[:, None], (*seen.shape[:-1], steps.shape[-1]))
        self.lead = np.minimum(self.steps / season, LONGEST_LEAD_YEARS)
        self.factor = self._at_steps(parts.factors)
        self.base, self.noise = past.level * self.factor, past.noise * _exposure(self.factor)
        self.residual = seen * (ratio(past.values, parts.level) - np.tile(parts.factors, YEARS)).clip(-2, 2)
        self.year_before = np.roll(past.values, season, axis=-1)
        self.in_both_years = seen * np.roll(seen, season, axis=-1)
        self.in_both_years[..., :season] = 0
        self.growth = (2 * ratio(past.values - self.year_before, past.values + self.year_before)).clip(
            -0.3, 0.3
        )

    def _at_steps(self, each: Array, shift: int = 0) -> Array:
        return np.take_along_axis(each, (self.steps - 1 + shift) % self.past.season, axis=-1)

    def _years_ago(self, each: Array, years: int, shift: int = 0) -> Array:
        return self._at_steps(by_year(each)[..., -years, :], shift)

    def _mean_of_years(self, each: Array, weights: Array) -> Array:
        return self._at_steps(
            ratio(by_year(each * weights).sum(axis=-2), by_year(weights).sum(axis=-2) + 0.01)
        )

    def shared_rivals(self) -> list[Array]:
        """Those that the panel's other series also read: a changing season, momentum, recovery and long-run growth."""
        past, factor, lead = self.past, self.factor, self.lead
        fit = past.parts.weights / fading(past.season, 3)
        is_ordinary = np.minimum(fit, np.roll(fit, past.season, -1)) ** 2
        return [
            past.level * self._years_ago(self.residual, 1),
            past.level * self._mean_of_years(self.residual, past.parts.weights * fading(past.season, 1.5)),
            (past.smoothed(0.25) - past.smoothed(0.6)) * factor * lead * 3,
            (past.peak - past.level) * factor * lead / 3,
            past.lately(self.growth, self.in_both_years * is_ordinary, 5) * self.base * (lead + 0.1),
        ]

    def rivals(self) -> list[Array]:
        """The first seven go by the change on the year before."""
        past, base, factor, lead, both = self.past, self.base, self.factor, self.lead, self.in_both_years
        level, lately, factors = past.level, past.lately, past.parts.factors
        last_year, has_last_year = self._years_ago(past.values, 1), self._years_ago(past.seen, 1)
        earlier = (
            np.roll(each, past.season, axis=-1) for each in (past.departure, past.seen * past.exposure)
        )
        level_a_year_ago = lately(next(earlier), next(earlier), 0.1)
        ratios = (
            ratio(lately(past.values, both, span), lately(self.year_before, both, span))
            for span in (0.1, 0.4, 1.2)
        )
        return [
            has_last_year * (last_year - base),
            *(has_last_year * (last_year * each.clip(0, 2) - base) for each in ratios),
            has_last_year * (last_year + lately(past.values - self.year_before, both, 0.1) - base),
            lately(self.growth, both * past.exposure, 0.7) * base * (lead + 0.1),
            has_last_year * (self._years_ago(past.departure, 1) - level_a_year_ago) * factor,
            level * self._years_ago(self.residual, 2),
            level * self._mean_of_years(self.residual, np.sqrt(past.parts.weights)),
            level * ((self._at_steps(factors, -1) + self._at_steps(factors, 1)) / 2 - factor),
            past.smoothed(0.01) * factor,
            (past.smoothed(0.04) - past.smoothed(0.2)) * factor * np.tanh(2 * lead) * 2,
            (past.peak - level) * np.sqrt(level / past.peak) * factor * np.tanh(lead) / 2,
            past.smoothed(0.25) * factor,
            past.smoothed(0.7) * factor,
        ]

    def features(self, unit: Array) -> Array:
        """How far ahead each step is, how busy, and how regular its period of the year has been."""
        past, weights = self.past, self.past.parts.weights
        yearly_change = np.abs(past.values - self.year_before)
        found = [
            self.lead,
            np.log(self.lead) / 2,
            self.steps == 1,
            np.sqrt(self.factor),
            np.log(unit / self.noise),
            np.log(_exposure(self.factor) / (past.lately(past.exposure, past.seen, 0.1) + 0.01)),
            np.log(
                self._mean_of_years(yearly_change, self.in_both_years * fading(past.season, 1)) / unit + 0.1
            ),
            np.log(self.base / unit + 0.3) / 2,
            *(self._years_ago(weights, years) for years in (1, 2, 3)),
            self._years_ago(past.seen, 1),
            np.log(self._at_steps(by_year(weights).sum(axis=-2)) + 0.05) / 2,
            np.log(past.level * self._mean_of_years(np.abs(self.residual), weights) / unit + 0.1),
            *(
                compress(past.level * self._years_ago(self.residual, 1, shift) / unit) / 3
                for shift in (-1, 1)
            ),
        ]
        return np.stack(found, axis=-1)


def _kinship(changes: Array, is_running: Array) -> Array:
    """(panel, series, other): how alike their changes have been. None with itself, or one that has ended."""
    lengths = np.sqrt((changes**2).sum(axis=-1, keepdims=True)) + 1
    correlation = (changes / lengths) @ np.swapaxes(changes / lengths, -1, -2)
    return np.maximum(correlation, 0) ** 2 * is_running[..., None, :] * (1 - np.eye(changes.shape[-2]))
