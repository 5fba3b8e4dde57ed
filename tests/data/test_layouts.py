import datetime
import json

import openpyxl
import pandas as pd
import pytest

from forecast_cli.core.errors import InputError
from forecast_cli.core.notices import fields_of
from forecast_cli.data.file_spec import FileOptions
from forecast_cli.data.load import load
from forecast_cli.data.read.sheets import read_table
from forecast_cli.data.spec import DatasetSpec
from tests.data.rows import dated, days


@pytest.fixture
def keywords(write, read):
    """The keywords that a search entry gives beside a target of three days."""
    main = write([["date", "n"], *dated([5, 6, 7])], "main.csv")
    return lambda path, **keys: read(main, search=[{"path": path, **keys}]).search.to_dict("list")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "gbk"])
@pytest.mark.parametrize("separator", [",", ";", "\t", "|"])
def test_encodings_and_separators_need_no_option(write, read, encoding, separator):
    text = "\r\n".join(separator.join(map(str, row)) for row in [["日期", "游客量"], *dated([1, 2, 3])])
    assert list(read(write(text, encoding=encoding), target="游客量").target) == [1, 2, 3]


def test_another_encoding_is_named_as_the_likely_cause(write, read, refusal):
    path = write([["日期", "遊客人數"], *dated([1, 2, 3])], encoding="big5")
    assert "`encoding`" in refusal(path, target="遊客人數")
    assert list(read(path, target="遊客人數", encoding="big5").target) == [1, 2, 3]


def test_titles_totals_and_notes_are_ignored_and_listed(write, read):
    rows = dated([1, 2, 3])
    table = [
        ["2024年1月"],
        [],
        ["日期", "n"],
        ["单位", "人"],
        *rows[:2],
        ["小计", 3],
        [],
        rows[2],
        ["合计", 6],
        ["来源：局"],
    ]
    path = write(table)
    assert read(path).target.to_dict() == dict(
        zip(pd.date_range("2024-01-01", periods=3), [1, 2, 3], strict=True)
    )
    _layout, ignored = read_table(path, FileOptions()).findings
    lines = fields_of(fields_of(ignored.message)["lines"])["names"]
    assert [line.split(":")[0] for line in lines] == [
        "row 1",
        "row 4",
        "row 7",
        "row 10",
        "row 11",
        "2 empty rows",
    ]
    assert ignored.left_out[["row", "column", "value"]].to_numpy().tolist() == [[7, "n", 3], [10, "n", 6]]


@pytest.mark.parametrize("blank", [[2], [4, 5]])
def test_values_without_a_date_are_never_dropped_silently(write, refusal, blank):
    rows = [["" if at in blank else date, n] for at, (date, n) in enumerate(dated(range(6)))]
    assert f"row {blank[0] + 2}: the row has values but no date" in refusal(write([["date", "n"], *rows]))


@pytest.mark.parametrize(
    ("date", "order"), [("2024-01-077", (0, 1, 2)), ("2024-01-077", (2, 0, 1)), ("", (0, 1, 2))]
)
def test_a_note_does_not_make_a_total_of_a_row_that_lacks_its_date(write, refusal, date, order):
    rows = [["date", "n", "note"], *dated(range(10, 16), ["sun"] * 6), [date, 15, "gate change"]]
    assert "row 8" in refusal(write([[row[at] for at in order] for row in rows]))


def test_a_repeated_header_names_the_columns_below_it(write, read):
    first, second = dated([1, 2], [8, 8]), dated([3, 4], [9, 9], start="2024-01-03")
    same = write([["date", "a", "b"], *first, ["date", "a", "b"], *second])
    assert list(read(same, target="a").target) == [1, 2, 3, 4]
    swapped = write([["date", "a", "b"], *first, ["date", "b", "a"], *second])
    assert list(read(swapped, target="a").target) == [1, 2, 9, 9]


def test_metadata_under_the_header_is_not_the_header(write, read):
    start = datetime.date(2020, 1, 1)
    top = [[None, "Visitors", "Visitors", "Total"], ["Unit", *["Number"] * 3], ["Frequency", *["Month"] * 3]]
    top += [["Series Start", start, start, start], ["No. Obs", 3, 3, 3], ["Series ID", "A1K", "A2X", "A3F"]]
    path = write([*top, *dated([None] * 3, [1, 2, 3], [7, 8, 9], freq="MS")], "t.xlsx")
    dataset = read(path, target="Visitors", search=[{}])
    assert (list(dataset.target), list(dataset.search)) == ([1, 2, 3], ["Total"])


