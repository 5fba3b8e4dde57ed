"""Every number of a sheet is in its table or on the list of those left out, whatever its labels say."""

import csv
import io
import random

import numpy as np
import pandas as pd
import pytest
from babel.dates import format_date

from forecast_cli.core.errors import InputError
from forecast_cli.data.file_spec import FileOptions
from forecast_cli.data.load import load
from forecast_cli.data.read.cells import position_of
from forecast_cli.data.read.sheets import read_frame, read_table
from forecast_cli.data.spec import DatasetSpec
from tests.data.pivots import TREACHEROUS, random_pivot
from tests.data.rows import dated

DAYS = pd.date_range("2024-01-01", periods=30)


@pytest.mark.parametrize("is_given", [False, True])
def test_the_sum_read_and_the_sum_left_out_make_the_sum_written_and_no_part_is_left_out(write, is_given):
    refused = 0
    for seed in range(80):
        rng = random.Random(seed)
        pivot, text = random_pivot(rng, rng.sample(TREACHEROUS, 3)), io.StringIO()
        csv.writer(text).writerows(pivot.rows)
        try:
            table = read_table(write(text.getvalue()), FileOptions(layout=pivot.layout if is_given else []))
        except InputError:
            refused += 1
            continue
        read = pd.concat(table.cells(name, table.records) for name in table.measures)
        left_out = [finding.left_out for finding in table.findings if finding.left_out is not None]
        listed = sum(cells["value"].sum() for cells in left_out)
        # Where the dates only run across, a row of totals is a series like the others, or lies outside `cells`.
        undated = 0 if table.sources[0].is_turned else pivot.sum_of_totals
        dated = 0 if is_given else pivot.sum_of_totals - undated
        assert (read["value"].sum(), listed) == (pivot.sum_of_parts + dated, undated), seed
        for _file, row, column, value, heading in pd.concat([read, *left_out]).to_numpy():
            cells = pivot.rows[row - 1]
            assert value in cells if column == heading else cells[position_of(column)] == value, seed
    assert refused <= (0 if is_given else 8)


def tickets(label, opens=0):
    counts = np.random.default_rng(0).integers(300, 900, (len(DAYS), 3))
    counts[:opens, 2] = 0
    rows = [
        [day.date() if name == "Adult" else "", name, count]
        for day, own in zip(DAYS, counts, strict=True)
        for name, count in zip(["Adult", "Child", label], own, strict=True)
        if count
    ]
    return [["date", "ticket", "visitors"], *rows], counts


@pytest.mark.parametrize("label", [*TREACHEROUS, "全年票", "Average Joe's"])
@pytest.mark.parametrize("layout", [[], {"cells": "C2:C", "headings": {"A": "date", "B": "ticket"}}])
@pytest.mark.parametrize("opens", [0, 29])
def test_a_label_takes_the_date_above_it_whatever_it_says(write, label, layout, opens):
    rows, counts = tickets(label, opens)
    path = write([*rows, ["", "Grand total", counts.sum()]])
    data = load(DatasetSpec(path=path, aggregate="sum", layout=layout, subtotals="none"))
    assert data.datasets[0].target.tolist() == counts.sum(axis=1).tolist()
    assert data.left_out[["row", "column", "value"]].to_numpy().tolist() == [
        [len(rows) + 1, "visitors", counts.sum()]
    ]


@pytest.mark.parametrize("row", [6, -1])
def test_a_part_that_lacks_its_date_is_an_error_though_its_label_sounds_like_a_summary(write, row):
    rows = [[day.date(), name, 500 + day.day] for day in DAYS for name in ("Adult", "Annual pass")]
    rows[row | 1][0] = ""
    with pytest.raises(InputError) as caught:
        read_table(write([["date", "ticket", "visitors"], *rows]), FileOptions())
    assert caught.value.code == "no_date"


def test_a_heading_with_a_year_in_it_is_read_whatever_else_it_says(write, read):
    header = ["Month", *(f"{ticket} {year}" for ticket in ("Adult", "Annual pass") for year in (2022, 2023))]
    path = write([header, *([f"{month}月", 1, 2, 30 + month, 42 + month] for month in range(1, 13))])
    assert read(path, target="Annual pass").target.tolist() == [*range(31, 55)]


