"""`init` chooses what its user would."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from forecast_cli.config.load import load_config
from forecast_cli.core.errors import InputError
from forecast_cli.proposal.dataset import propose
from tests.data.rows import dated
from tests.issued.test_reading import STAYS
from tests.running import forecast

A, B, C = np.random.default_rng(0).integers(1000, 3000, (3, 100))


def chosen(path, **given):
    return {key: value for key, value in propose([path], given).config["dataset"].items() if key != "path"}


@pytest.mark.parametrize("total", ["合計", "全線總運量", "All"])
@pytest.mark.parametrize("beside", [{}, {"rain": C % 9, "holiday": C % 2, "revenue": 7 * A}])
def test_gates_and_their_sum_become_a_network(write, total, beside):
    columns = {"North": A, "South": B, "East": C, total: A + B + C} | beside
    proposal = propose([write([["date", *columns], *dated(*columns.values())])], {})
    assert [each.series for each in proposal.data.datasets] == ["North", "South", "East"]
    assert proposal.config["dataset"]["total"] and "search" not in proposal.config["dataset"]


def test_a_sum_of_only_some_columns_is_the_target_alone(write):
    assert chosen(write([["date", "a", "b", "both", "cars"], *dated(A, B, A + B, C)])) == {"target": "both"}


def test_one_column_of_labels_names_the_series_and_their_codes_are_no_target(write):
    rows = [
        [code, name, *row] for code, name, n in ((412, "North", A), (230, "South", B)) for row in dated(n)
    ]
    path = write([["area", "region", "date", "value"], *rows])
    assert chosen(path) == {"target": "value", "series": "region", "total": True}
    assert chosen(path, where={"region": "North"})["target"] == "value"


@pytest.mark.parametrize("lines", [("1号线", "2号线"), ("L1", "L2"), ("T1", "T2")])
def test_numbered_lines_are_no_leads_of_bookings(write, lines):
    files = [
        write([["date", *lines, "全网"], *dated(A, B, A + B)]),
        write([["date", "metro"], *dated(C)], "s.csv"),
    ]
    assert [each.series for each in propose(files, {}).data.datasets] == list(lines)


def test_a_site_that_closed_years_ago_is_no_target(write):
    rows = dated([*A[:30], *[""] * 35, *[0] * 35], B, C, start="2015-01", freq="MS")
    assert chosen(write([["month", "Harbour Visitor Hub", "Old Mill", "Gallery"], *rows])) == {
        "target": "Old Mill"
    }


@pytest.mark.parametrize(
    ("headings", "keywords"),
    [
        (["station_id", "is_holiday", "North gate"], []),
        (["门票收入", "东门", "酒店数量"], []),
        (["Hotel entrance", "Ticket sales", "rain"], []),
        (["Adult tickets", "Child tickets", "Food Court"], []),
        (["成人门票", "儿童门票", "国内游"], []),
        (["西湖", "西湖天气", "西湖门票"], ["西湖", "西湖天气", "西湖门票"]),
        (["zoo tickets", "hotel near zoo", "members' visits"], ["zoo tickets", "hotel near zoo"]),
        (["cars", "Google Trends", "百度指数"], ["Google Trends", "百度指数"]),
    ],
)
def test_only_search_indexes_beside_the_target_become_keywords(write, headings, keywords):
    path = write([["date", "visitors", *headings], *dated(A, B, C, C[::-1])])
    (dataset,) = propose([path], {}).data.datasets
    assert (dataset.target.name, list(dataset.search)) == ("visitors", keywords)


@pytest.mark.parametrize(("name", "count"), [("siguniang", 8), ("macau", 255)])
def test_the_public_sets_keep_their_keywords(public_data, name, count):
    assert propose([*(public_data / name).iterdir()], {}).data.datasets[0].search.shape[1] == count


@pytest.mark.parametrize(
    ("top", "title", "unit"),
    [
        ([["西湖景区客流"], ["", "单位：万人次"], ["日期", "游客量"]], "西湖景区客流", "万人次"),
        ([["Ferry riders (Unit: thousands)"], [], ["date", "n"]], "Ferry riders", "thousands"),
        ([["Table 1: Arrivals"], ["(in thousands)"], ["date", "n"]], "Table 1: Arrivals", "thousands"),
        ([["Source: the port"], ["date", "Visitors (thousands)"]], None, "thousands"),
        ([["指标名称", "客运量"], ["频率", "日"], ["单位", "万人"]], None, "万人"),
        ([["", "Visitors (north)"]], None, None),
    ],
)
def test_a_sheets_title_and_unit_go_into_the_config(write, tmp_path, top, title, unit):
    assert forecast("init", write([*top, *dated(A)]), "--output", tmp_path / "f.yaml").status == 0
    config = load_config(tmp_path / "f.yaml")
    assert (config.title, config.dataset.unit) == (title, unit)


@pytest.mark.parametrize(
    ("header", "language", "places"),
    [
        (["年月日", "利用者数"], "en", []),
        (["日期", "遊客人數"], "zh", []),
        (["日期", "游客量"], "zh", ["CN"]),
    ],
)
def test_japanese_is_not_chinese_and_only_simplified_chinese_suggests_china(
    write, tmp_path, header, language, places
):
    forecast("init", write([header, *dated(A)]), "--output", tmp_path / "f.yaml")
    config = load_config(tmp_path / "f.yaml")
    assert (config.language, config.dataset.holidays) == (language, places)


def test_keywords_that_start_late_and_end_early_set_both_bounds(write):
    searches = write([["date", "lake"], *dated(B[:60], start="2024-01-21")], "lake.csv")
    proposal = propose([write([["date", "n"], *dated(A)]), searches], {})
    dataset = proposal.config["dataset"]
    assert (dataset["start"], dataset["ends_with_keywords"], len(proposal.data.datasets[0])) == (
        "2024-01-21",
        True,
        60,
    )


def test_a_list_under_set_is_yaml(write, tmp_path):
    settings = ["--set", "confirmed=[2024-01-05,2024-01-06]", "--set", "missing=[-1,-2]"]
    forecast("init", write([["date", "n"], *dated(A)]), "--output", tmp_path / "f.yaml", *settings)
    dataset = load_config(tmp_path / "f.yaml").dataset
    assert (dataset.confirmed, dataset.missing) == (["2024-01-05", "2024-01-06"], [-1, -2])


@pytest.mark.parametrize(
    "header", [["时间", "搜索pc+移动", "搜索pc", "搜索移动"], ["date", "日本旅游", "日本签证", "东京"]]
)
def test_keywords_alone_ask_for_the_targets_file(write, header):
    path = write([header, *dated(A + B, A, B)], "words.csv")
    with pytest.raises(InputError) as caught:
        propose([path], {})
    assert caught.value.code == "no_target_file"
    assert propose([path, write([["date", "n"], *dated(C)])], {}).data.datasets[0].target.name == "n"
    assert propose([path], {"target": header[1]}).data.datasets[0].target.name == header[1]


def test_a_lone_export_of_reservations_leads_to_a_forecast(write, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    stays = STAYS[STAYS["booked_on"] < "2024-02-05"].assign(cancelled_on=pd.NaT, children=0)
    write(stays.assign(**{"new guests": 1}).to_csv(index=False), "export.csv")
    assert "--set bookings.guests=" in forecast("init", "export.csv", "--set", "bookings.count=guests").err
    assert "`forecast predict`" in forecast("init", "export.csv").out
    dataset = load_config(Path("forecast.yaml")).dataset
    assert (dataset.path, dataset.bookings.path.name) == (None, "export.csv")
    assert (
        forecast(
            "predict", "--set", "model=pickup", "--set", "intervals=false", "--output", "next.csv"
        ).status
        == 0
    )
    assert pd.read_csv("next.csv")["date"][0] == "2024-02-05"
