"""Whatever a real file holds, `auto` gives a forecast and a range that the series could take."""

import numpy as np
import pytest

from forecast_cli.core.periods import Frequency
from forecast_cli.data.calendar.calendar import Calendar
from forecast_cli.models.auto import Auto
from tests.samples import dataset_of

LONGEST = {
    "15min": 3000,
    "hourly": 1500,
    "daily": 600,
    "weekly": 200,
    "monthly": 150,
    "quarterly": 60,
    "yearly": 40,
}
DAMAGES = {
    "small counts": lambda values, late, rng: rng.poisson(values / 100),
    "negative": lambda values, late, rng: values - 150,
    "mostly zero": lambda values, late, rng: values * (rng.random(len(values)) < 0.1),
    "opens late": lambda values, late, rng: values * late,
    "shuts": lambda values, late, rng: values * ~late,
    "collapses": lambda values, late, rng: values * np.where(late, 0.01, 1),
    "capped": lambda values, late, rng: np.minimum(values, np.quantile(values, 0.7)),
    "gaps": lambda values, late, rng: np.append(
        values[0], np.where(rng.random(len(values) - 1) < 0.3, np.nan, values[1:])
    ),
}


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("damage", DAMAGES)
@pytest.mark.parametrize("frequency", LONGEST)
def test_a_forecast_is_finite_ordered_explained_and_within_reason(frequency, damage, one_thread):
    rng = np.random.default_rng([len(frequency), *damage.encode()])
    rows = np.arange(rng.integers(8, LONGEST[frequency]))
    values = 100 * np.exp(
        np.sin(2 * np.pi * rows / Frequency.named(frequency).season) + rng.normal(0, 0.1, len(rows))
    )
    values = DAMAGES[damage](values, rows > rng.uniform(0.3, 0.98) * len(rows), rng)
    dataset = dataset_of(values, frequency=frequency, start="1985-01-07", calendar=Calendar(("US",)))
    fitted, snapshot = Auto().fit(dataset.as_of(len(rows) - 4, 3), None), dataset.as_of(len(rows) - 1, 3)
    (prediction,) = fitted.distributions([snapshot])
    record = np.nanmax(np.abs(values))
    assert np.abs(prediction.point).max() <= 5 * record
    assert np.abs(prediction.quantiles).max() <= 20 * record
    assert (np.diff(prediction.quantiles, axis=0) >= -1e-9).all()
    if pieces := fitted.explanation(snapshot):
        np.testing.assert_allclose(np.sum(list(pieces.values()), axis=0), prediction.point, atol=1e-9)