def test_a_grids_totals_of_rows_and_of_columns_are_listed_and_its_repeated_header_is_not(write):
    months = ["Year", *range(1, 13), "Total"]
    years = [[year, *[year - 2000] * 12, 12 * (year - 2000)] for year in (2021, 2022, 2023)]
    left_out = load(
        DatasetSpec(path=write([months, *years[:2], months, years[2], ["Total", *[66] * 12]]))
    ).left_out
    assert left_out.groupby("column")["value"].sum().to_dict() == dict.fromkeys("BCDEFGHIJKLM", 66) | {
        "N": 792
    }


def test_rows_that_two_files_share_are_listed_once_with_their_own_file(write):
    rows = dated(range(100, 110))
    paths = [
        write([["date", "n"], *rows[:6]], "a.csv"),
        write([["a title"], ["date", "n"], *rows[4:]], "b.csv"),
    ]
    assert load(DatasetSpec(path=paths)).left_out.to_numpy().tolist() == [
        ["a.csv", 6, "n", 104, "overlap"],
        ["a.csv", 7, "n", 105, "overlap"],
    ]


def test_counts_under_equal_units_are_no_second_block_of_dates(write, read):
    months = pd.date_range("2017-01", periods=40, freq="MS")
    top = [
        ["指标名称", "公路", "水路_累计", "游客_当季"],
        ["频率", "月", "月", "季"],
        ["单位", *["万人次"] * 3],
    ]
    rows = [
        [f"{d:%Y-%m}", 3000 + d.month, 9000 + 3100.5 * d.month, "" if d.month % 3 else 1e5] for d in months
    ]
    assert read(write([*top, *rows], "t.xlsx"), target="公路").target.to_dict() == {
        d: 3000 + d.month for d in months
    }


@pytest.mark.parametrize("gap", [" ", "     "])
def test_hours_in_words_may_be_padded_and_end_with_the_last_train(write, read, gap):
    ends = [f"{hour:02}:00 Hrs" for hour in range(1, 24)] + ["Last train"]
    header = [
        "BUSINESS DATE",
        "STATION",
        *(f"{hour:02}:00 Hrs To{gap}{end}" for hour, end in enumerate(ends)),
        "TOTAL",
    ]
    rows = [[day.date(), name, *range(24), 276] for day in DAYS[:3] for name in ("East", "West")]
    assert read(write([header, *rows]), where={"STATION": "West"}).target.tolist() == [*range(24)] * 3


@pytest.mark.parametrize("date", ["DATE", None])
def test_ids_that_look_like_dates_do_not_rival_the_dates(write, read, date):
    ids = [f"0{unit}-0{row}-0{gate}" for unit in (1, 2) for row in (0, 3, 6) for gate in range(7)]
    rows = [[name, f"{day:%m/%d/%Y}", day.day] for name in ids for day in DAYS[10:20]]
    found = read(write([["SCP", "DATE", "ENTRIES"], *rows]), date=date, where={"SCP": "02-00-00"})
    assert found.target.to_dict() == {day: day.day for day in DAYS[10:20]}


@pytest.mark.parametrize("locale", ["de", "fr", "es", "pt", "nl", "id", "tr", "pl", "ru", "fi", "cs", "th"])
def test_months_are_read_as_babel_writes_them(write, read, locale):
    months = pd.date_range("2021-01", periods=12, freq="MS")
    rows = [[format_date(month, "LLLL y", locale), month.month] for month in months]
    assert read(write([["when", "n"], *rows])).target.to_dict() == {month: month.month for month in months}


def test_a_data_frame_is_read_as_its_file_is(write):
    frame = pd.DataFrame({"day": DAYS, "gate": "North", "n": pd.array([None, *range(29)]), "x": 2.011})
    ours, saved = (
        read_frame(frame, "frame", FileOptions()),
        read_table(write(frame.to_csv(index=False)), FileOptions()),
    )
    assert (ours.measures, list(ours.dates)) == (["n", "x"], list(saved.dates))
    for name in ours.measures:
        np.testing.assert_array_equal(ours.numbers(name, ours.records), frame[name].astype(float))
