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
from forecast_cli.models.weights import revisions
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


@pytest.mark.parametrize("family", ["ChronosBoltPipeline", "ChronosPipeline"])
def test_any_family_of_the_library_is_loaded(family, tmp_path):
    import torch
    from chronos.chronos_bolt import ChronosBoltModelForForecasting
    from transformers import T5Config, T5ForConditionalGeneration

    config = T5Config(
        vocab_size=64, d_model=8, d_kv=4, d_ff=8, num_layers=1, num_heads=2, decoder_start_token_id=0
    )
    config.chronos_pipeline_class, config.chronos_config = (
        family,
        {"context_length": 64, "prediction_length": 8},
    )
    torch.manual_seed(0)
    if family == "ChronosBoltPipeline":
        config.chronos_config |= {
            "input_patch_size": 8,
            "input_patch_stride": 8,
            "quantiles": [0.1, 0.5, 0.9],
        }
        ChronosBoltModelForForecasting(config).save_pretrained(tmp_path)
    else:
        config.chronos_config |= {
            "tokenizer_class": "MeanScaleUniformBins",
            "tokenizer_kwargs": {"low_limit": -5, "high_limit": 5},
            **{
                "n_tokens": 64,
                "n_special_tokens": 2,
                "pad_token_id": 0,
                "eos_token_id": 1,
                "use_eos_token": True,
            },
            **{"model_type": "seq2seq", "num_samples": 20, "temperature": 1.0, "top_k": 50, "top_p": 1.0},
        }
        T5ForConditionalGeneration(config).save_pretrained(tmp_path)
    values = weekly_pattern(60)
    pipeline = library.BaseChronosPipeline.from_pretrained(tmp_path)
    torch.manual_seed(0)
    scaled = torch.tensor((values - values.mean()) / values.std(), dtype=torch.float32)
    # Random weights give quantiles that cross.
    median = (
        np.median(pipeline.predict_quantiles(scaled, 4, [0.1, 0.5, 0.9])[0][0], 1) * values.std()
        + values.mean()
    )
    snapshot = dataset_of(values).as_of(59, 4)
    fitted = Chronos(model=str(tmp_path)).fit(snapshot, None)
    assert fitted.predict(snapshot) == pytest.approx(median, rel=1e-3)
    assert "each series alone" in fitted.details()["notes"]["note"][1]


def test_where_the_hub_is_blocked_the_cache_is_used_or_the_error_names_the_mirror(monkeypatch):
    import huggingface_hub

    def blocked(*_names, timeout=None, **_options):
        assert timeout is not None, "it would wait for ever"
        raise TimeoutError("timed out")

    folder = chronos.folder_of(WEIGHTS)
    monkeypatch.setattr(huggingface_hub, "model_info", blocked)
    monkeypatch.setattr(huggingface_hub, "snapshot_download", blocked)
    assert chronos.folder_of(WEIGHTS) == folder
    with pytest.raises(ForecastError, match=r"timed out.*HF_ENDPOINT"):
        forecast(dataset_of(weekly_pattern(30)), model=Chronos(model="amazon/not-cached"))


def test_cached_weights_are_found_with_no_request(monkeypatch):
    import huggingface_hub

    folder, requests = chronos.folder_of(WEIGHTS), []
    for name in ("model_info", "snapshot_download"):
        monkeypatch.setattr(huggingface_hub, name, lambda *names, **options: requests.append(names))
    assert chronos.folder_of(WEIGHTS) == folder
    assert list(revisions([Chronos()]).values()) == [Path(folder).name]
    assert not requests


def test_a_folder_without_a_model_is_a_clear_error(tmp_path):
    with pytest.raises(ForecastError, match=r"cannot load .* as a Chronos model"):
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
