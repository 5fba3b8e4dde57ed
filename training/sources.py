"""The real flows, by source and fold."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from forecast_cli.core.periods import Frequency
from forecast_cli.data.calendar.calendar import Calendar
from forecast_cli.data.catalog import tourism_series
from forecast_cli.data.dataset import Dataset

SOURCES = Path(__file__).parents[1] / "benchmarks" / "flows" / "sources.csv"
SET_ASIDE = 0
"""The fold of the sources on which nothing is trained or chosen."""
DERIVED = ("tsa_weekly", "taipei_mrt_hourly", "china_outbound")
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
    weather: pd.DataFrame


def read_table(folder: Path, name: str) -> pd.DataFrame:
    """Return the set of that name, from a CSV file anywhere under the folder. It may be gzipped."""
    return pd.read_csv(next(folder.rglob(f"{name}.csv*")), parse_dates=["date"], index_col="date")


def read_sources(folder: Path) -> Iterator[Source]:
    """Yield each source that may be trained on. Hours and minutes come as days."""
    for row in pd.read_csv(SOURCES).itertuples():
        if row.name in DERIVED or row.fold == SET_ASIDE:
            continue
        whole, frequency = read_table(folder, row.name), row.frequency
        table = whole.loc[:, ~whole.columns.str.match("weather:|search:")].clip(lower=0).astype(float)
        weather = whole.filter(like="weather:").select_dtypes("number")
        if frequency in ("hourly", "15min"):
            table, weather, frequency = summed(table, "D", 0.9), weather.resample("D").mean(), "daily"
        yield Source(row.name, row.fold, frequency, row.region, table, weather)
    competition = pd.DataFrame(tourism_series())[:-TOURISM_TEST]
    yield Source("tourism", TOURISM_FOLD, "monthly", "", competition, pd.DataFrame())


def summed(table: pd.DataFrame, period: str, least: float) -> pd.DataFrame:
    """Return the totals of longer periods. One with less than this share of its rows is a gap."""
    groups = table.resample(period, label="left", closed="left")
    rows = groups.size()
    return groups.mean().mul(rows, axis=0).where(groups.count() >= least * rows.median())


def dataset_of(
    values: pd.Series, frequency: Frequency, region: str, known: pd.DataFrame | None = None
) -> Dataset:
    """Return the series as a run would hold it."""
    none, calendar = pd.DataFrame(index=values.index), Calendar((region,)) if region else None
    return Dataset(frequency, values, none, none if known is None else known, calendar=calendar)
