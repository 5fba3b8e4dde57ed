"""A choice is made on observed rows that were held out as the test is, or it is refused."""

import numpy as np
import pandas as pd
import pytest

from forecast_cli.config.load import load_config
from forecast_cli.core.errors import InputError
from forecast_cli.core.validation import held_out
from forecast_cli.decomposition import Emd
from forecast_cli.models import BesElm, Bp, Elman, Lstm, Nar
from forecast_cli.models.held_out import Validated
from forecast_cli.models.lags import Lags
from forecast_cli.models.wrappers.decomposed import Decomposed
from tests.running import backtest, job_of
from tests.samples import dataset_of, weekly_pattern

ELM = {"type": "elm", "lags": 4, "relative": False, "ridge": 0.0001}


def refusal_of(**settings):
    with pytest.raises(InputError) as caught:
        load_config({"dataset": {"path": "a.csv"}} | settings)
    return caught.value


def with_hole(rows=130, hole=slice(85, 121)):
    values = weekly_pattern(rows)
    values[hole] = np.nan
    return dataset_of(values, frequency="monthly")


def test_validation_steps_over_a_hole_that_ends_where_the_test_begins():
    tuned = {"type": "svr", "tune": {"lags": [1, 7]}}
    members = {"type": "combine", "by": "validation", "models": ["naive", {"type": "svr", "lags": 7}]}
    settings = {"model": tuned, "compare": [members], "split": {"test": 9}}
    holed = backtest(with_hole(), intervals=True, **settings).tables
    # The same choice as if the series had ended where the hole begins.
    cut = backtest(dataset_of(weekly_pattern(130)[:94], frequency="monthly"), **settings).tables
    for name in ("tuning", "weights"):
        pd.testing.assert_frame_equal(holed[name], cut[name])
    assert holed["tuning"].query("chosen")["setting"].item() == "lags=7"
    assert holed["forecasts"]["lower_80"].notna().all()


@pytest.mark.parametrize(
    "model",
    [
        {"type": "svr", "tune": {"lags": [1, 2]}},
        {"type": "combine", "by": "validation", "models": ["naive", "svr"]},
    ],
)
def test_a_choice_with_nothing_to_learn_from_is_refused(model):
    values = np.append(np.full(52, 7.0), weekly_pattern(14))
    (failure,) = backtest(dataset_of(values), model=model, split={"test": 6}).manifest.failures
    assert failure.model == model["type"] and "validation" in failure.cause


@pytest.mark.parametrize("inside", [False, True], ids=["main model", "a component's own"])
def test_tuning_under_a_decomposition_cannot_beat_the_last_value_on_random_walks(inside):
    tuned, ratios = ELM | {"tune": {"hidden": [10, 20]}}, []
    split = {"type": "emd", "components": 3, "models": dict.fromkeys("123", tuned) if inside else {}}
    for seed in range(4):
        walk = np.random.default_rng(seed).normal(size=201).cumsum()
        tables = backtest(
            dataset_of(walk), model=ELM if inside else tuned, decomposition=split, split={"test": 1}
        ).tables
        # The components' errors add up to at least the error of their sum.
        ratios.append(tables["tuning"].query("chosen")["error"].sum() / np.abs(np.diff(walk[169:200])).mean())
    assert min(ratios) > 1


@pytest.mark.parametrize(
    "settings",
    [
        {"keywords": [{"type": "pca"}], "key": "lags", "values": [2, 7]},
        {"decomposition": {"type": "vmd"}, "key": "decomposition.components", "values": [2, 4]},
        {
            "decomposition": {"type": "emd", "components": 2, "again": {"type": "vmd", "components": 3}},
            "key": "decomposition.again.alpha",
            "values": [5, 5000],
        },
    ],
    ids=["keywords", "decomposition", "second decomposition"],
)
def test_a_validation_error_is_the_test_error_of_a_backtest_on_the_same_rows(settings):
    settings, rng = dict(settings), np.random.default_rng(2)
    key, values = settings.pop("key"), settings.pop("values")
    target, search = weekly_pattern(101), {str(word): rng.normal(50, 9, 101) for word in range(2)}
    # Only the validation rows show that this keyword is worth keeping.
    search["late"] = np.where(np.arange(101) < 85, 0, np.roll(target, -1))
    tuned = backtest(
        dataset_of(target, search),
        model={"type": "svr", "tune": {key: values}},
        split={"test": 1},
        **settings,
    )
    errors = tuned.tables["tuning"]["error"]
    assert errors[0] != errors[1]
    for value, error in zip(values, errors, strict=True):
        one = {"type": "svr", "tune": {key: [value]}}
        plain = backtest(dataset_of(target[:100], search), model=one, split={"test": 15}, **settings).tables
        assert plain["metrics"].query("part == 'test'")["mae"].iloc[0] == pytest.approx(error)


