"""What bookings on hand come to: a median regression on the earlier cases that are most like today's.

Each step has its own, so that walk-ins, cancellations and the share that books ahead are all learnt for that
lead. Cases with as much on hand weigh most, which lets a cap that sells out bend the answer.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from forecast_cli.core.distribution import LEVELS
from forecast_cli.core.periods import YEAR
from forecast_cli.core.snapshot import Array
from forecast_cli.models.issued.cases import Cases, eve_bookings, stride
from forecast_cli.scoring.ranges import USUAL_SHAPE

SHIFT = 0.5
"""Of the mean, added before logs are taken: late bookings add to a quiet day, and multiply a busy one."""
HALF_LIFE = 700
"""Of a case's weight, in origins."""
SAME_SEASON, SAME_WEEKDAY = 3, 2
"""How many times such a case counts."""
BANDWIDTH = 0.5
"""The difference in what is on hand, in standard deviations, at which a case counts for a quarter."""
REGIME = 0.2
"""Likewise, the change in actual over booked on the eve, in logs."""
RIDGE = 6
"""In cases. What is on hand is shrunk a tenth as much as the other inputs."""
LATELY = 7
"""The half-life, in origins, of the errors that say whether the bookings still make sense."""
HARMLESS_JUMP = 0.05
"""In logs, from one period to the next."""
NARROWER = 0.92
"""Leaving a case out overstates its error a little."""
SHAPE_CASES = 25
"""What the usual shape of errors is worth, beside those seen."""


@dataclass(frozen=True)
class Estimate:
    """Arrays end with the step."""

    point: Array
    level: Array
    """The point with its shift, which errors in logs are shares of."""
    error: Array
    """The mean size to expect."""
    plain_error: Array
    """The same for the usual figure of that weekday, on the same cases: how much history alone leaves unsaid."""
    cases: Array
    """How many it rests on, by their weight. Where that is 0, the rest means nothing."""
    shape: Array
    """The quantiles of errors whose mean size is 1."""

    def quantiles(self, error: Array) -> Array:
        """Return the quantiles as (level, step), given the mean absolute error to expect at each step."""
        return self.point + self.level * np.expm1((self.shape[:, None] * error / self.level).clip(max=2))


def estimate(cases: Cases) -> Estimate:
    """Return the forecast from the last origin."""
    snapshot, eve = cases.snapshot, eve_bookings(cases.snapshot)
    # Bookings may be in another unit than the target, or a small part of it.
    both = np.flatnonzero(np.isfinite(eve + snapshot.actual))[-snapshot.frequency.memory :]
    unit, booked_unit = (
        np.abs(each[both]).sum() / max(len(both), 1) or 1.0 for each in (snapshot.actual, eve)
    )
    on_hand, actual = _logs(cases.on_hand / booked_unit), _logs(cases.actual / unit)
    to_come, shortfall = actual - on_hand, _logs(snapshot.actual / unit) - _logs(eve / booked_unit)
    weights = _weights(cases, shortfall)
    inputs = np.stack([on_hand, *_from_bookings(cases, to_come, booked_unit), *_from_dates(cases)], axis=-1)
    fit, errors = _fit(inputs, np.nan_to_num(to_come), weights)

    size = _moments(np.abs(errors), weights)[0] + 1e-9
    plain = np.nan_to_num(np.abs(actual - cases.usual(actual, cases.cycle, 4)))
    level = unit * np.exp(np.nan_to_num(on_hand[-1] + fit))
    error = level * size * _lately(cases, np.abs(errors) / size, weights) * _unrest(cases, shortfall[both])
    plain_error, shape = level * _moments(plain, weights)[0], NARROWER * _shape(errors / size, weights)
    return Estimate(level - unit * SHIFT, level, error, plain_error, weights.sum(axis=0), shape)


def _logs(shares: Array) -> Array:
    """Return the log of each share plus SHIFT. A negative share counts as zero."""
    return np.log(np.maximum(shares, 0) + SHIFT)


def _from_bookings(cases: Cases, to_come: Array, unit: float) -> list[Array]:
    """Return the usual late bookings, the last week's pace, and how each date stands beside its neighbours."""
    day, week, on_hand = stride(cases.snapshot), cases.snapshot.frequency.cycle, _logs(cases.on_hand / unit)

    def beside(apart: int) -> Array:
        """Return the mean log ratio of the bookings `apart` periods before and after each date to its own."""
        return np.nan_to_num([_logs(cases.booked(later) / unit) - on_hand for later in (-apart, apart)]).mean(
            axis=0
        )

    pace = on_hand - _logs(cases.booked(earlier_issue=week if cases.snapshot.frequency.by_day else 1) / unit)
    return [
        cases.usual(to_come, cases.cycle, 4),
        cases.usual(to_come, 1, 10),
        pace,
        beside(day),
        beside(week),
    ]


