"""Sums of hours, days and gates: which are whole, which rows are totals, and counts."""

import numpy as np
import pandas as pd
import pytest

from forecast_cli.data.load import load
from forecast_cli.data.spec import DatasetSpec
from tests.data.rows import dated, days

NOISE = np.random.default_rng(0).integers(500, 900, (6, 400))


def gaps(dataset):
    return days(dataset.target[dataset.target.isna()])


def hours(count, first=8, last=17):
    return [row for at, row in enumerate(dated([10] * 24 * count, freq="h")) if first <= at % 24 <= last]


def gates(count=120, freq="D", **absent):
    """Two gates, less the rows named for each."""
    rows = [
        row
        for gate, values in zip(("east", "west"), NOISE, strict=False)
        for at, row in enumerate(dated([gate] * count, values[:count], start="2018-01-01", freq=freq))
        if at not in absent.get(gate, ())
    ]
    return [["date", "gate", "n"], *rows]


@pytest.mark.parametrize("day", ["2024-01-01", "2024-01-03", "2024-04-10", "2024-07-18"])
def test_one_late_row_adds_to_its_day_and_erases_no_other(write, read, day):
    target = read(write([["time", "n"], *hours(200), [f"{day} 20:00", 7]]), frequency="daily").target
    assert (len(target), target.pop(day), set(target)) == (200, 107, {100})


def test_a_park_that_later_opens_on_mondays_keeps_its_earlier_weeks(write, read):
    rows = [row for at, row in enumerate(dated([1] * 700)) if at % 7 or at >= 609]
    assert list(read(write([["date", "n"], *rows]), frequency="weekly").target) == [6] * 87 + [7] * 13


def test_shorter_opening_hours_are_accepted_within_days(write, read):
    rows = hours(60, last=19)[: 55 * 12] + hours(60)[55 * 10 :]
    dataset = read(write([["time", "n"], *rows]), frequency="daily")
    assert list(dataset.target) == [120] * 55 + [100] * 5
    assert list(dataset.as_of(56, 1).observed[-3:]) == [True, False, False]


def test_a_long_hole_is_no_new_timetable(write, read):
    rows = dated([1] * 182)
    del rows[40:85]
    target = read(write([["date", "n"], *rows]), frequency="monthly").target
    assert list(target.fillna(0)) == [31, 0, 0, 30, 31, 30]


def test_days_and_gates_that_are_often_missing_never_become_ordinary(write, read):
    rows = [row for at, row in enumerate(dated([100] * 762)) if at % 61 != 40]
    assert read(write([["date", "n"], *rows]), frequency="monthly").target.isna().sum() == 12
    assert len(gaps(read(write(gates(west=range(12, 118, 5))), aggregate="sum"))) == 22


def test_quiet_quarters_that_an_export_omits_cost_no_days(write, read):
    rng = np.random.default_rng(0)
    counts = rng.poisson(np.repeat(rng.choice([1, 40], 60, p=[0.15, 0.85]), 96))
    rows = zip(pd.date_range("2024-01-01", periods=len(counts), freq="15min"), counts, strict=True)
    target = read(write([["t", "n"], *(row for row in rows if row[1])]), frequency="daily").target
    assert target[20:].isna().sum() <= 1


def test_a_day_that_stops_at_noon_is_left_out(write, read):
    assert len(read(write([["time", "n"], *hours(30)[:-5]]), frequency="daily")) == 29


@pytest.mark.parametrize(("freq", "late"), [("D", 6), ("D", 20), ("W-MON", 2), ("MS", 2)])
def test_a_gate_with_no_rows_lately_ends_the_data_and_is_named(write, freq, late):
    path = write(gates(100, freq, west=range(100 - late, 100)))
    data = load(DatasetSpec(path=path, aggregate="sum"))
    assert list(data.datasets[0].target) == list(NOISE[:2, : 100 - late].sum(axis=0))
    assert "since west had no value" in data.warnings[0]


