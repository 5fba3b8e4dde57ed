"""Chronos-2, with its real weights."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from pydantic import ValidationError

import forecast_cli as fc
from forecast_cli.core.errors import ForecastError
from forecast_cli.models import chronos
from forecast_cli.models.auto import Auto
from forecast_cli.models.chronos import WEIGHTS, Chronos
from tests.samples import dataset_of, weekly_pattern

library = pytest.importorskip("chronos", reason="the `pretrained` extra is not installed")


def forecast(dataset, horizon=4, model=None):
    snapshot = dataset.as_of(len(dataset) - 1, horizon)
    return (model or Chronos()).fit(snapshot, None).predict(snapshot)


def test_it_gives_the_median_of_the_library():
    values = weekly_pattern(60)
    pipeline = library.Chronos2Pipeline.from_pretrained(WEIGHTS)
    quantiles, _ = pipeline.predict_quantiles([values], 4, quantile_levels=[0.5])
    assert forecast(dataset_of(values)) == pytest.approx(quantiles[0].numpy().ravel(), rel=1e-4)


def test_a_batch_does_not_let_a_later_snapshot_reach_an_earlier_one():
    dataset = dataset_of(np.append(weekly_pattern(60), np.full(20, 900)))
    early, late = dataset.as_of(59, 4), dataset.as_of(79, 4)
    fitted = Chronos().fit(early, None)
    assert fitted.predict_many([early, late])[0] == pytest.approx(fitted.predict(early), rel=1e-4)


@pytest.mark.parametrize("role", ["known", "search"])
def test_it_reads_a_known_column_or_a_keyword_that_is_published_sooner(role):
    driver = np.random.default_rng(0).normal(size=124)
    truth = 100 + 20 * driver
    dataset = dataset_of(truth[:120], **{role: {"x": driver}}, ahead={"x": 4} if role == "search" else {})
    assert forecast(dataset) == pytest.approx(truth[120:], abs=6)


def test_it_loads_a_folder_beside_the_config():
    from huggingface_hub import snapshot_download

    folder = Path(snapshot_download(WEIGHTS, allow_patterns=["*.json", "*.safetensors"]))
    model = Chronos.model_validate({"model": folder.name}, context={"folder": folder.parent})
    dataset = dataset_of(weekly_pattern(30))
    np.testing.assert_array_equal(forecast(dataset, model=model), forecast(dataset))


def test_a_folder_without_a_model_is_a_clear_error(tmp_path):
    with pytest.raises(ForecastError, match=r"cannot load .* as a Chronos-2 model"):
        forecast(dataset_of(weekly_pattern(30)), model=Chronos(model=str(tmp_path)))


def test_without_the_extra_the_config_is_refused_and_plain_auto_is_not(monkeypatch):
    monkeypatch.setattr(chronos, "find_spec", lambda name: None)
    assert not Auto().pretrained
    for make in Chronos, lambda: Auto(pretrained=True):
        with pytest.raises(ValidationError, match="`pretrained` extra"):
            make()


def test_a_panel_is_read_together_as_the_library_does_and_its_quantiles_are_the_ranges():
    values = np.array([weekly_pattern(60), 3 * weekly_pattern(60, seed=1)])
    frame = pd.DataFrame(values.T, pd.date_range("2024-01-01", periods=60), ["a", "b"])
    rows = fc.predict({"dataset": {"series": "all"}, "model": "chronos"}, frame, horizon=4).forecasts
    pipeline = library.Chronos2Pipeline.from_pretrained(WEIGHTS)
    quantiles, _ = pipeline.predict_quantiles([values], 4, quantile_levels=[0.1, 0.5, 0.9])
    np.testing.assert_allclose(
        rows[["lower_80", "forecast", "upper_80"]], quantiles[0].reshape(8, 3), rtol=1e-4
    )