@pytest.mark.parametrize("corners", [("日期", ""), ("", "日期")])
def test_a_header_of_two_rows_is_joined(write, read, corners):
    top = [[corners[0], "入境", "", "出境", ""], [corners[1], "人次", "收入", "人次", "收入"]]
    path = write([*top, *dated([1, 2], [3, 4], [5, 6], [7, 8])])
    assert list(read(path, target="出境 人次").target) == [5, 6]


def test_equal_headings_are_all_kept_under_distinct_names(write, read):
    path = write([["date", "n ", "k", "K", "k"], *dated([1, 2], [3, 4], [5, 6], [7, 8])])
    assert read(path, target="n", search=[{}]).search.to_dict("list") == {
        "k": [3, 4],
        "K": [5, 6],
        "k (2)": [7, 8],
    }


def test_a_heading_may_differ_from_the_config_in_case_and_spacing(write, read):
    path = write([["DATE", "ALL  VISITORS", "HOTEL"], *dated([1, 2], [3, 4])])
    dataset = read(path, date="date", target="all visitors", search=[{"columns": ["hotel"]}])
    assert (dataset.target.name, list(dataset.search)) == ("all visitors", ["hotel"])


def test_an_unknown_column_lists_the_nearest(write, refusal):
    path = write([["date", "收入", "游客量"], *dated([1, 2], [3, 4])])
    assert "Nearest: '游客量'" in refusal(path, target="游客")
    assert "Set `target` to one of: 收入, 游客量" in refusal(path)


@pytest.mark.parametrize("shorter", [0, 7])
def test_two_columns_of_dates_ask_which(write, read, refusal, shorter):
    others = dated(range(10 - shorter), start="2023-01-01") + [["", ""]] * shorter
    path = write(
        [["sold", "a", "used", "b"], *(x + y for x, y in zip(dated(range(10)), others, strict=True))]
    )
    assert "Set `date`" in refusal(path, target="b")
    assert days(read(path, target="a", date="sold").target)[0] == "2024-01-01"


def test_the_one_sheet_with_a_table_is_found_and_several_are_listed(write, read, refusal):
    table = [["指标名称", "n"], *dated([1, 2, 3], freq="ME"), [], ["数据来源：Wind"]]
    assert list(read(write({"notes": [["read me"]], "data": table}, "one.xlsx")).target) == [1, 2, 3]
    path = write({"铁路": table, "民航": table}, "two.xlsx")
    assert "Set `sheet` to one of: 铁路, 民航" in refusal(path)
    assert "It has: 铁路, 民航" in refusal(path, sheet="公路")
    assert read(path, sheet="民航").dates(4)[-1] == pd.Timestamp("2024-04-30")


def test_dates_may_run_across(write, read, refusal):
    rows = [
        ["数据库：月度"],
        ["指标", "2017年12月", "2017年11月", "2017年10月"],
        ["a", 3, 2, 1],
        ["b", 6, "x", 4],
        ["注：…"],
    ]
    assert list(read(write(rows), target="a").target) == [1, 2, 3]
    assert "row 4 (b), column C: 'x'" in refusal(write(rows), target="b")


@pytest.mark.parametrize("turned", [False, True])
def test_a_row_may_hold_a_year_of_months(write, read, turned):
    rows = [
        ["年份", *(f"{m}月" for m in range(1, 13)), "合计"],
        [2022, *range(12), 66],
        [2023, *range(12, 24), 210],
    ]
    target = read(write(list(zip(*rows, strict=True)) if turned else rows)).target
    assert (list(target), days(target)[13]) == ([*range(24)], "2023-02-01")


def test_year_and_month_may_stand_apart(write, read):
    target = read(
        write([["年", "月", "n"], [2022, 11, 1], ["", 12, 2], [2023, "1月", 3], ["", "合计", 6]])
    ).target
    assert (days(target), list(target)) == (["2022-11-01", "2022-12-01", "2023-01-01"], [1, 2, 3])


def test_a_row_may_hold_a_month_of_days(write, read):
    header = ["", "关键词", "结束时间", "起始时间", *(f"第{day}天" for day in range(1, 32))]
    rows = [
        [0, "小吃", "2011-01-31", "2011-01-01", *range(31)],
        [1, "小吃", "2011-02-28", "2011-02-01", *range(31, 59), 0, None, None],
    ]
    target = read(write([header, *rows], "t.xlsx"), target="小吃").target
    assert (list(target), days(target)[-1]) == ([*range(59)], "2011-02-28")


