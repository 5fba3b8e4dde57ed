"""`regroup`, `again` and `models`."""

import numpy as np
import pytest
import yaml

from forecast_cli.backtest.assemble import assemble
from forecast_cli.config.dump import as_yaml, resolved
from forecast_cli.config.load import load_config
from forecast_cli.core.errors import InputError
from forecast_cli.core.notices import code_of
from forecast_cli.decomposition import DECOMPOSITIONS, Emd, Vmd
from forecast_cli.decomposition.regroup import Group, Regroup, _alike, sample_entropy
from tests.running import backtest, job_of
from tests.samples import dataset_of, weekly_pattern

VALUES = weekly_pattern(70, noise=6) + np.arange(70)
DATASET = dataset_of(VALUES)
AGAIN = {"component": 1, "type": "vmd", "components": 3}


def fitted_on(rows, **settings):
    job = job_of(DATASET, **settings)
    return assemble(job.entries[0], 0).fit(DATASET.as_of(rows - 1, 2), np.random.default_rng(0))


@pytest.mark.parametrize("sampling", ["ordinary", "stepwise"])
@pytest.mark.parametrize("regroup", [None, {"keep": 1}, {"by": "entropy", "groups": 2}])
@pytest.mark.parametrize("name", DECOMPOSITIONS.kinds)
def test_the_components_of_every_composition_sum_to_the_series(name, regroup, sampling):
    method = DECOMPOSITIONS.kinds[name].quick_options | {"type": name, "components": 3, "sampling": sampling}
    method |= {"regroup": regroup, "again": AGAIN, "models": {"residue": "seasonal_naive"}}
    fitted = fitted_on(30, model="seasonal_naive", decomposition=method)
    parts = fitted.details()["components"].drop(columns="date")
    assert parts.columns[0].endswith(".imf1") and parts.columns[2].endswith(".residue")
    np.testing.assert_allclose(parts.sum(axis=1), VALUES[:30])
    np.testing.assert_allclose(fitted.predict(DATASET.as_of(32, 2)), VALUES[26:28])


def test_again_splits_the_named_component_and_its_parts_take_that_components_model():
    method = {"type": "emd", "components": 3, "again": AGAIN | {"component": "imf2"}}
    fitted = fitted_on(60, decomposition=method | {"models": {"2": "seasonal_naive"}})
    first = Emd().split(VALUES[:60], 3, 0)
    parts = fitted.details()["components"]
    np.testing.assert_allclose(parts.filter(like="imf2.").T, Vmd().split(first[1], 3, 0))
    expected = first[0, -1] + first[1, -7:-5] + first[2, -1]
    np.testing.assert_allclose(fitted.predict(DATASET.as_of(59, 2)), expected)


def test_sample_entropy_agrees_with_its_definition_and_with_theory():
    values = np.random.default_rng(0).normal(size=1500)
    short, near = values[:80], 0.2 * values[:80].std()
    alike, still = (
        sum(abs(short[i : i + m] - short[j : j + m]).max() <= near for i in range(78) for j in range(i))
        for m in (2, 3)
    )
    assert sample_entropy(short) == pytest.approx(-np.log(still / alike))
    assert sample_entropy(values) == pytest.approx(2.185, abs=0.05)  # White noise: -log erf(0.1).


def test_components_of_like_entropy_share_a_group_and_the_residues_comes_last():
    apart = [Group(name, (row,)) for row, name in enumerate(["a", "b", "c", "d", "residue"])]
    groups = _alike(apart, [0.1, 1.9, 2.0, 0.9, 1.0], Regroup(by="entropy").groups)
    assert groups == [Group("group1", (1, 2)), Group("group2", (0,)), Group("residue", (3, 4))]


def test_only_the_look_ahead_twin_of_a_composition_moves_with_the_future():
    method = {"type": "emd", "components": 4, "regroup": {"by": "entropy"}, "again": AGAIN}
    settings = {
        "decomposition": method | {"models": {"1": {"type": "elm", "lags": 3}}},
        "look_ahead": ["whole_series_decomposition"],
        "split": {"test": 4},
        "repeats": 2,
    }
    usual, changed = (
        backtest(dataset_of(values), **settings)
        .tables["forecasts"]
        .groupby(["model", "repeat"])["forecast"]
        .first()
        for values in (VALUES, VALUES + 50 * (np.arange(70) > 65))
    )
    assert list(usual["emd-naive"]) == list(changed["emd-naive"])
    assert usual["emd-naive"].nunique() == 2  # A random component makes the whole random.
    assert (usual != changed)["emd-naive (look-ahead)"].all()


@pytest.mark.parametrize(
    ("keys", "cause"),
    [
        ({"components": 4, "models": {"5": "ets"}}, "no component `5`"),
        ({"models": {"0": "ets"}}, "no component `0`"),
        ({"models": {"season": "ets"}}, "no component `season`"),
        (
            {"regroup": {"by": "entropy", "groups": 3}, "again": {"type": "vmd", "component": 4}},
            "from 1 to 3",
        ),
        ({"regroup": {"by": "entropy"}, "models": {"imf1": "ets"}}, "no component `imf1`"),
        ({"regroup": {"keep": 2}, "models": {"4": "ets"}}, "from 1 to 3"),
        ({"regroup": {"by": "entropy"}, "models": {"3": "ets", "residue": "arima"}}, "the same component"),
        ({"regroup": {"groups": 3}}, "`by: entropy`"),
        ({"component": 3}, "inside `again`"),
        ({"again": {"type": "vmd", "sampling": "stepwise"}}, "first decomposition"),
        ({"again": {"type": "vmd", "alfa": 1}}, "decomposition.again.alfa"),
        ({"models": {"1": {"type": "elm", "hiden": 1}}}, "decomposition.models.1.hiden"),
        ({"models": {"1": {"type": "elm", "decomposition": "vmd"}}}, "Use `again`"),
    ],
)
def test_a_key_that_cannot_be_meant_is_refused_as_the_config_is_read(keys, cause):
    with pytest.raises(InputError, match=cause):
        load_config({"dataset": {"path": "a.csv"}, "decomposition": {"type": "emd"} | keys})


def test_a_component_that_so_few_rows_cannot_have_is_refused_before_any_fit():
    with pytest.raises(InputError, match=r"no component `9`.*from 1 to 5"):
        job_of(DATASET, decomposition={"type": "emd", "models": {"9": "ets"}})


def test_a_mode_that_the_series_turns_out_to_lack_is_said():
    smooth = dataset_of(np.sin(np.arange(200)) + np.arange(200) / 20)
    results = backtest(smooth, decomposition={"type": "emd", "models": {"imf5": "ets"}})
    assert "no_component" in map(code_of, results.manifest.notes)


def test_a_saved_composition_reads_back_the_same():
    tuned = {"type": "elm", "tune": {"hidden": {"from": 2, "to": 9}}, "optimiser": "pso", "keywords": "none"}
    method = {
        "type": "eemd",
        "window": 64,
        "regroup": {"by": "entropy"},
        "again": AGAIN,
        "models": {1: tuned},
    }
    both = {"type": "combine", "models": [tuned | {"decomposition": method}, "ets"]}
    config = load_config({"dataset": {"path": "a.csv"}, "decomposition": method, "compare": [both]})
    saved = as_yaml(resolved(config))
    assert as_yaml(resolved(load_config(yaml.safe_load(saved)))) == saved
