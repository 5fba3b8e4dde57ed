"""What every model promises, as tests. To run them on your own, with pytest:

class TestMine(ModelContract):
    model = MyModel
"""

from functools import cache
from typing import Any, ClassVar
from unittest import SkipTest

import numpy as np
import pandas as pd

from forecast_cli.api.plugins import register
from forecast_cli.backtest.job import Job
from forecast_cli.backtest.running import run_unit
from forecast_cli.backtest.units import Outcome, Unit
from forecast_cli.backtest.workers import Workers
from forecast_cli.config.spec import Config
from forecast_cli.core.issued import Issued
from forecast_cli.core.memo import Memo
from forecast_cli.core.options import type_name
from forecast_cli.core.periods import Frequency
from forecast_cli.core.snapshot import Array
from forecast_cli.data.calendar.calendar import Calendar
from forecast_cli.data.dataset import Data, Dataset
from forecast_cli.decomposition import DECOMPOSITIONS, Decomposition
from forecast_cli.models import MODELS
from forecast_cli.models.base import Model

ROWS, HORIZON = 112, 4
ORIGIN = ROWS - 2 * HORIZON - 1


class ModelContract:
    model: ClassVar[type[Model]]
    decomposition: ClassVar[type[Decomposition] | None] = None
    """Under which the model is tested."""
    learns_a_season: ClassVar[bool] = True
    """False for a model that is not meant to, such as the last value or a trend."""

    def test_unpublished_data_cannot_move_a_forecast(self) -> None:
        changed, usual = self._outcome(_world(other_future=True)), self._usual()
        np.testing.assert_array_equal(_forecasts(changed)[0], _forecasts(usual)[0])
        np.testing.assert_array_equal(changed.in_sample, usual.in_sample)

    def test_a_forecast_uses_the_newest_data(self) -> None:
        """Check that the second origin's forecast moves, since by then some of the other future is published."""
        changed = self._outcome(_world(other_future=True))
        assert not np.array_equal(_forecasts(changed)[1], _forecasts(self._usual())[1])

    def test_the_same_seed_gives_the_same_forecasts_in_another_process(self) -> None:
        ((outcome,),) = Workers(jobs=2).run([self._unit(_world())])
        np.testing.assert_array_equal(_forecasts(outcome), _forecasts(self._usual()))

    def test_another_seed_changes_it_only_if_it_says_that_it_is_random(self) -> None:
        is_same = np.array_equal(_forecasts(self._outcome(_world(), seed=1)), _forecasts(self._usual()))
        if self.model.is_random:
            assert not is_same, "another seed changes nothing: set `is_random = False`"
        elif self.decomposition is None:
            assert is_same, "another seed changes the forecast: set `is_random = True`"

    def test_units_do_not_matter(self) -> None:
        for factor in (2.0**-20, 2.0**20):
            scaled = self._outcome(_world(unit=factor, other_unit=1 / factor))
            np.testing.assert_allclose(_forecasts(scaled) / factor, _forecasts(self._usual()), rtol=1e-6)

    def test_a_constant_forecasts_the_constant(self) -> None:
        for constant in (0.0, 1234.5):
            dataset = _daily(np.full(ROWS, constant), search={"keyword": _weekly_pattern(ROWS)})
            np.testing.assert_allclose(_forecasts(self._outcome(dataset)), constant, rtol=1e-12)

    def test_a_weekly_pattern_is_recovered(self) -> None:
        if not self.learns_a_season:
            raise SkipTest("it is not meant to learn a season")
        outcome = self._outcome(_daily(_weekly_pattern(126, noise=1.0)), test=14, horizon=7, lags=7)
        error = np.abs(_forecasts(outcome).ravel() - _weekly_pattern(126, noise=0)[-14:]).mean()
        assert error < (3 if self.decomposition is None else 6), (
            f"it misses by {error:.1f}; the mean, by 12.5"
        )

    def test_the_effect_of_a_known_column_is_recovered(self) -> None:
        rng = np.random.default_rng(0)
        promotion = (rng.random(200) < 0.4).astype(float)
        signal = 100 + 40 * promotion
        self._recovers(signal, _daily(signal + rng.normal(0, 1, 200), known={"promotion": promotion}))

    def test_a_keyword_that_is_published_early_is_used(self) -> None:
        if self.model.takes_inputs and not self._unit(_world()).fits[0].entry.model.uses_keywords:
            raise SkipTest("it takes no keywords")
        rng = np.random.default_rng(0)
        interest = rng.normal(50, 10, 200)
        signal = 100 + 2 * interest
        self._recovers(
            signal, _daily(signal + rng.normal(0, 1, 200), {"tickets": interest}, ahead={"tickets": 1})
        )

    def _recovers(self, signal: Array, dataset: Dataset) -> None:
        """Assert that the last 12 one-step forecasts are near the signal.

        It is skipped for a model that takes no inputs, and under a decomposition.
        """
        if not self.model.takes_inputs or self.decomposition:
            raise SkipTest("only a model that takes inputs, on the whole series")
        error = np.abs(
            _forecasts(self._outcome(dataset, test=12, horizon=1, lags=1)).ravel() - signal[-12:]
        ).mean()
        assert error < 6, f"it misses by {error:.1f}; without the input, by about 17"

    @classmethod
    @cache
    def _usual(cls) -> Outcome:
        """Return the outcome on the usual data, which is computed once for each test class."""
        return cls._outcome(_world())

    @classmethod
    def _outcome(cls, dataset: Dataset, **settings: Any) -> Outcome:
        """Return the outcome of one fit and its forecasts, with no memo left from an earlier one."""
        Memo.forget_all()
        return run_unit(cls._unit(dataset, **settings))[0]

    @classmethod
    def _unit(
        cls, dataset: Dataset, seed: int = 0, test: int = 2 * HORIZON, horizon: int = HORIZON, lags: int = 0
    ) -> Unit:
        """Return the unit of one fit. With `lags`, it is meant to learn something."""
        for kind in (cls.model, cls.decomposition):
            if kind is not None and kind not in (*MODELS, *DECOMPOSITIONS):
                register(kind)
        options = cls.model.quick_options | (cls.model.learning_options if lags else {})
        if lags and "lags" in cls.model.model_fields:
            options["lags"] = lags
        splitter = cls.decomposition
        config = {
            "dataset": {"path": "unread.csv"},
            "model": options | {"type": type_name(cls.model)},
            "decomposition": splitter and splitter.quick_options | {"type": type_name(splitter)},
            "split": {"test": test, "horizon": horizon},
            "seed": seed,
            "intervals": False,
        }
        return Job.backtest(Config.model_validate(config), Data([dataset])).units()[0]


