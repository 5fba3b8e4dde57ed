"""The real flows, by source and fold."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from forecast_cli.data.catalog import tourism_series

SOURCES = Path(__file__).parents[1] / "benchmarks" / "flows" / "sources.csv"
DERIVED = ("tsa_weekly", "taipei_mrt_hourly")
"""Their flows are in another set too."""
TOURISM_FOLD, TOURISM_TEST = 3, 24
"""The competition's series are from Australia, New Zealand and Hong Kong. Its test months are never read."""


@dataclass(frozen=True)
class Source:
    name: str
    fold: int
    frequency: str
    region: str
    table: pd.DataFrame
    """A column for each series."""
    is_panel: bool = True


def read_sources(folder: Path) -> Iterator[Source]:
    """Hours and minutes come as days."""
    for row in pd.read_csv(SOURCES).itertuples():
        if row.name in DERIVED:
            continue
        table = pd.read_csv(folder / f"{row.name}.csv", parse_dates=["date"], index_col="date")
        table = table.loc[:, ~table.columns.str.match("weather:|search:")].clip(lower=0).astype(float)
        frequency = row.frequency
        if frequency in ("hourly", "15min"):
            table, frequency = summed(table, "D", 0.9), "daily"
        yield Source(row.name, row.fold, frequency, row.region, table)
    yield Source(
        "tourism", TOURISM_FOLD, "monthly", "", pd.DataFrame(tourism_series())[:-TOURISM_TEST], False
    )


def summed(table: pd.DataFrame, period: str, least: float) -> pd.DataFrame:
    """By longer periods. One with less than this share of its rows is a gap."""
    groups = table.resample(period)
    rows = groups.size()
    return groups.mean().mul(rows, axis=0).where(groups.count() >= least * rows.median())