def _from_dates(cases: Cases) -> list[Array]:
    """Return the weekday, the holidays, the known columns, and the weather as it was forecast at each origin."""
    snapshot, rows, day = cases.snapshot, cases.rows, stride(cases.snapshot)
    columns = [np.broadcast_to(cases.age % cases.cycle == 0, rows.shape)]
    if snapshot.frequency.by_day:
        is_off = snapshot.days_off
        in_break = snapshot.calendar.get("holiday_break", np.zeros(len(is_off))) > 0
        is_eve = np.append(is_off, snapshot.dates[-day:].day_of_week.isin([4, 5]))[day:]
        columns += [is_off[rows], is_eve[rows], in_break[rows]]
    others = [snapshot.known[rows, at] for at in snapshot.own_known]
    if forecasts := snapshot.forecasts:
        others += list(np.moveaxis(forecasts.at(rows, cases.origins[:, None] + forecasts.ahead), -1, 0))
    return columns + [values / (np.nan_to_num(np.abs(values)).max() or 1.0) for values in others]


def _weights(cases: Cases, shortfall: Array) -> Array:
    """Return how like the last origin's each case is: in age, season, weekday, on hand, and what bookings meant."""
    years = cases.age * stride(cases.snapshot) * cases.snapshot.frequency.days / YEAR
    weights = cases.likeness * 0.5 ** (cases.age / HALF_LIFE)
    root = np.sqrt(np.nan_to_num(cases.on_hand).clip(0))
    weights *= _bell(
        (root - root[-1]) / (BANDWIDTH * _moments(root, weights)[1] + 1e-6 * (root.max() or 1.0))
    )
    weights *= 1 + (SAME_SEASON - 1) * np.exp(4 * np.cos(2 * np.pi * years) - 4)
    weights *= np.where(cases.age % cases.cycle, 1, SAME_WEEKDAY)
    # How actual stood to booked around each period jumps when a feed breaks, or a hotel leaves it.
    seen = (
        pd.Series(shortfall).dropna().rolling(7 * stride(cases.snapshot), center=True, min_periods=1).median()
    )
    regime = seen.reindex(range(len(cases.snapshot.dates))).ffill().bfill().fillna(0).to_numpy()
    weights *= _bell((regime[cases.rows] - regime[-1]) / REGIME)
    return weights / np.maximum(weights.max(axis=0), 1e-300)


def _bell(distance: Array) -> Array:
    """Return a heavy-tailed kernel weight, which is 1 at no distance and a quarter at a distance of 1."""
    return 1 / (1 + distance**2) ** 2


def _moments(values: Array, weights: Array) -> tuple[Array, Array]:
    """Return the weighted mean and standard deviation over the origins."""
    shares = weights / np.maximum(weights.sum(axis=0), 1e-300)
    mean = (shares * values).sum(axis=0)
    return mean, np.sqrt((shares * (values - mean) ** 2).sum(axis=0))


def _fit(inputs: Array, outcome: Array, weights: Array) -> tuple[Array, Array]:
    """Return the fit at the last origin, and each case's error had it been left out."""
    mean, deviation = _moments(np.nan_to_num(inputs), weights[..., None] * np.isfinite(inputs))
    scaled = np.nan_to_num((inputs - mean) / (deviation + 0.01))
    # No case says what a pace or a neighbour far outside the record means.
    scaled[..., 1:] = scaled[..., 1:].clip(-4, 4)
    design = np.ascontiguousarray(np.dstack([np.ones(outcome.shape), scaled]).transpose(1, 0, 2))
    penalty = np.diag([1e-6, RIDGE / 10, *[RIDGE] * (inputs.shape[-1] - 1)])
    errors = outcome - _moments(outcome, weights)[0]
    for _round in range(3):  # Least squares, reweighted toward the median.
        robust = weights / np.maximum(np.abs(errors) / (_moments(np.abs(errors), weights)[0] + 1e-9), 0.3)
        robust *= weights.sum(axis=0) / np.maximum(robust.sum(axis=0), 1e-300)
        weighted = (design * robust.T[..., None]).transpose(0, 2, 1)
        inverse = np.linalg.inv(weighted @ design + penalty)
        fitted = (design @ (inverse @ (weighted @ outcome.T[..., None])))[..., 0].T
        errors = outcome - fitted
    leverage = ((design @ inverse) * design).sum(axis=-1).T * np.maximum(robust, weights)
    return fitted[-1], errors / np.maximum(1 - leverage, 0.1)


def _lately(cases: Cases, sizes: Array, weights: Array) -> float:
    """Return how large the newest errors are, as a multiple of the usual size. That is worth one origin."""
    days = (cases.snapshot.origin - cases.rows).clip(0) / stride(cases.snapshot)
    recent = weights * 0.5 ** (days / LATELY) / cases.snapshot.horizon
    return float(((recent * sizes).sum() + 1) / (recent.sum() + 1))


def _unrest(cases: Cases, shortfall: Array) -> float:
    """Return 1, or far more if actual over booked on the eve now jumps about, as when a feed has gone wrong."""
    if not len(jumps := np.abs(np.diff(shortfall))):
        return 1.0
    lately = np.median(jumps[-10 * stride(cases.snapshot) :])
    return float(max(lately / (3 * np.median(jumps) + HARMLESS_JUMP), 1) ** 2)


def _shape(errors: Array, weights: Array) -> Array:
    """Return the errors' weighted quantiles about their median, shrunk toward the usual shape if cases are few."""
    if not weights.any():
        return USUAL_SHAPE
    seen = np.quantile(errors.ravel(), LEVELS, weights=weights.ravel(), method="inverted_cdf")
    trust = (total := weights.sum(axis=0).max()) / (total + SHAPE_CASES)
    return trust * (seen - seen[len(LEVELS) // 2]) + (1 - trust) * USUAL_SHAPE
