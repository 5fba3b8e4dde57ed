from dataclasses import replace

import numpy as np
import pytest
from pydantic import TypeAdapter
from scipy import stats

from forecast_cli.core.errors import InputError, TooFewRows
from forecast_cli.core.snapshot import Keyword
from forecast_cli.keywords import AnyStage, LeadCorrelation, Listed, RandomForest, Spearman
from forecast_cli.models.wrappers import selected
from tests.samples import dataset_of

pytestmark = pytest.mark.filterwarnings("error")
A, B, C, D = np.random.default_rng(0).normal(size=(4, 240))


def select(stage, snapshot):
    return stage.select(snapshot, np.random.default_rng(0))


def leads(selection):
    return {keyword.name: keyword.leads for keyword in selection.kept}


def snapshot_of(target, search, horizon=1, **more):
    return dataset_of(target, search, **more).as_of(len(target) - 1, horizon)


def test_a_stage_is_chosen_by_its_type():
    stages = TypeAdapter(list[AnyStage]).validate_python(["spearman", {"type": "list", "include": "杭州"}])
    assert stages == [Spearman(), Listed(include=["杭州"])]


@pytest.mark.parametrize(
    ("options", "kept"),
    [
        ({"include": ["杭州旅游"]}, ["杭州旅游@pc", "杭州旅游@mobile"]),
        ({"include": ["杭州旅游"], "exclude": ["杭州旅游@pc"]}, ["杭州旅游@mobile"]),
        ({"exclude": ["杭州旅游"]}, ["杭州"]),
    ],
)
def test_a_list_names_a_word_or_one_of_its_terminals(options, kept):
    snapshot = snapshot_of(A, {"杭州旅游@pc": B, "杭州旅游@mobile": C, "杭州": D})
    assert list(leads(select(Listed(**options), snapshot))) == kept


def test_an_unknown_name_in_a_list_is_an_error_with_the_nearest():
    with pytest.raises(InputError, match=r"'西胡醋鱼' under `exclude`.*Nearest: 西湖醋鱼"):
        select(Listed(exclude=["西胡醋鱼"]), snapshot_of(A, {"西湖醋鱼": B, "杭州": C}))


def test_spearman_agrees_with_scipy_through_ties_gaps_and_a_late_start():
    target, late = A.round(1), np.exp(A + B / 3).round(1)
    target[50:53], late[:20] = np.nan, np.nan
    selection = select(Spearman(), snapshot_of(target, {"late": late, "opposite": -A, "flat": np.ones(240)}))
    expected = [stats.spearmanr(column, target, nan_policy="omit").statistic for column in (late, -A)]
    np.testing.assert_allclose(selection.scores["score"], [*expected, np.nan])
    assert list(leads(selection)) == ["late"]


@pytest.mark.parametrize("stage", [Spearman(), RandomForest(top=1, trees=10)], ids=lambda stage: stage.type)
def test_a_lead_that_an_earlier_stage_chose_is_used_and_kept(stage):
    snapshot = snapshot_of(np.roll(A, 3), {"noise": B, "early": A})
    assert leads(
        select(stage, snapshot.with_keywords([Keyword("noise"), Keyword("early", leads=(3, 5))]))
    ) == {"early": (3, 5)}
    assert leads(select(stage.model_copy(update={"lead": 3}), snapshot)) == {"early": ()}


@pytest.mark.parametrize(
    "stage", [Spearman(), RandomForest(trees=5), LeadCorrelation()], ids=lambda s: s.type
)
def test_scores_depend_on_neither_filled_values_nor_units(stage):
    snapshot = snapshot_of(np.where(np.arange(240) % 9 == 4, np.nan, A + B), {"a": A, "c": C})
    other = replace(
        snapshot,
        target=np.where(snapshot.observed, snapshot.target * 2**20, 7),
        search=snapshot.search / 2**30,
    )
    assert select(stage, snapshot).scores.equals(select(stage, other).scores)