def _forecasts(outcome: Outcome) -> Array:
    """Return an outcome's forecasts, or fail with its traceback if it has none."""
    assert outcome.forecasts is not None, outcome.trace
    return outcome.forecasts


def _weekly_pattern(rows: int, noise: float = 2.0) -> Array:
    """Return a sine wave of period 7 around 100, with Gaussian noise that is the same on every call."""
    return (
        100 + 20 * np.sin(2 * np.pi * np.arange(rows) / 7) + np.random.default_rng(0).normal(0, noise, rows)
    )


def _daily(
    target: Array, search: dict[str, Array] | None = None, known: dict[str, Array] | None = None, **more: Any
) -> Dataset:
    """Return a daily dataset with this target, and any keywords and known columns."""
    dates = pd.date_range("2023-01-16", periods=len(target))
    words, inputs = (pd.DataFrame(columns, dates, dtype=float) for columns in (search, known))
    return Dataset(Frequency.DAILY, pd.Series(target, dates, name="visitors"), words, inputs, **more)


def _world(unit: float = 1.0, other_unit: float = 1.0, other_future: bool = False) -> Dataset:
    """Return a series with a gap, a holiday, a known column, bookings, forecasts, and an early keyword."""
    rng = np.random.default_rng(0)
    target = _weekly_pattern(ROWS) + 0.2 * np.arange(ROWS)
    target[20] = np.nan
    late, early = rng.uniform(20, 80, (2, ROWS))
    price = rng.integers(1, 4, ROWS).astype(float)
    rows, issued = (
        np.repeat(np.arange(ROWS), HORIZON + 1),
        np.add.outer(range(ROWS), range(-HORIZON, 1)).ravel(),
    )
    booked = np.nan_to_num(target)[rows] * rng.uniform(0.8, 1, len(rows)) * 0.9 ** (rows - issued)
    rain = rng.uniform(0, 9, ROWS)[rows] + rng.uniform(0, 1, len(rows))
    if other_future:
        booked[issued > ORIGIN] *= 3
        rain[issued > ORIGIN] *= 3
        for values, last_published in (target, 0), (late, 0), (early, 1), (price, HORIZON):
            values[ORIGIN + last_published + 1 :] *= 3
    bookings = Issued(("booked",), rows, issued, booked[:, None] * unit)
    forecasts = Issued(("rain",), rows, issued, rain[:, None] * other_unit)
    return _daily(
        target * unit,
        search={"late": late * other_unit, "early": early * other_unit},
        known={"price": price * other_unit},
        ahead={"early": 1},
        calendar=Calendar(("CN",)),
        bookings=bookings,
        forecasts=forecasts,
    )
