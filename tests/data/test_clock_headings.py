"""Weekdays, bare hours and minutes as parts of the date."""

import numpy as np
import pandas as pd
import pytest

from tests.data.rows import dated

COUNTS = np.random.default_rng(0).integers(3000, 9000, 24 * 35)
ENGLISH = "Mon Tue Wed Thu Fri Sat Sun"


def series(count, start="2024-01-01", freq="D"):
    return dict(zip(pd.date_range(start, periods=count, freq=freq), COUNTS[:count], strict=True))


def weeks(names, first="2024-01-01", heading="week"):
    return [[heading, *names.split()], *dated(*COUNTS[:140].reshape(20, 7).T, start=first, freq="7D")]


@pytest.mark.parametrize(
    "names",
    [
        ENGLISH,
        "M T W T F S S",
        "周一 周二 周三 周四 周五 周六 周日",
        "星期一 星期二 星期三 星期四 星期五 星期六 星期天",
        "月 火 水 木 金 土 日",
        "월요일 화요일 수요일 목요일 금요일 토요일 일요일",
        "Mo Di Mi Do Fr Sa So",
        "Lu Ma Mi Ju Vi Sá Do",
        "lun. mar. mer. jeu. ven. sam. dim.",
        "Pazartesi Salı Çarşamba Perşembe Cuma Cumartesi Pazar",
        "Пн Вт Ср Чт Пт Сб Вс",
    ],
)
def test_a_row_per_week_under_weekdays_is_daily(write, read, names):
    assert read(write(weeks(names))).target.to_dict() == series(140)


def test_weekdays_in_any_arrangement(write, read):
    rows = weeks(ENGLISH)
    arrangements = [
        list(zip(*rows, strict=True)),
        [[*row, "Total" if row is rows[0] else sum(row[1:])] for row in rows],
        [[row[at] for at in (0, 5, 1, 6, 7, 4, 2, 3)] for row in rows],
        [["year", "week", *rows[0][1:]], *([2024, at, *row[1:]] for at, row in enumerate(rows[1:], 1))],
        [["week", "weekday", "n"], *([r[0], rows[0][at], r[at]] for r in rows[1:] for at in range(1, 8))],
        weeks(ENGLISH, "2024-01-07", "Week ending"),
    ]
    for table in arrangements:
        assert read(write(table)).target.to_dict() == series(140)
    from_sunday = weeks("Sun Mon Tue Wed Thu Fri Sat", "2023-12-31")
    assert read(write(from_sunday)).target.to_dict() == series(140, "2023-12-31")


def test_a_sunday_may_begin_or_end_its_week(write, read, refusal):
    path = write(weeks(ENGLISH, "2024-01-07"))
    assert "week_dated_by" in refusal(path)
    assert read(path, week_dated_by="last_day").target.to_dict() == series(140)
    assert read(path, week_dated_by="first_day").target["2024-01-08"] == COUNTS[0]


def test_weekdays_that_date_nothing(write, read, refusal):
    months = [["month", *ENGLISH.split()], *dated(*COUNTS[:140].reshape(20, 7).T, freq="MS")]
    assert "several series" in refusal(write(months))
    assert list(read(write(weeks(ENGLISH)), target="Tue").target) == list(COUNTS[1:140:7])
    days = [["weekday", "date", "n"], *([f"{day:%a}", day.date(), n] for day, n in series(140).items())]
    assert read(write(days)).target.to_dict() == series(140)
    assert list(read(write(days), where={"weekday": "Mon"}).target) == list(COUNTS[:140:7])


@pytest.mark.parametrize("name", ["t.csv", "t.xlsx"])
@pytest.mark.parametrize(
    ("headings", "first"),
    [
        (range(1, 25), 0),
        (range(24), 0),
        ([f"{hour:02}00" for hour in range(24)], 0),
        (range(100, 2500, 100), 0),
        ([f"{hour % 24:02}00" for hour in range(4, 28)], 4),
    ],
)
def test_bare_hours_across(write, read, name, headings, first):
    path = write([["date", *headings], *dated(*COUNTS.reshape(-1, 24).T)], name)
    assert read(path).target.to_dict() == series(24 * 35, f"2024-01-01 {first}:00", "h")


def test_months_have_no_hours(write, refusal):
    rows = [["date", *range(1, 25)], *dated(*COUNTS.reshape(-1, 24).T, start="2020-01-01", freq="MS")]
    assert "several series" in refusal(write(rows))


@pytest.mark.parametrize("headings", [("date", "hour", "minute", "n"), ("日期", "时", "分", "人数")])
def test_hour_and_minute_columns(write, read, headings):
    wanted = series(768, freq="15min")
    rows = [[time.date(), time.hour, time.minute, n] for time, n in wanted.items()]
    assert read(write([headings, *rows])).target.to_dict() == wanted


def test_minutes_of_waiting_are_no_time(write, read):
    wanted = series(240, freq="h")
    rows = [[time.date(), time.hour, 15 * (n % 4), n] for time, n in wanted.items()]
    assert read(write([("date", "hour", "minutes", "n"), *rows]), target="n").target.to_dict() == wanted
