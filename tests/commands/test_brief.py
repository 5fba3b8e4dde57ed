"""`forecast brief`, and the law of every report: a total is the sum of the figures shown beside it."""

import errno
import re
import zipfile
from pathlib import Path

import docx
import numpy as np
import openpyxl
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import forecast_cli as fc
from forecast_cli.core.text import speaking
from forecast_cli.report.contents import document_of
from forecast_cli.report.tables.table import Table
from forecast_cli.report.topics.briefing import briefing
from tests.running import forecast

QUICK = {"model": "seasonal_naive"}
NETWORK = {"series": "all", "total": True, "holidays": "CN"}


def gates(last, first="2024-01-01", names=("东门", "西门", "北门"), size=20_000, seed=0):
    days, rng = pd.date_range(first, last, name="日期"), np.random.default_rng(seed)
    shape = (1 + 0.4 * (days.day_of_week >= 5)) * (1 + np.arange(len(days)) / 3000)
    flows = (
        size * shape[:, None] * rng.lognormal(0, 0.08, (len(days), len(names))) / np.arange(1, len(names) + 1)
    )
    return pd.DataFrame(flows.round(), days, list(names))


def read_word(path):
    file = docx.Document(path)
    tables = [[[cell.text for cell in row.cells] for row in table.rows] for table in file.tables]
    return "\n".join(each.text for each in file.paragraphs), tables


def prose(result, language="en"):
    with speaking(language):
        blocks = briefing(result.results).blocks
    return " ".join(
        line
        for block in blocks
        for line in ([block] if isinstance(block, str) else getattr(block, "lines", ()))
    )


def is_amount(cell):
    return bool(re.fullmatch(r"(#,##)?0(\.0+)?", getattr(cell, "style", "")))


def values(cells):
    return np.array([getattr(cell, "value", np.nan) for cell in cells], float)


