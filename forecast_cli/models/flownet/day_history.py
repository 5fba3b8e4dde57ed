"""What the network for days reads of the past: the days before each origin, as the calendar model saw them."""

from dataclasses import dataclass

import numpy as np

from forecast_cli.core.snapshot import Array
from forecast_cli.models.calendar.scale import Scale
from forecast_cli.models.flownet.network import compress
from forecast_cli.models.flownet.window import DAYS, Window, shrunk_mean


@dataclass(frozen=True)
class Adjusted:
    """A daily series on the calendar model's scale, without what recurs and what the known columns do."""

    origins: np.ndarray
    steps: np.ndarray
    """(origin, step), counted from 1."""
    scale: Scale
    values: Array
    """(origin, row), NaN in gaps and closures."""
    errors: Array
    """(origin, row): the one-step errors, in standard deviations."""
    weekdays: Array
    """(origin, row) through the horizon, as are the next two."""
    holidays: Array
    season: Array
    level: Array
    """A column: tomorrow's forecast without those three."""
    noise: Array
    """A column: the standard deviation of tomorrow's forecast."""
    forecast: Array
    """(origin, step), as are the next three."""
    deviation: Array
    unlearnt_share: Array
    """Of the variance: doubt about holidays and seasons that have seldom been seen."""
    given: Array
    """What the known columns and the keywords add."""
    factors: Array
    """Of what recurs on each row through the horizon."""
    day_kinds: dict[str, Array]
    """For each row through the horizon, such as whether it is a day off."""
    like_days: list[np.ndarray]
    """Labels of the rows that are alike by date, by weekday of the month, by moving feast, and by holiday."""


