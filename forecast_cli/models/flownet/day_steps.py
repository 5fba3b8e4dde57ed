"""The network's inputs for days. It corrects the calendar model's forecast, in units of that model's own spread."""

from collections.abc import Callable

import numpy as np

from forecast_cli.core.occasions import NONE, earlier_times
from forecast_cli.core.robust import median
from forecast_cli.core.snapshot import Array
from forecast_cli.models.flownet.day_history import Adjusted, Past
from forecast_cli.models.flownet.network import Inputs, compress
from forecast_cli.models.flownet.window import DAYS, shrunk_mean

LONGEST_LEAD = 364
RIVALS = 42
"""The step features that are forecasts in their own right."""


@np.errstate(invalid="ignore", divide="ignore")  # What is unknown is NaN, and ends as a zero beside its flag.
def inputs_of(series: Adjusted) -> Inputs:
    """Return the network's inputs for each origin and step of the series."""
    past, scale = Past(series), series.scale
    ahead = _Ahead(past)
    base, factors = scale.unscale(series.forecast + series.given), ahead.at_steps(series.factors)
    kinds = ahead.by_recent_weeks(), ahead.by_earlier_years(), ahead.by_like_days(), ahead.corrections()
    gaps = [scale.unscale(np.dstack(rivals) + series.given[..., None]) - base[..., None] for rivals in kinds]
    gaps.append((base / factors - base)[..., None])
    # Where recent weeks or earlier years say otherwise than the calendar model, its own spread is too small.
    doubts = [np.nan_to_num(median(np.abs(each))) for each in gaps[:2]]
    spread = scale.slope(base) * series.deviation
    # Where visitors come on few days, the robust filter takes them for outliers.
    doubts.append(np.nan_to_num(past.count_if_any * np.minimum(*past.empty_shares)))
    unit = np.sqrt(spread**2 + 0.5 * doubts[0] ** 2 + 0.2 * doubts[1] ** 2 + 0.2 * doubts[2] ** 2)
    features = [
        compress(np.dstack(gaps) / unit[..., None]) / 3,
        *ahead.kind_features(),
        *(np.log(doubt / spread + 0.3) for doubt in doubts),
        np.log(base / past.peak + 0.02) / 2,
        np.log(base / unit + 0.3) / 2,
        *ahead.regularity_features(),
    ]
    history, by_step = (
        np.where(np.isfinite(each), each, 0) for each in (past.features(), np.dstack(features))
    )
    return Inputs(history, by_step, base * factors, unit * factors)


