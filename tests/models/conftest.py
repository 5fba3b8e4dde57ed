import pandas as pd
import pytest


@pytest.fixture
def real(real_flows):
    """Reads one column of a real set."""

    def read(name, column):
        return pd.read_csv(real_flows / f"{name}.csv", parse_dates=["date"], index_col="date")[column]

    return read
