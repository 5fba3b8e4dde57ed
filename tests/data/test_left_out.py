"""Every number is in the series or on the list of those left out, and later rows change no earlier value."""

import random
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pytest

import forecast_cli as fc
from forecast_cli.core.errors import InputError
from forecast_cli.core.notices import code_of, fields_of
from forecast_cli.data.load import load
from forecast_cli.data.spec import DatasetSpec
from tests.data.pivots import random_pivot
from tests.data.rows import dated
from tests.running import forecast

TREACHEROUS = [
    "Total Wine",
    "Annual pass",
    "Group rate",
    "北门总数",
    "Bike-share",
    "All Saints",
    "Summit",
    "=1+1",
]
SEEDS = range(36)


@dataclass
class Park:
    """A table by date and label, with NaN where a label has no row."""

    written: pd.DataFrame
    is_part: pd.DataFrame
    """Where a number is a real part's, and no subtotal's."""

    @property
    def visitors(self):
        return self.written.where(self.is_part).sum(axis=1)


def random_park(rng):
    """Gates that open, split and are renamed, with or without a total."""
    count, freq = [(90, "D"), (60, "MS"), (70, "W-MON")][rng.integers(3)]
    dates = pd.date_range("2018-01-01", periods=count, freq=freq)
    names, rows = list(rng.permutation(TREACHEROUS)), np.arange(count)

    def flow(level):
        return pd.Series((level * rng.lognormal(0, 0.1, count)).round(), dates)

    parts = {names.pop(): flow(rng.uniform(2000, 5000)) for _ in range(rng.integers(3, 5))}
    subtotals, first_gates = {}, list(parts)
    for gate, start in zip(first_gates, rng.choice(np.arange(3, count), 3, replace=False), strict=False):
        event, whole, is_later = rng.choice(["opens", "splits", "is renamed", ""]), parts[gate], rows >= start
        if event == "opens":
            parts[names.pop()] = flow(rng.uniform(300, 3000)).where(is_later)
        elif event:
            parts[gate] = whole.mask(is_later)
            share = flow(1000) / 2000 if event == "splits" else 1
            parts[f"{gate} A"] = (whole * share).round().where(is_later)
        if event == "splits":
            parts[f"{gate} B"], subtotals[gate] = whole - parts[f"{gate} A"], whole
    written = pd.DataFrame(parts | subtotals)
    if total := rng.choice(["Total", "合计", "Park", ""]):
        written.insert(rng.choice([0, written.shape[1]]), total, pd.DataFrame(parts).sum(axis=1))
    return Park(written, pd.DataFrame(parts).reindex_like(written).notna())


def laid_out(written, layout):
    """Its rows, and the keys that add the gates up."""
    dates = written.index.strftime("%Y-%m-%d")
    if layout in ("wide", "across"):
        cells = written.map(lambda value: "" if np.isnan(value) else int(value))
        rows = [
            ["date", *written],
            *([date, *own] for date, own in zip(dates, cells.to_numpy(), strict=True)),
        ]
        return rows if layout == "wide" else list(zip(*rows, strict=True)), {"series": "all", "total": True}
    table = written.set_axis(dates)
    stacked = (table.unstack().swaplevel() if layout == "gate by gate" else table.stack()).dropna()
    rows = [[date, gate, int(value)] for (date, gate), value in stacked.items()]
    if layout == "date once":
        rows = [[row[0] * (at == 0 or row[0] != rows[at - 1][0]), *row[1:]] for at, row in enumerate(rows)]
    return [["date", "gate", "visitors"], *(rows[::-1] if layout == "newest first" else rows)], {
        "aggregate": "sum"
    }


def read_park(write, park, layout, count=None):
    """What its first dates give. A gate that is called a total and as large as the rest may be asked about."""
    written = park.written[:count].dropna(axis=1, how="all")
    rows, keys = laid_out(written, layout)
    # The dates are confirmed, or a network would ask whether each new gate is an old one renamed.
    keys |= {"path": write(rows), "confirmed": list(map(str, written.index.year.unique()))}
    try:
        data = load(DatasetSpec(**keys))
    except InputError as error:
        name = fields_of(error.args[0])["name"]
        assert error.code == "maybe_total" and (written[name] / park.visitors[:count]).median() > 0.49
        subtotals = written.mask(park.is_part).dropna(axis=1, how="all")
        data = load(DatasetSpec(**keys, subtotals=list(subtotals)))
    assert not data.rejected
    return data, pd.concat([each.target for each in data.datasets], axis=1, sort=True).sum(axis=1), rows


LAYOUTS = ["long", "date once", "gate by gate", "newest first", "wide", "across"]


@pytest.mark.parametrize("seed", SEEDS)
def test_the_sum_read_and_the_sum_left_out_are_the_sum_written(write, seed):
    park = random_park(np.random.default_rng(seed))
    data, visitors, rows = read_park(write, park, LAYOUTS[seed % len(LAYOUTS)])
    assert list(visitors) == list(park.visitors)
    subtotals = park.written.mask(park.is_part).stack().dropna()
    left_out = [] if data.left_out is None else list(data.left_out.itertuples())
    assert sorted(each.value for each in left_out) == sorted(subtotals)
    assert all(int(each.value) in rows[each.row - 1] for each in left_out)


