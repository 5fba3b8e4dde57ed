import numpy as np
import pytest

from forecast_cli.core.forecaster import Fitted
from forecast_cli.models.auto import Auto, combination
from forecast_cli.models.auto.members import MAIN, Member
from forecast_cli.models.auto.trees import Trees
from tests.samples import dataset_of, weekly_pattern

pytestmark = pytest.mark.usefixtures("one_thread")


def fitted_to(dataset, horizon=7, **options):
    snapshot = dataset.as_of(len(dataset) - 1, horizon)
    return Auto(**options).fit(snapshot, np.random.default_rng(0)), snapshot


class Reciter(Fitted):
    """Exact on the rows that it was fitted to, and `later` from then on."""

    def __init__(self, training, later):
        self.values = np.append(training.target, np.full(1000, later))

    def predict(self, snapshot):
        return self.values[len(snapshot) :][: snapshot.horizon]

    def in_sample(self, snapshot):
        return snapshot.target


def test_weights_follow_errors_on_rows_that_the_members_had_not_seen(monkeypatch):
    def members(snapshot, pretrained, rng):
        return {MAIN: Member(Reciter(snapshot, 100), 1), "wild": Member(Reciter(snapshot, 400), 1)}

    monkeypatch.setattr(combination, "fit_members", members)
    fitted, snapshot = fitted_to(dataset_of(np.random.default_rng(0).normal(100, 5, 600)))
    table = fitted.details()["weights"]
    assert list(table["error"]) == pytest.approx([4, 300], rel=0.2)
    assert table["weight"].sum() == pytest.approx(1)
    assert fitted.predict(snapshot) == pytest.approx(np.full(7, table["weight"] @ [100, 400]))
    assert table["weight"][1] < 0.001


@pytest.mark.parametrize("frequency", ["hourly", "daily", "weekly", "monthly", "quarterly"])
@pytest.mark.parametrize("rows", [3, 20, 90])
def test_any_history_gives_a_forecast_near_the_data(frequency, rows):
    dataset = dataset_of(np.random.default_rng(0).normal(100, 3, rows), frequency=frequency)
    fitted, snapshot = fitted_to(dataset, 4)
    assert fitted.predict(snapshot) == pytest.approx(np.full(4, 100), rel=0.12)


@pytest.mark.parametrize("flat_rows", [170, 186, 188, 200, 230])
@pytest.mark.parametrize("flat_value", [0, 5])
def test_a_place_that_opened_lately_is_forecast_from_its_open_days(flat_rows, flat_value):
    visitors = np.where(np.arange(280) < flat_rows, flat_value, 50 * weekly_pattern(280))
    fitted, snapshot = fitted_to(dataset_of(visitors))
    assert fitted.predict(snapshot) == pytest.approx(50 * weekly_pattern(7, noise=0), rel=0.25)


def test_a_young_series_that_has_only_grown_goes_on_growing():
    fitted, snapshot = fitted_to(dataset_of(np.arange(100, 220, 12), frequency="quarterly"), 2)
    assert fitted.predict(snapshot) == pytest.approx([220, 232], rel=0.08)


def test_no_member_opens_on_a_closed_day_or_passes_the_capacity():
    visitors = np.minimum(10 * weekly_pattern(140), 1150) * (np.arange(140) % 7 != 4)
    fitted, snapshot = fitted_to(dataset_of(visitors))
    assert "trees" in fitted.members
    assert fitted.predict(snapshot)[4] == 0
    assert fitted.predict(snapshot).max() == pytest.approx(1150, rel=0.005)
    assert fitted.predict(snapshot).max() <= 1150 + 1e-9


def test_the_trees_learn_a_pattern_and_shrug_off_a_typing_slip():
    visitors = weekly_pattern(140)
    visitors[-2] *= 100
    snapshot = dataset_of(visitors).as_of(139, 7)
    forecast = Trees.of(snapshot, np.random.default_rng(0)).predict(snapshot)
    assert forecast == pytest.approx(weekly_pattern(7, noise=0), rel=0.06)


@pytest.mark.parametrize("frequency", ["daily", "monthly"])
def test_chronos_joins_only_when_asked(frequency):
    pytest.importorskip("chronos", reason="the `pretrained` extra is not installed")
    season = {"daily": 7, "monthly": 12}[frequency]
    truth = 100 + 20 * np.sin(2 * np.pi * np.arange(64) / season)
    dataset = dataset_of(truth[:60] + np.random.default_rng(0).normal(0, 1, 60), frequency=frequency)
    assert "chronos" not in fitted_to(dataset, 4)[0].members
    fitted, snapshot = fitted_to(dataset, 4, pretrained=True)
    assert fitted.members["chronos"].fit.predict(snapshot) == pytest.approx(truth[60:], rel=0.06)
    assert "pretrained on public data" in fitted.details()["notes"]["note"][0]
