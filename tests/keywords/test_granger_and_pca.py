import numpy as np
import pytest
from sklearn.decomposition import PCA
from sklearn.preprocessing import scale
from statsmodels.tsa.stattools import grangercausalitytests

from forecast_cli.keywords import Granger, LeadCorrelation, Pca
from forecast_cli.models.wrappers import selected
from tests.running import Project, forecast, park
from tests.samples import dataset_of

RNG = np.random.default_rng(0)
INTEREST, NOISE = RNG.normal(50, 10, 205), RNG.normal(0, 3, (4, 200))
TARGET = 2 * INTEREST[:200] + NOISE[0]
SEARCH = {"one": INTEREST[1:201] + NOISE[1], "three": 9 * (INTEREST[3:203] + NOISE[2]), "idle": 50 + NOISE[3]}


def chosen(snapshot, *stages):
    return selected.choose(stages, snapshot, np.random.default_rng(0))


@pytest.mark.parametrize("difference", [False, True])
def test_granger_is_that_of_statsmodels(difference):
    found = Granger(lags=3, difference=difference).select(dataset_of(TARGET, SEARCH).as_of(199, 1), RNG)
    for row in found.scores.itertuples():
        pair = np.diff(np.column_stack([TARGET, SEARCH[row.keyword]]), int(difference), axis=0)
        reference = grangercausalitytests(pair, [3])[3][0]["ssr_ftest"]
        np.testing.assert_allclose([row.score, row.p_value], reference[:2], rtol=1e-6)
    assert [keyword.name for keyword in found.kept] == ["one", "three"]


def test_granger_seldom_passes_unrelated_trends():
    walks = np.random.default_rng(1).normal(1, 2, (101, 150)).cumsum(axis=1)
    walks[0, [30, 31, 90]] = np.nan
    snapshot = dataset_of(walks[0], {f"k{n}": walk for n, walk in enumerate(walks[1:])}).as_of(149, 1)
    assert (
        len(Granger().select(snapshot, RNG).kept)
        <= 10
        < len(Granger(difference=False).select(snapshot, RNG).kept)
    )


def test_granger_does_not_score_too_few_rows():
    found = Granger().select(dataset_of(TARGET, SEARCH).as_of(5, 1), RNG)
    assert not found.kept
    assert set(found.scores["reason"]) == {"too few pairs, or no variation"}


def test_pca_is_that_of_scikit_learn_on_the_training_rows():
    dataset = dataset_of(TARGET, SEARCH)
    choice = chosen(dataset.as_of(149, 1), Pca(components=2))
    reference = PCA(2).fit_transform(scale(dataset.search[:150]))
    later = choice.of(dataset.as_of(199, 1))
    assert [keyword.name for keyword in later.keywords] == ["pca1", "pca2"]
    ours = later.search[:150]
    np.testing.assert_allclose(np.abs(ours - ours.mean(axis=0)), np.abs(reference), atol=1e-9)


def test_an_index_lines_up_the_leads_and_waits_for_its_last_keyword():
    snapshot = dataset_of(TARGET, SEARCH, ahead={"one": 4}).as_of(149, 5)
    index = chosen(snapshot, LeadCorrelation(), Pca()).of(snapshot)
    # `three` is delayed by two periods to match `one`, so it is out for two periods past the origin.
    assert [(keyword.leads, keyword.ahead) for keyword in index.keywords] == [((1,), 2)]
    assert np.corrcoef(index.search[2:, 0], TARGET[3:153])[0, 1] > 0.95


def test_a_run_with_an_index_passes_the_audit(tmp_path):
    stages = [{"type": "granger", "alpha": 1}, "pca", {"type": "spearman", "threshold": -1}]
    project = Project(tmp_path).write(
        park(), {"search": {"columns": ["tickets", "weather"]}}, model="svr", keywords=stages
    )
    assert project.run().status == 0
    assert project.table("keywords").query("stage == 'spearman'")["keyword"].tolist() == ["pca1"]
    assert forecast("audit", project.config).status == 0
