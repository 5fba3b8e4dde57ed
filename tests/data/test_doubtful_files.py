"""Files that could be read wrongly without a sign of it."""

import json

import pandas as pd
import pytest

from forecast_cli.config.load import load_config
from tests.data.rows import dated, days


def test_of_several_lists_in_json_the_one_with_dates_is_read(write, read, refusal):
    records = [{"date": date, "n": n, "by_route": {"A": 1}} for date, n in dated([5, 6, 7])]
    about = {"routes": [{"code": "A"}, {"code": "B"}], "operator": "Tram"}
    assert list(read(write(json.dumps({"about": about, "days": records}), "t.json")).target) == [5, 6, 7]
    both = write(json.dumps({"bus": records, "rail": {"days": [r | {"n": 9} for r in records]}}), "t.json")
    assert "Set `sheet` to one of: bus, rail.days" in refusal(both)
    assert list(read(both, sheet="rail.days").target) == [9, 9, 9]


def test_rows_two_hours_apart_are_not_hours_with_gaps(write, read, refusal):
    path = write([["time", "n"], *dated([5] * 240, freq="h")[::2]])
    assert "2 hours apart" in refusal(path) and "`frequency: daily`" in refusal(path, aggregate="sum")
    assert list(read(path, frequency="daily").target) == [60] * 10


@pytest.mark.parametrize("name", ["t.csv", "t.xlsx"])
def test_three_digits_after_every_point_ask_for_the_decimal_mark(write, read, refusal, name):
    path = write([["date", "n"], *dated(["17.086", "23.675", "21.801"])], name)
    assert "`decimal" in refusal(path)
    assert list(read(path, decimal=",").target) == [17_086, 23_675, 21_801]
    assert read(write([["date", "n"], *dated(["17.086", "23.67", "21.801"])], name)).target.max() == 23.67


def test_valid_utf8_is_utf8(write, read):
    assert read(write([["date", "Töölö"], *dated([1, 2, 3])])).target.name == "Töölö"
    config = write("dataset: {path: table.csv, target: Töölö}\nmodel: naive\nsplit: {test: 1}", "f.yaml")
    assert load_config(config).dataset.target == "Töölö"


@pytest.mark.parametrize(
    ("header", "encoding"),
    [
        (["Datum", "Gäste"], "cp1252"),
        (["日期", "遊客人數"], "big5"),
        (["日付", "入場者数"], "cp932"),
        (["날짜", "방문객수"], "cp949"),
        (["Дата", "Посетители"], "cp1251"),
    ],
)
def test_other_encodings_are_not_taken_for_chinese(write, read, refusal, header, encoding):
    path = write([header, *dated([1, 2, 3])], encoding=encoding)
    assert "`encoding`" in refusal(path)
    assert read(path, encoding=encoding).target.name == header[1]


@pytest.mark.parametrize(
    ("header", "spelling", "freq", "first"),
    [
        (["年月日", "n"], "05/{d:%m/%d}", "D", "2023-04-01"),
        (["年月", "入場者数"], "03年{d.month}月", "MS", "2021-04-01"),
    ],
)
def test_short_years_under_japanese_headings_ask_for_the_era(
    write, read, refusal, header, spelling, freq, first
):
    path = write([header, *([spelling.format(d=d), 5] for d in pd.date_range(first, periods=8, freq=freq))])
    assert "`era`" in refusal(path)
    assert days(read(path, era="reiwa").target)[0] == first


def test_short_years_under_chinese_headings_are_of_this_century(write, read):
    path = write([["年月", "游客量"], *([f"22年{month}月", 5] for month in range(1, 9))])
    assert days(read(path).target)[0] == "2022-01-01"


@pytest.mark.parametrize("note", ["gate change", "total rain", "rain", ""])
def test_a_mistyped_last_date_is_an_error_whatever_its_note_says(write, refusal, note):
    rows = [["date", "n", "note"], *dated([5, 6, 7], [""] * 3), ["2024-04-299", 8, note]]
    assert "row 5: '2024-04-299' is not a date" in refusal(write(rows))


@pytest.mark.parametrize("saved", [0, 6])
def test_formulas_that_have_no_saved_values_are_an_error_where_they_are_needed(write, read, refusal, saved):
    cells = [5] * saved + ["=B2*2"] * (9 - saved)
    path = write([["date", "adults", "visitors"], *dated(range(9), cells)], "t.xlsx")
    assert f"row {saved + 2}, column visitors: the formulas have no" in refusal(path, target="visitors")
    assert list(read(path, target="adults").target) == [*range(9)]


@pytest.mark.parametrize("saved", [1, 6])
def test_so_are_dates_that_are_such_formulas(write, refusal, saved):
    rows = [[date if at < saved else "=A2+1", n] for at, (date, n) in enumerate(dated(range(9)))]
    assert f"row {saved + 2}: the formulas have no saved values" in refusal(
        write([["date", "n"], *rows], "t.xlsx")
    )
