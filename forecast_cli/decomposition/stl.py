"""STL, from statsmodels."""

import math
from typing import ClassVar, Literal, Self

import numpy as np
from pydantic import Field

from forecast_cli.core.errors import require_two_seasons
from forecast_cli.core.snapshot import Array, Snapshot
from forecast_cli.decomposition.base import Decomposition


class Stl(Decomposition):
    """Remainder, season and trend, by loess (Cleveland and others 1990)."""

    quick_options: ClassVar = {}

    type: Literal["stl"] = "stl"
    components: int | None = Field(3, ge=3, le=3)
    """Always three: the remainder, the season and the trend."""
    season: int | None = Field(None, ge=2, le=10_080)
    """Periods in a season. Default: 24 hours, 7 days, 52 weeks, 12 months or 4 quarters."""
    smoothing: int = Field(11, ge=3, le=1001)
    """The seasons over which the seasonal pattern is smoothed. It is made odd."""
    robust: bool = False
    """Whether outliers count for less, and so stay in the remainder."""

    def suited_to(self, snapshot: Snapshot) -> Self:
        """Return the decomposition with its season and a window of at least four seasons. The series must hold two."""
        season = self.season or snapshot.season
        require_two_seasons(season, len(snapshot))
        window = max(self.window, 4 * season)
        return self.model_copy(update={"season": season, "window": window, "components": 3})

    def names(self, count: int) -> list[str]:
        return ["remainder", "season", "trend"]

    def modes(self, standard: Array, count: int, seed: int) -> Array:
        """Return the remainder and the season, or zeros for a span of under two seasons. The trend is the residue."""
        from statsmodels.tsa.seasonal import STL

        if self.season is None or len(standard) < 2 * self.season:
            return np.zeros((count, len(standard)))
        # Each smoother is evaluated at a tenth of its width and interpolated, as its authors advise.
        jump = math.ceil(self.season / 10)
        found = STL(
            standard, self.season, self.smoothing | 1, robust=self.robust, trend_jump=jump, low_pass_jump=jump
        ).fit(inner_iter=1 if self.robust else 2)
        return np.array([found.resid, found.seasonal])
