import os
import re
import subprocess
import sys
from pathlib import Path

import holidays
import numpy as np
import pandas as pd
import pytest

from forecast_cli.cli.app import main
from forecast_cli.config.load import default_config, load_config
from forecast_cli.core import bundled
from forecast_cli.data.load import load
from forecast_cli.proposal.dataset import propose
from tests.data.rows import dated
from tests.running import forecast as ended

VISITS = [100 + at % 7 for at in range(100)]
NAIVE = ("--set", "model=naive")


@pytest.fixture
def forecast(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)

    def forecast(*arguments, status=0):
        with pytest.raises(SystemExit) as stop:
            main([str(argument) for argument in arguments])
        printed = capsys.readouterr()
        assert stop.value.code == status, printed.err
        return printed.err if status else printed.out

    return forecast


def written(path="forecast.yaml"):
    config = load_config(Path(path), ["model=naive"])
    return config, load(config.dataset)


def test_init_never_picks_the_column_that_selects_the_rows(forecast, write):
    write([["date", "site", "n"], *dated([7] * 100, VISITS), *dated([9] * 100, VISITS)], "t.csv")
    forecast("init", "t.csv", "--where", "site=9")
    assert list(written()[1].datasets[0].target) == VISITS


def test_init_does_not_add_up_rates(forecast, write):
    write([["date", "inn occupancy", "hotel occupancy"], *dated([60, 70] * 50, [50, 40] * 50)], "t.csv")
    forecast("init", "t.csv", "--series", "all")
    config, data = written()
    assert not config.dataset.total and len(data.datasets) == 2


def test_init_finds_the_target_the_keywords_and_their_shared_span(forecast, write):
    write(
        [["日期", "旅游收入", "游客量同比", "游客量"], *dated(VISITS, VISITS, VISITS)], "数据 [新]/游客.xlsx"
    )
    for word in ("西湖", "灵隐寺"):
        rows = [[word, *row] for row in dated(range(70), range(70), range(70))]
        write(
            [["关键字", "时间", "搜索pc+移动", "搜索pc", "搜索移动"], *rows], f"数据 [新]/baidu/{word}.xlsx"
        )
    said = forecast("init", "数据 [新]/baidu/*.xlsx", "数据 [新]/游客.xlsx", "--output", "work/park.yaml")
    config, data = written("work/park.yaml")
    dataset = data.datasets[0]
    assert (dataset.target.name, sorted(dataset.search), len(dataset)) == ("游客量", ["灵隐寺", "西湖"], 70)
    assert (config.dataset.holidays, config.dataset.start, config.split.test) == (["CN"], None, 14)
    assert "2024-03-10" in said and config.dataset.ends_with_keywords and "预测对象：游客量" in said
    text = Path("work/park.yaml").read_text(encoding="utf-8")
    assert "model: auto" in text and "../数据 [新]/baidu/*.xlsx" in text


@pytest.mark.parametrize("name", ["on", "2019", "a: b #c", "[red]", "=cmd()", "null", "'"])
def test_init_writes_any_column_name_so_that_it_reads_back(forecast, write, name):
    forecast("init", write([["date", "other", name], *dated(VISITS, VISITS)]), "--target", name)
    config, data = written()
    assert (data.datasets[0].target.name, config.dataset.holidays) == (name, [])


def test_init_leaves_out_a_column_that_would_shorten_the_target(forecast, write):
    rows = dated(VISITS, VISITS, [""] * 60 + VISITS[60:])
    assert "Not used: search:new" in forecast(
        "init", write([["date", "riders", "search:old", "search:new"], *rows])
    )
    assert list(written()[1].datasets[0].search) == ["search:old"]


def test_init_does_not_guess_how_rows_combine(forecast, write):
    rows = [row for gate in "ab" for way in ("in", "out") for row in dated([gate] * 100, [way] * 100, VISITS)]
    path = write([["date", "gate", "way", "n"], *rows])
    message = forecast("init", path, status=2)
    assert "--where" in message and "--aggregate" in message and not Path("forecast.yaml").exists()
    forecast("init", path, "--where", "way=in", "--aggregate", "sum")
    assert written()[1].datasets[0].target.iloc[0] == 200


def test_init_takes_the_key_that_an_error_asks_for(forecast, write):
    path = write([["date", "n"], *([f"01/{month:02}/2024", month] for month in range(1, 13))])
    assert "--set date_format=" in forecast("init", path, status=2)
    forecast("init", path, "--set", "date_format=%d/%m/%Y")
    assert "monthly, 12 months" in forecast("check", *NAIVE)


