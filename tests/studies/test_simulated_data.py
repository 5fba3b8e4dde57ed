import shutil

import numpy as np
import pandas as pd
import pytest

from forecast_cli import simulation
from forecast_cli.backtest.job import Job
from forecast_cli.config.load import load_config
from forecast_cli.core import bundled
from forecast_cli.data.load import load
from forecast_cli.data.simulated import FINGERPRINTS
from forecast_cli.keywords.lead_correlation import LeadCorrelation
from forecast_cli.models.wrappers import selected
from forecast_cli.simulation import chongqing, hangzhou

ROOT = bundled.root()


def job_of(name, root=ROOT):
    config = load_config(root / "configs" / f"{name}.yaml")
    return Job.backtest(config, load(config.dataset))


def training_rows(job):
    dataset, plan = job.plans[0]
    return dataset.as_of(plan.origins[0], plan.horizon)


def best_leads(scores):
    return scores.loc[scores.groupby("keyword")["score"].idxmax()].set_index("keyword")["lead"]


@pytest.fixture(scope="module")
def hangzhou_job():
    return job_of("hangzhou_lstm")


def test_the_committed_files_are_what_the_generator_writes(tmp_path):
    def content(folder):
        return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*.csv")}

    simulation.write(tmp_path, tmp_path / "marks.txt")
    assert content(tmp_path) == content(ROOT / "data")
    assert (tmp_path / "marks.txt").read_bytes() == FINGERPRINTS.read_bytes()


def test_the_generator_leaves_a_users_own_file_alone(tmp_path):
    own = tmp_path / "hefei" / "ridership.csv"
    own.parent.mkdir()
    own.write_bytes(b"mine")
    with pytest.raises(FileExistsError, match="ridership"):
        simulation.write(tmp_path, tmp_path / "marks.txt")
    assert [path for path in tmp_path.rglob("*") if path.is_file()] == [own]
    assert own.read_bytes() == b"mine"


@pytest.mark.parametrize(
    ("name", "rows", "first", "last"),
    [
        ("hangzhou_lstm", 1221, "2021-01-01", "2024-05-05"),
        ("chongqing_eemd_bes_elm", 108, "2011-01-01", "2019-12-01"),
        ("inbound_elman", 30, "2011-11-01", "2014-04-01"),
        ("hefei_emd_nar", 272, "2018-01-01", "2018-09-29"),
    ],
)
def test_each_set_has_its_papers_span_and_is_marked(name, rows, first, last):
    data = job_of(name).data
    target = data.datasets[0].target
    assert (target.count(), target.index[0], target.index[-1]) == (
        rows,
        pd.Timestamp(first),
        pd.Timestamp(last),
    )
    assert data.simulated


def test_the_mark_goes_when_the_users_numbers_take_their_place(tmp_path):
    shutil.copytree(ROOT / "configs", tmp_path / "configs")
    path = shutil.copytree(ROOT / "data" / "hefei", tmp_path / "data" / "hefei") / "ridership.csv"
    (pd.read_csv(path, index_col=0) + 1).to_csv(path)
    assert not job_of("hefei_emd_nar", tmp_path).data.simulated


def test_the_papers_stages_drop_every_decoy_and_find_the_close_same_day_words(hangzhou_job):
    stages = hangzhou_job.entries[0].stages
    table = selected.choose(stages, training_rows(hangzhou_job), np.random.default_rng(0)).details["keywords"]
    kept = table[table["kept"]].groupby("stage")["keyword"].agg(set)
    assert kept["demand_graph"] == set(hangzhou.WORDS) - set(hangzhou.OUTSIDERS)
    assert kept["spearman"].isdisjoint(hangzhou.DECOYS)
    most_important = table[table["stage"] == "random_forest"].nlargest(4, "score")
    assert set(most_important["keyword"]) == {word for word, lead in hangzhou.CLOSE.items() if lead == 0}


def test_lead_correlation_recovers_hangzhous_leads(hangzhou_job):
    scores = LeadCorrelation().select(training_rows(hangzhou_job), np.random.default_rng(0)).scores
    assert best_leads(scores)[list(hangzhou.CLOSE)].to_dict() == hangzhou.CLOSE


def test_lead_correlation_recovers_chongqings_leads_on_the_terminal_of_each_regime():
    job = job_of("chongqing_eemd_bes_elm")
    scores = job.entries[0].stages[0].select(training_rows(job), np.random.default_rng(0)).scores
    truth = {name: word.lead for name, word in chongqing.WORDS.items() if word.lead is not None}
    for regime, terminal in {"2011-01-01": "pc", "2014-01-01": "mobile"}.items():
        leads = best_leads(scores[scores["regime"] == regime])
        assert {name: leads[f"{name}@{terminal}"] for name in truth} == truth


def test_mobile_overtakes_the_pc_in_2014():
    yearly = job_of("chongqing_eemd_bes_elm").data.datasets[0].search.resample("YS").sum()
    ahead = yearly.filter(like="@mobile").sum(axis=1) > yearly.filter(like="@pc").sum(axis=1)
    assert list(ahead.index[ahead].year) == list(range(2014, 2020))