def test_the_forest_finds_an_effect_that_no_correlation_shows_and_gives_noise_nothing():
    late = np.where(np.arange(240) < 30, np.nan, B)
    snapshot = snapshot_of(A**2 + B, {"noise": C, "squared": A, "more noise": D, "late": late})
    selection = select(RandomForest(top=2, trees=50), snapshot)
    scores = selection.scores.set_index("keyword")["score"]
    assert list(leads(selection)) == ["squared", "late"]
    assert scores["squared"] > 0.4
    assert scores[["noise", "more noise"]].abs().max() < 0.04


def test_the_forest_scores_on_unseen_rows_so_an_unrelated_target_gives_no_importance():
    scores = select(RandomForest(trees=50), snapshot_of(A, {"b": B, "c": C})).scores["score"]
    assert scores.abs().max() < 0.12


def test_the_forest_needs_five_rows():
    with pytest.raises(TooFewRows):
        select(RandomForest(), snapshot_of(A[:4], {"b": B[:4]}))


def test_lead_correlation_finds_a_known_lead_and_keeps_only_positive_correlations():
    target = np.roll(A, 3)
    selection = select(LeadCorrelation(), snapshot_of(target, {"early": A + B / 2, "opposite": -A}))
    assert leads(selection) == {"early": (3,)}
    assert len(selection.scores) == 2 * 8
    (kept,) = selection.scores[selection.scores["kept"]].itertuples()
    assert kept.score == pytest.approx(stats.pearsonr((A + B / 2)[:-3], target[3:]).statistic)


@pytest.mark.parametrize(
    ("horizon", "ahead", "expected"),
    [(1, 0, (2,)), (2, 0, (2,)), (3, 0, (2, 5)), (9, 0, (2, 5)), (1, 1, (0,)), (3, 1, (0, 2)), (3, 3, (0,))],
)
def test_each_step_gets_the_best_lead_that_is_published(horizon, ahead, expected):
    target = 1.6 * A + 1.3 * np.roll(A, 2) + np.roll(A, 5)
    snapshot = snapshot_of(target, {"park": A}, horizon, ahead={"park": ahead})
    assert leads(select(LeadCorrelation(threshold=0.3), snapshot)) == {"park": expected}


def test_when_nothing_passes_the_note_names_the_best_keyword_that_a_lower_threshold_would_keep():
    target = np.where(np.arange(240) < 120, np.roll(B, 1), A + 0.7 * np.roll(C, 2))
    snapshot = snapshot_of(target, {"same period": A, "earlier regime": B, "weak": C})
    stage = LeadCorrelation(threshold=0.7, regimes=[f"{snapshot.dates[120]:%Y-%m-%d}"])
    choice = selected.choose([stage], snapshot, np.random.default_rng(0))
    expected = stats.pearsonr(C[118:-2], target[120:]).statistic
    assert choice.keywords == ()
    assert choice.details["notes"]["note"].item().endswith(f"The best is weak, at {expected:.3f}.")


def test_a_keyword_that_only_moves_in_the_same_period_is_not_kept():
    selection = select(LeadCorrelation(), snapshot_of(A, {"same": A}))
    assert selection.kept == ()
    assert selection.scores["reason"][0] == "not published in time"


@pytest.mark.parametrize(
    ("rows", "kept", "regimes"), [(30, "a@pc", 1), (36 + 17, "a@pc", 2), (36 + 18, "a@mobile", 2)]
)
def test_the_latest_regime_with_enough_pairs_decides_and_all_are_reported(rows, kept, regimes):
    target = np.where(np.arange(240) < 36, np.roll(A, 1), np.roll(B, 1))
    data = dataset_of(target, {"a@pc": A, "a@mobile": B}, frequency="monthly", start="2011-01-01")
    selection = select(LeadCorrelation(regimes="2014-01", threshold=0.8), data.as_of(rows - 1, 1))
    assert leads(selection) == {kept: (1,)}
    assert selection.scores["regime"].unique().tolist() == ["2011-01-01", "2014-01-01"][:regimes]


def test_with_too_few_pairs_nothing_is_kept_and_the_table_says_why():
    selection = select(LeadCorrelation(), snapshot_of(A[:17], {"same": A[1:18]}))
    assert selection.kept == ()
    assert set(selection.scores["reason"]) == {"fewer than 18 pairs"}
