"""The user's own calendar files, and scenarios."""

import pandas as pd
import pytest
from openpyxl import Workbook

from forecast_cli.core.errors import InputError
from forecast_cli.data.calendar.calendar import Calendar
from forecast_cli.data.calendar.own_days import read_own_days
from forecast_cli.data.load import load
from forecast_cli.data.spec import DatasetSpec
from tests.calendar.tables import columns, days_with


@pytest.fixture
def saved(tmp_path):
    def save(*lines):
        (tmp_path / "own.csv").write_text("\n".join(lines), encoding="utf-8")
        return tmp_path / "own.csv"

    return save


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        (
            "date,name,kind\n2024-03-08,Women,holiday\n2024-03-16,,workday\n"
            "2024-03-12,Storm,closed\n2024-03-13,Fair,Event\n",
            "utf-8",
        ),
        (
            "日期,名称,类型\n2024/3/8,Women,节假日\n2024/3/16,,工作日\n2024/3/12,Storm,关闭\n2024/3/13,Fair,活动\n",
            "gbk",
        ),
    ],
)
def test_a_users_file_adds_holidays_workdays_closures_and_events(tmp_path, text, encoding):
    (tmp_path / "own.csv").write_text(text, encoding=encoding)
    days = columns(["CN", tmp_path / "own.csv"], "2024-03-07", "2024-03-17")
    assert list(days.index[days["holiday"] == "Women"].day) == [8, 9, 10]
    assert days_with(days, "makeup_workday") == ["03-16"]
    assert (days_with(days, "closed"), days_with(days, "event")) == (["03-12"], ["03-13"])


@pytest.mark.parametrize(
    ("text", "told"),
    [
        ("date,name\n2024-03-08,x\n", "no column kind"),
        ("date,name,kind\n2024-03-08,x,party\n", "row 2: kind is 'party'"),
        ("date,name,kind\n2024-03-08,x,event\nsoon,x,event\n", "row 3"),
        ("date,name,kind\n2024-03-08,x,holiday\n2024-03-08,x,workday\n", "row 3: 2024-03-08 is both"),
        ("date,end,kind\n2024-03-01,2024-03-09,holiday\n2024-03-08,,workday\n", "row 3: 2024-03-08 is both"),
        ("date,kind\n,event\n2024-03-08,event\n", "row 2: the date is empty"),
        ("date,end,kind\n2024-03-08,2024-03-01,event\n", "row 2: it ends on 2024-03-01, before"),
        ("date,end,kind\n2024-03-08,,event\n2024-03-08,later,event\n", "row 3"),
        ("date,kind,repeats\n2024-03-08,event,monthly\n", "row 2: repeats is 'monthly'"),
        ("date,kind,gate\n2024-03-08,closed,North\n", "no column 'gate'. Call it `series`"),
        ("date,kind,serie\n2024-03-08,closed,North\n", "no column 'serie'. Did you mean 'series'"),
        ("date,kind,park\n2024-03-08,closed,North\n", "no column 'park'. Call it `series`"),
        ("date,start,kind\n2024-03-08,2024-03-08,event\n", "date, start mean the same"),
        ("date,kind,change\n2024-03-08,event,+30%\n", "row 2: .*predict --scenario"),
    ],
)
def test_a_wrong_calendar_file_names_the_place(tmp_path, text, told):
    (tmp_path / "own.csv").write_text(text)
    with pytest.raises(InputError, match=told):
        Calendar.from_sources([str(tmp_path / "own.csv")])


@pytest.mark.parametrize(
    "lines",
    [
        (
            "date,end,name,kind,note",
            "2024-07-13,2024-08-31,暑假,school,from the bureau",
            "2024-09-02,,,event,",
        ),
        ("开始日期,结束日期,类型,备注", "2024年7月13日,2024年8月31日,暑假,教育局", "2024年9月2日,,活动,"),
        ("Date,End,Name,Kind", "13/07/2024,31/08/2024,暑假,School", "02/09/2024,,,Event"),
    ],
)
def test_a_row_may_span_a_school_vacation(saved, lines):
    months = columns([saved(*lines)], "2024-06-01", "2024-09-01", "monthly")
    assert (list(months["school_break"]), list(months["event"])) == ([0, 19, 31, 0], [0, 0, 0, 1])
    day = columns([saved(*lines)], "2024-08-01", "2024-08-01")
    assert (day["school_name"].item(), day["day_off"].item()) == ("暑假", 0)


