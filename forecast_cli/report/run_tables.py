"""A run's results, with its series and models in the order in which they are reported."""

import math
from dataclasses import dataclass
from functools import cache, cached_property
from typing import Any, Literal

import pandas as pd

from forecast_cli.core.names import ALL_SERIES, BASELINE, TOTAL
from forecast_cli.core.text import current_language
from forecast_cli.data.calendar.chinese import in_simplified
from forecast_cli.report.marks import Mark
from forecast_cli.report.naming import with_labels
from forecast_cli.runs.long_tables import labelled
from forecast_cli.runs.results import Results
from forecast_cli.runs.score_tables import finished_by_all

MEASURES = {"mae": "MAE", "mape": "MAPE", "rmse": "RMSE", "smape": "sMAPE", "mase": "MASE"}
BRIEF_ROWS = 30
Writer = Literal["terminal", "page", "workbook"]
MOST_ROWS = {"terminal": 150, "page": 1000, "workbook": 1_000_000}
"""No table need have more rows, since its writer would cut it there."""


@dataclass(frozen=True)
class Difference:
    """One model's error against another's."""

    change: float = math.nan
    p_value: float = math.nan
    reason: str = ""
    """Why there is no p-value."""


def matching(rows: pd.DataFrame, where: dict[str, object]) -> pd.DataFrame:
    """Return the rows that have these values. An empty table need not have the columns."""
    for column, value in where.items():
        rows = rows[rows[column] == value] if len(rows) else rows
    return rows


