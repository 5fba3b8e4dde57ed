"""What every model promises, alone and under each decomposition. Registering a model adds it here."""

from functools import cache
from importlib.util import find_spec

import numpy as np
import pytest

from forecast_cli.backtest.units import run_unit
from forecast_cli.backtest.workers import Workers
from forecast_cli.core.memo import Memo
from forecast_cli.core.options import type_name
from forecast_cli.data.calendar.calendar import Calendar
from forecast_cli.decomposition import DECOMPOSITIONS
from forecast_cli.models import MODELS
from tests.running import job_of
from tests.samples import dataset_of, weekly_pattern

# A model or a decomposition takes those of these options that it has.
SMALL = {"epochs": 3, "hidden": 6, "eagles": 4, "iterations": 3, "trials": 4, "components": 2}
SMALL |= {"order": [1, 0, 0], "search_lags": 1, "trend": "none", "error": "additive"}
ENOUGH_TO_LEARN = {"epochs": 150, "hidden": 12, "learning_rate": 0.02, "patience": 20, "lags": 7}
ENOUGH_TO_LEARN |= {"seasonal_order": [0, 1, 1]}

KINDS = {type_name(kind): kind for kind in (*MODELS, *DECOMPOSITIONS)}
ALONE = [type_name(kind) for kind in MODELS]
HYBRIDS = [f"{type_name(decomposition)}-{name}" for decomposition in DECOMPOSITIONS for name in ALONE]
LEARNERS = [name for name in ALONE if name not in ("naive", "seasonal_naive")]

ROWS, HORIZON = 112, 4  # Enough rows for every member of `auto` to take part.
ORIGIN = ROWS - 2 * HORIZON - 1


def is_installed(variant):
    return not variant.endswith("chronos") or find_spec("chronos") is not None


def options(name, **more):
    return {"type": name} | {k: v for k, v in (SMALL | more).items() if k in KINDS[name].model_fields}


def unit_of(variant, dataset, seed=0, test=2 * HORIZON, horizon=HORIZON, **more):
    """One fit, and the origins that it serves."""
    if not is_installed(variant):
        pytest.skip("the `pretrained` extra is not installed")
    decomposition, _, name = variant.rpartition("-")
    job = job_of(
        dataset,
        model=options(name, **more),
        decomposition=options(decomposition) if decomposition else None,
        split={"test": test, "horizon": horizon},
        seed=seed,
    )
    return job.units()[0]


def outcome_of(variant, dataset, **more):
    Memo.forget_all()
    outcome = run_unit(unit_of(variant, dataset, **more))
    assert not outcome.failure, outcome.trace
    return outcome


def world(unit=1.0, other_unit=1.0, other_future=False):
    """It has a gap, a holiday, a known column, a keyword, and a keyword that is published a day early."""
    rng = np.random.default_rng(0)
    target = weekly_pattern(ROWS) + 0.2 * np.arange(ROWS)
    target[20] = np.nan
    late, early = rng.uniform(20, 80, (2, ROWS))
    price = rng.integers(1, 4, ROWS).astype(float)
    if other_future:
        for values, last_published in (target, 0), (late, 0), (early, 1), (price, HORIZON):
            values[ORIGIN + last_published + 1 :] *= 3
    return dataset_of(
        target * unit,
        search={"late": late * other_unit, "early": early * other_unit},
        known={"price": price * other_unit},
        start="2023-01-16",
        ahead={"early": 1},
        calendar=Calendar(("CN",)),
    )


@cache
def usual(variant):
    return outcome_of(variant, world())


@pytest.fixture(scope="module")
def from_two_workers():
    units = {variant: unit_of(variant, world()) for variant in ALONE + HYBRIDS if is_installed(variant)}
    outcomes = {outcome.key: outcome for outcome in Workers(jobs=2).run(list(units.values())[::-1])}
    return {variant: outcomes[unit.key] for variant, unit in units.items()}