@pytest.mark.parametrize(
    ("first", "rules", "dates"),
    [
        ("2024-02-29", ("yearly", "每年"), "240229 250228 260228 270228 280229"),
        ("2024-04-20", ("weekday", "按星期"), "240420 250419 260418 270417 280415"),
        ("2024-03-30", ("weekday",), "240330 250329 260328 270327 280325"),
        ("2025-05-26", ("last weekday", "按最后一个星期"), "250526 260525 270531 280529"),
        ("2024-02-24", ("lunar", "农历"), "240224 250212 260303 270220 280209"),  # The Lantern Festival.
        ("2022-01-31", ("lunar",), "220131 230121 240209 250128 260216 270205 280125"),  # The new year's eve.
    ],
)
def test_an_event_returns_each_year_from_its_date(saved, first, rules, dates):
    for rule in rules:
        days = columns([saved("日期,类型,重复", f"{first},活动,{rule}")], "2020-01-01", "2028-12-31")
        assert days_with(days, "event", "%y%m%d") == dates.split()


def test_a_month_stands_for_all_its_days(saved):
    own = saved("date,end,kind", "2024-02,,closed", "2024-04,2024-05,closed")
    assert list(columns([own], "2024-01-01", "2024-06-01", "monthly")["closed"]) == [0, 29, 0, 30, 31, 0]


def test_a_span_returns_whole_and_a_single_date_overrules_it(saved):
    own = saved("date,end,kind,repeats", "2025-12-31,,workday,", "2023-12-30,2024-01-02,holiday,yearly")
    assert days_with(columns([own], "2025-12-29", "2026-01-03"), "public_holiday") == [
        "12-30",
        "01-01",
        "01-02",
    ]


def closed_days(tmp_path, own, **keys):
    days = pd.date_range("2024-03-01", periods=30)
    gates = [pd.DataFrame({"date": days, "gate": gate, "visitors": range(30)}) for gate in ("North", "South")]
    pd.concat(gates).to_csv(tmp_path / "gates.csv", index=False)
    data = load(DatasetSpec(path=tmp_path / "gates.csv", target="visitors", holidays=[str(own)], **keys))
    return {
        each.series: days_with(pd.DataFrame(each.as_of(29, 0).calendar, days), "closed")
        for each in data.datasets
    }


@pytest.mark.parametrize("heading", ["series", "序列", "gate"])
def test_a_row_for_one_series_closes_only_that_one(tmp_path, saved, heading):
    own = saved(f"date,kind,{heading}", "2024-03-05,closed,North", "2024-03-09,closed,")
    assert closed_days(tmp_path, own, series="gate") == {"North": ["03-05", "03-09"], "South": ["03-09"]}
    assert closed_days(tmp_path, own, where={"gate": "North"}) == {None: ["03-05", "03-09"]}


def test_a_row_may_use_a_series_former_name(tmp_path, saved):
    own = saved("date,kind,series", "2024-03-05,closed,North", "2024-03-09,closed,")
    assert closed_days(tmp_path, own, series="gate", rename={"North": "Main"})["Main"] == ["03-05", "03-09"]


def test_an_unknown_series_is_refused_with_the_nearest(tmp_path, saved):
    with pytest.raises(InputError, match=r"row 2: .*no series 'Suoth'. The nearest: 'South'"):
        closed_days(tmp_path, saved("date,kind,series", "2024-03-05,closed,Suoth"), series="gate")


@pytest.mark.parametrize(
    ("typed", "change"),
    [
        ("+30%", 0.3),
        ("30％", 0.3),
        ("-0.2", -0.2),
        ("+0.3", 0.3),
        ("−20 %", -0.2),
        ("+150%", 1.5),
        ("减少15%", -0.15),
    ],
)
def test_a_scenario_reads_a_change_as_a_fraction(saved, typed, change):
    (day,) = read_own_days(saved("日期,名称,变化", f"2024-03-05,演唱会,{typed}"), scenario=True)
    assert (day.kind, day.change) == ("event", pytest.approx(change))


@pytest.mark.parametrize(
    ("row", "told"),
    [
        *(
            (f"event,{number}", "could be a percentage, a factor")
            for number in ("30", "+30", "1.3", "0.9", "0.3", "1", "-20")
        ),
        ("event,-120%", "cannot fall by more than 100%"),
        ("event,double", r"write it as \+30%"),
        ("closed,-50%", "a closed day cannot have a change"),
    ],
)
def test_a_doubtful_change_is_refused(saved, row, told):
    with pytest.raises(InputError, match=f"row 2: .*{told}"):
        read_own_days(saved("date,kind,change", f"2024-03-05,{row}"), scenario=True)


