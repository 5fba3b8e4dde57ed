"""The next few periods of a day, for every station of a network, from one model.

Each period has a usual value: a mean over like days. What is forecast is the departure from it, in units
of its root, in which stations of every size are about equally noisy. A regression on the latest
departures, the station's own and the whole network's, comes first, because it reaches past anything
seen. Trees then correct it, and further trees give the size of the error.
"""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from forecast_cli.core.distribution import LEVELS, Prediction
from forecast_cli.core.forecaster import Details, settings
from forecast_cli.core.names import LEVEL
from forecast_cli.core.panel import FittedPanel, PanelShape, PanelSnapshot, at_rows
from forecast_cli.core.snapshot import CALENDAR_PREFIX, Array
from forecast_cli.core.validation import thinned
from forecast_cli.models.flownet import window
from forecast_cli.scoring.ranges import USUAL_SHAPE

LEAST_SERIES, LEAST_DAYS, MOST_HOURS = 8, 3, 3
"""Of the panels that it suits. Further ahead, the day's own total says more than its last periods do."""

_MEAN = 200.0
"""Values are scaled to this mean, so that their unit does not matter. The sizes below are on that scale."""
_DAYS_SEARCHED, _LIKE_DAYS = 35, 12
_HALF_LIFE, _SAME_WEEKDAY = 10, 14
"""In days: a like day's weight halves with its age, and one on the same weekday counts as this much newer."""
_MOST_FROM_MEDIAN = 4
"""In roots. A like day is clipped there, so that one concert or strike does not become usual."""
_RECENT = 16
"""The periods up to the origin that are read."""
_LINEAR = 13
"""The leading features, which are departures."""
_TRAINING_DAYS, _TRAINING_CELLS, _SAMPLES = 364, 2_000_000, 300_000
_IN_SAMPLE_CELLS = 50_000
_HELD_OUT = 5
"""One quarter of a day in so many is kept from the trees, to stop them and to measure their errors."""
_CELLS_AT_ONCE = 100_000
_TREES = {"verbose": -1, "num_threads": 1, "deterministic": True, "force_col_wise": True, "max_bin": 63}


def suits(shape: PanelShape) -> bool:
    day = shape.frequency.season
    return (
        shape.frequency.within_day
        and not shape.has_inputs
        and shape.series >= LEAST_SERIES
        and shape.longest >= LEAST_DAYS * day
        and shape.horizon * 24 <= MOST_HOURS * day
    )


def _days_off(panel: PanelSnapshot, rows: np.ndarray) -> np.ndarray:
    listed = panel.known.get(CALENDAR_PREFIX + "day_off")
    return _weekdays(panel, rows) > 4 if listed is None else listed[rows, panel.starts.argmin()] > 0


def _weekdays(panel: PanelSnapshot, rows: np.ndarray) -> np.ndarray:
    return (panel.dates.to_numpy()[rows].astype("datetime64[D]").astype(int) + 3) % 7


def _usual(panel: PanelSnapshot, rows: np.ndarray, unit: float) -> np.ndarray:
    """(what, row, series) over the like days: their mean, median, likest, and mean distance from the mean.

    A period that no like day recorded, such as the night, is usually zero.
    """
    day, ages = panel.frequency.season, np.arange(1, _DAYS_SEARCHED + 1)
    earlier, last = rows[:, None] - day * ages, len(panel.dates) - 1
    is_unlike = _days_off(panel, earlier.clip(0)) != _days_off(panel, rows.clip(0, last))[:, None]
    # Until there has been a day of its kind, any day will do.
    is_barred = (earlier < 0) | is_unlike & (~is_unlike & (earlier >= 0)).any(axis=1, keepdims=True)
    distances = np.where(is_barred, np.inf, ages - _SAME_WEEKDAY * (ages % 7 == 0))
    likest = np.argsort(distances, axis=1, kind="stable")[:, :_LIKE_DAYS]
    distances, earlier = (np.take_along_axis(each, likest, axis=1) for each in (distances, earlier))
    values = at_rows(panel.actual, np.where(np.isinf(distances), -1, earlier)).astype(np.float32) / unit
    values = np.ascontiguousarray(values.swapaxes(1, 2))
    is_seen = ~np.isnan(values)
    median = window.median(values)[..., None]
    weights = is_seen * (0.5 ** (distances[:, None] / _HALF_LIFE)).astype(np.float32)
    weights /= weights.sum(axis=2, keepdims=True) + 1e-30
    reach = _MOST_FROM_MEDIAN * _root(median)
    mean = np.einsum(
        "rsd,rsd->rs", weights, np.where(is_seen, values.clip(median - reach, median + reach), 0)
    )
    # A series that is under a week old may have no like day yet.
    is_new = ~is_seen.any(axis=2) & (rows[:, None] - panel.starts < panel.frequency.cycle)
    mean = np.where(is_new, np.nan_to_num(at_rows(panel.actual, rows - day)) / unit, mean)
    spread = np.einsum("rsd,rsd->rs", weights, np.where(is_seen, np.abs(values - mean[..., None]), 0))
    return np.array([mean, median[..., 0], values[..., 0], spread], np.float32)


