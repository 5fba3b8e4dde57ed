"""The network's inputs for days. It corrects a calendar model's forecast, in units of that model's own spread."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

import numpy as np

from forecast_cli.core.snapshot import Array
from forecast_cli.models.flownet.network import Inputs, compress
from forecast_cli.models.flownet.window import DAYS, Window, median, shrunk_mean

LONGEST_LEAD = 364
OFFSET = 0.1
"""Of a series' size: added before taking logs."""
RIVALS = 34
"""The step features that are forecasts in their own right."""


@dataclass(frozen=True)
class Adjusted:
    """A daily series as a calendar model saw it from each of several origins. All but `others` is on its scale."""

    origins: np.ndarray
    values: Array
    """(row), NaN in gaps and closures."""
    errors: Array
    """(row): the one-step errors, in standard deviations."""
    weekdays: Array
    """(origin, row) through the horizon, as are the next two."""
    holidays: Array
    """With events and known columns."""
    season: Array
    forecast: Array
    """(origin, step)"""
    deviation: Array
    day_kinds: Mapping[str, np.ndarray]
    """Flags for each row through the horizon."""
    others: Array
    """(series, row): the panel's other series, as they were counted."""
    unscale: Callable[[Array], Array]
    slope: Callable[[Array], Array]


@np.errstate(invalid="ignore", divide="ignore")  # What is unknown is NaN, and ends as a zero beside its flag.
def inputs_of(series: Adjusted, steps: np.ndarray) -> Inputs:
    """`steps` is (origin, step), counted from 1."""
    past = _Past(series)
    ahead = _Ahead(past, steps)
    base = series.unscale(ahead.forecast)
    gaps = series.unscale(ahead.rivals()) - base[..., None]
    # Where recent weeks or earlier years say otherwise than the calendar model, its own spread is too small.
    doubts = [np.nan_to_num(median(np.abs(gaps[..., some]))) for some in (np.s_[:11], np.s_[13:18])]
    spread = series.slope(base) * ahead.deviation
    unit = np.sqrt(spread**2 + 0.5 * doubts[0] ** 2 + 0.2 * doubts[1] ** 2)
    features = [
        compress(gaps / unit[..., None]) / 3,
        *(compress(change * base / unit) / 3 for change in ahead.panel_rivals()),
        *ahead.kinds(),
        *(np.log(doubt / spread + 0.3) for doubt in doubts),
        np.log(base / past.peak + 0.02) / 2,
        np.log(base / unit + 0.3) / 2,
        *ahead.record(),
    ]
    history, by_step = (
        np.nan_to_num(each, posinf=0, neginf=0) for each in (past.features(), np.dstack(features))
    )
    return Inputs(history, by_step, base, unit)


