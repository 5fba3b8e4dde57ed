from dataclasses import dataclass, field

import numpy as np
import pandas as pd
import pytest

from forecast_cli.core.forecaster import notes, settings
from forecast_cli.core.memo import Memo
from forecast_cli.decomposition import Ceemdan, Eemd, Emd, reuse
from forecast_cli.decomposition.composition import Composition
from forecast_cli.models.base import LastValue
from forecast_cli.models.elm.plain import Elm
from forecast_cli.models.naive import Naive, SeasonalNaive
from forecast_cli.models.wrappers import decomposed
from forecast_cli.models.wrappers.decomposed import Decomposed
from tests.samples import dataset_of, weekly_pattern

each_sampling = pytest.mark.parametrize("sampling", ["ordinary", "stepwise"])


class Talkative(LastValue):
    def details(self):
        return settings(order=1) | notes("The same for every component.")


@dataclass
class Spy:
    seen: list = field(default_factory=list)

    def fit(self, snapshot, rng):
        self.seen.append(snapshot)
        return Talkative()


def fit(decomposition, model, snapshot, seed=0, **more):
    return Decomposed(decomposition, model, seed, **more).fit(snapshot, np.random.default_rng(0))


def whole(values, horizon=3, **more):
    return dataset_of(values, **more).as_of(len(values) - 1, horizon)


@pytest.fixture
def splits(monkeypatch):
    """The length of every span that is decomposed from here on."""
    Memo.forget_all()
    lengths, split = [], Eemd.split
    monkeypatch.setattr(Eemd, "split", lambda *given: lengths.append(len(given[1])) or split(*given))
    return lengths


@each_sampling
@pytest.mark.parametrize("regroup", [None, {"keep": 2}])
def test_a_linear_rule_gives_the_same_with_and_without_decomposition(sampling, regroup):
    dataset = dataset_of(weekly_pattern())
    train, later = dataset.as_of(60, 3), dataset.as_of(139, 3)
    hybrid = fit(Eemd(trials=4, sampling=sampling, regroup=regroup), SeasonalNaive(), train)
    plain = SeasonalNaive().fit(train, None)
    np.testing.assert_allclose(hybrid.predict(later), plain.predict(later))
    np.testing.assert_allclose(hybrid.in_sample(train), plain.in_sample(train))


@each_sampling
def test_a_batch_of_forecasts_equals_them_one_by_one(sampling, monkeypatch):
    monkeypatch.setattr(decomposed, "ROWS_AT_ONCE", 300)
    dataset = dataset_of(weekly_pattern())
    fitted = fit(Emd(sampling=sampling), Elm(), dataset.as_of(99, 3))
    snapshots = [dataset.as_of(origin, 3) for origin in (80, 99, 100, 120, 139)]
    np.testing.assert_array_equal(fitted.predict_many(snapshots), list(map(fitted.predict, snapshots)))


def test_each_stepwise_row_is_the_end_of_the_decomposition_that_ends_there():
    values, method, spy = (
        weekly_pattern(90),
        Eemd(trials=4, components=4, sampling="stepwise", window=50),
        Spy(),
    )
    fit(method, spy, whole(values), seed=5)
    for row in (0, 9, 49, 50, 89):
        expected = method.split(values[: row + 1][-50:], 4, 5)[:, -reuse.TAIL :]
        tails = np.array([component.vintages[row] for component in spy.seen])
        np.testing.assert_array_equal(tails[:, -expected.shape[1] :], expected)
        assert np.isnan(tails[:, : -expected.shape[1]]).all()
        assert [component.target[row] for component in spy.seen] == list(expected[:, -1])


def test_vintages_of_another_past_are_not_reused():
    values = weekly_pattern(60)
    revised = values + (np.arange(60) == 30)
    used, fresh = (Composition(Emd(components=4), 0, values, np.ones(60, bool)) for _ in range(2))
    used.stepwise(values)
    np.testing.assert_array_equal(used.stepwise(revised), fresh.stepwise(revised))


@each_sampling
def test_a_span_is_decomposed_once_for_all_origins_repeats_and_models(sampling, splits):
    dataset = dataset_of(weekly_pattern(60))

    def backtest(model):
        fitted = fit(Eemd(trials=2, sampling=sampling), model, dataset.as_of(49, 1))
        fitted.predict_many([dataset.as_of(origin, 1) for origin in range(49, 60)])

    backtest(Elm())
    assert set(splits) == set(range(50 if sampling == "ordinary" else 1, 61))
    splits.clear()
    backtest(Naive())
    assert not splits