def test_excels_percent_cells_are_read_as_they_are_shown(tmp_path):
    book, path = Workbook(), tmp_path / "plan.xlsx"
    for row in (["Plans"], [], ["date", "change"], ["2024-03-05", 0.3], ["2024-03-06", 1.5]):
        book.active.append(row)
    book.active["B4"].number_format = "0%"
    book.save(path)
    with pytest.raises(InputError, match=r"row 5: change is '1\.5'"):
        read_own_days(path, scenario=True)
    book.active["B5"].number_format = "0%"
    book.save(path)
    assert [day.change for day in read_own_days(path, scenario=True)] == [0.3, 1.5]


def test_a_calendar_takes_only_its_own_series_rows_from_a_scenario(saved):
    days = read_own_days(
        saved("date,kind,series", "2024-03-05,closed,North", "2024-03-06,closed,"), scenario=True
    )
    north, south = (Calendar(("CN",)).for_series(name).with_days(days) for name in ("North", "South"))
    assert ([day.date.day for day in south.own], len(north.own)) == ([6], 2)


@pytest.mark.parametrize(
    ("span", "hours"),
    [
        ("2024-03-29 14:00,2024-03-29 16:00", [14, 15]),
        ("2024/3/29 14:00,16:00", [14, 15]),
        ("2024-03-29 14:00,15:59", [14, 15]),
        ("2024-03-29 22:00,24:00", [22, 23]),
        ("2024-03-29 22:00,2024-03-30 01:00", [22, 23, 0]),
        ("2024-03-29 22:00,2024-03-29", [22, 23]),
        ("2024-03-29 00:00,2024-03-29 23:59", list(range(24))),
        ("2024-03-29 00:00:00,2024-03-29 00:00:00", list(range(24))),
    ],
)
def test_a_closure_may_take_some_hours(saved, span, hours):
    table = columns([saved("date,end,kind", f"{span},closed")], "2024-03-28", "2024-04-01", "hourly")
    assert list(table.index[table["closed"] > 0].hour) == hours


@pytest.mark.parametrize(
    ("row", "frequency", "cause"),
    [
        ("2024-03-29 14:00,16:00,closed", "daily", "the data is daily"),
        ("2024-03-29 14:30,16:00,closed", "hourly", "the data is hourly"),
        ("2024-03-29 14:00,,closed", "hourly", "under `end`"),
        ("2024-03-29 14:00,02:00,closed", "hourly", "not after it starts"),
        ("2024-03-29 14:00,18:00,holiday", "hourly", "Remove the times"),
    ],
)
def test_hours_that_cannot_be_kept_are_refused(saved, tmp_path, row, frequency, cause):
    pd.Series(5, pd.date_range("2024-03-01", periods=240, freq="h"), name="n").to_csv(tmp_path / "n.csv")
    with pytest.raises(InputError, match=cause):
        load(
            DatasetSpec(
                path=tmp_path / "n.csv", frequency=frequency, holidays=[str(saved("date,end,kind", row))]
            )
        )


def test_a_calendar_file_takes_the_keys_that_settle_any_file(tmp_path):
    pd.Series(5, pd.date_range("2024-03-01", periods=30), name="n").to_csv(tmp_path / "n.csv")
    own = tmp_path / "own.csv"

    def closures(**keys):
        (dataset,) = load(DatasetSpec(path=tmp_path / "n.csv", **keys)).datasets
        return [(f"{day.date:%m-%d}", day.name) for day in dataset.calendar.own]

    own.write_text("date,name,kind\n2024-03-05,颱風休園,closed\n", encoding="big5")
    with pytest.raises(InputError) as caught:
        closures(holidays=str(own))
    assert caught.value.keys == ["encoding"]
    assert closures(holidays=str(own), encoding="big5") == [("03-05", "颱風休園")]
    own.write_text("date,name,kind\n05/03/2024,颱風休園,closed\n", encoding="big5")
    entry = {"path": own, "encoding": "big5", "date_format": "%d/%m/%Y"}
    assert closures(holidays=["TW", entry]) == [("03-05", "颱風休園")]
