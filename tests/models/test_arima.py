import warnings
from dataclasses import replace

import numpy as np
import pytest
from pydantic import ValidationError
from scipy.signal import lfilter

from forecast_cli.core.errors import ForecastError, TooFewRows
from forecast_cli.core.snapshot import Keyword
from forecast_cli.models import Arima
from forecast_cli.models.statistical.diagnostics import kpss
from tests.samples import dataset_of, weekly_pattern

pytestmark = pytest.mark.filterwarnings("error")


def fit(snapshot, **options):
    return Arima(**options).fit(snapshot, np.random.default_rng(0))


def chosen(fitted):
    return dict(fitted.details()["settings"].to_numpy())


def noise(rows, seed=0):
    return np.random.default_rng(seed).normal(size=rows)


def airline(rows):
    """ARIMA(0,1,1)(0,1,1) with a season of 7, around a strong weekly pattern."""
    moving = np.convolve([1, -0.4], [1, 0, 0, 0, 0, 0, 0, -0.6])
    differences = np.convolve([1, -1], [1, 0, 0, 0, 0, 0, 0, -1])
    return weekly_pattern(rows, noise=0) + lfilter(moving, differences, noise(rows))


@pytest.mark.parametrize(
    ("target", "order", "seasonal"),
    [
        (airline(300), (0, 1, 1), (0, 1, 1)),
        (lfilter([1, 0.4], [1, -0.5, 0.3], noise(300)), (2, 0, 1), (0, 0, 0)),
    ],
)
def test_given_orders_forecast_as_a_plain_statsmodels_fit_does(target, order, seasonal):
    from statsmodels.tsa.arima.model import ARIMA

    snapshot = dataset_of(target).as_of(299, 10)
    with warnings.catch_warnings(action="ignore"):
        expected = ARIMA(target, order=order, seasonal_order=(*seasonal, 7)).fit().forecast(10)
    np.testing.assert_allclose(
        fit(snapshot, order=order, seasonal_order=seasonal).predict(snapshot), expected, atol=0.02
    )


def test_fitted_parameters_are_reused_on_newer_rows_with_gaps():
    from statsmodels.tsa.statespace.sarimax import SARIMAX

    target = airline(400)
    target[[100, 350, 351, 399]] = np.nan
    data = dataset_of(target)
    fitted = fit(data.as_of(299, 5), order=(0, 1, 1), seasonal_order=(0, 1, 1))
    model = SARIMAX(target, order=(0, 1, 1), seasonal_order=(0, 1, 1, 7))
    expected = model.filter([*np.concatenate(fitted.form.parts(fitted.free)), 1], cov_type="none")
    np.testing.assert_allclose(fitted.predict(data.as_of(399, 5)), expected.forecast(5), rtol=1e-5)
    np.testing.assert_allclose(
        fitted.in_sample(data.as_of(399, 5))[50:], expected.fittedvalues[50:], rtol=1e-4
    )


def test_the_kpss_statistic_is_that_of_statsmodels():
    from statsmodels.tsa import stattools

    walk = noise(200).cumsum()
    with warnings.catch_warnings(action="ignore"):
        expected = stattools.kpss(walk, nlags=3)[0]
    assert kpss(walk) == pytest.approx(expected)


def test_the_search_finds_the_differences_and_forecasts_as_well_as_the_true_orders():
    snapshot = dataset_of(airline(400)).as_of(399, 1)
    found, true = fit(snapshot), fit(snapshot, order=(0, 1, 1), seasonal_order=(0, 1, 1))
    assert (found.form.order[1], found.form.seasonal[1]) == (1, 1)
    errors = [np.std((one.in_sample(snapshot) - snapshot.target)[30:]) for one in (found, true)]
    assert errors[0] == pytest.approx(errors[1], rel=0.02)


def test_a_rising_walk_gets_one_difference_and_a_drift():
    target = (1 + noise(200)).cumsum()
    snapshot = dataset_of(target).as_of(199, 20)
    fitted = fit(snapshot)
    assert (fitted.form.order[1], chosen(fitted)["drift"]) == (1, "True")
    assert fitted.predict(snapshot)[-1] - target[-1] == pytest.approx(20, abs=4)
    np.testing.assert_allclose(fit(snapshot, order=(0, 1, 0)).predict(snapshot), target[-1])


