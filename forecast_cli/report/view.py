"""The questions that tables, sentences and plots all ask of a run's results."""

import math
import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from forecast_cli.core.names import ALL_SERIES, BASELINE, TOTAL
from forecast_cli.core.periods import Frequency
from forecast_cli.core.stretches import stretches
from forecast_cli.core.text import _, listed, ngettext
from forecast_cli.report import colours, counts
from forecast_cli.report.labels import from_to
from forecast_cli.report.marks import Mark, marks
from forecast_cli.report.remarks import first_lines
from forecast_cli.runs.last_year import year_in_periods
from forecast_cli.runs.results import DataRecord, Manifest, Results

MEASURES = {"mae": "MAE", "mape": "MAPE", "rmse": "RMSE", "smape": "sMAPE", "mase": "MASE"}
MOST_ASSUMPTIONS = 4


def expected(rows: pd.DataFrame) -> pd.Series:
    """What totals and averages are made of. Middle values do not add up: on most days, a rare group's is zero."""
    return rows["mean"].fillna(rows["forecast"]) if "mean" in rows else rows["forecast"]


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
    _rows_of_series: dict[str, dict] = field(default_factory=dict, init=False, repr=False, compare=False)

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
    def is_review(self) -> bool:
        return self.manifest.kind == "review"

    @property
    def part(self) -> str:
        """The rows of metrics.csv that it is judged by."""
        return {"predict": "validation", "review": "issued"}.get(self.manifest.kind, "test")

    @cached_property
    def has_total(self) -> bool:
        """Whether it is a network, whose total was forecast."""
        is_network = self.results.config.get("dataset", {}).get("total", False)
        return bool(is_network) and not self.table("forecasts", series=TOTAL).empty

    @cached_property
    def by_size(self) -> list[str]:
        """The series that were forecast: the total, and then from the largest."""
        if not self.many or (rows := self.table("forecasts")).empty:
            return []
        sizes = (expected(rows) if self.is_prediction else rows["actual"]).abs()
        names = (
            sizes.groupby(rows["series"], sort=False).mean().sort_values(ascending=False, kind="stable").index
        )
        return sorted(names, key=lambda name: not (self.has_total and name == TOTAL))

    @property
    def lead(self) -> str | None:
        """The series that the sentences are about. None where there is only one."""
        return next(iter(self.by_size), None)

    def in_order(self, rows: pd.DataFrame) -> pd.DataFrame:
        if "series" not in rows:
            return rows
        places = {name: place for place, name in enumerate(self.by_size)}
        return rows.sort_values("series", key=lambda names: names.map(places), kind="stable")

    def label(self, series: str) -> str:
        return _("total") if self.has_total and series == TOTAL else series

    @property
    def is_named(self) -> bool:
        """Series that are columns share no heading."""
        return not self.many or self.data.target != "value"

    def name_of(self, series: str | None) -> str:
        """As the subject of a sentence."""
        if self.has_total and series == TOTAL:
            return (
                _("{target} (all series)", target=self.data.target)
                if self.is_named
                else _("the sum of all series")
            )
        return series or self.data.target

    @property
    def assumptions(self) -> list[str]:
        """What a reader must see before the numbers. Those of small series wait in the manifest."""
        places = {name: place for place, name in enumerate(self.by_size)}
        lines = sorted(self.manifest.assumptions, key=lambda line: places.get(re.split(": |：", line)[0], 0))
        return first_lines(lines, MOST_ASSUMPTIONS)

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
        if where.get("series") is not None and "series" in table:
            if name not in self._rows_of_series:
                self._rows_of_series[name] = table.groupby("series").indices
            table = table.iloc[self._rows_of_series[name].get(where.pop("series"), [])]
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
        return self.scores(self.part)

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
        rows = self.table("metrics", part="issued" if self.is_review else "test")
        if not self.many or rows.empty:
            return []
        models = rows[rows["series"] != ALL_SERIES].groupby("series", sort=False).size()
        names = list(models.index[models == rows["model"].nunique()])
        return [name for name in names if not (self.has_total and name == TOTAL)] or names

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
    def _scales(self) -> dict[str | None, tuple[int, bool]]:
        """Each series' decimals, and whether it counts whole things. A large count needs none."""
        rows = self.table("data").dropna(subset="actual")
        names = rows["series"] if self.many else pd.Series("", rows.index)
        latest = rows["actual"].abs().groupby(names).tail(self.frequency.memory)
        whole = (rows["actual"] % 1 == 0).groupby(names).all()
        found = {}
        for name, size in latest.groupby(names).mean().items():
            decimals = max(0, 3 - math.floor(math.log10(size))) if size > 0 else 0
            if whole[name]:
                decimals = 0 if size >= 20 else min(decimals, 1 if size >= 1 else 2)
            found[name or None] = min(decimals, 15), bool(whole[name])
        return found

    def decimals(self, series: str | None) -> int:
        return self._scales[series][0]

    def is_whole(self, series: str | None) -> bool:
        return self._scales[series][1]

    def amount(self, value: float, series: str | None) -> str:
        """For a sentence. `amounts` is for cells."""
        return counts.in_words(value, self.decimals(series), self.name_of(series))

    def amounts(self, values: Iterable[float], series: str | None, signed: bool = False) -> list[str]:
        return [counts.count(value, self.decimals(series), signed) for value in values]

    def error_text(self, value: float, series: str | None, signed: bool = False) -> str:
        """An error is smaller than the values, and may need one more decimal to show."""
        decimals = self.decimals(series)
        return counts.count(value, decimals + (0 < abs(value) * 10**decimals < 100), signed)

    def totals(self, series: str | None = None) -> pd.DataFrame:
        """Over a prediction's horizon. A folder of format 1 has none of its own."""
        if "totals" in self.results.tables:
            return self.table("totals", series=series)
        rows = self.table("forecasts", series=series)
        groups = rows.groupby("series" if self.many else "model", sort=False)
        return groups.agg(start=("date", "min"), forecast=("forecast", "sum")).reset_index()

    def limit(self, series: str | None) -> float | None:
        limits = self.totals(series).get("above")
        return None if limits is None or limits.isna().all() else float(limits.iloc[0])

    @cached_property
    def peaks(self) -> pd.DataFrame:
        """Each series' row with the highest forecast."""
        rows, key = self.table("forecasts"), "series" if self.many else "model"
        return rows.loc[rows.groupby(key)["forecast"].idxmax()].set_index(key)

    def pieces(self, series: str | None) -> pd.DataFrame:
        """Of a prediction: a row per date, and a column for each effect that does anything."""
        if (rows := self.table("explain", series=series)).empty:
            return rows
        wide = rows.pivot(index="date", columns="effect", values="change")[rows["effect"].unique()].fillna(0)
        return wide.loc[:, (wide != 0).any() | (wide.columns == "level")]

    def year_back(self, series: str | None) -> int:
        dates = self.table("forecasts", series=series)["date"]
        return year_in_periods(self.frequency, dates.min(), len(dates))

    def last_year(self, series: str | None) -> pd.Series:
        """By date: the value of a year before, as a prediction's totals compare it."""
        return self.table("data", series=series).set_index("date")["actual"].shift(self.year_back(series))

    def _named(self, rows: pd.DataFrame) -> list[list[str]]:
        """The holiday, the closure and the event of each row of data.csv."""
        names = rows.reindex(columns=["holiday", "closed", "event"]).astype(object).fillna("").to_numpy()
        return [[holiday, _closure(closed), event] for holiday, closed, event in names]

    def occasions(self, rows: pd.DataFrame) -> list[str]:
        """What is special about each of these dates, in its own series."""
        keys = ["series", "date"] if self.many else ["date"]
        data = self.table("data")
        days = rows[keys].merge(
            data[data["date"].between(rows["date"].min(), rows["date"].max())], how="left"
        )
        own = [listed(filter(None, names)) for names in self._named(days)]
        if not (self.has_total and (is_total := (days["series"] == TOTAL).to_numpy()).any()):
            return own
        of_all = iter(self.occasions_of_all(pd.DatetimeIndex(days["date"][is_total])))
        return [next(of_all) if takes_all else text for text, takes_all in zip(own, is_total, strict=True)]

    def occasions_of_all(self, dates: pd.DatetimeIndex) -> list[str]:
        """Likewise, in any series. One that only some of them have says which."""
        data = self.table("data")
        data = data[data["date"].isin(dates)]
        found: dict[pd.Timestamp, dict[str, list[str]]] = {date: {} for date in dates}
        series = data["series"] if self.many else [""] * len(data)
        for date, name, texts in zip(data["date"], series, self._named(data), strict=True):
            for text in filter(None, texts):
                found[date].setdefault(text, []).append(name)
        every = data.groupby("date").size()
        return [
            listed(
                text
                if len(names) == every[date]
                else _("{name} ({series})", name=text, series=listed(names, 2))
                for text, names in found[date].items()
            )
            for date in dates
        ]

    def context(self, horizon: int) -> int:
        """The periods of history to draw before a forecast."""
        frequency = self.frequency
        if self.is_review:
            return max(horizon, frequency.season)
        usual = frequency.season * (4 if frequency.within_day else 8 if self.by_day else 3)
        return max(2 * horizon, usual, 15) if self.is_prediction else 0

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
        if self.is_prediction or self.is_review:
            return [*(self.by_size or names)[:count]]
        if len(names) <= count or len(self.scored_series) < count:
            return [*names[:count]]
        errors = self.series_errors[self.ranked[0]].loc[self.scored_series].sort_values()
        places = list(np.linspace(0, len(errors) - 1, count).round().astype(int))
        # Readers judge by the first, so it is a typical one and not the best.
        del places[count // 2]
        spread = list(errors.index[list(dict.fromkeys([len(errors) // 2, *places]))])
        return [TOTAL, *spread[:1], *spread[2:]][:count] if self.has_total else spread

    @cached_property
    def series_errors(self) -> pd.DataFrame:
        """Test MASE: a row per series and a column per model."""
        rows = self.table("metrics", part="test")
        rows = rows[rows["series"] != ALL_SERIES]
        return rows.pivot(index="series", columns="model", values="mase").reindex(rows["series"].unique())


def _closure(name: str) -> str:
    """A row with no name of its own is called by its kind."""
    return _("closed") if name == "closed" else name and _("closed: {name}", name=name)
