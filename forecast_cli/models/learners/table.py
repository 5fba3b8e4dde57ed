"""A row for each origin and step, with every value relative to its recent level.

Trees and kernels cannot reach past the values that they were trained on. Relative values stay in that range
when the series grows.
"""

from dataclasses import dataclass

import numpy as np

from forecast_cli.core.snapshot import Array, Snapshot
from forecast_cli.models import lags
from forecast_cli.models.lags import Origins
from forecast_cli.models.scaling import Level, usual_sizes


@dataclass(frozen=True)
class Table:
    lags: int
    search_lags: int
    span: int
    """The periods that a level is the mean of."""
    seasons: tuple[int, ...]
    usual: Array
    """The mean size of the target, then of each keyword."""

    @classmethod
    def of(cls, snapshot: Snapshot, own_lags: int, search_lags: int, span: int) -> "Table":
        lengths = {snapshot.season, snapshot.frequency.cycle}
        seasons = tuple(
            sorted(n for n in lengths if n > 1 and n + snapshot.horizon <= len(snapshot) * 2 // 3)
        )
        return cls(own_lags, search_lags, span, seasons, usual_sizes(snapshot))

    def inputs(
        self, snapshot: Snapshot, origins: Origins, steps: Origins, training: bool = False
    ) -> tuple[Array, Level]:
        """For each pair of an origin and a step. Also the target's level there."""
        window = lags.history(snapshot, origins, max(self.lags, self.span), training)
        level, periods = Level.of(window[:, -self.span :], self.usual[0]), origins + steps
        columns = [level.relative(window[:, -self.lags :]), steps[:, None], snapshot.known[periods]]
        for season in self.seasons:
            alike = origins - (-steps % season)  # The newest period that is at the same point of the season.
            angle = 2 * np.pi * (periods[:, None] % season) / season
            columns += [
                level.relative(lags.history(snapshot, alike, 1, training)),
                np.sin(angle),
                np.cos(angle),
            ]
            columns.append(lags.take(snapshot.known, alike, np.array([0]))[:, 0])
        for keyword, values, usual in zip(snapshot.keywords, snapshot.search.T, self.usual[1:], strict=True):
            read = lags.take(
                values, origins, lags.search_offsets(keyword, self.search_lags, snapshot.horizon)
            )
            own = Level.of(lags.take(values, origins, np.arange(-self.span, 0) + keyword.ahead), usual)
            columns.append(own.relative(read))
        return np.hstack(columns), level