def test_init_never_overwrites(forecast, write):
    mine = write("mine", "forecast.yaml")
    assert "already exists" in forecast("init", write([["date", "n"], *dated(VISITS)]), status=2)
    theirs = write("my own data", "data/hefei/ridership.csv")
    assert "already exists" in forecast("init", "--example", "hefei_emd_nar", status=2)
    assert (mine.read_bytes(), theirs.read_bytes()) == (b"mine", b"my own data")
    assert not Path("hefei_emd_nar.yaml").exists()


@pytest.mark.parametrize("name", ["hangzhou_lstm", "chongqing_eemd_bes_elm"])
def test_an_example_is_copied_with_all_its_data_and_stays_marked_as_simulated(forecast, tmp_path, name):
    forecast("init", "--example", name)
    config = load_config(default_config())
    data, original = load(config.dataset), load(load_config(bundled.root() / f"configs/{name}.yaml").dataset)
    assert data.simulated and data.hashes == original.hashes
    paths = [config.dataset.path, *(stage.path for stage in config.keywords if hasattr(stage, "path"))]
    assert all(path.is_file() and path.is_relative_to(tmp_path) for path in paths)


def test_check_shows_what_was_read_and_exports_it(forecast, write):
    rows = dated([*VISITS[:50], 0, 0, 0, 0, *VISITS[54:]], ["1.5万"] * 100)
    del rows[10:20]
    path = write([["a title"], ["day", "[red]n", "=cmd()"], *rows, ["合计", 1, 2]])
    dataset = "dataset: {path: table.csv, target: '[red]n', search: [{columns: all}]}"
    write(dataset + "\nsplit: {test: 14, horizon: 7}", "forecast.yaml")
    said = forecast("check", "--export", "read.csv", *NAIVE)
    for text in (
        "Target: [red]n",
        "2024-01-11 to 2024-01-20 (10 days)",
        "row 93: '合计'",
        "90.0%",
        "Origins: 2",
    ):
        assert text in said
    assert "Runs of zeros: 2024-02-20 to 2024-02-23" in said and "simulated" not in said
    exported = pd.read_csv("read.csv", encoding="utf-8-sig")
    assert list(exported) == ["date", "[red]n", "'=cmd()"]
    assert (len(exported), list(exported.iloc[0])) == (100, ["2024-01-01", 100, 15000])
    before = path.read_bytes()
    assert "would be lost" in forecast("check", "--export", path, *NAIVE, status=2)
    assert path.read_bytes() == before


def test_check_exports_many_series(forecast, write):
    rows = [*dated(["a"] * 100, VISITS), *dated(["b"] * 100, VISITS), *dated(["c"] * 2, ["x", 1])]
    forecast("init", write([["date", "park", "n"], *rows]), "--series", "park")
    assert "Not usable: c" in forecast("check", "--export", "read.csv", *NAIVE)
    assert pd.read_csv("read.csv").groupby("series")["n"].sum().to_dict() == {
        "a": sum(VISITS),
        "b": sum(VISITS),
    }


def test_a_gbk_console_shows_what_it_can(forecast, write):
    forecast("init", write([["日期", "游客량"], *dated(VISITS)], "我的 数据/客流.csv"))
    command = [sys.executable, "-m", "forecast_cli", "check", *NAIVE]
    done = subprocess.run(
        command, capture_output=True, env=os.environ | {"PYTHONIOENCODING": "gbk"}, check=True
    )
    assert "Target: 游客?" in done.stdout.decode("gbk")


def test_init_sets_chinas_holidays_for_baidu_exports_and_else_says_that_it_set_none(forecast, write):
    visits = write([["date", "n"], *dated(VISITS)])
    rows = [["disney", kind, *row] for kind in ("all", "pc", "wise") for row in dated(VISITS)]
    baidu = write([["keyword", "type", "date", "index"], *rows], "index.csv")
    assert "Holidays: CN" in forecast("init", visits, baidu, "--output", "a.yaml")
    assert "Holidays: none" in forecast("init", visits, "--output", "b.yaml")
    forecast("init", visits, baidu, "--set", "holidays=MY-KUL", "--output", "c.yaml")
    assert [written(f"{name}.yaml")[0].dataset.holidays for name in "abc"] == [["CN"], [], ["MY-KUL"]]


