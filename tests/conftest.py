import os
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings
from threadpoolctl import threadpool_limits

import forecast_cli.models  # noqa: F401  Fills the registries.
from forecast_cli.core.registry import REGISTRIES, SOURCES

settings.register_profile(
    "quick", derandomize=True, max_examples=40, deadline=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("quick")


@pytest.fixture(scope="session")
def public_data():
    """The folder of catalogued public sets, read in place."""
    folder = os.environ.get("FORECAST_DATA_DIR")
    if not folder or not Path(folder).is_dir():
        pytest.skip("FORECAST_DATA_DIR does not name a folder with the public data sets")
    return Path(folder)


@pytest.fixture(scope="session")
def real_exports(public_data):
    """Other people's real exports, read in place."""
    folder = public_data.parent / "exports"
    if not folder.is_dir():
        pytest.skip("there is no exports folder beside FORECAST_DATA_DIR")
    return folder


@pytest.fixture(scope="session")
def real_flows(public_data):
    """The wide benchmark's tables, read in place."""
    folder = public_data.parent / "flows" / "sets"
    if not folder.is_dir():
        pytest.skip("there is no flows/sets folder beside FORECAST_DATA_DIR")
    return folder


@pytest.fixture
def one_thread():
    """As in a run. Threads of linear algebra that fight parallel tests for cores are many times slower."""
    import scipy.linalg  # noqa: F401  Its own BLAS must be loaded to be limited.

    with threadpool_limits(1):
        yield


@pytest.fixture
def own_registry(monkeypatch):
    """What the test registers is gone after it."""
    for registry in REGISTRIES.values():
        monkeypatch.setattr(registry, "kinds", dict(registry.kinds))
    yield
    SOURCES.clear()
