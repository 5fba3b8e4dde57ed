"""VMD, SSA and STL, against other people's implementations and on series whose parts are known."""

import numpy as np
import pytest
from pyts.decomposition import SingularSpectrumAnalysis
from vmdpy import VMD

from forecast_cli.core.errors import TooFewRows
from forecast_cli.decomposition import Ssa, Stl, Vmd
from tests.running import backtest
from tests.samples import dataset_of, weekly_pattern


def standard(rows):
    days = np.arange(rows)
    values = weekly_pattern(rows) + 0.1 * days + 10 * np.sin(days / 6)
    return (values - values.mean()) / values.std()


@pytest.mark.parametrize(("count", "alpha"), [(3, 2000), (5, 300)])
def test_vmd_is_that_of_vmdpy(count, alpha):
    theirs, _, centres = VMD(standard(200), alpha, tau=0, K=count, DC=0, init=1, tol=1e-7)
    ours = Vmd(alpha=alpha).split(standard(200), count + 1, 0)[:-1]
    # It copies its highest frequency into the Nyquist term, which a mirrored series does not have.
    np.testing.assert_allclose(ours, theirs[np.argsort(-centres[-1])], atol=2e-3)


def test_ssa_is_that_of_pyts():
    theirs = SingularSpectrumAnalysis(window_size=21).fit_transform(standard(101)[None])
    ours = Ssa(embedding=21).split(standard(101), 6, 0)
    np.testing.assert_allclose(ours[:-1], theirs.reshape(21, 101)[:5], atol=1e-9)


def test_stl_finds_the_season_of_the_frequency():
    months = np.arange(96)
    trend, season = 100.0 + months, 10 * np.sin(2 * np.pi * months / 12)
    snapshot = dataset_of(trend + season, frequency="monthly").as_of(95, 1)
    parts = Stl().suited_to(snapshot).split(snapshot.target, 3, 0)
    np.testing.assert_allclose(parts, [0 * trend, season, trend], atol=0.1)
    with pytest.raises(TooFewRows, match="24 needed, 20 given"):
        Stl().suited_to(snapshot.rewind(19))


@pytest.mark.parametrize("sampling", ["ordinary", "stepwise"])
@pytest.mark.parametrize("name", ["vmd", "stl", "ssa"])
def test_the_parts_sum_to_the_series_and_only_the_twin_sees_the_future(name, sampling):
    values = 100 + 10 * standard(91)
    settings = {
        "model": "elm",
        "decomposition": {"type": name, "components": 3, "sampling": sampling},
        "split": {"test": 7, "horizon": 7},
        "look_ahead": "whole_series_decomposition",
    }
    usual, other = (
        backtest(dataset_of(each), **settings).tables for each in (values, values + 50 * (np.arange(91) > 83))
    )
    moved = (usual["forecasts"]["forecast"] != other["forecasts"]["forecast"]).groupby(
        usual["forecasts"]["model"]
    )
    assert moved.any().to_dict() == {
        f"{name}-elm": False,
        f"{name}-elm (look-ahead)": True,
        "seasonal_naive": False,
    }
    parts = usual["components"].select_dtypes(float)
    np.testing.assert_allclose(parts.sum(axis=1), values[:84])