def test_init_finds_the_span_that_many_series_share_with_their_keywords(forecast, write):
    rows = [*dated(["a"] * 100, VISITS), *dated(["b"] * 100, VISITS), *dated(["new"] * 6, VISITS[:6])]
    searches = write([["date", "西湖"], *dated(VISITS[:70])], "searches.csv")
    said = forecast("init", write([["date", "park", "n"], *rows]), searches, "--series", "park")
    config, data = written()
    assert "up to 2024-03-10" in said
    assert ([len(dataset) for dataset in data.datasets], config.split.test) == ([70, 70, 6], 14)
    assert "new ended on" in forecast("check", *NAIVE)


def test_init_does_not_offer_the_main_files_options_for_a_fault_in_a_search_file(forecast, write):
    rows = [["西湖", region, *row] for region in ("全国", "浙江") for row in dated(VISITS)]
    baidu = write([["关键词", "地区", "日期", "指数"], *rows], "baidu.csv")
    message = forecast("init", write([["date", "n"], *dated(VISITS)]), baidu, status=2)
    assert "{path: baidu.csv" in message and "--where" not in message


@pytest.mark.parametrize(("weeks", "test"), [(100, 20), (58, 6), (50, 10)])
def test_init_leaves_a_season_to_train_on_or_says_that_it_cannot(forecast, write, weeks, test):
    said = forecast("init", write([["week", "n"], *dated(VISITS[:weeks], freq="W-MON")]))
    assert (written()[0].split.test, "needs 52 weeks" in said) == (test, weeks == 50)


def test_init_points_to_known_for_a_column_that_it_does_not_use(forecast, write):
    write([["date", "visitors", "promotion"], *dated(VISITS[:97] + [""] * 3, [at % 2 for at in range(100)])])
    assert "promotion. Name a column under `known`" in forecast("init", "table.csv")
    assert written()[0].dataset.search == []


@pytest.mark.parametrize(
    ("low", "is_told"), [(range(25, 40), True), (range(25, 27), False), (range(25, 60), False)]
)
def test_init_offers_to_exclude_a_long_collapse_that_has_ended(forecast, write, low, is_told):
    values = [(100 + 40 * (at % 12)) * (0.1 if at in low else 1) for at in range(60)]
    write([["date", "visitors"], *dated(values, start="2018-01-01", freq="MS")])
    said = " ".join(forecast("init", "table.csv").split())
    assert ("`exclude" in said) == ("[[2020-02, 2021-04]]" in said) == is_told


def test_init_says_where_the_key_that_an_error_names_belongs(forecast, write):
    visits = write([["date", "visitors"], *dated(VISITS)], "visits.csv")
    searches = write([["date", "lake"], ["01/02/2024", 1], ["03/09/2024", 2], ["05/04/2024", 2]], "lake.csv")
    assert "search: [{path: lake.csv, KEY: VALUE}]" in forecast("init", visits, searches, status=2)

    rows = [[date, park, count + more] for date, count in dated(VISITS) for park in "ab" for more in (0, 1)]
    parks = write([["date", "park", "visitors"], *rows], "parks.csv")
    assert "Give init --aggregate" in forecast("init", parks, "--series", "park", status=2)


@pytest.mark.parametrize("heading", ["year", "Fiscal Year", "jahr"])
def test_init_never_picks_a_column_that_follows_from_the_date(forecast, write, heading):
    rows = [[date[:4], date, n] for date, n in dated(VISITS[:36], start="2021-01", freq="MS")]
    forecast("init", write([[heading, "date", "value"], *rows]))
    (dataset,) = written()[1].datasets
    assert (dataset.target.name, list(dataset.search)) == ("value", [])


def test_a_column_that_is_not_asked_for_never_blocks_init(forecast, write):
    path = write([["date", "search a", "south", "search b"], *dated([*VISITS[1:], "?"], VISITS, VISITS)])
    assert "Not used: search a" in forecast("init", path, "--target", "south")
    assert list(written()[1].datasets[0].search) == ["search b"]


def test_init_sets_cumulative_for_totals_of_the_year_to_date(forecast, write):
    totals = [sum(VISITS[at - at % 12 : at + 1]) for at in range(36)]
    forecast("init", write([["date", "n"], *dated(totals, start="2021-01", freq="MS")]))
    assert list(written()[1].datasets[0].target) == VISITS[:36]


def test_init_offers_series_for_numbered_stations_and_count_for_taps(forecast, write):
    path = write([["date", "station", "n"], *dated([101] * 100, VISITS), *dated([103] * 100, VISITS[::-1])])
    assert "--series" in forecast("init", path, status=2)
    forecast("init", path, "--series", "station")
    assert written()[0].dataset.target == "n"
    taps = write([["time", "gate"], *dated(["a"] * 480, freq="h")], "taps.csv")
    assert "Give init --aggregate" in forecast("init", taps, "--output", "taps.yaml", status=2)
    forecast("init", taps, "--aggregate", "count", "--set", "frequency=daily", "--output", "taps.yaml")
    assert list(written("taps.yaml")[1].datasets[0].target) == [24] * 20


