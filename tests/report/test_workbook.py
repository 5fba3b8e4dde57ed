from datetime import datetime

import numpy as np
import openpyxl
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import forecast_cli as fc
from forecast_cli.report.counts import rounded_to_sum
from forecast_cli.report.document import Document
from forecast_cli.report.rounding import run_as_shown
from forecast_cli.report.tables.table import Table
from forecast_cli.report.topics.answer import answer
from forecast_cli.report.workbook import workbook
from tests.running import park

NAMES = ["=SUM(1,2)", "007", "http://example.com"]


def written(tmp_path, table, dataset, **options):
    config = {"dataset": dataset, "model": "seasonal_naive"}
    result = fc.predict(config, table, output=tmp_path / "plan.xlsx", **options)
    return result, openpyxl.load_workbook(tmp_path / "plan.xlsx")


def table_of(sheet):
    heading, *rows = sheet.iter_rows(min_row=3, values_only=True)
    return pd.DataFrame(rows, columns=heading)


def test_a_network_has_real_dates_whole_counts_that_add_up_and_names_as_text(tmp_path):
    table = park(480).set_index("date").mul([30, 7, 1]).round().set_axis(NAMES, axis="columns")
    dataset = {"series": "all", "total": True, "holidays": "CN"}
    what_if = pd.DataFrame({"date": ["2024-05-07"], "name": "=Fair", "series": "total", "change": "+33%"})
    result, book = written(tmp_path, table, dataset, horizon=14, scenario=what_if, above={"total": 6000})
    for sheet, column in [("Forecast", "forecast"), ("Scenario", "scenario")]:
        rows = table_of(book[sheet])
        exact = result.forecasts.pivot(index="date", columns="series", values=column)
        assert list(rows["date"]) == list(exact.index)
        assert (rows[NAMES].dtypes == "int64").all()
        assert list(rows[NAMES].sum(axis="columns")) == list(rows["total"])
        assert np.abs(rows[[*NAMES, "total"]].to_numpy() - exact[[*NAMES, "total"]].to_numpy()).max() < 1
    assert book["Forecast"]["A4"].value == datetime(2024, 4, 26)
    holidays = table_of(book["Holidays"]).dropna(subset="from").set_index("series")
    assert holidays["total"][NAMES].sum() == holidays["total"]["total"]
    assert holidays["last year"]["total"] == table["2023-04-29":"2023-05-03"].sum(axis=None)

    cells = [cell for sheet in book for row in sheet.iter_rows() for cell in row]
    assert not any(cell.data_type == "f" or cell.hyperlink for cell in cells)
    assert {"=Fair", *answer(run_as_shown(result.results))} <= {cell.value for cell in cells}
    (chart,) = book["Summary"]._charts
    # The actual values, last year's, the limit, and both forecasts with the ends of their ranges.
    assert len(chart.series) == 9


@pytest.mark.parametrize("offset", ["15min", "YS"])
def test_small_values_keep_their_decimals_at_any_frequency(tmp_path, offset):
    rows = 400 if offset == "15min" else 20
    values = pd.Series(
        park(rows)["visitors"].to_numpy() / 1e4, pd.date_range("2004", periods=rows, freq=offset)
    )
    result, book = written(tmp_path, values.rename("share"), {}, horizon=3, out=tmp_path)
    found = table_of(book["Forecast"])
    assert list(found["share"]) == pytest.approx(list(result.forecasts["forecast"]), rel=1e-3)
    assert list(found["date"]) == list(result.forecasts["date"])
    assert (result.folder / "plots" / "forecast.png").exists()


@given(st.lists(st.floats(-1e6, 1e6), min_size=1, max_size=20), st.integers(0, 2))
def test_rounded_parts_keep_their_sum(parts, decimals):
    (rounded,) = rounded_to_sum(np.array([parts]), decimals)
    assert abs(rounded.sum() - sum(parts)) <= 0.5001 * 10**-decimals
    assert np.abs(rounded - parts).max() <= 10**-decimals


def test_dates_before_1900_stay_whole_as_text(tmp_path):
    years = pd.Series(park(40)["visitors"].to_numpy(), pd.date_range("1850", periods=40, freq="YS"), name="n")
    _result, book = written(tmp_path, years, {}, horizon=2)
    assert list(table_of(book["Forecast"])["date"]) == ["1890", "1891"]


def test_more_columns_than_excel_has_are_refused():
    table = Table(pd.DataFrame([["1"] * 16_385], columns=list(map(str, range(16_385)))))
    with pytest.raises(fc.ForecastError, match="16,384"):
        workbook(Document("wide", [], ["An answer."], {"All": [table]}))
