"""Other people's files, read in place."""

import pandas as pd
import pytest

from forecast_cli.data.load import load
from forecast_cli.data.spec import DatasetSpec


def test_baidus_long_export(real_exports, read):
    dataset = read(real_exports / "baidu_long_gbk.csv", target="携程", search=[{}])
    assert dataset.search.shape == (1309, 7)
    assert dataset.target["2019-01"].mean() == pytest.approx(63_296.32, abs=0.005)


def test_baidus_rows_of_months(real_exports, read):
    dataset = read(real_exports / "baidu_month_rows.xlsx", target="北京小吃", search=[{}])
    assert (dataset.search.shape, dataset.target["2011-01-31"]) == ((90, 11), 478)


def test_hong_kongs_crossings_and_keywords(public_data, read, refusal):
    search = [{"terminals": ["total", "pc", "mobile"]}]
    dataset = read(name="hongkong_daily", start="2023-01-01", search=search)
    assert dataset.search.shape == (836, 36) and not dataset.search.isna().any().any()
    assert "香港天气@pc" in dataset.search
    assert "`start: 2023-02-06` and `end: 2025-04-15`" in refusal(name="hongkong_daily", end=None)


def test_japans_months_and_weeks(public_data, read):
    dataset = read(name="japan_from_china")
    assert dataset.target["2019"].sum() == 9_594_394
    weeks = pd.read_excel(
        public_data / "japan_from_china/日本.xlsx", index_col=1, parse_dates=True, engine="openpyxl"
    ).astype(float)
    assert weeks.isna().sum().sum() == 12
    assert dataset.search["东京"]["2011-02-01"] == weeks["东京"]["2011-01-31":"2011-02-21"].mean()


def test_macaus_wide_table(public_data, read):
    dataset = read(public_data / "macau/Macau2018.csv", target="arrival global", search=[{}])
    assert (dataset.search.shape, dataset.search.isna().sum().sum()) == ((92, 256), 3)
    assert dataset.target["2017"].sum() == 32_610_506


def test_metro_records_with_gaps(public_data, real_exports, read):
    assert read(name="shanghai_metro").target.isna().sum() == 20
    (note,) = load(DatasetSpec(path=real_exports / "guangzhou_gap.json")).notes
    assert all(text in note for text in ("166 days", "(88 days)", "(47 days)"))


def test_google_trends(real_exports, read):
    assert len(read(real_exports / "trends_monthly.csv")) == 238
    datasets = load(DatasetSpec(path=real_exports / "trends_weekly.csv", series="all")).datasets
    assert ([len(dataset) for dataset in datasets], datasets[0].target.iloc[1]) == ([51] * 5, 0.5)


def test_winds_sheets(real_exports, read, refusal):
    path = real_exports / "wind_sheets.xlsx"
    target = read(path, sheet="铁路客运", target="铁路客运量:累计同比").target
    assert (len(target), str(target.index[0].date())) == (394, "1990-01-31")
    assert "铁路客运" in refusal(path)


def test_the_statistics_bureaus_tables(real_exports, read):
    name = "居民消费价格指数(上年同月=100)"
    rows = read(real_exports / "nbs_rows_gbk.csv", target=name).target
    assert (len(rows), str(rows.index[0].date())) == (50, "2016-01-01")
    across = read(real_exports / "nbs_transposed.xls", target=name).target
    assert (len(across), across["2017-12-01"]) == (24, 101.8)


def test_australias_arrivals(real_exports, read):
    name = "Number of movements ;  Short-term Visitors arriving ;"
    target = read(real_exports / "abs_arrivals.xlsx", sheet="Data1", target=name).target
    assert (len(target), target["2020-04-01"]) == (603, 2250)


def test_new_yorks_unsorted_days(real_exports, read):
    target = read(real_exports / "mta_unsorted.csv", target="Subways: Total Estimated Ridership").target
    assert (len(target), target.count(), str(target.index[0].date())) == (1720, 1720, "2020-03-01")