@dataclass
class RunTables:
    """Every table has a `series`, and a lone series is called "", so that one series is no case apart."""

    results: Results
    more_marks: tuple[Mark, ...] = ()
    writer: Writer = "page"
    """What its document is made for. The terminal shows no charts, which are most of the work."""

    def __post_init__(self) -> None:
        self.results = with_labels(self.results)
        self.manifest = manifest = self.results.manifest
        self.config = self.results.config
        self.data = manifest.record
        self.frequency = self.data.frequency
        self.horizon = manifest.horizon
        self.records = manifest.models
        self.many = bool(self.data.series)
        self.is_backtest = manifest.kind == "run"
        self.is_prediction = manifest.kind == "predict"
        self.is_review = manifest.kind == "review"
        self.part = {"predict": "validation", "review": "issued"}.get(manifest.kind, "test")
        """The rows of metrics.csv that it is judged by."""
        self.measure = "mase" if self.many else "mae"
        """What ranks the models. Series of different sizes need one with no unit."""
        self.measure_name = MEASURES[self.measure]
        self.leaky = [record.name for record in self.records if record.look_ahead]
        self.twins = {
            record.name: record.twin for record in self.records if record.look_ahead and record.twin
        }
        """Each look-ahead model's leak-free twin."""
        self._rows_of_series = cache(lambda name: self._tables[name].groupby("series").indices)

    @property
    def baseline(self) -> str:
        """Return what seasonal naive is called."""
        names = [record.name for record in self.records if record.type == BASELINE]
        return BASELINE if BASELINE in names or not names else names[0]

    def is_rate(self, series: str = "") -> bool:
        """Return whether the series is averaged over time, where a count would be summed."""
        return (series or self.lead or self.data.target) in self.data.rates

    @property
    def first_origin(self) -> pd.Timestamp:
        """Return the last date before the test."""
        return self.forecasts["origin"].min()

    @cached_property
    def has_total(self) -> bool:
        """Return whether it is a network, whose total was forecast."""
        return bool(self.setting("total") and len(self.table("forecasts", TOTAL)))

    def setting(self, key: str) -> Any:
        """Return one of the config's keys under `dataset`, or None."""
        return self.config.get("dataset", {}).get(key)

    @cached_property
    def sums(self) -> list[str]:
        """Return the series that add up others, and so must not be counted with them. The total is first."""
        return [TOTAL, *self.data.subtotals] if self.has_total else []

    @cached_property
    def parts(self) -> list[str]:
        """Return the series that were forecast and are no sum of others, from the largest."""
        return [name for name in self.by_size if name not in self.sums]

    @property
    def is_large(self) -> bool:
        """Return whether it has leak-free forecasts of too many series to take in from their own tables."""
        return len(self.parts) >= 8 and bool(self.honest)

    @cached_property
    def by_size(self) -> list[str]:
        """Return the series that were forecast: the total, any subtotals, and then from the largest."""
        if (rows := self.forecasts).empty:
            return []
        sizes = (
            rows["forecast" if self.is_prediction else "actual"]
            .abs()
            .groupby(rows["series"], sort=False)
            .mean()
        )
        names = sizes.sort_values(ascending=False, kind="stable").index
        return sorted(names, key=lambda name: (name not in self.sums, name not in self.sums[:1]))

    @property
    def lead(self) -> str:
        """Return the series that the sentences are about."""
        return next(iter(self.by_size), "")

    @cached_property
    def places(self) -> dict[str, int]:
        """Return each series' place by size."""
        return {name: place for place, name in enumerate(self.by_size)}

    def in_order(self, rows: pd.DataFrame) -> pd.DataFrame:
        """Return the rows with the largest series first."""
        return rows.sort_values("series", key=lambda names: names.map(self.places), kind="stable")

    def first_rows(self, rows: pd.DataFrame) -> pd.DataFrame:
        """Return as many of the rows as a table shows, from the largest series."""
        return self.in_order(rows).head(MOST_ROWS[self.writer])

    @cached_property
    def _tables(self) -> dict[str, pd.DataFrame]:
        """Return the tables with a `series` each, and with the holidays' names in the reader's script."""
        tables = {name: labelled(table) for name, table in self.results.tables.items()}
        if current_language() == "zh" and (sources := self.setting("holidays")):
            for name, table in tables.items():
                for column in table.columns.intersection(["holiday", "period"]):
                    shown = {text: in_simplified(text, sources) for text in table[column].dropna().unique()}
                    tables[name] = table.assign(**{column: table[column].map(shown)})
        return tables

    def table(self, name: str, /, series: str = "", **where: object) -> pd.DataFrame:
        """Return a table's rows of one series, or of all, that meet the conditions. It is empty if the run has none."""
        if (table := self._tables.get(name)) is None or table.empty:
            return pd.DataFrame()
        if series:
            table = table.iloc[self._rows_of_series(name).get(series, [])]
        return matching(table, where)

    @property
    def forecasts(self) -> pd.DataFrame:
        """Return every model's forecasts of every series."""
        return self.table("forecasts")

    def of_lead(self, name: str, /, **where: object) -> pd.DataFrame:
        """Return the leading series' rows of a table."""
        return self.table(name, self.lead, **where)

    def brief_rows(self, rows: pd.DataFrame, most: int = BRIEF_ROWS) -> int:
        """Return how many of a table's rows the terminal shows: of a network, those of its total."""
        return min((rows["series"] == self.lead).sum() if self.has_total else len(rows), most)

    @cached_property
    def now(self) -> pd.Timestamp:
        """Return the instant at which a prediction's leading series starts to be forecast."""
        return self.frequency.ends(pd.DatetimeIndex(self.of_lead("forecasts")["origin"]))[0]

    @cached_property
    def beginning(self) -> pd.Timestamp:
        """Return the first instant of the leading series."""
        return self.frequency.starts(pd.DatetimeIndex(self.of_lead("data")["date"][:1]))[0]

    def scores(self, part: str) -> pd.DataFrame:
        """Return the metrics of one part, such as `test`, with a row per model, over all series."""
        rows = self.table("metrics", ALL_SERIES if self.many else "", part=part)
        return rows if rows.empty else rows.drop_duplicates("model").set_index("model")

    @cached_property
    def judged(self) -> pd.DataFrame:
        """Return each model's metrics on the part that it is judged by: the test, the validation or what was issued."""
        return self.scores(self.part)

    @property
    def errors(self) -> pd.Series:
        """Return each model's error, by the measure that ranks them."""
        return self.judged[self.measure]

    def judged_means(self, model: str, series: str = "") -> pd.Series:
        """Return each series' mean over the values that its errors are of: for a prediction, its latest."""
        rows = (
            self.table("data", series) if self.is_prediction else self.table("forecasts", series, model=model)
        )
        rows = rows.dropna(subset="actual")
        if self.is_prediction:
            own = rows.groupby("series")["actual"]
            judged = (own.transform("size") * 2 // 5).clip(1, self.frequency.memory)
            rows = rows[own.cumcount(ascending=False) < judged]
        return rows["actual"].abs().groupby(rows["series"]).mean()

    @cached_property
    def ranked(self) -> list[str]:
        """Return the leak-free models that were scored, best first."""
        if self.judged.empty:
            return []
        return list(self.errors.drop(self.leaky, errors="ignore").sort_values(kind="stable").index)

    @property
    def best(self) -> str:
        """Return the leak-free model with the lowest error."""
        return self.ranked[0]

    @cached_property
    def models(self) -> list[str]:
        """Return all that gave forecasts: the ranked ones first, and those that look ahead last."""
        names = dict.fromkeys([*self.ranked, *self.forecasts.get("model", pd.Series()).unique()])
        return sorted(names, key=self.leaky.__contains__)

    @property
    def honest(self) -> list[str]:
        """Return the leak-free models that gave forecasts, the ranked ones first."""
        return [name for name in self.models if name not in self.leaky]

    @property
    def main(self) -> str:
        """Return the first leak-free model in the manifest, which is the one that the config leads with."""
        return next(record.name for record in self.records if not record.look_ahead)

    @cached_property
    def scored_series(self) -> list[str]:
        """Return the series that the overall scores cover: those that every model finished, less a network's sums."""
        if (rows := self.table("metrics", part=self.part)).empty:
            return []
        return finished_by_all(rows[rows["series"] != ALL_SERIES], self.sums)

    def with_scales(self, judged: bool = False) -> pd.DataFrame:
        """Return the forecasts as the scorer takes them: with what MASE divides by, and no name for a lone series.

        If `judged`, they are only of the series in the overall scores.
        """
        rows, metrics = self.forecasts, self.table("metrics", part="test")
        scales = metrics["mae"] / metrics["mase"]
        if not self.many:
            return rows.drop(columns="series").assign(scale=scales.median())
        rows = rows.assign(scale=rows["series"].map(scales.groupby(metrics["series"]).first()))
        return rows[rows["series"].isin(self.scored_series)] if judged else rows

    def difference(self, model: str, against: str) -> Difference:
        """Return the test of one model's error against another's."""
        for row in self.table("significance", model=model, against=against).itertuples():
            return Difference(row.change, row.p_value, "" if pd.isna(row.reason) else row.reason)
        return Difference()

    def history(self, series: str = "") -> pd.DataFrame:
        """Return `actual`, `last_year` and `holiday` by date. A period that is longer than a day is no holiday."""
        rows = self.table("data", series or self.lead).set_index("date")
        has_holidays = "holiday" in rows and self.frequency.by_day
        return rows.reindex(columns=["actual", "last_year"]).assign(
            holiday=rows["holiday"].fillna("") if has_holidays else ""
        )

    @cached_property
    def series_errors(self) -> pd.DataFrame:
        """Return the test MASE, with a row per series and a column per model."""
        rows = self.table("metrics", part="test")
        rows = rows[rows["series"] != ALL_SERIES]
        return rows.pivot(index="series", columns="model", values="mase").reindex(rows["series"].unique())
