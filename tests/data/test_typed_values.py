import datetime

import numpy as np
import pandas as pd
import pytest

from forecast_cli.core.errors import InputError
from forecast_cli.data.read.records import parse_dates, read_records
from tests.data.rows import dated, days

DAILY = [
    "{d.year}年{d.month}月{d.day}日", "{d.year}/{d.month}/{d.day}", "{d:%Y%m%d}", "{d:%Y.%m.%d}", "{d:%d-%m-%Y}",
    "{d.month}/{d.day}/{d.year}", "{d:%d.%m.%y}", "{d:%y/%m/%d}", "{d:%d %b %Y}", '"{d:%B %d, %Y}"', "{d:%d-%b-%y}",
    "{d:%Y-%m-%d} 00:00:00", "{d:%Y-%m-%d}T00:00:00+08:00", "{d:%Y-%m-%d} 08:30", "{d:%Y-%m-%d}(周三)",
    "{d:%a %d %b %Y}", "{d:%m/%d/%Y} 12:00:00 AM", "２０２４－{d:%m－%d}", '="{d:%Y%m%d}"', "{serial}", "{epoch}000",
]  # fmt: skip
MONTHLY = [
    "{d.year}年{d.month}月", "{d:%Y%m}", "{d.year}.{d.month}", "{d:%Y.%m}", "{d:%b-%Y}", "{d:%b-%y}", "{d:%B %Y}",
    "{d.year}-{d.month}", "{d:%m/%Y}", "{d:%YM%m}", "{d:%d/%m/%Y}", "{d:%m/%d/%Y}", "{d:%Y %b}", "{d:%Y-%m}-15",
]  # fmt: skip


def spelt(dates, spelling):
    texts = [
        spelling.format(d=d, serial=(d - pd.Timestamp("1899-12-30")).days, epoch=int(d.timestamp()))
        for d in dates
    ]
    return [["when", "visitors"], *([text, 40_000 + 977 * (at % 5)] for at, text in enumerate(texts))]


@pytest.mark.parametrize("spelling", DAILY)
def test_a_day_is_read_however_it_is_spelt(write, read, spelling):
    dates = pd.date_range("2024-04-25", periods=20)
    assert list(read(write(spelt(dates, spelling))).target.index) == list(dates)


@pytest.mark.parametrize("spelling", MONTHLY)
def test_a_month_is_read_however_it_is_spelt(write, read, spelling):
    dates = pd.date_range("2011-01-01", periods=26, freq="MS")
    assert list(read(write(spelt(dates, spelling))).target.index) == list(dates)


@pytest.mark.parametrize(
    "spelling", ["{d.year}Q{d.quarter}", "Q{d.quarter} {d.year}", "{d.year}年第{d.quarter}季度"]
)
def test_quarters_are_read(write, read, spelling):
    dates = pd.date_range("2011-01-01", periods=9, freq="QS")
    dataset = read(write(spelt(dates, spelling)))
    assert (str(dataset.frequency), list(dataset.target.index)) == ("quarterly", list(dates))


@pytest.mark.parametrize("spelling", ["{d.year}.{d.month}", "{d:%Y.%m}"])
@pytest.mark.parametrize("order", [1, -1])
def test_october_survives_a_workbook_that_stores_it_as_a_number(write, read, spelling, order):
    dates = pd.date_range("2019-01-01", periods=22, freq="MS")
    rows = [[float(spelling.format(d=d)), at] for at, d in enumerate(dates)]
    target = read(write([["年月", "n"], *rows[::order]], "t.xlsx")).target
    assert target.to_dict() == dict(zip(dates, range(22), strict=True))


def test_days_and_months_that_could_be_either_ask_for_a_format(write, read, refusal):
    path = write([["date", "n"], *([f"01/{month:02}/2024", month] for month in range(1, 13))])
    assert "`date_format`" in refusal(path)
    assert str(read(path, date_format="%d/%m/%Y").frequency) == "monthly"
    assert str(read(path, date_format="%m/%d/%Y").frequency) == "daily"