class _Past:
    """The days before each origin. `plain` is without weekdays and holidays, and `adjusted` without the season too."""

    def __init__(self, series: Adjusted) -> None:
        self.series, self.calendar = series, series.weekdays + series.holidays
        self.raw, self.errors = Window(self.of(series.values)), self.of(series.errors)
        self.plain = Window(self.raw.values - self.of(self.calendar))
        self.adjusted = Window(self.plain.values - self.of(series.season))
        self.error_sizes = Window(np.abs(self.errors).clip(0, 5))
        tomorrow = np.take_along_axis(self.calendar + series.season, series.origins[:, None] + 1, 1)
        self.level, self.noise = series.forecast[:, :1] - tomorrow, series.deviation[:, :1]
        self.peak = np.nan_to_num(series.unscale(self.raw.mean(28, -28 * np.arange(39)))).max(
            axis=1, keepdims=True
        )
        self.move, self.persistence = self._moves()
        own, pooled, self.kinship = _panel_logs(series)
        self.own_logs, self.panel_logs = Window(self.of(own)), Window(self.of(pooled))

    def of(self, values: Array) -> Array:
        rows = self.series.origins[:, None] + np.arange(1 - DAYS, 1)
        return np.where(rows >= 0, np.take_along_axis(np.atleast_2d(values), rows.clip(0), 1), np.nan)

    def _moves(self) -> tuple[Array, Array]:
        """The latest days' move from the month before, and how much of such moves was left a few days and a week on."""
        days = -2 * np.arange(364)
        before = self.adjusted.mean(28, days - 3)
        moves, shares = self.adjusted.mean(3, days) - before, []
        for length, later in ((3, 4), (7, 14)):
            left = np.where(days + later <= 0, self.adjusted.mean(length, days + later) - before, np.nan)
            # Large moves count most, since they may be of another kind than the noise.
            weights = np.nan_to_num(np.minimum(np.abs(moves) / self.noise, 4) ** 2 * np.isfinite(left))
            share = np.nan_to_num((left / moves).clip(-0.5, 1.5))
            shares.append(((weights * share).sum(axis=1) + 5) / (weights.sum(axis=1) + 10))
        return moves[:, :1], np.column_stack(shares)

    def agreed(self, days: int) -> Array:
        """The least change from the usual level that all of the latest days show."""
        lowest, highest = (
            each.reduce(self.adjusted.values[:, -days:], 1)[:, None] for each in (np.fmin, np.fmax)
        )
        return np.fmax(np.fmin(self.adjusted.median(56), highest), lowest)

    def features(self) -> Array:
        raw, plain, adjusted, panel = self.raw, self.plain, self.adjusted, self.panel_logs
        level, noise, peak, unscale = self.level, self.noise, self.peak, self.series.unscale
        weeks, months = -7 * np.arange(12), -28 * np.arange(14)
        counts, usual = unscale(raw.values[:, -364:]), adjusted.median(91) - level
        noise_in_logs = self.series.slope(unscale(level)) * noise / (unscale(level) + OFFSET * peak)
        panel_changes = (panel.mean(days) - panel.mean(days, -max(days, 7)) for days in (1, 3, 7, 28))

        def moves(values: Array) -> Array:
            return compress((values - level) / noise) / 3

        found = [
            moves(adjusted.values[:, -14:]),
            ~np.isnan(raw.values[:, -7:]),
            compress(self.errors[:, -7:]) / 3,
            moves(adjusted.mean(7, weeks)),
            moves(adjusted.mean(28, months)),
            compress((plain.mean(28, months[1:]) - plain.mean(28)) / noise) / 6,
            compress((plain.mean(7, weeks[:4]) - plain.mean(28)) / noise) / 3,
            *(moves(adjusted.median(days)) for days in (3, 7, 28)),
            *(compress((self.agreed(days) - adjusted.median(56)) / noise) / 2 for days in (1, 2, 3, 5, 9)),
            # The latest days as shares of the way from the model's level to the usual one.
            np.tanh((adjusted.values[:, -7:] - level) * usual / (usual**2 + 4 * noise**2)),
            *(np.log(self.error_sizes.mean(days) + 0.1) for days in (3, 7, 28, 91, 364)),
            *(raw.share_seen(days) for days in (28, 91, 182, 364)),
            raw.share_seen(364, np.array([-364, -728])),
            *(np.log(unscale(raw.mean(days)) / peak + 0.02) / 2 for days in (1, 7, 28)),
            np.log(self.series.slope(peak) * noise / peak + 0.005) / 3,
            (counts < 0.01 * peak).sum(axis=1, keepdims=True)
            / (~np.isnan(counts)).sum(axis=1, keepdims=True),
            *(compress(change / noise_in_logs) / 3 for change in panel_changes),
            4 * (self.persistence - 0.5),
            compress(self.move / noise) * (self.persistence - 0.5),
            np.full_like(noise, np.log1p(self.kinship)),
        ]
        return np.concatenate(found, axis=1)