def test_a_merged_label_belongs_to_each_of_its_rows(write, read):
    path = write([["date", "gate", "n"], *dated(["east", None, None], [1, 2, 3])], "t.xlsx")
    book = openpyxl.load_workbook(path)
    book.active.merge_cells("B2:B4")
    book.save(path)
    assert list(read(path, where={"gate": "east"}).target) == [1, 2, 3]


@pytest.mark.parametrize(
    "document",
    [
        {"code": 0, "data": [{"date": "2024-01-02", "n": 2}, {"n": 1, "date": "2024-01-01"}]},
        {"date": ["2024-01-01", "2024-01-02"], "n": [1, 2]},
        {"date": {"0": "2024-01-01", "1": "2024-01-02"}, "n": {"0": 1, "1": 2}},
        {"columns": ["date", "n"], "data": [["2024-01-01", 1], ["2024-01-02", 2]]},
        {"2024-01-01": 1, "2024-01-02": 2},
        {"site": "Zoo", "tags": ["a"], "date": ["2024-01-01", "2024-01-02"], "n": [1, 2]},
        [{"page": 1}, [{"date": "2024-01-01", "n": 1}, {"date": "2024-01-02", "n": 2}]],
        {"result": [{"site": "Zoo", "days": {"2024-01-01": 1, "2024-01-02": 2}}]},
    ],
)
def test_json_tables_are_read(write, read, document):
    assert list(read(write(json.dumps(document), "t.json")).target) == [1, 2]


def test_a_long_export_gives_each_terminal_or_their_sum(write, keywords):
    rows = [
        ["西湖", kind, *row] for kind, n in (("pc", [1, 2, 3]), ("wise", [10, 20, 30])) for row in dated(n)
    ]
    path = write([["keyword", "type", "date", "index"], *rows], encoding="gbk")
    assert keywords(path) == {"西湖": [11, 22, 33]}
    assert keywords(path, terminals=["pc", "mobile"]) == {"西湖@pc": [1, 2, 3], "西湖@mobile": [10, 20, 30]}


def test_a_file_per_keyword_is_named_by_its_rows_or_else_by_the_file(write, keywords, tmp_path):
    values = dated(["3", "4", "5"], [1, 1, 1], [2, 3, 4])
    terminals = ["时间", "搜索pc+移动", "搜索pc", "搜索移动"]
    write([[None, "省份/市", *terminals], *(["天气", "全国", *row] for row in values)], "百度 [1]/a.xlsx")
    write([terminals, *values], "百度 [1]/地图.xlsx")
    (tmp_path / "百度 [1]/~$a.xlsx").write_bytes(b"a lock file")
    assert keywords(tmp_path / "百度 [1]/*.xlsx") == {"天气": [3, 4, 5], "地图": [3, 4, 5]}
    assert keywords(tmp_path / "百度 [1]", columns=["地图"], terminals="mobile") == {"地图@mobile": [2, 3, 4]}


def test_a_terminal_that_a_file_lacks_is_an_error(write, refusal):
    path = write([["date", "n", "k"], *dated([1, 2], [3, 4])])
    assert "no pc series for k" in refusal(path, target="n", search=[{"terminals": "pc"}])


def test_a_saved_index_is_no_keyword(write, keywords):
    rows = [[at, *row] for at, row in enumerate(dated([9, 4, 7], [2, "<1", 1]))]
    assert keywords(write([["", "date", "a", "b"], *rows])) == {"a": [9, 4, 7], "b": [2, 0.5, 1]}


def test_a_keyword_exported_in_pieces_is_joined_unless_they_disagree(write, keywords, tmp_path):
    write([["date", "k"], *dated([1, 2])], "parts/a.csv")
    write([["date", "k"], *dated([2, 3], start="2024-01-02")], "parts/b.csv")
    assert keywords(tmp_path / "parts") == {"k": [1, 2, 3]}
    write([["date", "k"], *dated([9, 3], start="2024-01-02")], "parts/b.csv")
    with pytest.raises(InputError, match="differ on 1 date, from 2024-01-02"):
        keywords(tmp_path / "parts")