def test_days_with_no_year_are_not_taken_for_months(write, refusal):
    dates = pd.date_range("2024-01-01", "2024-12-31")
    assert "no year" in refusal(write(spelt(dates, "{d:%b-%d}")))
    assert "found no column of dates" in refusal(write(spelt(dates, "{d.month}月{d.day}日")))


def test_local_midnights_written_in_utc_are_not_moved_to_the_day_before(write, refusal):
    assert "UTC" in refusal(
        write(spelt(pd.date_range("2024-01-01", periods=9), "{d:%Y-%m-%d}T16:00:00.000Z"))
    )


@pytest.mark.parametrize(
    ("cell", "value"),
    [
        ('"1,234"', 1234), ("1 234", 1234), ("1\u00a0234.5", 1234.5), ("12.5万", 125_000), ("1.1亿", 110_000_000),
        ("１２３４", 1234), ("<1", 0.5), ("1.5E+03", 1500), ("−7", -7), ("12.5%", 0.125), ("1.234", 1.234),
        ('"1,234,567.8"', 1_234_567.8),
    ],
)  # fmt: skip
def test_a_number_is_read_however_it_is_spelt(write, read, cell, value):
    assert read(write([["date", "n"], *dated([1, cell, 3])])).target.iloc[1] == value


def test_semicolons_go_with_decimal_commas(write, read):
    text = "date;n;k\n2024-01-01;1.234;12,5\n2024-01-02;950;1.000,25\n"
    dataset = read(write(text), target="n", search=[{}])
    assert (list(dataset.target), list(dataset.search["k"])) == ([1234, 950], [12.5, 1000.25])


def test_a_mark_that_nothing_explains_asks_for_the_decimal_key(write, read, refusal):
    path = write("date;n\n2024-01-01;1,234\n2024-01-02;2,500\n")
    assert "row 2, column n" in refusal(path) and "`decimal" in refusal(path)
    assert list(read(path, decimal=",").target) == [1.234, 2.5]


def test_one_slip_does_not_turn_thousands_into_fractions(write, refusal):
    cells = [f'"1,{200 + at}"' for at in range(20)] + ['"12,34"']
    assert "row 22, column n: '12,34'" in refusal(write([["date", "n"], *dated(cells)]))


def test_a_thousands_comma_without_quotes_is_not_read_as_two_numbers(write, refusal):
    assert "row 3 has more cells" in refusal(write([["date", "n"], *dated([950, "1,234", 800])]), target="n")


@pytest.mark.parametrize("cell", ["", "-", "--", "N/A", "#N/A", "—"])
def test_a_missing_value_stays_missing(write, read, cell):
    assert np.isnan(read(write([["date", "n"], *dated([1, cell, 3])])).target.iloc[1])


@pytest.mark.parametrize("cell", ["约500", "inf", "1_000", "#DIV/0!", "1e999", "12 34"])
def test_other_text_is_an_error_that_says_where(write, refusal, cell):
    message = refusal(write([["a title"], ["date", "游客"], *dated([1, 2, cell, 4])]))
    assert f"table.csv, row 5, column 游客: '{cell}'" in message


@pytest.mark.parametrize("at", [0, 20, 39])
@pytest.mark.parametrize("year", ["9024", "2042", "0224"])
def test_a_mistyped_year_names_its_row(write, refusal, at, year):
    rows = dated(range(40))
    rows[at][0] = year + rows[at][0][4:]
    assert f"row {at + 2}: {year}-" in refusal(write([["date", "n"], *rows]))


def test_a_year_that_is_one_off_names_its_row(write, refusal):
    rows = dated(range(366))
    rows[40][0] = "2025-02-10"
    assert "row 42: 2025-02-10" in refusal(write([["date", "n"], *rows]))


@pytest.mark.parametrize("at", [0, 5, 9])
def test_an_impossible_date_names_its_row(write, refusal, at):
    rows = dated(range(10))
    rows[at][0] = "2024-13-45"
    assert f"row {at + 2}: '2024-13-45' is not a date" in refusal(write([["date", "n"], *rows]))


def test_half_years_are_no_frequency(write, refusal):
    assert "182 days apart" in refusal(
        write([["date", "n"], *dated(range(7), freq="6MS", start="2021-01-01")])
    )


