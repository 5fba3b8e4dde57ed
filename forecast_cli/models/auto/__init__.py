"""The model that needs no settings: a pretrained network, averaged with calendar models."""

from functools import partial
from typing import Literal, Self

import numpy as np
from pydantic import Field, model_validator

from forecast_cli.core.forecaster import Fitted
from forecast_cli.core.panel import FittedPanel, PanelShape, PanelSnapshot
from forecast_cli.core.snapshot import Snapshot
from forecast_cli.models import nowcast
from forecast_cli.models.base import Model
from forecast_cli.models.chronos import require_extra


class Auto(Model):
    """A small network that was pretrained on flows, averaged with calendar models."""

    gives_ranges = True
    reads_panel = True

    type: Literal["auto"] = "auto"
    pretrained: bool = False
    """Adds Chronos-2, which needs the `pretrained` extra."""
    bookings: bool = True
    """False hides `dataset.bookings` from it."""
    forecasts: bool = True
    """False hides `dataset.forecasts` from it."""
    fold: int | None = Field(None, ge=1, le=3)
    """For scoring on a public set that the networks were trained on: only the one that never saw this fold is used."""

    @model_validator(mode="after")
    def _has_its_members(self) -> Self:
        if self.pretrained:
            require_extra()
        return self

    def takes_panel(self, shape: PanelShape) -> bool:
        return nowcast.suits(shape) and not self.pretrained

    def fit_panel(self, panel: PanelSnapshot, rng: np.random.Generator) -> FittedPanel:
        return nowcast.Nowcast.of(panel)

    def fit(self, snapshot: Snapshot, rng: np.random.Generator) -> Fitted:
        from forecast_cli.models.auto.combination import Combination  # numba is slow to import
        from forecast_cli.models.auto.pretrained import WithChronos
        from forecast_cli.models.calendar.beginning import WhenReady
        from forecast_cli.models.issued.stages import with_issued

        def learn(snapshot: Snapshot) -> Fitted:
            ours = Combination.of(snapshot, self.fold)
            return WithChronos(ours) if self.pretrained else ours

        history = partial(WhenReady.of, learn)
        return with_issued(history, (self.pretrained, self.fold), snapshot, self.bookings, self.forecasts)
