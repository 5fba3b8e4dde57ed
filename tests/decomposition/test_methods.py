import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numba
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pydantic import TypeAdapter, ValidationError

from forecast_cli.core.errors import ForecastError
from forecast_cli.decomposition import AnyDecomposition, Ceemdan, Eemd, Emd
from tests.samples import weekly_pattern

METHODS = [Emd(), Eemd(trials=5), Ceemdan(trials=3)]
each_method = pytest.mark.parametrize("method", METHODS, ids=lambda method: method.type)


@each_method
@given(st.lists(st.integers(0, 3) | st.integers(0, 10**9), min_size=1, max_size=60), st.integers(2, 8))
def test_components_sum_to_the_series(method, values, count):
    values = np.array(values, float)
    parts = method.split(values, count, seed=0)
    assert parts.shape == (count, len(values))
    np.testing.assert_allclose(parts.sum(axis=0), values, rtol=0, atol=1e-12 * values.max())


@each_method
@pytest.mark.parametrize("factor", [2.0**-30, 2.0**40])
def test_units_do_not_matter(method, factor):
    values = weekly_pattern()
    np.testing.assert_array_equal(method.split(values * factor, 5, 0), method.split(values, 5, 0) * factor)


@each_method
def test_a_constant_is_all_residue(method):
    np.testing.assert_array_equal(method.split(np.full(30, 0.1), 3, 0), np.repeat([[0], [0], [0.1]], 30, 1))


@each_method
def test_fewer_components_leave_the_slower_modes_in_the_residue(method):
    values = weekly_pattern()
    few, many = method.split(values, 3, 0), method.split(values, 9, 0)
    np.testing.assert_allclose(few, [*many[:2], many[2:].sum(axis=0)], atol=1e-9)


@each_method
def test_both_engines_give_the_same_components(method):
    values, slow = weekly_pattern(60), method.model_copy(update={"engine": "pyemd"})
    np.testing.assert_allclose(slow.split(values, 5, 0), method.split(values, 5, 0), atol=1e-6 * values.std())


@pytest.mark.parametrize("method", METHODS[1:], ids=lambda method: method.type)
def test_the_noise_comes_from_the_seed(method):
    first, again, other = (method.split(weekly_pattern(), 4, seed) for seed in (1, 1, 2**40))
    np.testing.assert_array_equal(first, again)
    assert not np.allclose(first, other)


def test_a_missing_value_is_refused_and_not_passed_through():
    with pytest.raises(ForecastError, match="missing values"):
        Emd().split(np.array([1, 3, np.nan, 4, 2, 5]), 3, 0)


def test_eemd_separates_a_mixture_of_tones():
    days = np.arange(1000)
    tones = [size * np.sin(2 * np.pi * days / period) for size, period in [(1, 6), (1.5, 45), (2, 330)]]
    parts = Eemd().split(sum(tones), 9, seed=0)
    # A tone may straddle two modes, so each mode goes to the tone that it resembles most.
    nearest = np.abs(parts @ np.transpose(tones) / np.linalg.norm(tones, axis=1)).argmax(axis=1)
    for place, tone in enumerate(tones):
        error = (parts[nearest == place].sum(axis=0) - tone)[100:-100]
        assert error.var() < 0.05 * tone.var()


def test_eemd_keeps_a_burst_out_of_the_slow_tone_where_emd_mixes_them():
    days = np.arange(600)
    slow = np.sin(2 * np.pi * days / 60)
    values = slow + 0.15 * np.sin(2 * np.pi * days / 4.3) * (days % 200 < 40)
    emd, eemd = (np.abs(method.split(values, 8, 0)[0]).max() for method in (Emd(), Eemd()))
    assert eemd < 0.3 < 0.9 < emd


def test_the_noise_leaves_no_trace_in_the_residue():
    residue = Eemd(trials=10).split(weekly_pattern(200), 12, 0)[-1]
    assert np.abs(np.diff(residue, 2)).max() < 0.05


def test_eemd_gives_the_same_result_for_any_number_of_threads(monkeypatch):
    results = []
    for threads in (1, 2, 5):
        monkeypatch.setattr(numba.config, "NUMBA_NUM_THREADS", threads)
        results.append(Eemd().split(weekly_pattern(300), 7, 0).tobytes())
    assert len(set(results)) == 1


def test_several_threads_may_decompose_at_once():
    def split(seed):
        return Eemd().split(weekly_pattern(200, seed=seed), 6, seed)

    with ThreadPoolExecutor(4) as pool:
        np.testing.assert_array_equal(list(pool.map(split, range(12))), list(map(split, range(12))))


def test_the_default_count_is_log2_of_what_one_decomposition_reads():
    assert [Eemd(sampling="ordinary").count(rows) for rows in (1, 27, 72, 108, 265)] == [2, 4, 6, 6, 8]
    assert Eemd(sampling="stepwise", window=64).count(5000) == 6
    assert Eemd(components=3).count(5000) == 3


def test_a_config_names_a_decomposition_or_gives_its_options():
    read = TypeAdapter(AnyDecomposition).validate_python
    assert read("emd") == Emd()
    assert read({"type": "eemd", "trials": "7", "regroup": {"keep": "2"}}).regroup.keep == 2
    with pytest.raises(ValidationError, match="trials"):
        read({"type": "emd", "trials": "7"})


def test_defining_a_hybrid_imports_no_engine():
    code = "import sys, forecast_cli.models.wrappers.decomposed; sys.exit(bool({'numba', 'PyEMD'} & set(sys.modules)))"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


def test_ceemdan_adds_as_much_noise_as_eemd_by_default():
    assert Ceemdan().noise == Eemd().noise == 0.2
