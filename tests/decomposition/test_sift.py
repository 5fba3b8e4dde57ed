import warnings

import numpy as np
import pytest
from PyEMD import EMD
from scipy.interpolate import CubicSpline

from forecast_cli.data.load import load
from forecast_cli.data.spec import DatasetSpec
from forecast_cli.decomposition import Emd, sift

SERIES = {
    "noise": lambda rng, rows: rng.normal(size=rows),
    "walk": lambda rng, rows: rng.normal(size=rows).cumsum(),
    "season": lambda rng, rows: np.sin(np.arange(rows)) + np.arange(rows) / 50 + rng.normal(0, 0.2, rows),
    # Ties are everywhere but in the first three values, where we differ from PyEMD on purpose.
    "plateaus": lambda rng, rows: np.concatenate([rng.random(3), rng.poisson(2, rows)]),
}


def assert_agrees_with_pyemd(values):
    reference = EMD()
    with warnings.catch_warnings(action="ignore"):
        reference.emd((values - values.mean()) / values.std())
    modes = reference.get_imfs_and_residue()[0]
    ours = Emd().split(values, 20, seed=0)[:-1] / values.std()
    np.testing.assert_allclose(ours[: len(modes)], modes, rtol=0, atol=1e-6)
    assert not ours[len(modes) :].any()


def extrema(*values):
    rows = np.empty(len(values), np.intp)
    return list(rows[: sift.find_extrema(np.array(values, float), rows)])


@pytest.mark.parametrize("kind", SERIES)
@pytest.mark.parametrize(("rows", "draws"), [(6, 30), (12, 30), (27, 20), (108, 8), (600, 2)])
def test_the_modes_of_random_series_agree_with_pyemd(kind, rows, draws):
    for seed in range(draws):
        assert_agrees_with_pyemd(SERIES[kind](np.random.default_rng(seed), rows))


@pytest.mark.parametrize(
    "name", ["shanghai_metro", "siguniang", "hongkong_daily", "malaysia_rail", "japan_from_china", "macau"]
)
def test_the_modes_of_real_series_agree_with_pyemd(public_data, name):
    dataset = load(DatasetSpec(name=name, search=[])).datasets[0]
    assert_agrees_with_pyemd(dataset.as_of(len(dataset) - 1, 1).target)


@pytest.mark.parametrize("knots", [3, 4, 5, 6, 41])
def test_an_envelope_is_the_cubic_spline_that_scipy_draws(knots):
    rng = np.random.default_rng(knots)
    at, height = rng.integers(2, 30, knots).cumsum(), rng.normal(size=knots)
    at -= at[0] + 1
    size = int(at[-1])
    work, curve = np.empty((4, knots)), np.empty(size + 8)
    sift.spline_slopes(at, height, knots, work)
    sift.draw_spline(at, height, knots, work, size, curve)
    expected = CubicSpline(at, height, bc_type="natural" if knots == 3 else "not-a-knot")
    np.testing.assert_allclose(curve[:size], expected(np.arange(size)), atol=1e-10)


def test_a_plateau_counts_once_at_its_middle_and_a_step_does_not_count():
    assert extrema(0, 1, 3, 3, 3, 2, 2, 1, 4) == [3, 7]


def test_a_plateau_counts_even_when_it_starts_at_the_second_value():
    assert extrema(0, 2, 2, 2, 1, 3) == [2, 4]


def test_a_flat_start_is_no_extremum_whatever_the_last_value_is():
    assert extrema(2, 2, 1, 3, 0, 1, 2) == extrema(2, 2, 1, 3, 0, 1, 1) == [2, 3, 4]