class _Ahead:
    """The steps of the horizon, each beside the same weekday of the last weeks and years."""

    def __init__(self, past: _Past, steps: np.ndarray) -> None:
        series, adjusted = past.series, past.adjusted
        self.past, self.series, self.steps = past, series, steps
        self.forecast = np.take_along_axis(series.forecast, steps - 1, 1)
        self.deviation = np.take_along_axis(series.deviation, steps - 1, 1)
        self.weeks = [steps - 7 * (-(-steps // 7) + back) for back in range(8)]
        self.years = [steps - 364 * (-(-steps // 364) + back) for back in range(3)]
        self.weekday_values = np.dstack([past.raw.at(day) for day in self.weeks[:4]])
        self.weekday_anomalies = np.dstack(
            [adjusted.at(day) - adjusted.mean(7, np.minimum(day + 3, 0)) for day in self.weeks]
        )

    def of(self, values: Array) -> Array:
        return np.take_along_axis(np.atleast_2d(values), self.series.origins[:, None] + self.steps, 1)

    def _anomaly(self, day: np.ndarray, days: int = 1) -> Array:
        return self.past.plain.mean(days, day + days // 2) - self.past.plain.mean(21, day + 10)

    def rivals(self) -> Array:
        """(origin, step, rival), scaled. The first 11 go by recent weeks, and those from 13 to 17 by earlier years."""
        past, forecast, years = self.past, self.forecast, self.years
        plain, adjusted, calendar = past.plain, past.adjusted, self.of(past.calendar)
        effects = calendar + self.of(self.series.season)
        anomalies = np.dstack([self._anomaly(day) for day in years])

        def as_in(year: int, days: int) -> Array:
            """The way from the origin to the step, as it went that many years ago."""
            change = plain.mean(days, years[year] + days // 2) - plain.mean(14, years[year] - self.steps)
            return plain.mean(14) + change + calendar

        found = [
            *(adjusted.mean(days) + effects for days in (1, 7, 91, 364)),
            *(adjusted.median(days) + effects for days in (3, 7, 28)),
            *(plain.median(days) + calendar for days in (7, 28)),
            self.weekday_values[..., 0],
            median(self.weekday_values),
            forecast + median(self.weekday_anomalies),
            forecast + median(self.weekday_anomalies[..., :3]),
            as_in(0, 7),
            as_in(0, 28),
            median(np.dstack([as_in(year, 7) for year in range(3)])),
            plain.mean(7, years[0] + 3) + calendar,
            past.raw.at(years[0]) + plain.mean(91) - plain.mean(91, -364),
            forecast + anomalies[..., 0],
            forecast + self._anomaly(years[0] - 1),
            forecast + median(anomalies),
            forecast - self.of(self.series.holidays),
            plain.mean(15, years[0] + 7) + plain.mean(182) - plain.mean(182, -364) + calendar,
            past.level + effects,
            *(forecast + past.noise * bias for bias in self._biases()),
            *(past.agreed(days) + effects for days in (2, 4)),
            *(adjusted.mean(28, -3) + past.move * share[:, None] + effects for share in past.persistence.T),
        ]
        return np.dstack(found)

    def _biases(self) -> list[Array]:
        """The calendar model gives a mean of logs, and its errors lean: lately, on such days, and on this weekday."""
        leaning, is_off = np.tanh(3 * self.past.errors), self.series.day_kinds["day_off"].astype(float)
        off, working = (
            shrunk_mean(np.where(self.past.of(is_off) == kind, leaning, np.nan)[:, -728:], 1)[:, None]
            for kind in (1, 0)
        )
        by_weekday = shrunk_mean(leaning[:, -364:].reshape(len(leaning), 52, 7), 1)
        return [
            shrunk_mean(leaning[:, -91:], 1)[:, None],
            np.where(self.of(is_off), off, working),
            np.take_along_axis(by_weekday, (self.steps - 1) % 7, 1),
        ]

    def panel_rivals(self) -> list[Array]:
        """In logs, what the other series add: their latest move, their season, and what such a day did to them."""
        own, panel, day = self.past.own_logs, self.past.panel_logs, self.years[0]

        def season(logs: Window) -> Array:
            return logs.mean(7, day + 3) - logs.mean(14, day - self.steps)

        return [
            (panel.mean(7) - panel.mean(56)) - (own.mean(7) - own.mean(56)),
            season(panel) - season(own),
            (panel.at(day) - panel.mean(7, day + 3)) - (panel.at(day - 14) - panel.mean(7, day - 11)),
        ]

    def kinds(self) -> list[Array]:
        lead = np.minimum(self.steps, LONGEST_LEAD)
        flags = map(self.of, self.series.day_kinds.values())
        return [
            np.log(lead) / 3,
            np.exp(-(self.steps - 1) / 3),
            lead / 182,
            *flags,
            np.log(self.deviation / self.past.noise),
        ]

    def record(self) -> list[Array]:
        """How regular such days have been."""
        past, deviation, last_year = self.past, self.deviation, self.years[0]
        return [
            compress(self.of(self.series.weekdays) / deviation) / 5,
            np.log(median(np.abs(self.weekday_anomalies)) / deviation + 0.1),
            np.log(
                np.ptp(np.nan_to_num(self.weekday_values - self.forecast[..., None]), axis=-1) / deviation
                + 0.1
            ),
            *(np.log(past.error_sizes.mean(days, last_year + days // 2) + 0.1) for days in (3, 15)),
            *(past.plain.share_seen(7, day + 3) for day in self.years[:2]),
            past.plain.share_seen(1, self.weeks[0]),
            compress(self._anomaly(last_year - 1, 3) / deviation) / 3,
        ]


def _panel_logs(series: Adjusted) -> tuple[Array, Array, float]:
    """In logs: the series, the others as one in which each weighs by how like it they have moved, and their weight."""
    counts = np.vstack([series.unscale(series.values), series.others]).clip(0)
    size = np.nansum(counts[:, -364:], axis=1) / np.isfinite(counts[:, -364:]).sum(axis=1)
    logs = np.log(counts / size[:, None] + OFFSET)
    changes = np.nan_to_num(np.tanh(5 * (logs[:, 7:] - logs[:, :-7]))[:, -364:])
    changes /= np.sqrt((changes**2).sum(axis=1, keepdims=True)) + 0.3
    weights = np.maximum(changes[1:] @ changes[0], 0) ** 2
    return logs[0], weights @ np.nan_to_num(logs[1:]) / (weights @ np.isfinite(logs[1:])), weights.sum()