def test_a_gate_that_misses_some_days_leaves_named_gaps(write):
    data = load(DatasetSpec(path=write(gates(west=range(50, 53))), aggregate="sum"))
    assert gaps(data.datasets[0]) == ["2018-02-20", "2018-02-21", "2018-02-22"]
    assert any("2018-02-20 to 2018-02-22 (3 days), since west" in note for note in data.notes)


def test_a_missing_gate_spoils_its_week_too(write, read):
    assert gaps(read(write(gates(west=[50])), aggregate="sum", frequency="weekly")) == ["2018-02-19"]


@pytest.mark.parametrize(
    "absent",
    [range(60), range(60, 120), range(20, 80), [at for at in range(120) if at % 7 < 5]],
    ids=["opens", "retires", "shuts for a season", "weekends only"],
)
def test_a_gate_that_opens_or_retires_is_no_gap(write, read, absent):
    west = np.where(np.isin(range(120), absent), 0, NOISE[1, :120])
    assert list(read(write(gates(west=absent)), aggregate="sum").target) == list(NOISE[0, :120] + west)


def test_a_retirement_is_known_only_once_it_has_lasted(write):
    data = load(DatasetSpec(path=write(gates(west=range(60, 120))), aggregate="sum"))
    (dataset,) = data.datasets
    assert dataset.as_of(65, 1).observed.sum() == 60 and dataset.as_of(90, 1).observed.all()
    assert any("west from 2018-03-02" in note for note in data.notes)


def test_a_gate_that_changes_its_name_is_no_gap_even_at_first(write, read):
    rows = [
        [date, "West Gate" if date > "2018-04-25" and gate == "west" else gate, n]
        for date, gate, n in gates()
    ]
    assert list(read(write(rows), aggregate="sum").target) == list(NOISE[:2, :120].sum(axis=0))


def test_a_part_that_never_has_a_value_spoils_nothing(write, read):
    rows = gates(36, "MS") + dated(["cargo"] * 12, [""] * 12, start="2019-07-01", freq="MS")
    assert list(read(write(rows), aggregate="sum").target) == list(NOISE[:2, :36].sum(axis=0))


def test_a_part_that_is_blank_for_long_and_returns_was_not_closed(write):
    rows = [[d, gate, "" if gate == "west" and d.startswith("2019") else n] for d, gate, n in gates(36, "MS")]
    data = load(DatasetSpec(path=write(rows), aggregate="sum"))
    assert len(gaps(data.datasets[0])) == 12
    assert any("since west had no value" in note and "write 0" in note for note in data.notes)


def test_a_file_that_omits_small_parts_at_random_keeps_its_history(write, read):
    counts = np.random.default_rng(0).poisson(2, (12, 200))
    rows = [row for at, own in enumerate(counts) for row in dated([f"type {at}"] * 200, own) if row[2]]
    assert read(write([["date", "ticket", "n"], *rows]), aggregate="sum").target[30:].isna().mean() < 0.03


@pytest.mark.parametrize("frequency", [None, "daily"])
def test_an_hour_that_lacks_quarters_is_incomplete(write, frequency):
    times = pd.date_range("2024-01-01", periods=96 * 10, freq="15min").delete([401, 402, 403])
    data = load(
        DatasetSpec(
            path=write([["t", "n"], *zip(times, [5] * 999, strict=False)]),
            aggregate="sum",
            frequency=frequency,
        )
    )
    target = data.datasets[0].target
    assert (gaps(data.datasets[0]), set(target.dropna())) == (["2024-01-05"], {480 if frequency else 20})
    assert any("incomplete for 2024-01-05" in note for note in data.notes)


def table(**columns):
    rows = [row for name, n in columns.items() for row in dated([name] * 30, n[:30])]
    return [["date", "gate", "n"], *sorted(rows, key=lambda row: row[0])]