def test_a_candidate_that_cannot_be_fitted_is_listed_with_its_reason():
    table = backtest(
        dataset_of(weekly_pattern(60)), model={"type": "svr", "tune": {"lags": [500, 7]}}
    ).tables["tuning"]
    assert list(table["chosen"]) == [False, True]
    assert list(table["error"].isna()) == list(table["reason"].notna()) == [True, False]


@pytest.mark.parametrize("name", ["pso", "bes"])
def test_a_swarm_that_could_never_move_is_refused(name):
    model = {
        "type": "elm",
        "tune": {"hidden": {"from": 2, "to": 9}},
        "optimiser": {"type": name, "population": 30},
    }
    assert "evaluations" in refusal_of(model=model).keys
    model["optimiser"]["evaluations"] = 60
    assert job_of(dataset_of(weekly_pattern()), model=model).entries[0].model.optimiser.size == 30


def test_a_key_that_could_have_no_effect_is_refused():
    member = {"type": "svr", "keywords": ["spearman"]}
    assert (
        "keywords" in refusal_of(keywords="none", model={"type": "combine", "models": ["naive", member]}).keys
    )
    assert (
        "keywords" in refusal_of(keywords="none", decomposition={"type": "emd", "models": {"1": member}}).keys
    )
    assert "tune" in refusal_of(model={"type": "svr", "tune": {"decomposition.alpha": [1]}}).keys
    assert (
        "alpha"
        in refusal_of(decomposition="vmd", model={"type": "svr", "tune": {"decomposition.alfa": [1]}}).keys
    )


@pytest.mark.parametrize("validate_on", ["rows", "samples"])
@pytest.mark.parametrize(("rows", "steps"), [(100, 1), (100, 7), (27, 3), (50, 14)])
def test_no_target_of_a_validation_sample_is_that_of_a_training_sample(rows, steps, validate_on):
    snapshot = dataset_of(np.arange(rows)).as_of(rows - 1, steps)
    samples = Validated(validate_on=validate_on).holding_out(Lags(4, 1, steps).samples(snapshot))
    taught, held = samples.targets[samples.is_taught], samples.targets[samples.is_held]
    assert taught.max() + 1 == held.min() and held.max() == rows - 1


@pytest.mark.parametrize("validate_on", ["rows", "samples"])
def test_a_series_too_short_to_hold_rows_out_trains_on_half_of_its_samples(validate_on):
    samples = Lags(14, 1, 14).samples(dataset_of(weekly_pattern(40)).as_of(39, 14))
    samples = Validated(validate_on=validate_on).holding_out(samples)
    assert (len(samples.origins), samples.is_taught.sum(), samples.is_held.sum()) == (13, 6, 2)


@pytest.mark.parametrize("validate_on", ["rows", "samples"])
def test_a_one_step_network_is_fitted_to_a_series_that_is_barely_longer_than_its_horizon(validate_on):
    snapshot = dataset_of(weekly_pattern(14)).as_of(13, 12)
    fitted = Nar(lags=4, hidden=2, epochs=1, validate_on=validate_on).fit(snapshot, np.random.default_rng(0))
    assert np.isfinite(fitted.predict(snapshot)).sum() == 12


@pytest.fixture
def holdouts(monkeypatch):
    """The samples of every network that holds some out from here on."""
    found, holding_out = [], Validated.holding_out
    monkeypatch.setattr(
        Validated, "holding_out", lambda *given: found.append(holding_out(*given)) or found[-1]
    )
    return found


NETWORKS = [
    Bp(hidden=2, epochs=1),
    Bp(early_stopping=False, epochs=1),
    Nar(hidden=2, epochs=1),
    Elman(hidden=2, epochs=1),
    Lstm(hidden=2, epochs=1),
    BesElm(hidden=2, eagles=2, iterations=1, validation=0.15),
]
every_network = pytest.mark.parametrize("model", NETWORKS, ids=["bp", "size", "nar", "elman", "lstm", "bes"])


def under_emd(model, values, horizon=1, **more):
    snapshot = dataset_of(values).as_of(len(values) - 1, horizon)
    Decomposed(Emd(components=3), model, 0, **more).fit(snapshot, np.random.default_rng(0))
    return snapshot


