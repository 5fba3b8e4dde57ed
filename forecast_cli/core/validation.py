"""Holding rows out: a choice is judged on the last observed training rows, in the way that the test is judged."""

import copy
import math
from collections.abc import Sequence
from dataclasses import replace
from weakref import WeakKeyDictionary

import numpy as np

from forecast_cli.core.errors import ForecastError, TooFewRows
from forecast_cli.core.forecaster import Forecaster
from forecast_cli.core.notices import notice
from forecast_cli.core.snapshot import Array, Preparation, Snapshot, is_constant
from forecast_cli.core.text import _

VALIDATION_SHARE = 0.15
MAX_ORIGINS = 60
MIN_TRAINING_ROWS = 3
_held_out: WeakKeyDictionary[Snapshot, list[Snapshot]] = WeakKeyDictionary()


class NothingToLearn(ForecastError):
    """The rows before the validation rows are constant, so that no candidate differs from another."""


def spacing(span: int, most: int, season: int = 1) -> int:
    """Return the periods between at most `most` origins in `span`, so that they meet every part of the season."""
    periods = max(math.ceil(span / most), 1)
    while math.gcd(periods, season) > 1:
        periods += 1
    return periods


def following(values: Array, origins: Sequence[int] | np.ndarray, horizon: int) -> Array:
    """Return the values after each origin as (origin, step), with NaN past their end."""
    rows = np.asarray(origins)[:, None] + np.arange(1, horizon + 1)
    return np.append(values, np.full(horizon, np.nan))[rows]


def scorable(actual: Array, origins: np.ndarray, horizon: int) -> list[int]:
    """Return those of the origins that have an observed value within their horizon."""
    return origins[~np.isnan(following(actual, origins, horizon)).all(axis=1)].tolist()


def thinned(count: int, most: int) -> np.ndarray:
    """Return at most `most` of `count` places, in order. Steps of the golden ratio are in time with no season."""
    if count <= most:
        return np.arange(count)
    return np.unique(count - 1 - (np.arange(most) * (5**0.5 - 1) / 2 % 1 * count).astype(int))


def prepared(snapshot: Snapshot, source: Snapshot, preparation: Preparation) -> Snapshot:
    """Return the snapshot, with a record of how it was made from `source`, so that validation can make it again."""
    return snapshot if snapshot is source else replace(snapshot, made_from=(source, preparation))


def held_out(snapshot: Snapshot) -> list[Snapshot]:
    """Return the snapshot at each validation origin. The first is also the one to train on.

    Keywords are chosen again without the validation rows, and each origin gets a decomposition of its own.
    """
    if snapshot not in _held_out:
        if snapshot.made_from:
            source, preparation = snapshot.made_from
            sources = held_out(source)
            prepare = preparation(sources[0])
            _held_out[snapshot] = [prepared(prepare(each), each, preparation) for each in sources]
        else:
            _held_out[snapshot] = list(map(snapshot.rewind, _validation_origins(snapshot)))
    return _held_out[snapshot]


def _held_out_count(snapshot: Snapshot, share: float = VALIDATION_SHARE) -> int:
    """Return how many of the observed rows are to be held out: this share, and at least one horizon."""
    return max(round(snapshot.observed.sum() * share), snapshot.horizon)


def first_held_out(snapshot: Snapshot, share: float = VALIDATION_SHARE) -> int:
    """Return the origin after which rows are held out. In a very short series, that may leave none before it."""
    return np.flatnonzero(snapshot.observed)[-_held_out_count(snapshot, share) :][0] - 1


def _too_few_to_hold_out(needed: int, given: int) -> TooFewRows:
    """Return the error for a series that is too short once its validation rows are taken off."""
    return TooFewRows(needed, given, _("the last rows are held out for validation"))


def spread_out(origins: Sequence[int] | np.ndarray, season: int) -> list[int]:
    """Return at most MAX_ORIGINS of the held-out origins, from the first, and in step with no part of the season."""
    return list(origins[:: spacing(len(origins), MAX_ORIGINS, season)])


def _validation_origins(snapshot: Snapshot) -> list[int]:
    """Return the origins from which the last observed rows are forecast."""
    seen = np.flatnonzero(snapshot.observed)
    if len(seen) < (needed := _held_out_count(snapshot) + MIN_TRAINING_ROWS):
        raise _too_few_to_hold_out(needed, len(seen))
    stop = seen[-1] + 1 - snapshot.horizon
    origins = scorable(snapshot.actual, np.arange(first_held_out(snapshot), stop), snapshot.horizon)
    return spread_out(origins, snapshot.season)


def validation_error(forecaster: Forecaster, snapshot: Snapshot, rng: np.random.Generator) -> float:
    """Return the MAE on the last observed training rows, of a fit to the rows before them."""
    earlier = held_out(snapshot)
    if is_constant(earlier[0]):
        raise NothingToLearn(
            notice(
                "nothing_to_validate",
                "the values before the validation rows never vary, so no choice can be made. Start the test later.",
            )
        )
    try:
        return backtest_error(forecaster, earlier[0], earlier, snapshot.actual, rng)
    except TooFewRows as error:
        needed = error.args[0] + len(snapshot) - len(earlier[0])
        raise _too_few_to_hold_out(needed, len(snapshot)) from error


def backtest_error(
    forecaster: Forecaster,
    training: Snapshot,
    snapshots: Sequence[Snapshot],
    actual: Array,
    rng: np.random.Generator,
) -> float:
    """Return the MAE of one fit's forecasts from these snapshots. Every rival starts from the same draws."""
    forecasts = np.array(forecaster.fit(training, copy.deepcopy(rng)).predict_many(snapshots))
    if not np.isfinite(forecasts).all():
        raise ForecastError(_("it did not give a finite number for every step"))
    wanted = following(actual, [each.origin for each in snapshots], training.horizon)
    return float(np.nanmean(np.abs(forecasts - wanted)))
