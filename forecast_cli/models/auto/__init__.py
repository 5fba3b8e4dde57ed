"""The model that needs no settings: a pretrained network on top of the calendar model."""

from typing import TYPE_CHECKING, Literal, Self

import numpy as np
from pydantic import Field, model_validator

from forecast_cli.core.forecaster import Fitted
from forecast_cli.core.panel import FittedPanel, PanelShape, PanelSnapshot
from forecast_cli.core.snapshot import Snapshot
from forecast_cli.models.auto import nowcast
from forecast_cli.models.base import Model
from forecast_cli.models.calendar.pooling import is_young
from forecast_cli.models.chronos import require_extra

if TYPE_CHECKING:
    from forecast_cli.models.engine import DemandModel


class Auto(Model):
    """A small network that was pretrained on flows, and is told what the calendar does."""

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
        """Return the model, after checking that Chronos is installed if `pretrained` asks for it."""
        if self.pretrained:
            require_extra()
        return self

    def needs_panel(self, shape: PanelShape) -> bool:
        """Return whether the other series are needed: by Chronos, or for a young series to borrow from."""
        return self.pretrained or is_young(shape.rows, shape.longest, shape.frequency)

    def panel_steps(self, shape: PanelShape) -> int:
        """Return how many of the first steps the nowcast serves. With `pretrained`, it serves none."""
        return 0 if self.pretrained else nowcast.steps_served(shape)

    def fit_panel(self, panel: PanelSnapshot, rng: np.random.Generator) -> FittedPanel:
        """Return the nowcast: one model of the next few hours for all the series."""
        return nowcast.Nowcast.of(panel)

    def fit(self, snapshot: Snapshot, rng: np.random.Generator) -> Fitted:
        """Return the engine's fit to the history, with any issued forecasts as inputs and any bookings blended in."""
        from forecast_cli.models.engine import Engine
        from forecast_cli.models.issued.bookings import WithBookings
        from forecast_cli.models.issued.weather import WithForecasts

        def from_history(snapshot: Snapshot) -> Fitted:
            """Return the engine's fit to the snapshot's history and known columns."""
            return Engine.of(self._demand_model, snapshot)

        has_forecasts = self.forecasts and snapshot.forecasts
        fitted = WithForecasts.of(from_history, snapshot) if has_forecasts else from_history(snapshot)
        return WithBookings(fitted, snapshot) if self.bookings and snapshot.bookings else fitted

    def _demand_model(self, snapshot: Snapshot) -> "DemandModel":
        """Return the fit that suits the frequency. The networks know only flows with a season that are not negative."""
        from forecast_cli.models.auto import days, hours, pretrained, seasons  # numba is slow to import
        from forecast_cli.models.calendar.fitted import FittedCalendar

        if snapshot.frequency.within_day:
            ours: DemandModel = hours.with_trees(snapshot)
        elif snapshot.season == 1 or snapshot.target.min() < 0:
            ours = FittedCalendar.of(seasons.STEADY, snapshot)
        else:
            ours = (days.LearnedDays if snapshot.frequency.by_day else seasons.LearnedSeasons)(
                snapshot, self.fold
            )
        return pretrained.WithChronos(ours, snapshot) if self.pretrained else ours