def unscaled_inputs(samples):
    return samples.scalers[0].unscale(samples.inputs)


@every_network
@pytest.mark.parametrize("rows", [90, 450])
def test_a_network_holds_out_the_origins_of_tune(model, rows, holdouts):
    snapshot = under_emd(model, weekly_pattern(rows))
    assert len(holdouts) == 3
    for samples in holdouts:
        assert list(samples.origins[samples.is_held]) == [each.origin for each in held_out(snapshot)]


@every_network
@pytest.mark.parametrize("validate_on", ["rows", "samples"])
def test_later_rows_change_no_held_out_input_unless_the_papers_rule_is_asked_for(
    model, validate_on, holdouts
):
    model = model.model_copy(update={"validate_on": validate_on, "relative": False})
    walk, last_same = np.random.default_rng(0).normal(size=100).cumsum(), 92
    for values in (walk, np.where(np.arange(100) > last_same, -walk, walk)):
        under_emd(model, values, horizon=2)
    for one, other in zip(holdouts[:3], holdouts[3:], strict=True):
        earlier = (one.origins <= last_same) & one.is_complete
        assert one.is_held[earlier].sum() > 4
        is_same = np.allclose(unscaled_inputs(one)[earlier], unscaled_inputs(other)[earlier], 0, 1e-12)
        assert is_same == (validate_on == "rows")


def test_a_decomposition_of_the_whole_series_still_leaks_into_validation(holdouts):
    walk = np.random.default_rng(0).normal(size=120).cumsum()
    under_emd(
        Bp(hidden=2, epochs=1, lags=1, relative=False), walk[:100], whole=dataset_of(walk).as_of(119, 1)
    )
    for samples, component in zip(holdouts, Emd().split(walk, 3, 0), strict=True):
        np.testing.assert_allclose(unscaled_inputs(samples)[:, 0], component[samples.origins], atol=1e-12)


def test_thinned_validation_origins_meet_every_day_of_the_week():
    snapshot = dataset_of(weekly_pattern(2700)).as_of(2699, 1)
    assert {each.origin % 7 for each in held_out(snapshot)} == set(range(7))


def test_each_repeat_draws_the_noise_of_its_decomposition_again():
    settings = {
        "model": "svr",
        "decomposition": {"type": "ceemdan", "trials": 2, "components": 2},
        "split": {"test": 2},
    }
    once, thrice = (
        backtest(dataset_of(weekly_pattern(50)), repeats=repeats, **settings)
        .tables["forecasts"]
        .query("model != 'seasonal_naive'")
        for repeats in (1, 3)
    )
    assert thrice["forecast"].nunique() == 6 and list(thrice["forecast"][:2]) == list(once["forecast"])


@pytest.mark.parametrize("sampling", ["ordinary", "stepwise"])
def test_a_hole_makes_no_modes(sampling):
    holed = with_hole(100, slice(40, 76))
    spliced = dataset_of(holed.target.dropna(), frequency="monthly")
    settings = {"decomposition": {"type": "emd", "sampling": sampling}, "split": {"test": 3}}
    ours, theirs = (backtest(each, **settings).tables for each in (holed, spliced))
    assert ours["modes"].filter(like="imf")[40:76].isna().all(axis=None)
    for name in ("modes", "parts"):
        np.testing.assert_array_equal(
            ours[name].dropna().select_dtypes("number"), theirs[name].select_dtypes("number")
        )


@pytest.mark.parametrize(("method", "slowest"), [("vmd", "imf3"), ("emd", "residue"), ("ssa", "ssa1")])
def test_trend_names_the_slowest_part(method, slowest):
    split = {"type": method, "components": 4, "models": {"trend": {"type": "svr", "tune": {"lags": [2]}}}}
    tables = backtest(
        dataset_of(weekly_pattern(120) + np.arange(120)), decomposition=split, split={"test": 1}
    ).tables
    assert list(tables["tuning"]["component"]) == [slowest]


def test_auto_scores_a_set_that_it_was_trained_on_with_the_network_that_never_saw_it():
    monthly = dataset_of(weekly_pattern(72), frequency="monthly")

    def forecasts(model, **dataset):
        settings = {"dataset": dataset} if dataset else {}
        return list(
            backtest(monthly, model=model, split={"test": 1}, **settings).tables["forecasts"]["forecast"]
        )

    own = forecasts({"type": "auto", "fold": 3})
    assert forecasts("auto", name="japan_from_china") == own != forecasts("auto")
    assert forecasts({"type": "combine", "models": ["auto", "auto"]}, name="japan_from_china") == own