@pytest.mark.parametrize("variant", ALONE + HYBRIDS)
class TestEveryModel:
    def test_unpublished_data_cannot_move_a_forecast(self, variant):
        changed = outcome_of(variant, world(other_future=True))
        np.testing.assert_array_equal(changed.forecasts[0], usual(variant).forecasts[0])
        np.testing.assert_array_equal(changed.in_sample, usual(variant).in_sample)
        # By the second origin some of it is published, and a forecast uses the newest data.
        assert not np.array_equal(changed.forecasts[1], usual(variant).forecasts[1])

    def test_the_same_seed_gives_the_same_forecasts_in_another_process(self, variant, from_two_workers):
        expected = usual(variant).forecasts
        np.testing.assert_array_equal(from_two_workers[variant].forecasts, expected)

    def test_units_do_not_matter(self, variant):
        for factor in (2.0**-20, 2.0**20)[: 2 if variant in ALONE else 1]:
            scaled = outcome_of(variant, world(unit=factor, other_unit=1 / factor))
            np.testing.assert_allclose(scaled.forecasts / factor, usual(variant).forecasts, rtol=1e-6)

    @pytest.mark.parametrize("constant", [0.0, 1234.5])
    def test_a_constant_forecasts_the_constant(self, variant, constant):
        dataset = dataset_of(np.full(ROWS, constant), search={"keyword": weekly_pattern(ROWS)})
        np.testing.assert_allclose(outcome_of(variant, dataset).forecasts, constant, rtol=1e-12)


@pytest.mark.parametrize("name", ALONE)
def test_another_seed_changes_exactly_the_models_that_say_they_are_random(name):
    same = np.array_equal(outcome_of(name, world(), seed=1).forecasts, usual(name).forecasts)
    assert same != KINDS[name].is_random


@pytest.mark.parametrize(
    "variant", [variant for variant in HYBRIDS if KINDS[variant.split("-")[1]].is_random]
)
def test_another_seed_changes_a_random_model_under_a_decomposition(variant):
    assert not np.array_equal(outcome_of(variant, world(), seed=1).forecasts, usual(variant).forecasts)


@pytest.mark.parametrize("variant", [v for v in ALONE + HYBRIDS if v.rpartition("-")[2] in LEARNERS])
def test_a_weekly_pattern_is_recovered(variant):
    dataset = dataset_of(weekly_pattern(126, noise=1.0))
    forecasts = outcome_of(variant, dataset, test=14, horizon=7, **ENOUGH_TO_LEARN).forecasts
    # The series' mean misses by 12.5.
    assert np.abs(forecasts.ravel() - weekly_pattern(126, noise=0)[-14:]).mean() < (
        3 if variant in ALONE else 6
    )


@pytest.mark.parametrize("name", [name for name in LEARNERS if KINDS[name].takes_inputs])
def test_the_effect_of_a_known_column_is_recovered(name):
    rng = np.random.default_rng(0)
    promotion = (rng.random(200) < 0.4).astype(float)
    signal = 100 + 40 * promotion
    dataset = dataset_of(signal + rng.normal(0, 1, 200), known={"promotion": promotion})
    forecasts = outcome_of(name, dataset, test=12, horizon=1, **ENOUGH_TO_LEARN | {"lags": 1}).forecasts
    assert np.abs(forecasts.ravel() - signal[-12:]).mean() < 6  # Without the column it is about 19.


@pytest.mark.parametrize("name", [name for name in LEARNERS if KINDS[name].takes_inputs])
def test_a_keyword_that_is_published_early_is_used(name):
    if not unit_of(name, world()).entry.model.uses_keywords:
        pytest.skip("it takes no keywords")
    rng = np.random.default_rng(0)
    interest = rng.normal(50, 10, 200)
    signal = 100 + 2 * interest
    dataset = dataset_of(signal + rng.normal(0, 1, 200), search={"tickets": interest}, ahead={"tickets": 1})
    forecasts = outcome_of(name, dataset, test=12, horizon=1, **ENOUGH_TO_LEARN | {"lags": 1}).forecasts
    assert np.abs(forecasts.ravel() - signal[-12:]).mean() < 6  # Without the keyword it is about 16.