class _Ahead:
    """The steps of the horizon, each beside its like in the last weeks and years. Rivals are scaled forecasts."""

    def __init__(self, past: Past) -> None:
        series, adjusted, steps = past.series, past.adjusted, past.series.steps
        self.past, self.series, self.rows = past, series, series.origins[:, None] + steps
        self.calendar = self.at_steps(past.calendar)
        self.effects = self.calendar + self.at_steps(series.season)
        self.weeks = steps[..., None] - 7 * (-(-steps // 7)[..., None] + np.arange(8))
        self.years = steps[..., None] - 364 * (-(-steps // 364)[..., None] + np.arange(3))
        self.weekday_values = _each(past.raw.at, self.weeks[..., :4])
        self.weekday_anomalies = _each(
            lambda day: adjusted.at(day) - adjusted.mean(7, np.minimum(day + 3, 0)), self.weeks
        )
        origins = series.origins[:, None]
        like_rows = [earlier_times(labels, self.rows, origins + 1, 3) for labels in series.like_days]
        self.like_days = [np.where(rows == NONE, -2 * DAYS, rows - origins[..., None]) for rows in like_rows]
        self.like_anomalies = [_each(self._anomaly, days) for days in self.like_days]

    def at_steps(self, values: Array) -> Array:
        """Return (origin, step) from a value that is given by row, or by origin and row."""
        return values[self.rows] if values.ndim == 1 else np.take_along_axis(values, self.rows, 1)

    def _anomaly(self, day: np.ndarray, days: int = 1) -> Array:
        """Return how far these days stood from the three weeks around them, beyond what the calendar explains."""
        return self.past.adjusted.around(day, days) - self.past.adjusted.around(day, 21)

    def by_recent_weeks(self) -> list[Array]:
        """Return the rivals that carry the recent level forward, or repeat this weekday."""
        plain, adjusted = self.past.plain, self.past.adjusted
        return [
            *(adjusted.mean(days) + self.effects for days in (1, 7, 91, 364)),
            *(adjusted.median(days) + self.effects for days in (3, 7, 28)),
            *(plain.median(days) + self.calendar for days in (7, 28)),
            self.weekday_values[..., 0],
            median(self.weekday_values),
        ]

    def by_earlier_years(self) -> list[Array]:
        """Return the rivals that go from the origin to the step as earlier years did."""
        plain, last_year, steps = self.past.plain, self.years[..., 0], self.series.steps
        at_origin = _each(lambda day: plain.mean(14, day), self.years - steps[..., None])
        changes, now = (
            _each(lambda day: plain.around(day, 7), self.years) - at_origin,
            plain.mean(14) + self.calendar,
        )
        by_growth = [
            now + changes[..., 0],
            now + plain.around(last_year, 28) - at_origin[..., 0],
            now + median(changes),
            self.past.raw.at(last_year) + plain.mean(91) - plain.mean(91, -364),
            plain.around(last_year, 15) + plain.mean(182) - plain.mean(182, -364) + self.calendar,
        ]
        return [plain.around(last_year, 7) + self.calendar, *map(self._as_far_as_seen, by_growth)]

    def _as_far_as_seen(self, rival: Array) -> Array:
        """Return a rival that rests on the weeks a year before the origin, at its strength only once they are seen."""
        share = np.minimum(1.5 * self.past.plain.share_seen(91, -364), 1)
        return share * rival + (1 - share) * self.series.forecast

    def by_like_days(self) -> list[Array]:
        """Return the rivals that repeat what the same date, feast or holiday did. The last two are a clerk's rules."""
        raw, plain, scale, forecast = self.past.raw, self.past.plain, self.series.scale, self.series.forecast
        by_feast, by_holiday = self.like_days[2:]
        days = np.select(
            [each[..., :1] > -DAYS for each in (by_holiday, by_feast)], [by_holiday, by_feast], self.years
        )
        counts, last_time = scale.unscale(_each(raw.at, days)), days[..., 0]
        lifts = counts / scale.unscale(_each(lambda day: plain.around(day, 29), days))
        growth = scale.unscale(raw.mean(56)) / scale.unscale(raw.mean(56, last_time - self.series.steps))
        yearly_anomalies = _each(self._anomaly, self.years)
        return [
            *(forecast + shrunk_mean(each, -1, 0.5) for each in self.like_anomalies),
            forecast + yearly_anomalies[..., 0],
            forecast + median(yearly_anomalies),
            forecast + self._anomaly(last_time),
            forecast + self._anomaly(last_time, 5),
            scale.scale(median(lifts) * scale.unscale(forecast - self.calendar)),
            self._as_far_as_seen(scale.scale(counts[..., 0] * growth)),
        ]

    def corrections(self) -> list[Array]:
        """Return the rivals that change one thing in the calendar model's forecast."""
        past, series, forecast = self.past, self.series, self.series.forecast
        return [
            forecast + median(self.weekday_anomalies),
            forecast + median(self.weekday_anomalies[..., :3]),
            forecast - self.at_steps(series.holidays),
            forecast + past.weekend_lift,
            series.level + self.effects,
            series.level + self.calendar + np.take_along_axis(series.season, series.origins[:, None], 1),
            *(forecast + series.noise * bias for bias in self._biases()),
            *(past.smallest_recent_shift(days) + self.effects for days in (2, 4)),
            *(
                past.adjusted.mean(28, -3) + past.move * share[:, None] + self.effects
                for share in past.persistence.T
            ),
        ]

    def _biases(self) -> list[Array]:
        """Return how the model's errors have leant: lately, on days off or at work, in breaks, and on this weekday."""
        past, kinds = self.past, self.series.day_kinds
        leaning, in_break = (
            np.tanh(3 * past.errors[:, -728:]),
            past.last_years(kinds["holiday_break"])[:, -728:] == 1,
        )
        chosen = past.is_off[:, -728:] == 1, past.is_off[:, -728:] == 0, in_break & (np.arange(728) >= 500)
        off, working, breaks = (shrunk_mean(np.where(each, leaning, np.nan), 1)[:, None] for each in chosen)
        by_weekday = shrunk_mean(leaning[:, -364:].reshape(len(leaning), 52, 7), 1)
        return [
            shrunk_mean(leaning[:, -91:], 1)[:, None],
            np.where(self.at_steps(kinds["day_off"]), off, working),
            breaks * self.at_steps(kinds["holiday_break"]),
            np.take_along_axis(by_weekday, (self.series.steps - 1) % 7, 1),
        ]

    def kind_features(self) -> list[Array]:
        """Return how far ahead each step is, what kind of day, and how unsure of it the calendar model is."""
        series, lead = self.series, np.minimum(self.series.steps, LONGEST_LEAD)
        return [
            np.log(lead) / 3,
            np.exp(-(lead - 1) / 3),
            lead / 182,
            *map(self.at_steps, series.day_kinds.values()),
            np.log(series.deviation / series.noise),
            2 * series.unlearnt_share,
            *(
                compress(np.abs(each) / series.deviation) / 3
                for each in (series.given, self.at_steps(series.holidays))
            ),
        ]

    def regularity_features(self) -> list[Array]:
        """Return how regular such days have been, and how many of them have been seen."""
        past, deviation, last_year = self.past, self.series.deviation, self.years[..., 0]
        misses = np.nan_to_num(self.weekday_values - self.series.forecast[..., None])
        scatters = [median(np.abs(each)) for each in (self.weekday_anomalies, *self.like_anomalies)]
        return [
            compress(self.at_steps(self.series.weekdays) / deviation) / 5,
            *(np.log(each / deviation + 0.1) / 2 for each in (*scatters, np.ptp(misses, axis=-1))),
            *(np.isfinite(each).mean(axis=-1) for each in self.like_anomalies),
            *(np.log(past.error_sizes.around(last_year, days) + 0.1) for days in (3, 15)),
            *(past.plain.share_seen(7, self.years[..., year] + 3) for year in range(2)),
            past.plain.share_seen(1, self.weeks[..., 0]),
        ]


def _each(of_days: Callable[[np.ndarray], Array], days: np.ndarray) -> Array:
    """Return a window's values for (origin, step, time) days, where it takes (origin, day)."""
    return of_days(days.reshape(len(days), -1)).reshape(days.shape)