@pytest.fixture
def workbook(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    data = gates("2025-09-21")
    data.to_excel("客流.xlsx")
    return data


def test_a_workbook_alone_gives_a_chinese_week_by_gate(workbook):
    ended = forecast("brief", "客流.xlsx", "--set", "model=seasonal_naive")
    assert ended.status == 0, ended.err
    (path,) = Path().glob("*.docx")
    text, (parts, days) = read_word(path)
    total = workbook.sum(axis="columns")
    week, before, last_year = total[-7:].sum(), total[-14:-7].sum(), total["2024-09-09":"2024-09-10"].sum()
    last_year += total["2024-09-18":"2024-09-22"].sum()  # Mid-Autumn took 2024-09-16 and 17.
    assert f"上周（9月15日至21日），客流{week / 1e4:.2f}万人次" in text
    assert f"同比增长{week / last_year - 1:.1%}" in text
    assert f"{abs(week / before - 1):.1%}。日均{week / 7e4:.2f}万人次" in text
    assert f"客流{total['2025'].sum() / 1e4:.2f}万人次" in text
    assert parts[1][:3] == [
        "东门",
        f"{workbook['东门'][-7:].sum() / 1e4:.2f}",
        f"{workbook['东门'][-7:].sum() / week:.1%}",
    ]
    assert days[-2][:2] == ["9月28日（周日）", "调休上班日"]
    assert not re.search(r"[A-Za-z]|\d{4}-\d\d|序列|模型", text + str([parts, days]))
    assert len([name for name in zipfile.ZipFile(path).namelist() if name.endswith(".png")]) == 1

    periods = (
        pd.read_csv(next(Path("runs").glob("*/periods.csv"))).query("series == 'total'").set_index("period")
    )
    assert list(periods.loc["2025-W38", ["forecast", "days", "previous", "last_year_days"]]) == [
        week,
        7,
        before,
        7,
    ]

    path.write_text("edited")
    forecast("brief", "客流.xlsx", "--set", "model=seasonal_naive")
    assert (path.read_text(), len(list(Path().glob("*.docx")))) == ("edited", 2)


def test_the_workbook_and_the_page_say_what_word_says(tmp_path):
    result = fc.brief(QUICK | {"dataset": NETWORK}, gates("2025-09-21"), output=tmp_path / "a.docx")
    for suffix in (".xlsx", ".html"):
        fc.brief(QUICK | {"dataset": NETWORK}, gates("2025-09-21"), output=tmp_path / f"a{suffix}")
    said = [block for block in briefing(result.results).blocks if isinstance(block, str)]
    cells = {cell for row in openpyxl.load_workbook(tmp_path / "a.xlsx").active.values for cell in row}
    page, text = (tmp_path / "a.html").read_text(encoding="utf-8"), read_word(tmp_path / "a.docx")[0]
    assert len(said) > 3
    assert all(line in cells and line in text and line in page for line in said)


def test_an_input_or_an_open_file_is_never_lost(workbook, monkeypatch):
    before, quick = Path("客流.xlsx").read_bytes(), ["--set", "model=naive", "--set", "intervals=false"]
    assert forecast("brief", "客流.xlsx", "--output", "客流.xlsx", *quick).status == 2
    assert forecast("brief", "客流.xlsx", "--output", "a.pdf").status == 2
    assert Path("客流.xlsx").read_bytes() == before

    move = Path.replace

    def locked(draft, target):
        if target.name == "open.docx":
            raise OSError(errno.EACCES, "in use")
        return move(draft, target)

    Path("open.docx").write_text("old")
    monkeypatch.setattr(Path, "replace", locked)
    ended = forecast("brief", "客流.xlsx", "--output", "open.docx", *quick)
    (spare,) = Path().glob("open-*.docx")
    assert (ended.status, Path("open.docx").read_text(), spare.name in ended.err) == (1, "old", True)


def test_names_stay_text_in_word(tmp_path):
    names = ["<w:p/>&amp;", "=HYPERLINK(1)", "a\x0bb {x}"]
    config = QUICK | {"dataset": NETWORK, "title": "</w:t>{0}"}
    fc.brief(config, gates("2024-03-03", names=names), output=tmp_path / "a.docx")
    text, (parts, _days) = read_word(tmp_path / "a.docx")
    assert text.startswith("</w:t>{0}: weekly")
    assert [row[0] for row in parts[1:3]] == names[:2]
    assert not re.search(
        "fldChar|hyperlink", zipfile.ZipFile(tmp_path / "a.docx").read("word/document.xml").decode()
    )


def test_under_a_year_it_says_what_it_cannot_compare():
    said = prose(fc.brief(QUICK, gates("2025-06-15", "2025-03-10")["东门"]))
    assert "on last year" not in said and "on the week before" in said
    assert "there is no comparison" in said and "since the data begins" in said


@pytest.mark.parametrize(
    ("last", "period", "ended", "coming"),
    [
        ("2025-09-10", None, "2025-W36", ["2025-W37", "2025-W38"]),
        ("2025-09-21", "week", "2025-W38", ["2025-W39", "国庆节"]),
        ("2025-09-21", "holiday", "2025-W38", ["国庆节"]),
        ("2025-10-10", "holiday", "国庆节", ["2025-W42"]),
        ("2025-11-10", "国庆", "国庆节", ["2025-W47"]),
        ("2025-11-10", "春节", "2025-W45", ["春节"]),
        ("2025-09-10", "month", "2025-08", ["2025-09"]),
        ("2025-09-28", "month", "2025-08", ["2025-10"]),
        ("2025-09-10", "2025-07", "2025-07", ["2025-09"]),
        ("2025-11-30", "year", "2025 to date", ["2025", "2026"]),
    ],
)
def test_it_covers_the_period_that_has_ended_and_the_next(last, period, ended, coming):
    config = {"model": "naive", "intervals": False, "dataset": {"holidays": "CN"}}
    result = fc.brief(config, gates(last)["东门"], period=period)
    roles = result.tables["periods"].groupby("role")["period"].agg(list)
    assert (roles["ended"], roles["coming"]) == ([ended], coming)
    assert prose(result)


@pytest.mark.parametrize("offset", ["h", "W-THU", "MS", "ME", "QS", "YS"])
def test_data_of_any_frequency_has_a_briefing_whose_last_period_is_its_own(offset, tmp_path):
    count = {"h": 24 * 35, "W-THU": 120}.get(offset, 40)
    dates = pd.date_range("2024-01-01" if offset == "h" else "1984-01-01", periods=count, freq=offset)
    data = pd.Series(np.random.default_rng(0).integers(900, 1100, count), dates, name="visitors")
    result = fc.brief(QUICK, data, output=tmp_path / "a.docx")
    text, tables = read_word(tmp_path / "a.docx")
    assert f"visitors came to {data[-168 if offset == 'h' else -1 :].sum():,}" in text
    if offset == "h":
        by_day = result.forecasts.groupby(result.forecasts["date"].dt.day)["forecast"]
        peaks = result.forecasts["date"][by_day.idxmax()].dt.strftime("%H:%M")
        assert [row[-2] for row in tables[-1][1:-1]] == list(peaks)
    elif offset == "MS":
        with pytest.raises(fc.InputError, match="shorter than one period"):
            fc.brief(QUICK, data, period="week")


def test_a_record_a_doubt_and_an_estimate_are_said_only_where_they_touch_it():
    data = gates("2025-06-15")["东门"]
    assert not re.search("had more|unusual|estimates", prose(fc.brief(QUICK, data.drop("2024-03-05"))))
    data["2025-06-15"] *= 10
    said = prose(fc.brief(QUICK, data.drop("2025-06-10")))
    assert all(word in said for word in ("had more", "15 Jun are unusual", "estimates"))
    assert "`" not in said


def test_a_share_changes_in_points_and_its_bookings_have_its_unit(tmp_path):
    rooms = gates("2025-07-31", size=100)["东门"].clip(upper=187)
    rows = [
        (day - pd.Timedelta(days=lead), day, n - lead) for day, n in rooms.items() for lead in range(0, 40)
    ]
    table = pd.DataFrame(rows, columns=["as_of", "date", "booked"]).query("as_of <= '2025-06-30'")
    table.to_csv(tmp_path / "booked.csv", index=False)
    occupancy = (rooms[:"2025-06"] / 1.87).rename("occupancy %")
    result = fc.brief(
        QUICK | {"dataset": {"bookings": str(tmp_path / "booked.csv")}}, occupancy, period="month"
    )
    said, on_hand = (
        prose(result),
        table.query("as_of >= '2025-06-30' and date >= '2025-07-01'")["booked"].mean(),
    )
    gain = occupancy["2025-06"].mean() - occupancy["2024-06"].mean()
    assert f"up {gain:.1f} percentage points on last year" in said
    assert f"bookings stand at {on_hand / 1.87:.2f}%" in said
    assert f"a pickup of {7 / 1.87:.1f} percentage points" in said


def test_a_capacity_gives_the_load():
    result = fc.brief(QUICK | {"dataset": {"capacity": "4万"}}, gates("2025-06-15")["东门"])
    assert f"and {result.forecasts['forecast'].max() / 40_000:.0%} at the peak" in prose(result)


@settings(max_examples=8, deadline=None, derandomize=True)
@given(
    st.integers(0, 120),
    st.sampled_from([3.3, 40, 20_000]),
    st.sampled_from([2, 13]),
    st.sampled_from(["week", "month", "holiday", "year"]),
    st.sampled_from(["en", "zh"]),
)
def test_every_total_is_the_sum_of_its_days_and_of_its_parts(days, size, parts, period, language):
    last = pd.Timestamp("2025-08-20") + pd.Timedelta(days=days)
    data = gates(last, "2024-07-01", [f"G{number}" for number in range(parts)], 100 * size, days) / 100
    config = {"model": "last_year", "intervals": False, "dataset": NETWORK, "language": language}
    result = fc.brief(config, data.round(0 if size > 5 else 2), period=period)
    with speaking(language):
        blocks, report = briefing(result.results).blocks, document_of(result.results, "workbook")
    said, checked = " ".join(block for block in blocks if isinstance(block, str)).replace(",", ""), 0
    for table in (block for block in blocks if isinstance(block, Table)):
        ends = [row for row, _column in table.bold]
        for _heading, column in table.frame.items():
            if not all(is_amount(cell) for cell in column):
                continue
            for first, end in zip([-1, *ends], ends, strict=False):
                assert values(column[first + 1 : end]).sum() == pytest.approx(column[end].value, abs=1e-9)
                checked += 1
        # Its first total stands in a sentence too, with the very same digits.
        total = next(cell for cell in table.frame.iloc[ends[0]] if is_amount(cell))
        assert (
            total.replace(",", "") in said
            or f"{total.value * 1e4:.0f}" in said
            or f"{total.value / 1e4:.2f}万" in said
        )
    assert checked >= 2

    # The analyst's report of the same prediction.
    tables = {table.file: table.frame for table in report.blocks if isinstance(table, Table)}
    names, dates, figures = (tables["forecasts.csv"].iloc[:, at] for at in (0, 1, -2))
    shown = pd.DataFrame({"series": names, "date": [cell.value for cell in dates], "value": values(figures)})
    by_date = shown.pivot(index="date", columns="series", values="value")
    assert list(by_date.filter(like="G").sum(axis="columns")) == pytest.approx(
        list(by_date[names[0]]), abs=1e-9
    )
    rows = result.tables["periods"].query("so_far == 0 and days_to_come > 0").drop_duplicates("period")
    totals = tables["periods.csv"].set_index(list(tables["periods.csv"].columns[:2])).iloc[:, -1:0:-1]
    for row in rows.query("kind != 'holiday'").itertuples():
        for series in by_date:
            cells = values(totals.loc[series, row.period].drop(totals.filter(regex="peak|峰值").columns))
            assert np.isclose(cells, by_date[series][row.start : row.end].sum(), rtol=0, atol=1e-7).any()


def test_quarters_of_an_hour_keep_to_the_week_in_reach_and_a_short_history_is_told_once():
    times = pd.date_range("2024-03-04", "2024-03-19 23:45", freq="15min")
    data = pd.Series(np.random.default_rng(0).poisson(50, len(times)), times, name="n")
    result = fc.brief(QUICK | {"intervals": False}, data)
    assert list(result.tables["periods"].query("role == 'coming'")["period"]) == ["2024-W12"]
    assert prose(result).count(f"came to {data.sum():,}") == 1


def test_a_period_before_a_networks_data_is_refused(tmp_path):
    with pytest.raises(fc.InputError, match="2019"):
        fc.brief(QUICK | {"dataset": NETWORK}, gates("2024-03-03"), period="2019", output=tmp_path / "a.docx")


@pytest.mark.parametrize(
    ("given", "title"),
    [("西湖", "西湖周报"), ("客流日报", "客流周报"), ("客流周报", "客流周报"), ("第38周通报", "第38周通报")],
)
def test_a_title_names_its_kind_once(given, title):
    config = QUICK | {"title": given, "dataset": {"target": "东门"}}
    result = fc.brief(config, gates("2024-06-30"))
    with speaking("zh"):
        assert briefing(result.results).title == title


def test_a_week_that_met_a_holiday_last_year_gives_the_figure_that_it_is_compared_with():
    config, east = QUICK | {"dataset": {"target": "东门", "holidays": "CN"}}, gates("2025-09-21")["东门"]
    matching = east["2024-09-09":"2024-09-10"].sum() + east["2024-09-18":"2024-09-22"].sum()
    assert f"nearby weeks: {matching:,.0f}" in prose(fc.brief(config, east.to_frame()))
    assert "nearby weeks" not in prose(fc.brief(config, east[:"2025-08-03"].to_frame()))
