import warnings
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from forecast_cli.core.errors import ForecastError, TooFewRows
from forecast_cli.models import Ets
from tests.samples import dataset_of, weekly_pattern

pytestmark = pytest.mark.filterwarnings("error")


def fit(snapshot, **options):
    return Ets(**options).fit(snapshot, np.random.default_rng(0))


def growing(rows):
    rng = np.random.default_rng(0)
    level = np.exp(np.cumsum(rng.normal(0.015, 0.02, rows)))
    return level * weekly_pattern(rows, noise=1.5)


@pytest.mark.parametrize(
    ("error", "trend", "seasonal"),
    [
        ("additive", "none", "none"),
        ("additive", "additive", "additive"),
        ("multiplicative", "damped", "multiplicative"),
    ],
)
def test_a_given_form_is_as_likely_as_the_fit_of_statsmodels_and_forecasts_as_it_does(error, trend, seasonal):
    from statsmodels.tsa.exponential_smoothing.ets import ETSModel

    snapshot = dataset_of(growing(150)).as_of(149, 6)
    fitted = fit(snapshot, error=error, trend=trend, seasonal=seasonal)
    with warnings.catch_warnings(action="ignore"):
        model = ETSModel(
            pd.Series(snapshot.target / fitted.form.unit),
            error=error,
            trend=None if trend == "none" else "add",
            damped_trend=trend == "damped",
            seasonal=None if seasonal == "none" else seasonal,
            seasonal_periods=7,
            initialization_method="known",
            **fitted.first_states,
        )
        ours, theirs = model.smooth(list(fitted.smoothing.values())), model.fit(disp=False)
        expected = ours.forecast(6) * fitted.form.unit
    assert ours.llf > theirs.llf - 0.05
    np.testing.assert_allclose(fitted.predict(snapshot), expected)


def test_an_exact_pattern_is_fitted_from_its_first_rows_and_continued_past_a_season():
    pattern = np.resize([5.0, 1, 4, 2, 8, 0, 3], 60)
    snapshot = dataset_of(pattern).as_of(43, 16)
    fitted = fit(snapshot)
    np.testing.assert_allclose(fitted.in_sample(snapshot)[1:], pattern[1:44], atol=1e-8)
    np.testing.assert_allclose(fitted.predict(snapshot), pattern[44:], atol=1e-8)


def test_a_season_that_grows_with_the_level_is_found_to_be_multiplicative():
    settings = dict(fit(dataset_of(growing(150)).as_of(149, 1)).details()["settings"].to_numpy())
    assert (settings["error"], settings["seasonal"]) == ("multiplicative", "multiplicative")


def test_what_fills_a_long_gap_changes_nothing():
    target = growing(150)
    target[60:90] = np.nan
    snapshot = dataset_of(target).as_of(149, 7)
    other = replace(snapshot, target=np.where(snapshot.observed, snapshot.target, 1e4))
    np.testing.assert_array_equal(fit(snapshot).predict(snapshot), fit(other).predict(other))


def test_a_filled_value_is_not_a_target():
    snapshot = dataset_of([*growing(59), np.nan]).as_of(59, 1)
    other = replace(snapshot, target=np.append(snapshot.target[:-1], 1e4))
    assert fit(snapshot, seasonal="none").smoothing == fit(other, seasonal="none").smoothing


def test_a_closure_after_a_multiplicative_fit_does_not_break_the_forecast():
    target = growing(150)
    target[143:145] = 0
    data = dataset_of(target)
    fitted = fit(data.as_of(139, 3), seasonal="multiplicative")
    np.testing.assert_allclose(fitted.predict(data.as_of(146, 3)), target[147:], rtol=0.15)


def test_five_rows_are_enough_unless_the_given_form_cannot_be():
    snapshot = dataset_of([3, 5, 0, 6, 5]).as_of(4, 2)
    np.testing.assert_allclose(fit(snapshot).predict(snapshot), 3.8, atol=0.1)
    with pytest.raises(TooFewRows, match="14 needed, 5 given"):
        fit(snapshot, seasonal="additive")
    with pytest.raises(ForecastError, match="above zero"):
        fit(snapshot, error="multiplicative")
