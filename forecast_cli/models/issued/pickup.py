"""The usual practice of hotels, as a baseline: what is on hand, and what has lately come after it."""

from typing import Literal

import numpy as np
from pydantic import PositiveInt

from forecast_cli.core.forecaster import Details, Fitted, notes
from forecast_cli.core.notices import notice
from forecast_cli.core.snapshot import Array, Forecast, Snapshot
from forecast_cli.models.base import Model


class Pickup(Model):
    """The bookings on hand, plus the usual late bookings at that lead."""

    takes_inputs = False
    type: Literal["pickup"] = "pickup"
    seasons: PositiveInt = 8
    """How many earlier periods are averaged: the same weekday of the last weeks, or month of the last years."""

    def fit(self, snapshot: Snapshot, rng: np.random.Generator) -> Fitted:
        """Return the additive pickup forecaster. It learns nothing, and takes its averages at each origin."""
        return FittedPickup(self.seasons, snapshot.bookings is not None)


class FittedPickup(Fitted):
    def __init__(self, seasons: int, has_bookings: bool) -> None:
        self.seasons, self.has_bookings = seasons, has_bookings

    def predict(self, snapshot: Snapshot) -> Forecast:
        """Return the bookings on hand, plus the mean pickup at the same lead in the last seasons.

        Where nothing is known to be on hand, it is the mean of those seasons' actual values.
        """
        rows, cycle = np.arange(len(snapshot), len(snapshot.dates)), snapshot.frequency.cycle
        back = np.arange(cycle, len(snapshot.dates), cycle)[:, None]
        earlier = rows - back
        is_past = (earlier >= 0) & (earlier <= snapshot.origin)
        actual = np.where(is_past, snapshot.actual[earlier.clip(0, snapshot.origin)], np.nan)
        forecast = self._usual(actual)
        if bookings := snapshot.bookings:
            now = snapshot.origin + bookings.ahead
            then = earlier - np.nan_to_num(bookings.leads(rows, now)).astype(int)
            booked = bookings.at(rows, now)[:, 0] + self._usual(actual - bookings.at(earlier, then)[..., 0])
            forecast = np.where(np.isnan(booked), forecast, booked)
        return np.where(np.isnan(forecast), snapshot.target[-1], forecast)

    def _usual(self, values: Array) -> Array:
        """Return the mean of each column's first values that are not NaN."""
        is_used = np.isfinite(values) & (np.isfinite(values).cumsum(axis=0) <= self.seasons)
        return np.where(is_used, values, 0).sum(axis=0) / np.where(
            is_used.any(axis=0), is_used.sum(axis=0), np.nan
        )

    def details(self) -> Details:
        """Return a note if there are no bookings."""
        lacking = notice("no_bookings", "There are no bookings, so it averages the last seasons.")
        return {} if self.has_bookings else notes(lacking)