def test_known_columns_are_regressors_even_when_they_repeat_or_never_vary():
    sale = np.append(noise(150, seed=1) > 0.5, [1, 0, 1]) * 1.0
    known = {"sale": sale, "again": 2 * sale, "never": np.zeros(153)}
    snapshot = dataset_of(50 + 20 * sale + noise(153), known=known).as_of(149, 3)
    np.testing.assert_allclose(fit(snapshot).predict(snapshot), [70, 50, 70], atol=1)


@pytest.mark.parametrize(("lead", "ahead", "leads"), [(3, 0, ()), (1, 2, ()), (5, 0, (1, 5))])
def test_a_lagged_keyword_is_right_at_every_step(lead, ahead, leads):
    search = 10 * noise(160)
    target = 50 + np.roll(search, lead) + noise(160, seed=1) / 10
    snapshot = dataset_of(target, {"park": search}, ahead={"park": ahead}).as_of(149, 3)
    snapshot = snapshot.with_keywords([Keyword("park", leads=leads)])
    np.testing.assert_allclose(fit(snapshot, search_lags=1).predict(snapshot), target[150:153], atol=0.5)
    assert np.abs(fit(snapshot).predict(snapshot) - target[150:153]).max() > 2


def test_what_fills_a_long_gap_changes_nothing():
    target = airline(200)
    target[80:110] = np.nan
    snapshot = dataset_of(target).as_of(199, 7)
    other = replace(snapshot, target=np.where(snapshot.observed, snapshot.target, 1e4))
    np.testing.assert_array_equal(fit(snapshot).predict(snapshot), fit(other).predict(other))


@pytest.mark.parametrize("curve", [1.1 ** np.arange(97), np.sin(np.arange(97) / 9), np.arange(97.0)])
def test_a_curve_as_smooth_as_a_slow_component_is_continued(curve):
    snapshot = dataset_of(curve, frequency="quarterly").as_of(89, 7)
    missed = np.abs(fit(snapshot).predict(snapshot) - curve[90:]).mean()
    assert missed < 0.1 * np.abs(curve[89] - curve[90:]).mean()


@pytest.mark.parametrize(
    ("frequency", "season", "rows"), [("monthly", 12, 27), ("weekly", 52, 320), ("hourly", 24, 2000)]
)
def test_short_and_long_seasons_are_found(frequency, season, rows):
    pattern = np.resize(100 + 20 * noise(season, seed=2), rows + 6)
    snapshot = dataset_of(pattern + noise(rows + 6), frequency=frequency).as_of(rows - 1, 6)
    np.testing.assert_allclose(fit(snapshot).predict(snapshot), pattern[rows:], atol=4)


def test_five_rows_are_enough_unless_the_given_orders_need_more():
    snapshot = dataset_of([3, 5, 4, 6, 5]).as_of(4, 2)
    np.testing.assert_allclose(fit(snapshot).predict(snapshot), 4.6)
    with pytest.raises(TooFewRows, match="9 needed, 5 given"):
        fit(snapshot, order=(2, 1, 2))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"order": (7, 0, 0), "seasonal_order": (1, 0, 0)}, "below the season"),
        ({"seasonal_order": (2, 2, 0), "season": 288}, "the limit is 900"),
        ({"order": (0, 2, 0), "drift": True}, "remove any `drift`"),
    ],
)
def test_impossible_orders_are_refused(options, message):
    with pytest.raises(ForecastError, match=message):
        fit(dataset_of(weekly_pattern()).as_of(139, 1), **options)


def test_a_fourth_seasonal_number_is_pointed_to_its_own_option():
    with pytest.raises(ValidationError, match="season: 12"):
        Arima(seasonal_order=["0", "1", "1", "12"])


def test_no_seasonal_difference_is_taken_where_a_gap_leaves_too_few_pairs():
    target = 10 + np.sin(np.arange(40) * np.pi / 6)
    target[11:27] = np.nan
    snapshot = dataset_of(target, frequency="monthly").as_of(39, 1)
    assert fit(snapshot).predict(snapshot) == pytest.approx(10 + np.sin(40 * np.pi / 6), abs=0.5)