class Past:
    """The days before each origin. `plain` is without weekdays and holidays, and `adjusted` without the season too."""

    def __init__(self, series: Adjusted) -> None:
        self.series, self.calendar = series, series.weekdays + series.holidays
        self.raw, self.errors = Window(self.last_years(series.values)), self.last_years(series.errors)
        self.plain = Window(self.raw.values - self.last_years(self.calendar))
        self.adjusted = Window(self.plain.values - self.last_years(series.season))
        self.error_sizes = Window(np.minimum(np.abs(self.errors), 5))
        months = series.scale.unscale(self.raw.mean(28, -28 * np.arange(39)))
        self.peak = np.fmax.reduce(months, axis=1, keepdims=True, initial=0.01 * series.scale.mean)
        self.usual = self.adjusted.median(56)
        self.move, self.persistence = self._moves()
        self.is_off = self.last_years(series.day_kinds["day_off"])
        weekdays, is_off = self.last_years(series.weekdays)[:, -28:], self.is_off[:, -28:]
        self.weekend_lift = _mean_where(weekdays, is_off == 1) - _mean_where(weekdays, is_off == 0)
        counts = series.scale.unscale(self.raw.values[:, -364:])
        is_nothing = np.where(np.isnan(counts), np.nan, counts < 0.01 * self.peak)
        self.empty_shares = [_mean_where(is_nothing[:, -days:], True) for days in (42, 364)]
        self.count_if_any = _mean_where(counts[:, -91:], is_nothing[:, -91:] == 0)

    def last_years(self, values: Array) -> Array:
        """Return the window's days of a value that is given by row, or by origin and row. NaN before the first row."""
        origins = self.series.origins
        values, found = (
            np.broadcast_to(values, (len(origins), values.shape[-1])),
            np.full((len(origins), DAYS), np.nan),
        )
        for own, row, origin in zip(found, values, origins, strict=True):
            own[-origin - 1 :] = row[max(origin + 1 - DAYS, 0) : origin + 1]
        return found

    def _moves(self) -> tuple[Array, Array]:
        """Return the latest days' move from the month before, and how much of such moves was left days later."""
        days = -2 * np.arange(364)
        before = self.adjusted.mean(28, days - 3)
        moves, shares = self.adjusted.mean(3, days) - before, []
        for length, later in ((3, 4), (7, 14)):
            left = np.where(days + later <= 0, self.adjusted.mean(length, days + later) - before, np.nan)
            share = (left / moves).clip(-0.5, 1.5)
            # Large moves count most, since they may be of another kind than the noise.
            weights = np.where(np.isnan(share), 0, np.minimum(np.abs(moves) / self.series.noise, 4) ** 2)
            shares.append((np.nansum(weights * share, axis=1) + 5) / (weights.sum(axis=1) + 10))
        return moves[:, :1], np.column_stack(shares)

    def smallest_recent_shift(self, days: int) -> Array:
        """Return the usual level, moved by the least change that all of the latest days show."""
        latest = self.adjusted.values[:, -days:]
        lowest, highest = (each.reduce(latest, 1)[:, None] for each in (np.fmin, np.fmax))
        return np.fmax(np.fmin(self.usual, highest), lowest)

    def features(self) -> Array:
        """Return (origin, feature): the level's course, the size of the errors, and how much has been seen."""
        return np.concatenate(
            [*self._level_features(), *self._noise_features(), *self._memory_features()], axis=1
        )

    def _level_features(self) -> list[Array]:
        """Return the level of recent days, weeks and months, beside the one that the calendar model has now."""
        plain, adjusted, level, noise = self.plain, self.adjusted, self.series.level, self.series.noise
        weeks, months = -7 * np.arange(12), -28 * np.arange(14)
        latest = np.hstack([adjusted.values[:, -14:], *(adjusted.median(days) for days in (3, 7, 28))])
        # A span counts as far as it has been seen, so that the row which completes a year makes no leap.
        of_weeks, of_months = plain.share_seen(7, weeks), plain.share_seen(28, months)
        shifts = np.hstack([self.smallest_recent_shift(days) for days in (1, 2, 3, 5, 9)])
        to_usual, this_month = adjusted.median(91) - level, plain.mean(28)
        return [
            compress((latest - level) / noise) / 3,
            of_weeks * compress((adjusted.mean(7, weeks) - level) / noise) / 3,
            of_months * compress((adjusted.mean(28, months) - level) / noise) / 3,
            of_months[:, 1:] * compress((plain.mean(28, months[1:]) - this_month) / noise) / 6,
            compress((plain.mean(7, weeks[:4]) - this_month) / noise) / 3,
            compress((shifts - self.usual) / noise) / 2,
            # The latest days as shares of the way from the model's level to the usual one.
            np.tanh((adjusted.values[:, -7:] - level) * to_usual / (to_usual**2 + 4 * noise**2)),
            4 * (self.persistence - 0.5),
            compress(self.move / noise) * (self.persistence - 0.5),
            compress(self.weekend_lift / noise) / 4,
        ]

    def _noise_features(self) -> list[Array]:
        """Return the size of the latest errors, how busy the place is, and how many days have a value."""
        raw, scale, peak = self.raw, self.series.scale, self.peak
        in_break = self.last_years(self.series.day_kinds["holiday_break"])[:, -10:]
        return [
            ~np.isnan(raw.values[:, -7:]),
            compress(self.errors[:, -7:]) / 3,
            *(np.log(self.error_sizes.mean(days) + 0.1) for days in (3, 7, 28, 91, 364)),
            *(raw.share_seen(days) for days in (28, 91, 182, 364)),
            raw.share_seen(364, np.array([-364, -728])),
            *(np.log(scale.unscale(raw.mean(days)) / peak + 0.02) / 2 for days in (1, 7, 28)),
            np.log(scale.slope(peak) * self.series.noise / peak + 0.005) / 3,
            *self.empty_shares,
            _mean_where(self.errors[:, -364:].clip(-3, 3) ** 3, True),
            *(in_break[:, -days:].mean(axis=1, keepdims=True) for days in (1, 3, 10)),
        ]

    def _memory_features(self) -> list[Array]:
        """Return how this series' errors have come back a day, a week and a year on, and how far its level strays."""
        errors, days = self.errors[:, -728:].clip(-2.5, 2.5), -7 * np.arange(104)
        size = _mean_where(errors**2, True) + 0.05
        echoes = [
            shrunk_mean(errors[:, lag:] * errors[:, :-lag], 1, 100)[:, None]
            for lag in (1, 2, 7, 14, 28, 364, 365)
        ]
        weeks = self.adjusted.mean(7, days) / self.series.noise
        strays = [
            _mean_where(np.minimum(np.abs(weeks[:, lag : 52 + lag] - weeks[:, :52]), 6), True)
            for lag in (1, 2, 4, 13)
        ]
        changes = np.diff(weeks).clip(-3, 3)
        rebounds = [shrunk_mean(changes[:, lag:] * changes[:, :-lag], 1, 20)[:, None] for lag in (1, 52)]
        return [
            4 * np.hstack(echoes) / size,
            np.log(np.hstack(strays) + 0.1),
            np.hstack(rebounds) / (strays[0] ** 2 + 0.1),
        ]


def _mean_where(values: Array, chosen: np.ndarray | bool) -> Array:
    """Return, as a column, the mean of each row's chosen values that are not NaN."""
    chosen = chosen & ~np.isnan(values)
    return np.where(chosen, values, 0).sum(axis=1, keepdims=True) / chosen.sum(axis=1, keepdims=True)