@pytest.mark.parametrize("seed", SEEDS)
def test_rows_added_later_change_no_earlier_value(write, seed):
    rng = np.random.default_rng([1, seed])
    park, layout = random_park(rng), LAYOUTS[seed % len(LAYOUTS)]
    whole = read_park(write, park, layout)[1]
    openings = park.written.notna().to_numpy().argmax(axis=0)
    for count in {*(openings[openings > 2] + rng.integers(3)), rng.integers(3, len(whole))}:
        before = read_park(write, park, layout, count)[1]
        assert list(before) == list(whole[:count])


@pytest.mark.parametrize("seed", range(30))
def test_no_part_of_a_pivot_is_left_out_for_its_name(write, seed):
    rng = random.Random(seed)
    pivot = random_pivot(rng, rng.sample(TREACHEROUS, 3))
    spec = DatasetSpec(path=write(pivot.rows), layout=pivot.layout, series="all")
    assert sum(each.target.sum() for each in load(spec).datasets) == pivot.sum_of_parts


@pytest.mark.parametrize("seed", range(3))
def test_a_ragged_table_is_refused_with_a_code_or_accounted_for_in_full(write, seed):
    rng, read = np.random.default_rng(seed), 0
    for _table in range(40):
        dates = pd.date_range(
            end="2024-03-05", periods=rng.choice([3, 9, 70]), freq=rng.choice(["h", "D", "MS"])
        )
        table = pd.MultiIndex.from_product([dates, ["a", "b", "其中：c"]], names=["date", "gate"]).to_frame()
        table["n"] = rng.choice([-1, np.nan, 0, *rng.integers(500, 900, 30)], len(table))
        table = table[rng.random(len(table)) >= rng.choice([0, 0.1])]
        keys = rng.choice([{"aggregate": "sum"}, {"series": "gate"}, {"series": "gate", "total": True}])
        keys |= rng.choice([{}, {"frequency": "monthly"}, {"frequency": "daily"}, {"absent": "zero"}])
        try:
            data = load(DatasetSpec(path=write(table.to_csv(index=False)), **keys))
        except InputError as error:
            assert error.code
            continue
        read += 1
        left_out = 0 if data.left_out is None else data.left_out["value"].sum()
        assert sum(each.target.sum() for each in data.datasets) + left_out == table["n"].sum()
    assert read >= 15


def test_each_kind_of_loss_is_listed_with_its_cell_and_its_cause(write):
    counts = [-1 if at == 45 else 100 + at % 7 for at in range(100)]
    rows = dated(counts, start="2024-01-30")
    path = write([["date", "n"], *rows, rows[10], ["Total", 12345]])
    data = load(DatasetSpec(path=path, frequency="monthly", start="2024-01-31"))
    by_code = data.left_out.groupby("code")["row"].agg(list).to_dict()
    march, may = [row for row in range(33, 64) if row != 47], list(range(94, 102))
    expected = {"codes_for_missing": [47], "repeated_rows": [102], "ignored": [103]}
    assert by_code == expected | {"incomplete_sums": [3, *march, *may]}
    assert (
        data.datasets[0].target.sum() + data.left_out["value"].sum() == sum(counts[1:]) + counts[10] + 12345
    )
    (note,) = (note for note in data.notes if code_of(note) == "left_out")
    assert fields_of(note) == {"count": len(data.left_out), "total": data.left_out["value"].sum()}


def test_the_numbers_of_a_series_that_cannot_be_used_are_listed(write):
    data = load(DatasetSpec(path=write([["date", "a", "b"], *dated([1, 2, 3], [4, "x", 6])]), series="all"))
    assert data.left_out[["column", "value", "code"]].to_numpy().tolist() == [
        ["b", 4, "not_a_number"],
        ["b", 6, "not_a_number"],
    ]


@pytest.mark.parametrize("command", ["run", "predict"])
def test_a_run_shows_the_notice_and_writes_the_list_as_text(write, tmp_path, command):
    a, b = np.random.default_rng(0).integers(500, 900, (2, 40))
    write([["date", "a", "b", "=A1+B1"], *dated(a, b, a + b)])
    config = write("dataset: {path: table.csv, series: all, total: true}\nmodel: naive", "c.yaml")
    ended = forecast(command, config, "--out", tmp_path / "runs")
    assert ended.status == 0 and f"{(a + b).sum():,}" in ended.out
    (folder,) = (tmp_path / "runs").iterdir()
    lines = (folder / "left_out.csv").read_text(encoding="utf-8-sig").splitlines()
    assert lines[:2] == ["file,row,column,value,code", f"table.csv,2,'=A1+B1,{a[0] + b[0]}.0,sums_left_out"]
    assert list(fc.load(folder).tables["left_out"]["value"]) == list(a + b)


def test_errors_have_a_code_and_name_their_keys(write):
    with pytest.raises(InputError) as caught:
        load(DatasetSpec(path=write([["date", "a", "b"], *dated([1, 2], [3, 4])])))
    assert (caught.value.code, caught.value.keys) == ("several_targets", ["target"])
