"""Made-up flows: growth, seasons, dips, new levels and collapses.

Arrays are (series, row). Every rate is per year, so that one simulator serves every frequency.
"""

import numpy as np


class Simulator:
    def __init__(self, rng: np.random.Generator, series: int, rows: int, per_year: float) -> None:
        self.rng, self.shape, self.column, self.per_year = rng, (series, rows), (series, 1), per_year
        self.years = np.arange(rows, dtype=np.float32) / per_year

    def size(self, median: float, spread: float) -> np.ndarray:
        """Return a log-normal setting for each series."""
        return median * np.exp(spread * self.rng.standard_normal(self.column, np.float32))

    def between(self, low: float, high: float) -> np.ndarray:
        """Return a uniform setting for each series."""
        return low + (high - low) * self.rng.random(self.column, np.float32)

    def chance(self, share: float) -> np.ndarray:
        """Return True for this share of the series."""
        return self.rng.random(self.column) < share

    def noise(self) -> np.ndarray:
        """Return white noise with a variance of one."""
        return self.rng.standard_normal(self.shape, np.float32)

    def fading(self, shocks: np.ndarray, years: np.ndarray | float) -> np.ndarray:
        """Return the running sum of shocks that fade over this long."""
        kept, found, reach = np.exp(-1 / (years * self.per_year)), shocks.astype(float), 1
        while reach < found.shape[-1]:  # Each turn doubles the rows that are summed.
            found[:, reach:] += kept * found[:, :-reach]
            kept, reach = kept**2, 2 * reach
        return found

    def wandering(self, years: np.ndarray | float) -> np.ndarray:
        """Return autoregressive noise with a variance of one."""
        shocks = self.noise()
        shocks[:, 1:] *= np.sqrt(1 - np.exp(-2 / (years * self.per_year)))
        return self.fading(shocks, years)

    def events(self, per_year: np.ndarray | float) -> np.ndarray:
        """Return the sizes of events that come this often, and zero between them."""
        return (self.rng.random(self.shape) < per_year / self.per_year) * self.rng.exponential(
            size=self.shape
        )

    def level(self) -> np.ndarray:
        """Return a level in logs, with growth that changes, a random walk, shifts and spells. Some only grow."""
        volatility = self.size(0.04, 0.8) * np.where(self.chance(0.08), 0.1, 1)
        growth = 0.025 + self.size(0.03, 0.8) * self.rng.standard_normal(self.column)
        growth = growth + volatility * self.size(0.6, 0.6) * self.wandering(self.size(2, 0.7))
        growth = growth + self.chance(0.15) * 3 * volatility * (
            self.wandering(6) + 0.5
        )  # A boom, or a long decline.
        walk = volatility * self.size(0.8, 0.6) * self.noise() / np.sqrt(self.per_year)
        shifts = (self.events(0.1) - self.events(0.12)) * volatility * self.size(2.5, 0.7)
        spells = volatility * self.size(0.5, 0.6) * self.wandering(self.size(0.15, 0.8))
        return np.cumsum(growth / self.per_year + walk + shifts, axis=-1) + spells

    def shocks(self) -> np.ndarray:
        """Return dips and spikes that pass, in logs."""
        dips = self.fading(self.events(self.size(0.2, 0.8)) * self.size(0.2, 0.9), self.size(0.08, 1.2))
        return self.fading(self.events(self.size(0.2, 0.8)) * self.size(0.12, 0.8), self.size(0.03, 1)) - dips

    def stoppages(self) -> np.ndarray:
        """Return, in logs, works, strikes and disasters, which begin as a collapse does and are soon over."""
        depths = self.events(0.2) * self.size(0.7, 0.6) * self.chance(0.6)
        return self.fading(depths.clip(0, 4), self.size(0.04, 0.8))

    def season(self) -> np.ndarray:
        """Return a season in logs, which changes slowly."""
        found, smoothness, drift = 0.0, self.between(0.5, 2.2), self.size(0.13, 0.7)
        for harmonic in range(1, int(min(self.per_year / 2, 10)) + 1):
            for wave in (np.sin, np.cos):
                start, change, bend = self.rng.standard_normal((3, *self.column), np.float32)
                moved = change * np.sin(self.years / 4) + bend * np.sin(self.years / 1.5 + change) / 2
                found = (
                    found
                    + (start + drift * moved) * wave(2 * np.pi * harmonic * self.years) / harmonic**smoothness
                )
        return found * self.size(0.13, 1.15).clip(0, 1.6)

    def collapse(self, share: float) -> np.ndarray:
        """Return a factor that falls, stays low with waves, and recovers to some plateau, or never does."""
        since = self.years - self.between(-1, self.years[-1])
        depth = np.exp(-self.size(2, 0.8)) * ~self.chance(0.15)
        lasts = self.size(0.7, 0.95)
        progress = np.maximum(since - lasts, 0) / (self.size(0.7, 0.7) * np.minimum(lasts + 0.15, 1))
        progress += 0.25 * np.minimum(progress, 1) * np.sqrt(self.between(0, 1)) * self.wandering(0.3)
        recovered = 1 - np.exp(-(np.maximum(progress, 0) ** self.between(0.7, 2.2)))
        plateau = 1 - self.between(-0.15, 0.6) * np.exp(-np.maximum(since - lasts, 0) * self.size(0.35, 1))
        factor = depth + (np.maximum(plateau * ~self.chance(0.04), depth) - depth) * recovered
        factor = factor * np.exp(self.size(0.25, 0.7) * (1 - recovered) * self.wandering(0.25))
        fallen = (since / self.size(0.06, 0.7)).clip(0, 1) * self.chance(share)
        return 1 + fallen * (factor - 1)

    def opening(self) -> np.ndarray:
        """Return a factor that is NaN before a series starts. A new place ramps up, or grows at a pace that fades."""
        age = self.years - self.chance(0.5) * self.between(0, self.years[-1])
        ramp = self.chance(0.2) * self.between(0, 0.9) * np.exp(-np.maximum(age, 0) / self.size(0.5, 0.8))
        boom = self.chance(0.14) * self.size(2.5, 0.7) * np.expm1(-np.maximum(age, 0) / self.size(1.2, 0.5))
        return np.where(age < 0, np.nan, (1 - ramp) * np.exp(-boom.clip(-6, 0)))

    def seasonal_flows(self) -> tuple[np.ndarray, np.ndarray]:
        """Return counts of weeks, months or quarters, as they were recorded, with gaps, and as they came."""
        collapse, per_year = self.collapse(0.55), round(self.per_year)
        season = self.season() * (1 - self.between(0, 0.7) * (1 - np.minimum(collapse, 1)))
        # Holidays that fall in the same period of each year.
        special = self.rng.standard_normal((self.shape[0], per_year)) ** 3 * self.size(
            0.003 * per_year**0.5, 0.8
        )
        season = season + special.clip(-1, 1)[:, np.arange(self.shape[-1]) % per_year]
        noise = (
            self.size(0.025, 0.9) * self.noise() * np.exp(0.3 * self.noise() - self.between(0, 0.5) * season)
        )
        # Where a place is full in season, its ups and downs and its growth show out of season.
        below_peak = np.tanh((season.max(axis=-1, keepdims=True) - season) / 1.5)
        off_season = (self.level() * self.between(0, 1.2) + noise) * self.chance(0.5) * below_peak
        level = self.level() + (self.shocks() - self.stoppages()) * self.chance(0.85)
        flow = np.exp(level + off_season + season + noise) * collapse * self.opening()
        in_year = (self.years + self.between(0, 1) + 0.01 / per_year) % 1
        flow *= ~(self.chance(0.12) & (in_year < self.between(0.2, 0.7)))  # A closed season.
        counts = self.rng.poisson(np.nan_to_num(flow).clip(0, 1e4) * self.size(30_000, 3).clip(3, 1e9))
        came = np.where(np.isnan(flow), np.nan, counts).astype(np.float32)
        is_gap = self.rng.random(self.shape) < self.chance(0.1) * self.size(0.03, 1).clip(0, 0.3)
        is_gap |= self.chance(0.07) & (in_year > self.between(0.6, 1))  # Months that are never recorded.
        return np.where(is_gap, np.nan, came), came