def test_init_finds_both_calendars_of_a_border_and_the_port_that_changed_its_name(forecast, public_data):
    path = public_data / "hongkong_daily/statistics_on_daily_passenger_traffic.csv"
    options = ("--where", "Arrival / Departure=Arrival", "--aggregate", "sum", "--series", "Control Point")
    said = ended("init", path, "--target", "Total", *options).err
    assert written()[0].dataset.holidays == ["HK", "CN"]
    assert "`rename: {Macau Ferry Terminal: Macao Ferry Terminal}`" in said


@pytest.mark.parametrize("name", ["total", "Region"])
def test_init_adds_a_total_of_which_the_files_own_is_no_part(forecast, write, name):
    a, b = VISITS, [200 + at % 5 for at in range(100)]
    forecast(
        "init",
        write([["date", name, "a", "b"], *dated(list(map(sum, zip(a, b, strict=True))), a, b)]),
        "--series",
        "all",
    )
    config, data = written()
    assert config.dataset.total and [dataset.series for dataset in data.datasets] == ["a", "b"]
    assert f"sums of other series: {name}" in forecast("check", *NAIVE)


def with_peaks(write, days):
    dates = pd.date_range("2019", "2023-12-31")
    values = np.random.default_rng(0).normal(1000, 40, len(dates))
    values *= np.where(dates.isin(pd.DatetimeIndex(list(days))), 3, 1)
    return write([["date", "n"], *dated(values.round(), start="2019")])


@pytest.mark.parametrize(("years", "places"), [([2023], []), ([2021, 2022], ["US"])])
def test_init_chooses_the_place_on_the_rows_before_the_test(forecast, write, years, places):
    forecast("init", with_peaks(write, [day for day in holidays.US(years=years) if day.month > 1]))
    config, _data = written()
    assert (config.split.test, config.dataset.holidays) == (364, places)


def test_init_neither_chooses_nor_advises_a_place_where_only_shared_holidays_stand_out(write):
    shared = holidays.DE(years=range(2019, 2024)).keys() & holidays.PL(years=range(2019, 2024)).keys()
    proposal = propose([with_peaks(write, shared)], {})
    assert "holidays" not in proposal.config["dataset"]
    assert not re.search(r"\b[A-Z]{2}\b", " ".join([*proposal.reasons, *proposal.data.warnings]))


@pytest.mark.parametrize("where", [("--where", "Control Point=Lo Wu"), ("--aggregate", "sum")])
def test_init_takes_no_strangers_calendar_for_a_border(forecast, public_data, where):
    path = public_data / "hongkong_daily/statistics_on_daily_passenger_traffic.csv"
    forecast("init", path, "--target", "Other Visitors", "--where", "Arrival / Departure=Arrival", *where)
    assert set(written()[0].dataset.holidays) <= {"HK", "CN"}


def test_init_takes_a_layout_and_check_prints_it(forecast, write):
    write([["Kk", 2022, 2023], *([month, 100 + month, 120 + month] for month in range(1, 13))], "t.csv")
    layout = '{cells: "B2:C13", headings: {A: month, 1: year}}'
    forecast("init", "t.csv", "--set", f"layout={layout}")
    assert written()[1].datasets[0].target["2023-02-01"] == 122
    assert f"Layout of t.csv: {layout}" in forecast("check", *NAIVE)


@pytest.mark.parametrize("headings", [("rain_mm", "Temperature"), ("降水量", "最高气温")])
def test_init_takes_undated_weather_for_forecasts_and_not_for_keywords(forecast, write, headings):
    noise = np.random.default_rng(0).integers(0, 30, (3, 100))
    weather = write([["date", *headings], *dated(*noise[:2])], "a.csv")
    searches = write([["date", "西湖天气"], *dated(noise[2])], "b.csv")
    visits = write([["date", "visitors", "rain", "temp"], *dated(VISITS, *noise[1:])], "c.csv")
    forecast("init", weather, visits, searches)
    dataset = load_config(Path("forecast.yaml")).dataset
    assert (dataset.path.name, dataset.forecasts.path.name) == ("c.csv", "a.csv")
    assert [entry.path.name for entry in dataset.search] == ["b.csv"]