def test_hours_may_stand_in_their_own_column(write, read):
    rows = [[day, datetime.time(hour), hour] for day in ("2024-01-01", "2024-01-02") for hour in range(24)]
    dataset = read(write([["日期", "时间", "n"], *rows], "t.xlsx"))
    assert (str(dataset.frequency), list(dataset.target)) == ("hourly", [*range(24)] * 2)


def test_plain_records_keep_their_row_numbers(write):
    records = read_records(write("活动表\n\ndate,name,kind\n2024年5月1日,2019,event\n", encoding="gbk"))
    assert records.to_dict("index") == {4: {"date": "2024年5月1日", "name": "2019", "kind": "event"}}
    assert days(pd.Series(0, parse_dates(records["date"], "events.csv"))) == ["2024-05-01"]


@pytest.mark.parametrize("cell", ["soon", "01/02/2024", "9024-01-01", ""])
def test_a_doubtful_date_in_plain_records_names_its_row(cell):
    with pytest.raises(InputError, match=r"events\.csv, row 7"):
        parse_dates(pd.Series([cell], [7]), "events.csv")


@pytest.mark.parametrize(
    ("cell", "value"), [("1200人次", 1200), ("1.5万人", 15_000), ("￥12.5", 12.5), ("-$3", -3), ("8℃", 8)]
)
def test_a_count_or_a_price_may_carry_its_unit(write, read, cell, value):
    assert list(read(write([["date", "n"], *dated([cell] * 3)])).target) == [value] * 3


@pytest.mark.parametrize("swapped", [True, False])
@pytest.mark.parametrize("order", [1, -1])
def test_days_that_excel_swapped_with_their_months_are_put_back(write, read, swapped, order):
    dates = pd.date_range("2023-01-01", periods=365)
    cells = [
        f"{d:%d/%m/%Y}" if d.day > 12 else datetime.date(d.year, d.day, d.month) if swapped else d.date()
        for d in dates
    ]
    rows = list(zip(cells, range(365), strict=True))[::order]
    assert list(read(write([["date", "n"], *rows], "t.xlsx")).target) == list(range(365))


@pytest.mark.parametrize("damage", ["{d.year}-01-{d:%m}", "2024-{d:%m}-{d:%y}"])
def test_months_that_excel_took_for_days_are_refused(write, read, refusal, damage):
    path = write(spelt(pd.date_range("2011-01-01", periods=60, freq="MS"), damage))
    assert "row 2" in refusal(path) and "months that a spreadsheet took for days" in refusal(path)
    assert str(read(path, date_format="%Y-%m-%d").frequency) == "daily"


def test_a_lone_value_among_empty_rows_is_no_mistyped_year(write, read):
    rows = dated(["", 7, *[""] * 30, *range(20)], start="2000-01-01", freq="MS")
    assert read(write([["date", "n"], *rows])).target["2000-02-01"] == 7


def test_counts_that_could_be_dates_do_not_rival_a_headed_date_column(write, read):
    rows = [
        [f"{d:%Y%m}", 45_000 + 30 * at] for at, d in enumerate(pd.date_range("2018", periods=20, freq="MS"))
    ]
    assert read(write([["年月", "游客"], *rows])).target["2018-02-01"] == 45_030


def test_flags_beside_a_figure_are_no_part_of_it(write, read):
    cells = ["100 p", ":", "102 [r]", ": c", "104*", "[x]", "106(e)", "107 ep"]
    target = read(write([["date", "n"], *dated(cells)])).target
    assert list(target.fillna(0)) == [100, 0, 102, 0, 104, 0, 106, 107]


@pytest.mark.parametrize("word", ["闭馆", "周一闭园", "休館日", "Closed", "closed (storm)", "휴관"])
def test_a_word_for_closed_is_zero(write, read, word):
    path = write([["date", "n", "note"], *dated([word, word, 5, word], [word, word, "", word])])
    assert list(read(path).target) == [0, 0, 5, 0]


def test_a_partial_period_of_google_trends_is_dropped_and_its_flag_is_no_keyword(write, read):
    found = read(write([["date", "hotel", "isPartial"], *dated([70, 80, 12], [False, False, True])]))
    assert list(found.target) == [70, 80]
