"""The questions that tables, sentences and plots all ask of a run's results."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from forecast_cli.core.names import ALL_SERIES, BASELINE
from forecast_cli.core.periods import Frequency
from forecast_cli.core.stretches import stretches
from forecast_cli.core.text import _, ngettext
from forecast_cli.report import colours
from forecast_cli.report.labels import from_to
from forecast_cli.report.marks import Mark, marks
from forecast_cli.runs.results import DataRecord, Manifest, Results

MEASURES = {"mae": "MAE", "mape": "MAPE", "rmse": "RMSE", "smape": "sMAPE", "mase": "MASE"}


@dataclass(frozen=True)
class Difference:
    """One model's error against another's."""

    change: float = math.nan
    p_value: float = math.nan
    reason: str = ""
    """Why there is no p-value."""


@dataclass(frozen=True)
class View:
    results: Results
    more_marks: tuple[Mark, ...] = ()

    @property
    def manifest(self) -> Manifest:
        return self.results.manifest

    @property
    def data(self) -> DataRecord:
        assert self.manifest.data, "only a run or a prediction has a view"
        return self.manifest.data

    @property
    def many(self) -> bool:
        return bool(self.data.series)

    @property
    def is_prediction(self) -> bool:
        return self.manifest.kind == "predict"

    @property
    def frequency(self) -> Frequency:
        return self.data.frequency

    @property
    def by_day(self) -> bool:
        return self.frequency.by_day

    @property
    def measure(self) -> str:
        """What ranks the models. Series of different sizes need one with no unit."""
        return "mase" if self.many else "mae"

    def table(self, name: str, **where: str | None) -> pd.DataFrame:
        """Empty if the run has none. A condition that is None is left out."""
        table = self.results.tables.get(name, pd.DataFrame())
        for column, value in where.items():
            if value is not None and not table.empty:
                table = table[table[column] == value]
        return table

    def scores(self, part: str) -> pd.DataFrame:
        """A row per model, over all series."""
        rows = self.table("metrics", series=ALL_SERIES if self.many else None, part=part)
        return rows if rows.empty else rows.drop_duplicates("model").set_index("model")

    @cached_property
    def judged(self) -> pd.DataFrame:
        return self.scores("validation" if self.is_prediction else "test")

    @cached_property
    def leaky(self) -> list[str]:
        return [record.name for record in self.manifest.models if record.look_ahead]

    @cached_property
    def ranked(self) -> list[str]:
        """The leak-free models that were scored, best first."""
        if self.judged.empty:
            return []
        return list(
            self.judged[self.measure].drop(self.leaky, errors="ignore").sort_values(kind="stable").index
        )

    @cached_property
    def models(self) -> list[str]:
        """All that gave forecasts: the ranked ones first, and those that look ahead last."""
        rows = self.table("forecasts")
        rest = [] if rows.empty else [name for name in rows["model"].unique() if name not in self.ranked]
        return [*self.ranked, *sorted(rest, key=lambda name: name in self.leaky)]

    @property
    def honest(self) -> list[str]:
        return [name for name in self.models if name not in self.leaky]

    @property
    def main(self) -> str:
        return next(record.name for record in self.manifest.models if not record.look_ahead)

    @cached_property
    def twins(self) -> dict[str, str]:
        """Each look-ahead model's leak-free twin."""
        return {
            record.name: record.twin for record in self.manifest.models if record.look_ahead and record.twin
        }

    @cached_property
    def scored_series(self) -> list[str]:
        """Those that every model finished, which are the ones that the overall scores cover."""
        rows = self.table("metrics", part="test")
        if not self.many or rows.empty:
            return []
        counts = rows[rows["series"] != ALL_SERIES].groupby("series", sort=False).size()
        return list(counts.index[counts == rows["model"].nunique()])

    def difference(self, model: str, against: str) -> Difference:
        rows = self.table("significance", model=model, against=against)
        if rows.empty:
            return Difference()
        row = rows.iloc[0]
        return Difference(row["change"], row["p_value"], "" if pd.isna(row["reason"]) else row["reason"])

    def marks(self, *models: str) -> list[Mark]:
        """For something that shows these models."""
        return [*marks(self.manifest.simulated, any(name in self.leaky for name in models)), *self.more_marks]

    def colour(self, model: str) -> str:
        """The same in every figure. A look-ahead model has its twin's."""
        return self.style(model)["color"]

    def style(self, model: str) -> dict[str, Any]:
        """Its colour, with a dash and a marker that are also its own."""
        names = [r.name for r in self.manifest.models if not r.look_ahead and r.name != BASELINE]
        model = self.twins.get(model, model)
        return colours.line_style(names.index(model) if model in names else None)

    def date_text(self, date: pd.Timestamp) -> str:
        if self.frequency == Frequency.QUARTERLY:
            return _("{year} Q{quarter}", year=date.year, quarter=date.quarter)
        shorter = {Frequency.MONTHLY: "%Y-%m", Frequency.YEARLY: "%Y"}
        return date.strftime(shorter.get(self.frequency, self.frequency.iso_format))

    def span(self, dates: pd.Series) -> str:
        first, last = self.date_text(dates.min()), self.date_text(dates.max())
        return first if first == last else from_to(first, last)

    def subject(self, count: int) -> str:
        """What is forecast: the target or, of many, that count of series."""
        return ngettext("{count:,} series", "{count:,} series", count) if self.many else self.data.target

    @cached_property
    def precision_like(self) -> float:
        """A value that needs as many decimals as the smallest series does. Counts of people stay whole."""
        rows = self.table("data").dropna(subset="actual")
        sizes = rows["actual"].abs()
        typical = sizes.groupby(rows["series"]).median().min() if self.many else sizes.median()
        return 1000 if (sizes % 1 == 0).all() and typical >= 20 else typical or sizes.mean()

    def context(self, horizon: int) -> int:
        """The periods of history to draw before a forecast."""
        season = self.frequency.season
        return max(2 * horizon, 4 * season if self.by_day else 2 * season) if self.is_prediction else 0

    def history(self, series: str | None = None) -> pd.DataFrame:
        """`actual` and `holiday` by date."""
        rows = self.table("data", series=series).set_index("date")
        return rows[["actual"]].assign(holiday=rows["holiday"].fillna("") if "holiday" in rows else "")

    def paths(self, series: str | None = None) -> dict[str, pd.DataFrame]:
        """Each model's forecasts by date, with empty rows where there are none, so that a line breaks.

        This is the first repeat, since a mean of repeats would look better than it scored.
        Where forecasts overlap it is the newest.
        """
        rows = self.table("forecasts", series=series)
        if rows.empty:
            return {}
        rows = rows[rows["repeat"] == 0].sort_values("origin").drop_duplicates(["model", "date"], keep="last")
        dates = self.history(series).loc[rows["date"].min() : rows["date"].max()].index
        own = {model: part.set_index("date").reindex(dates) for model, part in rows.groupby("model")}
        return {model: own[model] for model in self.models if model in own}

    def holiday_spans(self, history: pd.DataFrame) -> list[tuple[pd.Timestamp, pd.Timestamp]]:
        """Stretches to shade. Each reaches half a period past its first and last point."""
        if not self.by_day:
            return []
        half = pd.Timedelta(days=self.frequency.days / 2).round("s")
        return [
            (history.index[first] - half, history.index[after - 1] + half)
            for first, after in stretches((history["holiday"] != "").to_numpy())
        ]

    def sample(self, count: int) -> list[str | None]:
        """The series to draw: all of a few, or an even spread from the best forecast to the worst."""
        if not self.many:
            return [None]
        rows = self.table("forecasts")
        names = self.data.series if rows.empty else list(rows["series"].unique())
        if len(names) <= count or self.is_prediction or len(self.scored_series) < count:
            return [*names[:count]]
        errors = self.series_errors[self.ranked[0]].loc[self.scored_series].sort_values()
        places = list(np.linspace(0, len(errors) - 1, count).round().astype(int))
        # Readers judge by the first, so it is a typical one and not the best.
        del places[count // 2]
        return list(errors.index[list(dict.fromkeys([len(errors) // 2, *places]))])

    @cached_property
    def series_errors(self) -> pd.DataFrame:
        """Test MASE: a row per series and a column per model."""
        rows = self.table("metrics", part="test")
        rows = rows[rows["series"] != ALL_SERIES]
        return rows.pivot(index="series", columns="model", values="mase").reindex(rows["series"].unique())