@each_sampling
def test_a_kept_decomposition_serves_no_other_seed_or_options(sampling):
    def first_mode(seed=0, **options):
        spy = Spy()
        fit(Eemd(**{"trials": 3, "sampling": sampling} | options), spy, whole(weekly_pattern(40)), seed)
        return spy.seen[0].target.tobytes()

    assert len({first_mode(), first_mode(seed=1), first_mode(noise=0.3), first_mode(trials=4)}) == 4


def test_empty_modes_get_no_model_unless_the_count_is_given():
    snapshot = whole(np.sin(np.arange(200)) + np.arange(200) / 20)
    found, fixed = (fit(Emd(components=count), Naive(), snapshot).details() for count in (None, 7))
    assert list(found["components"]) == ["date", "imf1", "residue"]
    assert list(fixed["components"]) == ["date", *(f"imf{mode}" for mode in range(1, 7)), "residue"]


def test_regrouping_keeps_the_strongest_by_absolute_correlation_and_sums_the_rest(monkeypatch):
    tones = np.array(
        [size * np.sin(np.arange(300) / slow) for size, slow in [(1, 1), (5, 3), (0.5, 9), (3, 20)]]
    )
    parts = np.array([tones[0], -tones[1], tones[2], 2 * tones[1] + tones[3]])
    method = Emd(components=4, regroup={"keep": 2}, sampling="ordinary")
    monkeypatch.setattr(Emd, "split", lambda *given: parts)
    details = fit(method, Naive(), whole(parts.sum(axis=0))).details()
    assert list(details["components"]) == ["date", "imf2", "residue", "rest"]
    np.testing.assert_allclose(details["components"]["rest"], tones[0] + tones[2])
    assert list(details["regrouping"]["group"]) == ["rest", "imf2", "rest", "residue"]
    expected = [pd.Series(part).corr(pd.Series(parts.sum(axis=0))) for part in parts]
    np.testing.assert_allclose(details["regrouping"]["correlation"], expected)


@each_sampling
def test_details_hold_the_components_and_each_models_tables(sampling):
    snapshot = whole(weekly_pattern(50))
    details = fit(Emd(components=3, sampling=sampling), Spy(), snapshot).details()
    table = details["components"].set_index("date")
    assert list(table.index) == list(snapshot.dates[:50])
    np.testing.assert_allclose(table.sum(axis=1), snapshot.target)
    assert list(details["settings"]["component"]) == ["imf1", "imf2", "residue"]
    assert details["notes"].to_dict("list") == {"note": ["The same for every component."]}


def test_a_leak_cannot_be_ignored_silently():
    with pytest.raises(ValueError, match="ordinary"):
        Decomposed(Emd(sampling="stepwise"), Naive(), 0, whole=whole(np.arange(9.0)))


@each_sampling
@pytest.mark.parametrize(
    "method", [Emd(), Eemd(trials=10), Ceemdan(trials=2)], ids=lambda method: method.type
)
@pytest.mark.parametrize(
    ("rows", "frequency", "hole"),
    [(27, "monthly", slice(0)), (150, "daily", slice(50, 53)), (120, "monthly", slice(40, 80))],
    ids=["tiny", "gap", "long hole"],
)
def test_short_and_broken_series_get_forecasts_of_the_right_size(sampling, method, rows, frequency, hole):
    values = weekly_pattern(rows)
    values[hole] = np.nan
    snapshot = whole(values, frequency=frequency)
    fitted = fit(method.model_copy(update={"sampling": sampling}), Elm(relative=False), snapshot)
    assert np.abs(fitted.predict(snapshot) - weekly_pattern(rows + 3, noise=0)[rows:]).max() < 20
    assert np.isnan(fitted.in_sample(snapshot)[hole]).all()


def test_on_random_walks_only_decomposing_the_whole_series_beats_the_naive_forecast():
    model, ratios = Elm(lags=4, ridge=1e-4, relative=False), []
    for seed in range(9):
        walk = np.random.default_rng(seed).normal(size=260).cumsum()
        dataset = dataset_of(walk)
        snapshots = [dataset.as_of(origin, 1) for origin in range(219, 259)]
        leaking = fit(Emd(sampling="ordinary"), model, snapshots[0], whole=whole(walk))
        honest = (fit(method, model, snapshots[0]) for method in (Emd(), Eemd(trials=10)))
        fits = (leaking, *honest, LastValue())
        errors = [np.linalg.norm(np.ravel(each.predict_many(snapshots)) - walk[220:]) for each in fits]
        ratios.append(errors[:-1] / errors[-1])
    leaked, *defaults = np.median(ratios, axis=0)
    assert leaked < 0.8 < 1 < min(defaults)