def _root(usual: Any) -> Array:
    return np.sqrt(np.abs(usual) + 1)


@dataclass(frozen=True)
class _Samples:
    """Arrays of (pair, series), for pairs of an origin and a step."""

    usual: Array
    features: np.ndarray
    """With a first axis for the feature."""
    is_idle: np.ndarray
    """Nobody usually comes, and nobody has just come out of hours."""
    steps: np.ndarray

    @classmethod
    def of(
        cls,
        panel: PanelSnapshot,
        origins: np.ndarray,
        steps: np.ndarray,
        unit: float,
        inputs: tuple[str, ...],
    ) -> Self:
        first, day, rows = origins.min() - _RECENT + 1, panel.frequency.season, origins + steps
        span = np.arange(first, rows.max() + 2)
        pieces = np.array_split(span, min(len(span) * panel.series // _CELLS_AT_ONCE + 1, len(span)))
        means, median, likest, spread = np.concatenate([_usual(panel, each, unit) for each in pieces], axis=1)
        past = at_rows(panel.actual, np.arange(first, origins.max() + 1)).astype(np.float32) / unit
        expected = np.where(np.isnan(past), 0, means[: len(past)])
        excess = np.nan_to_num(past - expected)
        departures, now, then = excess / _root(expected), origins - first, rows - first
        usual, root = means[then], _root(means[then])

        def recent(values: np.ndarray, periods: int) -> Array:
            return np.add.reduce([values[now - back] for back in range(periods)])

        def in_proportion(periods: int, prior: float, of_network: bool = False) -> Array:
            """The departure that keeps the share by which the last periods passed the usual."""
            both = [
                each.sum(axis=1, keepdims=True) if of_network else each for each in (excess, abs(expected))
            ]
            return recent(both[0], periods) / (recent(both[1], periods) + prior) * usual / root

        features = [
            *(departures[now - back] for back in range(3)),
            *(in_proportion(periods, prior) for periods, prior in ((2, 20), (6, 50), (_RECENT, 100))),
            *(in_proportion(periods, 2 * panel.series, of_network=True) for periods in (1, 4)),
            departures.mean(axis=1, keepdims=True)[now],
            *((each - usual) / root for each in (median[then], likest[then])),
            (at_rows(panel.actual, rows - day) / unit - usual) / root,
            ((means[then - 1] + means[then + 1]) / 2 - usual) / root,
            (means[then + 1] - means[now]) / root,
            recent(np.abs(departures), 6),
            spread[then] / root,
            usual,
            *(each[:, None] for each in (steps, rows % day, _weekdays(panel, rows))),
            *(panel.known[name][rows] for name in inputs),
        ]
        table = np.nan_to_num(np.array(np.broadcast_arrays(*features), np.float32), copy=False)
        return cls(usual, table, (usual == 0) & ((excess[now] == 0) | (expected[now] != 0)), steps)

    @property
    def octaves(self) -> np.ndarray:
        """Steps 1, 2 to 3, 4 to 7 and so on share a regression."""
        return np.log2(self.steps).astype(int)


def _least_absolute(features: Array, wanted: Array, weights: Array) -> Array:
    """Slopes by reweighted least squares, drawn a little toward zero."""
    slopes: np.ndarray = np.zeros(len(features))
    for _round in range(5):
        weighted = features * (weights / np.maximum(np.abs(wanted - slopes @ features), 0.5))
        slopes = np.linalg.solve(weighted @ features.T + 100 * np.eye(len(features)), weighted @ wanted)
    return slopes


def _with_regression(samples: _Samples, slopes: Array) -> Array:
    """(pair, series, feature): the trees' inputs, of which the last is the regression's forecast."""
    linear = np.einsum("fps,pf->ps", samples.features[:_LINEAR], slopes[samples.octaves])
    return np.moveaxis(np.concatenate([samples.features, linear[None]], dtype=np.float32), 0, 2)


@dataclass(frozen=True)
class Nowcast(FittedPanel):
    unit: float
    inputs: tuple[str, ...]
    slopes: Array
    """(octave, feature)."""
    correction: Any
    error_size: Any
    """Both are LightGBM's boosters, or None where there were too few samples."""
    shape: Array
    """The quantiles of an error, in units of its expected size."""
    samples: int

    @classmethod
    def of(cls, panel: PanelSnapshot) -> Self:
        import lightgbm

        day, horizon = panel.frequency.season, panel.horizon
        days = np.clip(_TRAINING_CELLS // (panel.series * day), 7, _TRAINING_DAYS)
        rows = np.arange(max(len(panel) - days * day, day + horizon), len(panel))
        unit = np.abs(np.nan_to_num(panel.actual[rows])).sum() / (np.isfinite(panel.actual[rows]).sum() + 1)
        unit, inputs = float(unit or 1) / _MEAN, panel.varying_inputs()
        rows = np.union1d(rows[np.isfinite(panel.actual[rows]).any(axis=1)], rows[-1:])
        pairs = thinned(len(rows) * horizon, max(_SAMPLES // panel.series, 2 * day))
        rows, steps = rows[pairs // horizon], pairs % horizon + 1

        samples = _Samples.of(panel, rows - steps, steps, unit, inputs)
        root = _root(samples.usual)
        wanted = (panel.actual[rows] / unit - samples.usual) / root
        is_used = ~np.isnan(wanted) & ~samples.is_idle & ~_is_closed(panel, rows)
        slopes = np.array(
            [
                _least_absolute(samples.features[:_LINEAR, own].astype(float), wanted[own], root[own])
                for octave in range(horizon.bit_length())
                for own in [is_used & (samples.octaves == octave)[:, None]]
            ]
        )
        table, is_held = _with_regression(samples, slopes), np.zeros(wanted.shape, bool)
        is_held[(4 * rows // day) % _HELD_OUT == 0] = True  # Stations, and periods in a row, err together.
        taught, held, left = is_used & ~is_held, is_used & is_held, wanted - table[..., -1]
        if min(taught.sum(), held.sum()) < len(LEVELS):
            size = np.abs(left[is_used]).sum() / max(is_used.sum(), 1)
            return cls(unit, inputs, slopes, None, None, USUAL_SHAPE * size, int(is_used.sum()))

        options = {"objective": "huber", "alpha": 1.5, "learning_rate": 0.2, "num_leaves": 63}
        training, validation = (
            lightgbm.Dataset(table[own], left[own], weight=root[own]) for own in (taught, held)
        )
        correction = lightgbm.train(
            _TREES | options | {"min_data_in_leaf": 100, "metric": "l1", "early_stopping_round": 5},
            training,
            num_boost_round=50,
            valid_sets=[validation],
        )
        errors = left[held] - correction.predict(table[held], num_threads=1)
        options = {"objective": "gamma", "learning_rate": 0.2, "num_leaves": 12}
        error_size = lightgbm.train(
            _TREES | options | {"min_data_in_leaf": 150},
            lightgbm.Dataset(table[held], np.abs(errors) + 0.01),
            num_boost_round=20,
        )
        shape = np.quantile(errors / error_size.predict(table[held], num_threads=1), LEVELS)
        return cls(unit, inputs, slopes, correction, error_size, shape, int(is_used.sum()))

    def _forecast(self, panel: PanelSnapshot, origins: np.ndarray, steps: np.ndarray) -> tuple[Array, ...]:
        """The usual value, the forecast and the expected size of its error, each of (pair, series)."""
        samples = _Samples.of(panel, origins, steps, self.unit, self.inputs)
        is_open = ~samples.is_idle & ~_is_closed(panel, origins + steps)
        table = _with_regression(samples, self.slopes)[is_open]
        departures, sizes = np.zeros((2, *is_open.shape))
        departures[is_open], sizes[is_open] = table[:, -1], 1.0
        if self.correction and len(table):
            departures[is_open] += self.correction.predict(table, num_threads=1)
            sizes[is_open] = self.error_size.predict(table, num_threads=1)
        usual, root = (self.unit * each.astype(float) for each in (samples.usual, _root(samples.usual)))
        return usual, is_open * usual + root * departures, root * sizes

    def _ahead(self, panel: PanelSnapshot) -> list[Array]:
        steps = np.arange(1, panel.horizon + 1)
        return [each.T for each in self._forecast(panel, np.full_like(steps, panel.origin), steps)]

    def predict(self, panel: PanelSnapshot) -> Prediction:
        _usual, point, size = self._ahead(panel)
        return Prediction(point, point[:, None] + self.shape[:, None] * size[:, None])

    def in_sample(self, panel: PanelSnapshot) -> Array:
        """Of the latest rows."""
        fit, day = np.full(panel.actual.shape, np.nan), panel.frequency.season
        rows = np.arange(day, len(panel))[-max(_IN_SAMPLE_CELLS // panel.series, day) :]
        fit[rows] = self._forecast(panel, rows - 1, np.ones_like(rows))[1]
        return fit

    def explanation(self, panel: PanelSnapshot) -> dict[str, Array]:
        usual, point, _size = self._ahead(panel)
        return {"time of day": usual, LEVEL: point - usual}

    def details(self) -> Details:
        return settings(method="one model across the series", samples=self.samples)


def _is_closed(panel: PanelSnapshot, rows: np.ndarray) -> np.ndarray:
    closed = panel.known.get(CALENDAR_PREFIX + "closed")
    return np.zeros((len(rows), panel.series), bool) if closed is None else closed[rows] > 0
