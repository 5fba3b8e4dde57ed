"""Made-up flows: growth, seasons, dips, new levels and collapses, shared in part by the series of a panel.

Arrays are (panel, series, row). Every rate is per year, so that one simulator serves every frequency.
"""

import numpy as np
from scipy.special import expit


class Simulator:
    def __init__(
        self, rng: np.random.Generator, panels: int, series: int, rows: int, per_year: float
    ) -> None:
        self.rng, self.shape, self.per_year = rng, (panels, series, rows), per_year
        self.years = np.arange(rows, dtype=np.float32) / per_year

    def size(self, median: float, spread: float) -> np.ndarray:
        """A positive setting for each series, which is alike within a panel."""
        return median * np.exp(spread * self.shared(self.rng.standard_normal((*self.shape[:2], 1)), 0.85))

    def between(self, low: float, high: float, alike: float = 0.85) -> np.ndarray:
        return low + (high - low) * expit(
            1.7 * self.shared(self.rng.standard_normal((*self.shape[:2], 1)), alike)
        )

    def chance(self, share: float) -> np.ndarray:
        """For each panel."""
        return self.rng.random((self.shape[0], 1, 1)) < share

    def shared(self, draws: np.ndarray, alike: float | None = None) -> np.ndarray:
        """Independent normal draws, made to correlate within each panel."""
        share = self.rng.random((self.shape[0], 1, 1)) if alike is None else alike
        common = self.rng.standard_normal(draws[:, :1].shape, np.float32)
        return (np.sqrt(share) * common + np.sqrt(1 - share) * draws).astype(np.float32)

    def noise(self) -> np.ndarray:
        return self.shared(self.rng.standard_normal(self.shape, np.float32))

    def fading(self, shocks: np.ndarray, years: np.ndarray | float) -> np.ndarray:
        """The running sum of shocks that fade over this long."""
        kept, found = np.exp(-1 / (years * self.per_year) + np.zeros((1, 1, 1)))[..., 0], shocks.copy()
        for row in range(1, found.shape[-1]):
            found[..., row] += kept * found[..., row - 1]
        return found

    def wandering(self, years: np.ndarray | float) -> np.ndarray:
        """Autoregressive noise with a variance of one."""
        shocks = self.noise()
        shocks[..., 1:] *= np.sqrt(1 - np.exp(-2 / (years * self.per_year)))
        return self.fading(shocks, years)

    def events(self, per_year: np.ndarray | float) -> np.ndarray:
        """Mostly zero. An event meets one series, or all of a panel by different amounts."""
        rate, (panels, _series, rows) = per_year / self.per_year / 2, self.shape
        own = (self.rng.random(self.shape) < rate) * self.rng.exponential(size=self.shape)
        common = (self.rng.random((panels, 1, rows)) < rate) * self.rng.exponential(size=(panels, 1, rows))
        return (own + common * self.rng.lognormal(0, 0.4, self.shape)).astype(np.float32)

    def level(self) -> np.ndarray:
        """In logs."""
        volatility = self.size(0.04, 0.8)
        growth = 0.025 + self.size(0.025, 0.8) * self.rng.standard_normal((*self.shape[:2], 1))
        growth = growth + volatility * self.size(0.6, 0.6) * self.wandering(self.size(2, 0.7))
        growth = growth + self.chance(0.15) * 0.12 * (self.wandering(6) + 0.5)  # A boom, or a long decline.
        walk = volatility * self.size(0.8, 0.6) * self.noise() / np.sqrt(self.per_year)
        shifts = (self.events(0.1) - self.events(0.12)) * volatility * self.size(2.5, 0.7)
        spells = volatility * self.size(0.5, 0.6) * self.wandering(self.size(0.15, 0.8))
        return np.cumsum(growth / self.per_year + walk + shifts, axis=-1) + spells

    def shocks(self) -> np.ndarray:
        """Dips and spikes that pass, in logs."""
        dips = self.fading(self.events(self.size(0.2, 0.8)) * self.size(0.2, 0.9), self.size(0.08, 1.2))
        return self.fading(self.events(self.size(0.2, 0.8)) * self.size(0.12, 0.8), self.size(0.03, 1)) - dips

    def stoppages(self) -> np.ndarray:
        """In logs: works, strikes and disasters, which cut deep and are soon over. They begin as a collapse does."""
        depths = self.events(0.2) * self.size(0.7, 0.6) * self.chance(0.7)
        return self.fading(depths.clip(0, 4), self.size(0.04, 0.8))

    def season(self) -> np.ndarray:
        """In logs, and changing slowly."""
        found, smoothness, drift = 0.0, self.between(0.5, 2.2), self.size(0.15, 0.6)
        for harmonic in range(1, int(min(self.per_year / 2, 10)) + 1):
            for wave in (np.sin, np.cos):
                start, change, bend = (
                    self.shared(self.rng.standard_normal((*self.shape[:2], 1)), 0.7) for _ in range(3)
                )
                amplitude = start + drift * (
                    change * np.sin(self.years / 4) + bend * np.sin(self.years / 1.5 + change) / 2
                )
                found = found + amplitude * wave(2 * np.pi * harmonic * self.years) / harmonic**smoothness
        return found * self.size(0.13, 1.15).clip(0, 1.6)

    def collapse(self, share: float) -> np.ndarray:
        """A factor that falls, stays low with waves, and recovers to some plateau, or never does."""
        since = self.years - self.rng.uniform(-1, self.years[-1], (self.shape[0], 1, 1)).astype(np.float32)
        depth = np.exp(-self.size(2, 0.8)) * ~self.chance(0.15)
        lasts = self.size(0.7, 0.9) * np.exp(self.rng.normal(0, 0.3, (self.shape[0], 1, 1)))
        pace = self.size(0.7, 0.7) * np.minimum(lasts + 0.15, 1)
        progress = np.maximum(since - lasts, 0) / pace
        progress = progress + 0.25 * np.minimum(progress, 1) * np.sqrt(self.between(0, 1)) * self.wandering(
            0.3
        )
        recovered = 1 - np.exp(-(np.maximum(progress, 0) ** self.between(0.7, 2.2)))
        plateau = 1 - self.between(-0.15, 0.6) * np.exp(-np.maximum(since - lasts, 0) * self.size(0.35, 1))
        plateau = plateau * ~self.chance(0.04)
        factor = depth + (np.maximum(plateau, depth) - depth) * recovered
        factor = factor * np.exp(self.size(0.25, 0.7) * (1 - recovered) * self.wandering(0.25))
        fallen = (since / self.size(0.06, 0.7)).clip(0, 1) * self.chance(share)
        return 1 + fallen * (factor - 1)

    def opening(self) -> np.ndarray:
        """A factor that is NaN before a series starts, and ramps up if the place was new."""
        late = self.chance(0.45) * self.rng.uniform(0, self.years[-1], (self.shape[0], 1, 1))
        own = (self.rng.random((*self.shape[:2], 1)) < 0.1) * self.rng.uniform(
            0, self.years[-1], (*self.shape[:2], 1)
        )
        age = self.years - np.maximum(late, own)
        ramp = self.chance(0.2) * self.between(0, 0.9) * np.exp(-np.maximum(age, 0) / self.size(0.5, 0.8))
        return np.where(age < 0, np.nan, 1 - ramp)

    def counted(self, flow: np.ndarray) -> np.ndarray:
        """With the noise of counting, and gaps."""
        visitors = self.size(30_000, 3).clip(3, 1e9)
        counts = self.rng.poisson(np.nan_to_num(flow).clip(0, 1e4) * visitors)
        is_gap = self.rng.random(self.shape) < self.chance(0.1) * self.size(0.03, 1).clip(0, 0.3)
        return np.where(np.isnan(flow) | is_gap, np.nan, counts)

    def seasonal_flows(self) -> np.ndarray:
        """Weeks, months or quarters."""
        collapse = self.collapse(0.6)
        season = self.season() * (1 - self.between(0, 0.7) * (1 - np.minimum(collapse, 1)))
        # Holidays that fall in the same period of each year.
        periods = (*self.shape[:2], round(self.per_year))
        special = self.shared(self.rng.standard_normal(periods), 0.7) ** 3 * self.size(
            0.003 * self.per_year**0.5, 0.8
        )
        season = season + special.clip(-1, 1)[..., np.arange(self.shape[-1]) % periods[-1]]
        noise = (
            self.size(0.025, 0.9) * self.noise() * np.exp(0.3 * self.noise() - self.between(0, 0.5) * season)
        )
        # Where a place is full in season, its ups and downs and its growth show out of season.
        level = self.level() + self.shocks() - self.stoppages()
        below_peak = season.max(axis=-1, keepdims=True) - season
        off_season = (
            (self.level() * self.between(0, 1.2) + noise) * self.chance(0.6) * np.tanh(below_peak / 1.5)
        )
        flow = np.exp(level + off_season + season + noise) * collapse * self.opening()
        in_year = np.arange(self.shape[-1]) % round(self.per_year) / self.per_year
        flow[np.broadcast_to(self.chance(0.03) & (in_year < self.between(0, 0.6)), self.shape)] = np.nan
        return self.counted(flow)

    def upsets(self, within: int) -> np.ndarray:
        """A factor on days: strikes and spikes, and one change that starts this soon. It may pass, or stay."""
        rows, one = np.arange(self.shape[-1]), (*self.shape[:2], 1)
        since, lasts = rows - self.rng.integers(within * 0.7, size=one), 1000 ** self.rng.random(one) ** 1.7
        change = np.where(
            self.chance(0.75), -self.size(0.9, 1).clip(0, 4.5), self.size(0.3, 0.7).clip(0, 1.5)
        )
        share = ((since + 1) / np.minimum(lasts, 12 ** self.rng.random(one) ** 2)).clip(0, 1)
        share = share * np.exp(-np.maximum(since + 1 - lasts, 0) / (lasts * self.size(0.15, 1.5)))
        unrest = np.exp(1.3 * self.wandering(7 / 364) - 0.8)  # Strikes and storms come in clusters.
        is_brief = self.rng.random(self.shape) < self.chance(0.6) * 0.05 * unrest
        brief = is_brief * self.rng.normal(-0.4, 1, self.shape) * self.size(1.3, 0.5).clip(0, 2)
        return (1 + share * np.expm1(change)) * np.exp(brief + self.storms())

    def storms(self) -> np.ndarray:
        """In logs: a typhoon, or a holiday that no calendar lists. Most real falls of a few days are of this kind."""
        found = np.zeros(self.shape)
        for first in np.flatnonzero(self.rng.random(self.shape[-1]) < 0.025 * self.chance(0.7).any()):
            days = found[..., first : first + self.rng.integers(2, 6)]
            size = self.size(0.9, 0.8).clip(0, 4) * np.where(self.chance(0.8), -1, 0.5)
            days += size * self.rng.uniform(0.3, 1, days.shape)
        return found

    def daily_flows(self, busy_from: int) -> np.ndarray:
        """Some are all but free of noise, and some have visitors on few days. Festivals fall soon after `busy_from`."""
        rows, one = np.arange(self.shape[-1]), (*self.shape[:2], 1)
        weekdays = self.size(0.15, 0.8) * self.rng.standard_normal((*self.shape[:2], 7))
        festival = (
            (rows - busy_from - self.rng.integers(120, size=one)) % 365.25 < self.between(1, 6)
        ) * self.chance(0.4)
        noise = self.size(0.06, 0.8) * (
            self.noise() + self.chance(0.5) * self.wandering(self.size(2 / 364, 0.7))
        )
        steady = self.rng.normal(0.05, 0.3, one) * self.years
        level = np.where(self.chance(0.5), self.level() + self.shocks(), steady * self.chance(0.6))
        season = self.season() * self.chance(0.7) + weekdays[..., rows % 7] + festival * self.size(0.7, 0.4)
        comes = self.rng.random(self.shape) > self.chance(0.08) * self.between(0.3, 0.95)
        return self.rng.poisson(
            np.exp(level + season + noise) * comes * self.size(3000, 3).clip(0.3, 1e8)
        ).astype(float)
