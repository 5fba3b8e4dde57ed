import pandas as pd
import pytest

from forecast_cli.core.periods import days_back


@pytest.mark.parametrize("years", [1, 2, 4])
def test_the_same_date_of_an_earlier_year_is_the_one_that_pandas_gives(years):
    dates = pd.date_range("2019-01-01", "2025-12-31")
    assert (days_back(dates, years) == (dates - (dates - pd.DateOffset(years=years))).days).all()