@pytest.mark.parametrize("label", ["Total Domestic", "All gates", "全市", "Zhejiang"])
@pytest.mark.parametrize("is_first", [False, True])
def test_a_total_row_is_told_by_its_values(write, read, label, is_first):
    parts, total = {"a": NOISE[0], "b": NOISE[1], "c": NOISE[2]}, {label: NOISE[:3].sum(axis=0)}
    path = write(table(**(total | parts if is_first else parts | total)))
    assert list(read(path, aggregate="sum").target) == list(total[label][:30])


def test_subtotals_are_told_too(write, read):
    a, b, c, d, e = NOISE[:5]
    path = write(table(World=a + b + c + d + e, Asia=a + b, a=a, b=b, Europe=c + d, c=c, d=d, e=e))
    assert list(read(path, aggregate="sum").target) == list(NOISE[:5, :30].sum(axis=0))


@pytest.mark.parametrize("label", ["Park", "Whole site total"])
@pytest.mark.parametrize("lacking", [range(5), range(18), range(2, 7)])
def test_a_total_is_told_though_a_part_lacks_its_first_rows(write, read, label, lacking):
    a, b, c = NOISE[:3]
    rows = table(a=a, b=["" if at in lacking else n for at, n in enumerate(b)], c=c, **{label: a + b + c})
    target = read(write([row for row in rows if row[2] != ""]), aggregate="sum").target
    assert list(target[18:]) == list((a + b + c)[18:30])


@pytest.mark.parametrize("seed", range(5))
def test_subtotals_are_told_in_any_order(write, read, seed):
    a, b, c, d, e, f = NOISE
    columns = [a, b, c, d, e, f, a + c, b + d + e, a + b + c + d + e + f]
    order = np.random.default_rng(seed).permutation(len(columns))
    path = write(table(**{f"gate {at}": columns[at] for at in order}))
    assert list(read(path, aggregate="sum").target) == list(NOISE[:, :30].sum(axis=0))
    wide = write(
        [["date", *(f"gate {at}" for at in order)], *dated(*(columns[at] for at in order))], "wide.csv"
    )
    parts = load(DatasetSpec(path=wide, series="all", total=True)).datasets
    assert sorted(part.series for part in parts) == [f"gate {at}" for at in range(6)]


def near_total(share):
    return ((NOISE[0] + NOISE[1]) * (share + (NOISE[2] - 700) / 4000)).round()


@pytest.mark.parametrize(
    ("label", "share"),
    [("TotalEnergies gate", 0.93), ("Totalizator gate", 1.07), ("Total Fitness gate", 0.93)],
)
def test_a_part_whose_name_or_size_rules_out_a_total_counts(write, read, label, share):
    target = read(write(table(a=NOISE[0], b=NOISE[1], **{label: near_total(share)})), aggregate="sum").target
    assert list(target) == list((NOISE[0] + NOISE[1] + near_total(share))[:30])


@pytest.mark.parametrize(
    ("label", "share"),
    [("Total with other gates", 1.07), ("Total Wine entrance", 1.11), ("北门总数", 2), ("Average", 0.5)],
)
def test_where_only_a_name_suggests_a_total_the_user_is_asked(write, read, refused, label, share):
    others, own = (NOISE[0] + NOISE[1])[:30], near_total(share)[:30]
    path = write(table(a=NOISE[0], b=NOISE[1], **{label: own}))
    error = refused(path, aggregate="sum")
    assert (error.code, error.keys) == ("maybe_total", ["subtotals"])
    assert list(read(path, aggregate="sum", subtotals=label).target) == list(others)
    assert list(read(path, aggregate="sum", subtotals="none").target) == list(others + own)
    assert refused(path, aggregate="sum", subtotals=label + "s").code == "no_such_label"


def test_a_total_is_found_within_each_direction(write, read):
    rows = [
        [date, gate, way, n]
        for way, (a, b) in {"in": NOISE[:2], "out": NOISE[2:4]}.items()
        for date, gate, n in table(a=a, b=b, park=a + b)[1:]
    ]
    path = write([["date", "gate", "way", "n"], *rows])
    assert list(read(path, aggregate="sum").target) == list(NOISE[:4, :30].sum(axis=0))


