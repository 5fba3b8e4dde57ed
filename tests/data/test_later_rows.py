"""Whatever happens to the rows after an origin, the snapshot at that origin stays as it is."""

from dataclasses import replace
from typing import get_args

import numpy as np
import pandas as pd
import pytest

from forecast_cli.core.closures import Closures
from forecast_cli.data.load import Edits, load
from forecast_cli.data.spacing import frequency_of
from forecast_cli.data.spec import DatasetSpec
from tests.samples import assert_same_snapshot

AGGREGATES = get_args(get_args(DatasetSpec.model_fields["aggregate"].annotation)[0])
SPACINGS = [
    ("15min", 300, "15min"),
    ("15min", 500, "hourly"),
    ("h", 600, "daily"),
    ("D", 90, "daily"),
    ("D", 140, "weekly"),
    ("D", 330, "monthly"),
    ("W-MON", 60, "weekly"),
    ("W-MON", 130, "quarterly"),
    ("MS", 40, "monthly"),
    ("MS", 130, "yearly"),
]


def rows_of(dates, gates, rng):
    """With a closing time or day, a gate that fails and one that retires, and some blank cells."""
    table = pd.MultiIndex.from_product([dates, gates], names=["date", "gate"]).to_frame(index=False)
    table["n"], table["k"] = rng.integers(50, 99, (2, len(table))).astype(float)
    at = np.arange(len(table)) // len(gates)
    start = rng.integers(10, len(dates))
    absent = (table["gate"] == gates[-1]) & (at >= start) & (at < start + rng.choice([3, 30, 999]))
    table.loc[absent, "n"] = np.nan
    is_shut = table["date"].dt.hour.isin([20, 21]) | (
        (table["date"].dt.day_name() == "Tuesday") & (dates.freq == "D")
    )
    return table[~is_shut & ~(absent & (rng.random() < 0.5))]


@pytest.mark.parametrize("aggregate", [None, *AGGREGATES])
@pytest.mark.parametrize(("freq", "count", "frequency"), SPACINGS)
def test_later_rows_never_change_a_snapshot(tmp_path, aggregate, freq, count, frequency, seed=0):
    rng, gates = (
        np.random.default_rng([seed, count, *str(aggregate).encode()]),
        ["a", "b"] if aggregate else ["a"],
    )
    spec = DatasetSpec(
        path=tmp_path / "t.csv",
        target="n",
        search=[{"columns": ["k"]}],
        aggregate=aggregate,
        frequency=frequency,
    )

    def dataset_of(table):
        content = table.to_csv(index=False, date_format="%Y-%m-%d %H:%M").encode()
        return load(spec, content, edits=Edits()).datasets[0]

    dates = pd.date_range("2005-01-05", periods=count, freq=freq)
    table = rows_of(dates, gates, rng)
    before = dataset_of(table)
    origin = int(rng.integers(len(before) // 2, len(before)))
    known = before.frequency.ends(before.target.index)[origin]
    spacing = frequency_of(dates.to_numpy())
    is_past = spacing.ends(pd.DatetimeIndex(table["date"])) <= known
    coming = dates[spacing.ends(dates) > known]
    every_row = pd.MultiIndex.from_product(
        [coming, [*gates, "c"] if aggregate else gates], names=["date", "gate"]
    )
    futures = {
        "none": table[:0],
        "thinned": table[~is_past]
        .sample(frac=0.7, random_state=rng)
        .assign(n=lambda rows: rows["n"] * 3, k=1.0),
        "filled": every_row.to_frame(index=False).assign(n=7.0, k=500.0),
    }
    for future in futures.values():
        after = dataset_of(pd.concat([table[is_past], future]))
        # It may end at an earlier whole period.
        after = replace(after, target=after.target.reindex(before.target.index))
        assert_same_snapshot(before.as_of(origin, 1), after.as_of(origin, 1))


def test_gaps_that_the_config_made_are_told_from_those_with_no_rows(write, read):
    months = pd.date_range("2021-01-01", "2022-12-01", freq="MS")
    rows = [["month", "n"], *([f"{d:%Y-%m}", 100 * d.month] for d in months if d.month > 1)]

    def withheld(origin=21, **keys):
        snapshot = read(write(rows), **keys).as_of(21, 1).rewind(origin)
        return list(snapshot.withheld.strftime("%Y-%m"))

    assert withheld(cumulative="year") == ["2022-01", "2022-02"]
    excluded = {"cumulative": "none", "exclude": [("2021-05", "2021-05"), ("2022-05", "2022-05")]}
    assert withheld(**excluded) == ["2021-05", "2022-05"]
    assert withheld(origin=10, **excluded) == ["2021-05"]


@pytest.mark.parametrize(("cumulative", "is_shut"), [("year", False), ("none", True)])
def test_a_january_inside_a_total_for_the_year_to_date_is_no_closure(write, read, cumulative, is_shut):
    months = pd.date_range("2020-01-01", "2023-12-01", freq="MS")
    rows = [["month", "n"], *([f"{d:%Y-%m}", 100 * d.month] for d in months if d.month > 1)]
    dataset = read(write(rows), cumulative=cumulative)
    assert Closures.at_end(dataset.as_of(len(dataset) - 1, 1)).expected[0].tolist() == [is_shut]
