import numpy as np
import pandas as pd
import pytest

import forecast_cli as fc
from forecast_cli.models.base import LastValue
from tests.samples import weekly_pattern

DAYS = pd.date_range("2023-01-02", periods=140)
CONFIG = {
    "dataset": {"series": "all"},
    "model": "naive",
    "split": {"test": 0.2, "horizon": 7},
    "intervals": False,
}


def network(**spans):
    values = pd.Series(weekly_pattern(140), DAYS)
    return pd.DataFrame(
        {"old": values, "twin": 2 * values} | {name: values[span] for name, span in spans.items()}
    )


def test_series_share_their_origins_and_a_new_one_joins_when_it_can():
    rows = fc.run(CONFIG, network(young=slice(60, None), new=slice(115, None), late=slice(-2))).forecasts
    origins = rows.groupby("series")["origin"].unique().map(list)
    assert origins["old"] == origins["young"] == origins["late"] == list(DAYS[[111, 118, 125, 132]])
    assert origins["new"] == list(DAYS[[125, 132]])


def test_a_prediction_covers_the_same_dates_and_a_retired_series_is_no_failure():
    result = fc.predict(CONFIG, network(late=slice(-2), gone=slice(50)))
    assert result.forecasts.groupby("series")["date"].min().to_dict() == dict.fromkeys(
        ["old", "twin", "late"], pd.Timestamp("2023-05-22")
    )
    assert not result.failures
    assert "gone ended on 2023-02-20, and is left out." in result.notes


def test_max_age_catches_a_series_that_stopped_lately_but_not_one_that_is_long_gone():
    frame = network(third=slice(None), broken=slice(-20), gone=slice(30))
    frame.index = pd.date_range(end=pd.Timestamp.now().normalize() - pd.Timedelta(days=1), periods=140)
    assert [failure.series for failure in fc.predict(CONFIG, frame, max_age=3).failures] == ["broken"]


def test_series_with_no_common_end_keep_their_own_origins():
    result = fc.predict(CONFIG, network(a=slice(50), b=slice(70), c=slice(90)))
    assert result.forecasts["origin"].nunique() == 4


@pytest.mark.usefixtures("own_registry")
def test_a_panel_is_cut_at_one_date_and_rewinds_with_its_series():
    seen = []

    @fc.register
    class Curious(fc.Model):
        reads_panel = True
        type: str = "curious"

        def learn(self, snapshot, rng):
            seen.extend([snapshot, snapshot.rewind(snapshot.origin - 5)])
            return LastValue()

    fc.run(CONFIG | {"model": "curious"}, network(young=slice(60, None), unborn=slice(115, None)))
    assert {other.series for other in seen[0].panel.snapshots} == {"old", "twin", "young"}
    assert seen[0].panel is seen[2].panel  # One unit of work holds them.
    for snapshot in seen:
        assert {other.dates[other.origin] for other in snapshot.panel.snapshots} == {
            snapshot.dates[snapshot.origin]
        }
        assert all(np.isfinite(other.target).all() for other in snapshot.panel.snapshots)