def test_a_range_counts_columns_as_a_spreadsheet_does(write, read, refusal):
    path = write([["date", "n", "a", "b", "c"], *dated(*[[1, 2]] * 4)])
    assert list(read(path, target="n", search=[{"columns": "D:E"}]).search) == ["b", "c"]
    assert "runs past E" in refusal(path, target="n", search=[{"columns": "D:F"}])


def test_a_repeated_date_is_dropped_only_if_the_whole_row_is(write, read, refusal):
    rows = dated([1, 2, 3])
    assert list(read(write([["date", "n"], *rows, rows[1]])).target) == [1, 2, 3]
    message = refusal(write([["date", "n"], *rows, ["2024-01-02", 5]]))
    assert "2024-01-02" in message and "`aggregate`" in message and "row 3 and row 5" in message


def test_rows_are_filtered_and_summed_without_their_total_or_their_repeats(write, read, refusal):
    gates = (("east", "in", 5), ("west", "in", 5), ("合计", "in", 10), ("east", "out", 70))
    rows = [[date, *gate] for date in ("2024-01-01", "2024-01-02") for gate in gates]
    path = write([["date", "gate", "way", "n"], *rows, rows[0]])
    assert list(read(path, where={"way": "in"}, aggregate="sum").target) == [10, 10]
    assert list(read(path, where={"gate": "合计"}).target) == [10, 10]
    assert "gate ('east', 'west', '合计') and way ('in', 'out')" in refusal(path)
    assert "Nearest: 'in'" in refusal(path, where={"way": "inn"})


def test_equal_sales_on_one_day_are_all_counted(write, read):
    rows = [["2024-01-01", 2], ["2024-01-01", 2], ["2024-01-01", 1], ["2024-01-02", 4]]
    assert list(read(write([["date", "n"], *rows]), aggregate="sum").target) == [5, 4]


def test_a_sum_that_lacks_a_part_is_missing(write, read):
    rows = [*dated(["a"] * 3, [1, "-", 1]), *dated(["b"] * 3, [2, 2, 2])]
    assert list(read(write([["date", "gate", "n"], *rows]), aggregate="sum").target.isna()) == [
        False,
        True,
        False,
    ]


@pytest.mark.parametrize(
    ("freq", "spelling", "period", "total"),
    [("D", "%Y-%m-%d", "M", "{0.year}年{0.month}月"), ("MS", "%Y年%m月", "Q", "{0.year}年第{0.quarter}季度")],
)
@pytest.mark.parametrize("aggregate", [None, "sum"])
def test_a_total_that_is_dated_by_its_month_or_quarter_is_no_value(
    write, read, freq, spelling, period, total, aggregate
):
    dates = pd.date_range("2019-12-10", periods=40, freq=freq)
    rows = [["日期", "游客"]]
    for whole, parts in dates.groupby(dates.to_period(period)).items():
        rows += [*([part.strftime(spelling), 1] for part in parts), [total.format(whole), 999]]
    assert read(write(rows), aggregate=aggregate).target.to_dict() == dict.fromkeys(dates, 1)


def test_months_in_two_spellings_are_all_kept(write, read):
    rows = [["date", "n"], ["2024-01", 1], ["2024-02-01", 2], ["2024-03-01", 3], ["2024年4月", 4]]
    assert list(read(write(rows)).target) == [1, 2, 3, 4]


def test_full_width_commas_separate_cells(write, read):
    assert list(read(write("日期，游客\n2024-01-01，5\n2024-01-02，6\n")).target) == [5, 6]


@pytest.mark.parametrize("orient", ["split", "table", "index", "columns"])
def test_json_from_pandas_keeps_the_dates_of_its_index(write, read, orient):
    frame = pd.DataFrame({"n": [5, 9, 6]}, pd.date_range("2024-01-01", periods=3))
    path = write(frame.to_json(orient=orient, date_format="iso"), "t.json")
    assert read(path).target.to_dict() == frame["n"].to_dict()


def test_a_column_that_is_left_out_for_its_text_is_named(write):
    rows = dated(range(9), [f"{at} km" for at in range(9)], ["晴", "雨", "阴"] * 3)
    (note,) = load(DatasetSpec(path=write([["date", "n", "queue", "天气"], *rows]))).notes
    assert "queue" in note and "天气" not in note


def test_a_column_named_index_may_hold_decimal_commas(write, read):
    path = write("date;n;index\n2024-01-01;5;1,5\n2024-01-02;6;2,5\n")
    assert list(read(path, target="n", search=[{}]).search["index"]) == [1.5, 2.5]
