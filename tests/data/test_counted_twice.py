"""Rows that a sum must not count again, and values that are no flow as they stand."""

import numpy as np
import openpyxl
import pytest
from openpyxl.styles import Alignment

from forecast_cli.data.load import load
from forecast_cli.data.spec import DatasetSpec
from tests.data.rows import dated

HOME, ABROAD, SOME, MORE = np.random.default_rng(0).integers(800, 1200, (4, 40)) * [[9], [4], [2], [1]]


def long(parts, **dates):
    rows = (row for name, own in parts.items() for row in dated([name] * len(own), own, **dates))
    return [["date", "kind", "n"], *sorted(rows, key=lambda row: row[0])]


def summed_both_ways(path, **keys):
    """Under `aggregate`, and as the parts of a total."""
    summed = load(DatasetSpec(path=path, aggregate="sum", **keys)).datasets[0].target
    parts = load(DatasetSpec(path=path, series="kind", total=True, **keys)).datasets
    assert list(summed) == list(sum(part.target for part in parts))
    return list(summed)


@pytest.mark.parametrize("name", ["t.csv", "t.xlsx"])
@pytest.mark.parametrize(
    "within",
    [
        ["其中：省内"],
        ["of which day trips", "Of which: coaches"],
        ["davon Tagesgäste"],
        ["  day trips", "    by coach"],
        ["\u3000其中：省内", "\u3000\u3000\u3000省外"],
    ],
)
@pytest.mark.parametrize("total", [{}, {"Total": HOME + ABROAD}])
def test_rows_within_another_are_not_added(write, name, within, total):
    parts = total | {"home": HOME} | dict(zip(within, (SOME, MORE), strict=False)) | {"abroad": ABROAD}
    assert summed_both_ways(write(long(parts), name)) == list(HOME + ABROAD)


def test_an_indent_by_the_format_of_a_cell(write):
    path = write(long({"home": HOME, "day trips": SOME, "abroad": ABROAD}), "t.xlsx")
    assert summed_both_ways(path) == list(HOME + SOME + ABROAD)
    book = openpyxl.load_workbook(path)
    for cell in book.active["B"]:
        cell.alignment = Alignment(indent=int(cell.value == "day trips"))
    book.save(path)
    assert summed_both_ways(path) == list(HOME + ABROAD)
    assert "day trips" in " ".join(load(DatasetSpec(path=path, aggregate="sum")).notes)


def test_rows_that_make_up_their_whole_are_its_parts(write):
    parts = {"合计": HOME + ABROAD, "其中：国内": HOME, "入境": ABROAD}
    assert summed_both_ways(write(long(parts))) == list(HOME + ABROAD)


def test_a_total_stays_if_its_rows_are_only_some_of_it(write, read, refused):
    parts = {"合计": HOME, "其中：外国人": SOME}
    path = write(long(parts))
    assert list(read(path, aggregate="sum").target) == list(HOME)
    assert list(read(path, aggregate="sum", where={"kind": "其中：外国人"}).target) == list(SOME)
    path = write(long(parts | {"港澳": MORE}))
    assert refused(path, aggregate="sum").code == "maybe_total"
    assert list(read(path, where={"kind": "合计"}).target) == list(HOME)


@pytest.mark.parametrize("names", [("north", " east", "west"), ("northern", "    east", "   south")])
def test_a_stray_space_or_padding_is_no_indent(write, names):
    path = write(long(dict(zip(names, (HOME, SOME, MORE), strict=True))))
    assert summed_both_ways(path) == list(HOME + SOME + MORE)


@pytest.mark.parametrize(("zones", "lone", "shuffled"), [(4, 0, False), (12, 0, True), (10, 5, True)])
def test_subtotals_among_more_series_than_rows(write, zones, lone, shuffled):
    rng = np.random.default_rng(0)
    gates = (rng.lognormal(7, 0.7, (60, 1)) * rng.lognormal(0, 0.2, (60, 24))).astype(int)
    parts = [(f"gate {at}", own) for at, own in enumerate(gates)]
    parts += [(f"zone {at}", gates[lone + at :: zones].sum(axis=0)) for at in range(zones)]
    parts = [parts[at] for at in rng.permutation(len(parts))] if shuffled else parts
    assert summed_both_ways(write(long(dict(parts), freq="MS"))) == list(gates.sum(axis=0))


def test_a_whole_file_loaded_twice(write, refusal):
    rows = long({"east": HOME, "west": ABROAD})
    twice = [[*rows[0], "batch"], *([*row, batch] for batch in ("old", "new") for row in rows[1:])]
    assert "twice on 2024-01-01" in refusal(write(twice), aggregate="sum")
    taps = [[f"{day} {8 + at % 9:02}:{at:02}", "A"] for day, n in dated(HOME % 37 + 9) for at in range(n)]
    assert "`confirmed" in refusal(write([["time", "gate"], *taps, *taps]), aggregate="count")


def test_a_day_loaded_three_times(write, refusal):
    rows = [[*row, "a"] for row in dated(np.tile(HOME, 12) + np.arange(480), freq="h")]
    again = [[*row[:2], upload] for upload in "bc" for row in rows[240:264]]
    path = write([["time", "n", "upload"], *rows, *again])
    assert "on 2024-01-11" in refusal(path, aggregate="sum", frequency="daily")


@pytest.mark.parametrize(("freq", "rows"), [("QS", 24), ("QS", 9), ("MS", 14), ("W-MON", 10), ("D", 9)])
@pytest.mark.parametrize("start", [0, 50_000, 3_000_000])
def test_quarterly_and_short_meters(write, read, refusal, freq, rows, start):
    path = write([["date", "n"], *dated(start + HOME[:rows].cumsum(), start="2018-01-01", freq=freq)])
    assert "`cumulative: always`" in refusal(path)
    assert list(read(path, cumulative="always").target) == list(HOME[1:rows])


def test_thousands_that_a_workbook_took_for_fractions(write, read, refusal):
    counts = np.r_[HOME, 9000, 856]
    stored = [n / 1000 if n > 999 else n for n in counts.tolist()]
    path = write([["Datum", "Besucher"], *dated(stored)], "t.xlsx")
    assert "`decimal" in refusal(path)
    assert list(read(path, decimal=",").target) == list(counts)
    assert list(read(path, decimal=".").target) == stored
    for heading in ("visitors (thousands)", "客流"):
        assert list(read(write([["date", heading], *dated(stored)], "u.xlsx")).target) == stored


@pytest.mark.parametrize(
    ("headings", "encoding"),
    [
        ("date,경복궁", "cp949"),
        ("기간,이용자", "cp949"),
        ("日付,入場者数", "euc_jp"),
        ("date,来園者", "euc_jp"),
        ("date,東京駅", "cp932"),
    ],
)
def test_korean_and_japanese_are_not_taken_for_gbk(write, read, refusal, headings, encoding):
    path = write([headings.split(","), *dated(HOME)], encoding=encoding)
    assert "`encoding`" in refusal(path)
    assert read(path, encoding=encoding).target.name == headings.split(",")[1]
