"""LightGBM needs a library of the system's, which a Mac lacks until it is installed."""

import builtins

import pandas as pd
import pytest

import forecast_cli as fc
from tests.samples import days_near


@pytest.fixture
def without_openmp(monkeypatch):
    imported = builtins.__import__

    def failing(name, *arguments, **options):
        if name == "lightgbm":
            raise OSError("Library not loaded: @rpath/libomp.dylib\n  Referenced from: lib_lightgbm.dylib")
        return imported(name, *arguments, **options)

    monkeypatch.setattr(builtins, "__import__", failing)


@pytest.mark.parametrize(("model", "frequency"), [("auto", "h"), ("lightgbm", "D")])
def test_the_error_says_what_to_install(without_openmp, model, frequency):
    visitors = days_near(1000, pd.date_range("2019", periods=1800, freq=frequency))
    assert "brew install libomp" in str(fc.predict({"model": model}, visitors, horizon=3).failures)


def test_auto_forecasts_days_without_it(without_openmp):
    visitors = days_near(1000, pd.date_range("2022", periods=800))
    assert fc.predict({}, visitors, horizon=7).forecasts["forecast"].mean() == pytest.approx(1000, rel=0.05)
