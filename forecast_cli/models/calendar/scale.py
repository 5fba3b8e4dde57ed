"""The scale on which effects add up."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from forecast_cli.core.snapshot import Array

LEAST_SPREAD = 1e-3
"""In logs. Far below this, the first real change after a flat start overwhelms the arithmetic."""


@dataclass(frozen=True)
class Scale:
    """The log of the target plus a shift: effects multiply, but quiet days do not outweigh busy ones."""

    mean: float
    shift: float | None
    """None for a series that goes below zero, which stays as it is."""
    centre: float = 0.0
    spread: float = 1.0

    @classmethod
    def of(cls, values: Array, shift: float, season: int, from_growth: bool) -> Self:
        """Return the scale whose unit is the typical change over a season or, with `from_growth`, in that change."""
        plain = cls(float(np.nanmean(np.abs(values))) or 1.0, shift if np.nanmin(values) >= 0 else None)
        logs = plain.scale(values)
        changes = logs[season:] - logs[:-season]
        if np.isfinite(changes).sum() < 6:
            changes = np.diff(logs[np.isfinite(logs)])
        elif from_growth:
            changes = np.diff(changes)
        changes = changes[np.isfinite(changes)]
        if (changes == 0).sum() > len(changes) / 2:
            changes = changes[changes != 0]
        typical = 1.48 * np.median(np.abs(changes - np.median(changes))) if len(changes) else 0.0
        # A few rows can look far smoother than the series is.
        spread = max(typical, np.nanstd(logs) * max(0.02, 3 / np.isfinite(logs).sum()), LEAST_SPREAD)
        return cls(plain.mean, plain.shift, float(np.nanmean(logs)), float(spread))

    def scale(self, values: Array) -> Array:
        """Return counts on this scale."""
        relative = values / self.mean
        logs = relative if self.shift is None else np.log(np.maximum(relative, 0) + self.shift)
        return (logs - self.centre) / self.spread

    def unscale(self, values: Array) -> Array:
        """Return scaled values as counts."""
        logs = values * self.spread + self.centre
        return self.mean * (logs if self.shift is None else np.maximum(np.exp(logs) - self.shift, 0))

    @property
    def log_unit(self) -> float:
        """Return what one scaled unit is worth at the series' mean, as a share of it."""
        return self.spread * (1 + (self.shift or 0))

    def slope(self, values: Array) -> Array:
        """Return what one scaled unit is worth at these unscaled values."""
        return self.spread * (
            np.full_like(values, self.mean) if self.shift is None else values + self.shift * self.mean
        )


def seasonal_variance(values: Array, season: int) -> float:
    """Return the typical variance within one season."""
    seen = values[~np.isnan(values)]
    return float(
        np.median(seen[len(seen) % season :].reshape(-1, season).var(axis=1))
        if len(seen) >= season
        else seen.var()
    )
