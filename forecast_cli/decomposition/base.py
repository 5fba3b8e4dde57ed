"""What every decomposition has in common."""

from abc import abstractmethod
from typing import Any, ClassVar, Literal, Self

import numpy as np
from pydantic import Field

from forecast_cli.core.errors import ForecastError
from forecast_cli.core.options import Options
from forecast_cli.core.snapshot import Array, Snapshot
from forecast_cli.core.text import _
from forecast_cli.decomposition.regroup import Regroup

Sampling = Literal["ordinary", "stepwise"]

SHORTEST = 5  # A mode needs three extrema, and the ends are not extrema.


class Decomposition(Options):
    quick_options: ClassVar[dict[str, Any]] = {"components": 2}
    """For the contract suite: options under which a decomposition takes a moment."""

    type: str
    components: int | None = Field(None, ge=2, le=20)
    """Modes plus the residue. Default: log2 of the number of periods, less any modes that are not found."""
    regroup: Regroup | None = None
    """Keep the strongest components apart and sum the rest, as in `{keep: 4}`."""
    sampling: Sampling = "ordinary"
    """Train on one decomposition (`ordinary`), or on the end of one for each period (`stepwise`)."""
    window: int = Field(128, ge=32, le=100_000)
    """The newest periods that each stepwise decomposition reads."""

    @abstractmethod
    def modes(self, standard: Array, count: int, seed: int) -> Array:
        """The first `count` modes of a standardised series; zeros where it has no more."""

    def suited_to(self, snapshot: Snapshot) -> Self:
        """With the defaults that depend on the series, such as its season, filled in."""
        return self

    def names(self, count: int) -> list[str]:
        """Of the rows of `split`."""
        return [*(f"imf{number}" for number in range(1, count)), "residue"]

    def count(self, rows: int) -> int:
        """How many components, the residue included, to ask of a series of this length."""
        longest = min(rows, self.window) if self.sampling == "stepwise" else rows
        return self.components or max(2, longest.bit_length() - 1)

    def split(self, values: Array, count: int, seed: int) -> Array:
        """`count` rows that sum to `values`: the modes, then the residue, which holds all that is left."""
        if not np.isfinite(values).all():
            raise ForecastError(_("a series with missing values cannot be decomposed"))
        parts = np.zeros((count, len(values)))
        if len(values) >= SHORTEST and np.ptp(values) > 0:
            spread = values.std()
            parts[:-1] = self.modes((values - values.mean()) / spread, count - 1, seed) * spread
        parts[-1] = values - parts[:-1].sum(axis=0)
        return parts
