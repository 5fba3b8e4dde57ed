"""Our assumptions about the `holidays` package, for each country that it has. An upgrade may break them."""

import re
import warnings
from collections import Counter

import holidays
import pandas as pd
import pytest

from forecast_cli.core.periods import Frequency
from forecast_cli.data.calendar.calendar import Calendar
from forecast_cli.data.calendar.coverage import WHOLE_YEARS

DAYS = pd.date_range("2016-01-01", "2025-12-31")
COUNTRIES = holidays.list_supported_countries(include_aliases=False)


@pytest.fixture(scope="module")
def tables():
    return {code: pd.DataFrame(Calendar((code,)).columns(DAYS, Frequency.DAILY), DAYS) for code in COUNTRIES}


def test_no_day_off_is_lost_and_the_weekend_is_the_packages(tables):
    days = pd.date_range("2024-01-01", "2024-12-31")
    for code, table in tables.items():
        official, year = holidays.country_holidays(code, years=2024), table.loc["2024"]
        assert all(year["day_off"].to_numpy() >= [not official.is_working_day(day) for day in days.date]), (
            code
        )
        assert code == "HK" or list(year["weekend"][:7]) == [official.is_weekend(day) for day in days[:7]], (
            code
        )
        assert 52 <= year["weekend"].sum() <= 106, code


def test_the_lunar_new_year_is_where_the_package_names_one(tables):
    def names_it(code):
        english = next(
            (name for name in holidays.country_holidays(code).supported_languages if name == "en_US"), None
        )
        name = holidays.country_holidays(code, years=2025, language=english).get("2025-01-29", "")
        return bool(re.search("(Chinese|Lunar|Korean) New Year|Spring Festival", name))

    assert {code for code in tables if "lunar_offset" in tables[code]} == set(filter(names_it, tables))


def test_names_carry_no_remark_that_changes_with_the_year(tables):
    remark = re.compile(
        r"\d{4}.\d|\d.\d{4}|observed|estimated|in lieu|substitut|alternative|补假|補假|推定", re.I
    )
    found = {code: {*table["holiday"], *table["holiday_name"]} for code, table in tables.items()}
    assert [(code, name) for code, names in found.items() for name in names if remark.search(name)] == []


def test_most_breaks_return_under_the_same_name(tables):
    for code, table in tables.items():
        times = Counter(table.loc[table["break_day"] == 1, "holiday"])
        assert sum(count for count in times.values() if count >= 3) >= 0.8 * times.total(), code


def test_the_package_admits_to_no_gap_that_we_keep_quiet_about():
    for code in COUNTRIES.keys() - WHOLE_YEARS.keys():
        with warnings.catch_warnings(action="error", category=UserWarning):
            holidays.country_holidays(code, years=[1995, 2040])