def test_parts_that_only_resemble_a_total_are_kept(write, read):
    once = np.r_[NOISE[:2, 0].sum(), NOISE[2, 1:]]
    for parts in ({"a": NOISE[0], "b": NOISE[1], "All Nippon": once}, {"in": NOISE[0], "out": NOISE[0]}):
        assert list(read(write(table(**parts)), aggregate="sum").target) == list(sum(parts.values())[:30])


def test_count_makes_a_series_of_single_taps(write, read, refusal):
    rng = np.random.default_rng(0)
    counts = [*rng.integers(1, 9, 20), 0, *rng.integers(1, 9, 19)]
    taps = pd.date_range("2024-01-01", periods=40).repeat(counts)
    taps += pd.to_timedelta(rng.integers(8 * 60, 18 * 60, len(taps)), unit="min")
    rows = [[tap, "A", card] for tap, card in zip(taps, NOISE[0], strict=False)]
    path = write([["time", "station", "card"], *rows, rows[-1]])
    assert list(read(path, aggregate="count", frequency="daily").target) == [*counts[:-1], counts[-1] + 1]
    assert list(read(path, aggregate="count", frequency="weekly").target) == list(
        np.reshape(counts[:35], (5, 7)).sum(1)
    )
    assert read(path, aggregate="count").target.sum() == sum(counts) + 1
    assert "`aggregate: count`" in refusal(write([["time", "station"], *(row[:2] for row in rows)]))


def test_a_total_among_numbered_gates_and_a_subtotal_of_one_gate_are_told(write, read):
    a, b, c = NOISE[:3]
    for totals in ({"Total": a + b + c}, {"Zone A": a + b, "Zone B": c}, {"Average": a}):
        path = write(table(**{"1": a, "2": b, "3": c}, **totals))
        assert list(read(path, aggregate="sum").target) == list((a + b + c)[:30])


def test_a_no_break_space_makes_no_new_gate(write, read):
    rows = table(north=NOISE[0], south=NOISE[1], **{"Whole park": NOISE[0] + NOISE[1]})
    next(row for row in rows if "Whole park" in row)[1] = "Whole\xa0park"
    assert list(read(write(rows), aggregate="sum").target) == list(NOISE[:2, :30].sum(axis=0))


def test_numbered_stations_are_labels(write, read, refusal):
    path = write([["date", "station", "n"], *dated([101] * 9, NOISE[0, :9]), *dated([103] * 9, NOISE[1, :9])])
    message = refusal(path)
    assert "station ('101', '103')" in message and "`series`" in message
    datasets = load(DatasetSpec(path=path, series="station")).datasets
    assert {d.series: d.target.iloc[0] for d in datasets} == {"101": NOISE[0, 0], "103": NOISE[1, 0]}
    assert list(read(path, aggregate="sum").target) == list(NOISE[:2, :9].sum(axis=0))


@pytest.mark.parametrize("layout", ["long", "wide"])
def test_rename_joins_a_series_and_is_suggested_until_it_does(write, refusal, layout):
    columns = {
        "Bay": NOISE[0, :60],
        "Macau": [*NOISE[1, :40], *[""] * 20],
        "Macao": [*[""] * 40, *NOISE[1, 40:60]],
    }
    if layout == "long":
        rows = [
            ["date", "port", "n"],
            *(r for k, v in columns.items() for r in dated([k] * 60, v) if r[2] != ""),
        ]
    else:
        rows = [["date", *columns], *dated(*columns.values())]
    keys = {"path": write(rows), "series": "port" if layout == "long" else "all"}
    assert "`rename: {Macau: Macao}`" in load(DatasetSpec(**keys)).warnings[0]
    data = load(DatasetSpec(**keys, rename={"Macau": "Macao"}))
    assert ([d.series for d in data.datasets], data.warnings) == (["Bay", "Macao"], [])
    assert list(data.datasets[1].target) == list(NOISE[1, :60])
    assert "Nearest: 'Macau'" in refusal(**keys, rename={"Macauu": "Macao"})
