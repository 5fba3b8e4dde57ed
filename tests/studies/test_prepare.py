import shutil

import pandas as pd
import pytest

from forecast_cli.cli.reproduce import STUDIES
from forecast_cli.config.datasets import each_dataset
from forecast_cli.config.document import Document
from forecast_cli.config.load import load_config
from forecast_cli.core import bundled
from forecast_cli.core.errors import InputError
from forecast_cli.studies import hangzhou, hefei
from forecast_cli.studies.prepare import prepare

CONFIGS = bundled.root() / "configs"


@pytest.fixture(autouse=True)
def elsewhere(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def prepared(study, quick=False):
    return prepare(study, study.config, offline=True, quick=quick)


@pytest.mark.parametrize("path", sorted(CONFIGS.glob("*.yaml")), ids=lambda path: path.stem)
def test_a_shipped_config_is_leak_free_and_starts_with_its_description(path):
    """But for the study, which sets out to measure a leak, and says so."""
    description = path.read_text(encoding="utf-8").splitlines()[0]
    assert description.startswith("# ")
    for config in each_dataset(Document.read(path)).values() or [load_config(path)]:
        assert bool(config.look_ahead) == ("with and without look-ahead" in description)


@pytest.mark.parametrize("study", STUDIES, ids=lambda study: study.name)
def test_a_stand_in_has_its_studys_models(study):
    own, real = (load_config(CONFIGS / f"{name}.yaml") for name in (study.config, study.stand_in))
    for key in ("model", "compare", "decomposition", "split", "repeats"):
        assert getattr(own, key) == getattr(real, key)


def test_the_calendar_config_differs_from_the_papers_only_in_its_holidays():
    plain, rich = (load_config(CONFIGS / f"shanghai_emd_nar{end}.yaml") for end in ("", "_holidays"))
    dataset = plain.dataset.model_copy(update={"holidays": ["CN"]})
    assert plain.model_copy(update={"name": rich.name, "dataset": dataset}).model_dump() == rich.model_dump()


def test_hangzhou_gets_the_papers_epochs_its_leaks_and_one_long_arima_forecast():
    found = prepared(hangzhou.STUDY)
    leaky, twin = found.job.entries[:2]
    assert (leaky.model.epochs, leaky.model.early_stopping) == (1000, False)
    assert set(leaky.look_ahead) == {"same_period_search", "whole_series_selection"}
    assert (twin.model, twin.look_ahead) == (leaky.model, ())
    rolling, long = found.job.plans[0][1], found.side_job.plans[0][1]
    assert (long.origins, long.horizon) == (rolling.origins[:1], len(rolling.origins))


def test_quick_lowers_the_work_and_says_so_in_the_name():
    full, quick = (prepared(hefei.STUDY, quick).job.config for quick in (False, True))
    assert (full.repeats, full.model.epochs, full.name) == (10, 1000, "hefei_emd_nar")
    assert (quick.repeats, quick.model.epochs, quick.name) == (2, 10, "hefei_emd_nar-quick")


def test_the_users_data_folder_comes_before_the_shipped_one(tmp_path):
    path = shutil.copytree(bundled.root() / "data" / "hefei", tmp_path / "data" / "hefei") / "ridership.csv"
    own = pd.read_csv(path, index_col=0) * 2
    own.to_csv(path)
    data = prepared(hefei.STUDY).job.data
    assert not data.simulated
    assert data.datasets[0].target.tolist() == own.iloc[:, 0].tolist()


def test_an_empty_data_folder_is_an_error_and_not_simulated_data(tmp_path):
    (tmp_path / "data" / "hefei").mkdir(parents=True)
    with pytest.raises(InputError, match="ridership"):
        prepared(hefei.STUDY)


def test_a_sweep_is_refused(tmp_path):
    text = (CONFIGS / "hefei_emd_nar.yaml").read_text(encoding="utf-8")
    (tmp_path / "configs").mkdir()
    (tmp_path / "configs" / "hefei_emd_nar.yaml").write_text(
        text + "sweep: {seed: [1, 2]}\n", encoding="utf-8"
    )
    with pytest.raises(InputError, match="no sweep"):
        prepared(hefei.STUDY)
