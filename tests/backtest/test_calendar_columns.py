"""Expected dates are those of the governments' published schedules."""

import pandas as pd
import pytest

from forecast_cli.core.errors import InputError
from forecast_cli.core.periods import Frequency
from forecast_cli.data.calendar.calendar import Calendar
from tests.samples import OFFSETS


def columns(sources, first, last, frequency="daily"):
    dates = pd.date_range(first, last, freq=OFFSETS[frequency])
    calendar = Calendar.from_sources([str(source) for source in sources])
    return pd.DataFrame(calendar.columns(dates, Frequency.named(frequency)), dates)


def days_with(table, column):
    return list(table.index[table[column] > 0].strftime("%m-%d"))


def test_chinas_make_up_workdays_of_2024():
    year = columns(["CN"], "2024-01-01", "2024-12-31")
    made_up = ["02-04", "02-18", "04-07", "04-28", "05-11", "09-14", "09-29", "10-12"]
    assert days_with(year, "makeup_workday") == made_up
    assert not year.loc[year["makeup_workday"] > 0, "day_off"].any()
    assert list(year.loc[year["break_day"] == 1, "break_length"]) == [8, 3, 5, 3, 3, 7]


def test_a_break_takes_in_its_weekend_and_knows_the_days_around_it():
    days = columns(["CN"], "2024-09-29", "2024-10-09")
    assert list(days["break_day"]) == [0, 0, 1, 2, 3, 4, 5, 6, 7, 0, 0]
    assert list(days["holiday"]) == ["", "", *["国庆节"] * 7, "", ""]
    assert list(days["days_to_break"][:3]) == [2, 1, 0]
    assert list(days["days_since_break"][-3:]) == [0, 1, 2]
    assert days["next_length"].iloc[0] == days["last_length"].iloc[-1] == 7


def test_an_ordinary_weekend_is_off_but_no_break():
    days = columns(["CN"], "2024-03-08", "2024-03-11")
    assert list(days["day_off"]) == [0, 1, 1, 0]
    assert not days["holiday_break"].any()


def test_a_region_has_its_own_holidays_and_weekend():
    assert days_with(columns(["MY-KUL"], "2024-02-01", "2024-02-02"), "public_holiday") == ["02-01"]
    assert days_with(columns(["MY-PNG"], "2024-02-01", "2024-02-02"), "public_holiday") == []
    assert days_with(columns(["SA"], "2024-01-08", "2024-01-14"), "day_off") == ["01-12", "01-13"]


@pytest.mark.parametrize("code", ["HK", "HKG"])
def test_hong_kong_has_a_four_day_easter(code):
    easter = columns([code], "2024-03-27", "2024-04-02")
    assert days_with(easter, "holiday_break") == ["03-29", "03-30", "03-31", "04-01"]


def test_a_second_place_adds_its_breaks_but_not_its_days_off():
    days = columns(["CN", "US"], "2024-07-03", "2024-07-05")
    assert list(days["holiday_break@US"]) == [0, 1, 0]
    assert not days["day_off"].any()
    assert days["holiday"].iloc[1] == "Independence Day"


def test_the_lunar_new_year_is_found_in_every_year():
    days = columns(["CN"], "2007-01-01", "2026-12-31")
    assert list(days.index[days["lunar_offset"] == 0].strftime("%y%m%d")) == [
        *("070218", "080207", "090126", "100214", "110203", "120123", "130210", "140131", "150219", "160208"),
        *("170128", "180216", "190205", "200125", "210212", "220201", "230122", "240210", "250129", "260217"),
    ]
    assert "lunar_offset" not in columns(["US"], "2024-01-01", "2024-01-02")


def test_months_count_the_lunar_new_year_where_it_falls():
    months = columns(["CN"], "2017-01-01", "2018-12-01", "monthly")
    chosen = months.loc[["2017-01-01", "2017-02-01", "2018-01-01", "2018-02-01"]]
    assert list(chosen["lunar_festival"]) == [4, 3, 0, 7]
    assert list(chosen["lunar_before"]) == [15, 0, 0, 15]
    assert list(chosen["days"]) == [31, 28, 31, 28]
    named = months.loc[months["holiday"] != "", "holiday"]
    assert list(named.index.strftime("%y%m")) == ["1701", "1702", "1710", "1802", "1810"]


@pytest.mark.parametrize("frequency", ["weekly", "monthly", "quarterly"])
def test_longer_periods_add_up_their_days(frequency):
    # 2024 and July 2024 both start on a Monday.
    periods = columns(["CN"], "2024-01-01", "2024-06-30", frequency)
    days = columns(["CN"], "2024-01-01", "2024-06-30")
    counted = ["day_off", "holiday_break", "makeup_workday"]
    assert periods[counted].sum().equals(days[counted].sum())


def test_hours_take_the_columns_of_their_day():
    hours = columns(["CN"], "2024-09-30 22:00", "2024-10-01 01:00", "hourly")
    assert list(hours["holiday_break"]) == [0, 0, 1, 1]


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
    ],
)
def test_a_wrong_calendar_file_names_the_place(tmp_path, text, told):
    (tmp_path / "own.csv").write_text(text)
    with pytest.raises(InputError, match=told):
        Calendar.from_sources([str(tmp_path / "own.csv")])


def test_a_year_with_no_published_schedule_is_reported_until_the_user_supplies_it(tmp_path):
    years = columns(["CN"], "2024-01-01", "2060-12-31")
    last = years.index[years["makeup_workday"] > 0][-1].year
    published, coming = (pd.DatetimeIndex([f"{year}-10-01"]) for year in (last, last + 1))
    assert Calendar(("CN",)).unpublished(published) == Calendar(("US",)).unpublished(coming) == []
    assert f"The {last + 1} holiday schedule for CN" in Calendar(("CN",)).unpublished(coming)[0]
    (tmp_path / "own.csv").write_text(f"date,name,kind\n{last + 1}-10-09,,workday\n")
    assert Calendar.from_sources(["CN", str(tmp_path / "own.csv")]).unpublished(coming) == []
