"""The one table of periods: what was counted in each, plus what is to come, beside last year and the period before.

Every total that a person sees is a row of it. A total is the sum of its periods' forecasts, and its range is that of
the sample paths. Throughout, `weights` say how much of each row of a series counts in each total, as (span, row).
"""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from forecast_cli.backtest import spans
from forecast_cli.backtest.forecasts import Columns, ModelForecasts
from forecast_cli.core.distribution import RANGES, around, range_of
from forecast_cli.core.last_year import comparable_rows
from forecast_cli.core.snapshot import Array
from forecast_cli.core.spans import DAY, OF_MONTHS, Span, edges_of, shares
from forecast_cli.data.dataset import Dataset
from forecast_cli.runs.counted import Counted
from forecast_cli.runs.long_tables import labelled
from forecast_cli.runs.results import Results, with_means
from forecast_cli.scoring.paths import passes, quantiles_of

MOST_ESTIMATED, MOST_ESTIMATED_OF_WEEKS = 0.01, 0.1
"""The share of an earlier period that may be estimates, for it to be compared with; and that from four weeks on."""


def ratio(top: Array, bottom: Array) -> Array:
    """Return the quotient, or NaN where the divisor is not positive."""
    return top / np.where(bottom > 0, bottom, np.nan)


def total(weights: Array, values: Array, is_rate: bool) -> Array:
    """Return each span's sum or, for a rate, its mean."""
    sums = weights @ values
    return ratio(sums, weights.sum(axis=1)) if is_rate else sums


def first_and_last(dates: pd.DatetimeIndex, weights: Array) -> np.ndarray:
    """Return each span's first date, and then each span's last."""
    is_inside = weights > 0
    return dates.to_numpy()[[is_inside.argmax(axis=1), -1 - is_inside[:, ::-1].argmax(axis=1)]]


class Ledger:
    """One series' figures by date: those that were `counted`, and then those that are `coming`."""

    def __init__(
        self, dataset: Dataset, counted: Counted, coming: Array, model: ModelForecasts | None = None
    ) -> None:
        """`coming` is the forecast of the `model`. A series that has ended has none."""
        self.dataset, self.counted, self.model = dataset, counted, model
        self.values = np.append(counted.values, coming)
        self.dates = dates = dataset.dates(len(self.values))
        self.edges = edges_of(dates, dataset.frequency)
        self.breaks = spans.breaks(dataset, len(coming))
        calendar = dataset.calendar_columns(len(dates))
        self.comparable = comparable_rows(dates, dataset.frequency, calendar)
        self.holidays = calendar.get("holiday_break", 0 * self.values) * min(dataset.frequency.days, 1)
        """The days of holiday in each period."""

    def horizon(self) -> Span:
        """Return the dates that are forecast, as the break or the months that they may happen to be."""
        ends = start, stop = tuple(map(pd.Timestamp, self.edges[[len(self.dataset), -1]]))
        are_months = all(Span.holding(end, "month").start == end for end in ends)
        span = Span(start, stop, "", "month" if are_months else "days")
        return next((each for each in self.breaks if (each.start, each.stop) == ends), span)

    def table(self, asked: Sequence[Span], goals: Mapping[Span, float], limit: float | None) -> Columns:
        """Return a row for each span, as columns."""
        fields = [
            (span.start.asm8, span.stop.asm8, span.name, span.kind, goals.get(span, np.nan)) for span in asked
        ]
        starts, stops, names, kinds, goal = map(np.array, zip(*fields, strict=True))
        weights, values, now = shares(starts, stops, self.edges), self.values, len(self.dataset)
        past, coming = np.hsplit(weights, [now])
        last_year = np.array(list(map(self._a_year_before, asked, weights)))
        previous = np.array([self._whole(span.previous()) for span in asked])
        lengths, is_rate = np.diff(self.edges) / DAY, self.dataset.is_rate
        columns: Columns = {
            "period": names,
            "so_far": total(past, values[:now], is_rate),
            "to_come": total(coming, values[now:], is_rate),
            "forecast": total(weights, values, is_rate),
        }
        columns |= self._uncertainty(weights, goal, limit) | {
            "last_year": self._if_known(last_year),
            "start": starts,
            "end": stops - DAY,
            "days_to_come": coming @ lengths[now:],
            "estimated": total(past, self.counted.estimated, is_rate),
            "days": weights @ lengths,
        }
        columns |= {
            "previous": self._if_known(previous),
            "last_year_days": last_year @ lengths,
            "previous_days": previous @ lengths,
            "holidays": weights @ self.holidays,
            "last_year_holidays": last_year @ self.holidays,
            "kind": kinds,
        }
        columns["peak"], columns["at_peak"] = self._peaks(weights, kinds == "day")
        columns["first"], columns["last"] = first_and_last(self.dates, weights)
        if "goal" in columns:
            lacking = goal * (weights.sum(axis=1) if is_rate else 1) - past @ values[:now]
            columns["pace"] = ratio(
                lacking.clip(0), coming.sum(axis=1) if is_rate else columns["days_to_come"]
            )
        last_year[np.isnan(columns["last_year"])] = np.nan
        return columns | {
            "periods": np.count_nonzero(weights, axis=1),
            "last_year_periods": last_year.sum(axis=1),
            "change": ratio(total(weights, values, True), total(last_year, values, True)) - 1,
        }

    def _whole(self, span: Span | None) -> np.ndarray:
        """Return the weights of a span, or zeros if the data begins after it does."""
        if span is None or span.start < self.edges[0]:
            return np.zeros_like(self.values)
        return shares([span.start], [span.stop], self.edges)[0]

    def _a_year_before(self, span: Span, weights: Array) -> np.ndarray:
        """Return the weights of what a span is compared with: last year's break, dates or comparable days."""
        if span in self.breaks:
            found = self._whole(self.breaks[span])
        elif span.kind in OF_MONTHS:
            found = self._whole(span.a_year_before())
        else:
            is_known = (self.comparable[weights > 0] >= 0).all()
            found = np.bincount(self.comparable.clip(0), weights * is_known, len(weights))
        return found * (found @ weights < 1)  # A span of over a year would be compared with itself.

    def _if_known(self, weights: Array) -> Array:
        """Return the totals of earlier spans, or NaN for those that the data lacks or has too many gaps in."""
        days = weights.sum(axis=1) * self.dataset.frequency.days
        most = np.where(days < 28, MOST_ESTIMATED, MOST_ESTIMATED_OF_WEEKS) * (weights @ abs(self.values))
        is_known = (days > 0) & (weights[:, : len(self.dataset)] @ abs(self.counted.estimated) <= most)
        return np.where(is_known, total(weights, self.values, self.dataset.is_rate), np.nan)

    def _peaks(self, weights: Array, is_a_day: np.ndarray) -> tuple[pd.DatetimeIndex, Array]:
        """Return each span's highest day or longer period, and its value. That of one day is its highest hour."""
        days = self.dates.normalize()
        day_of_row = days.factorize()[0]
        by_day = np.bincount(day_of_row, self.values) / (
            np.bincount(day_of_row) if self.dataset.is_rate else 1
        )
        levels = np.where(weights > 0, np.where(is_a_day[:, None], self.values, by_day[day_of_row]), -np.inf)
        top = levels.argmax(axis=1)
        return np.where(is_a_day, self.dates[top], days[top]), levels.max(axis=1)

    def _uncertainty(self, weights: Array, goals: Array, limit: float | None) -> Columns:
        """Return each total's ranges and mean, and the chances of its goal, of a limit and of being full."""
        model, counted, is_rate = self.model, self.counted, self.dataset.is_rate
        chances = {} if np.isnan(goals).all() else {"goal": goals}
        if model is None or (paths := model.paths()) is None:
            return chances
        past, coming = np.hsplit(weights, [len(self.dataset)])
        samples = past @ counted.values + paths @ coming.T
        if (gaps := np.count_nonzero(past * counted.gaps, axis=1)).any():
            # An estimate is as unsure as a forecast of as many periods, and errs apart from it.
            like = np.roll(paths.cumsum(axis=1).take(gaps - 1, axis=1, mode="clip"), 1, axis=0)
            spread = (like - like.mean(axis=0)) / np.maximum(abs(like).mean(axis=0), 1e-300)
            samples += past @ counted.estimated * spread
        if is_rate:
            samples = ratio(samples, weights.sum(axis=1))
        quantiles = around(quantiles_of(samples), total(weights, self.values, is_rate))
        # The paths would only blur the range of a lone period.
        is_lone = (np.count_nonzero(weights, axis=1) == 1) & (coming.max(axis=1) == 1)
        quantiles = np.where(is_lone, model.quantiles[-1] @ coming.T, quantiles)

        columns = {}
        for percent in RANGES:
            columns[f"lower_{percent}"], columns[f"upper_{percent}"] = range_of(quantiles, percent)
        columns["mean"] = total(weights, np.append(counted.values, model.mean[-1]), is_rate)
        columns["usual_miss"] = _usual_miss(model, coming)
        if chances:
            chances["chance_goal"] = np.where(np.isnan(goals), np.nan, (samples >= goals).mean(axis=0))
        for name, key, top in [
            ("above", "chance_above", limit),
            ("capacity", "chance_full", self.dataset.capacity),
        ]:
            if top is not None and top < np.inf:
                in_paths = (passes(paths, top, model.ceilings[-1]) @ coming.T > 0).mean(axis=0)
                likeliest = (model.chance_above(top)[-1] * (coming > 0)).max(axis=1)
                chances |= {name: np.full(len(weights), top), key: np.maximum(in_paths, likeliest)}
        return columns | chances


def _usual_miss(model: ModelForecasts, coming: Array) -> Array:
    """Return the share by which the model's track record missed the total of the same steps ahead."""
    actual = model.timeline.actual[model.rows]
    return ratio(*abs(np.nan_to_num([model.forecast - actual, actual]) @ coming.T).sum(axis=1))


def issued_totals(results: Results) -> pd.DataFrame:
    """Return a run's periods, breaks and horizon as one table again, with each row's `table` and `stop`.

    `is_whole` is false for a break that goes on past the forecast.
    """
    frequency, tables, found = results.manifest.record.frequency, dict(results.tables), []
    if "totals" not in tables:  # A folder of format 1.
        groups = labelled(tables["forecasts"]).groupby(["model", "series"], as_index=False)
        tables["totals"] = groups.agg(
            start=("date", "min"), end=("date", "max"), forecast=("forecast", "sum")
        )
    for name in ("periods", "breaks", "totals"):
        if (rows := tables.get(name)) is None:
            continue
        if not results.manifest.totals_add and "periods" in rows:  # As an earlier release issued them.
            rows = with_means(rows).where(rows["periods"] > 1, rows, axis="index")
        rows = rows.assign(table=name, is_whole=rows.get("whole", True), stop=rows["end"] + DAY)
        if name != "periods":  # These are dated by their first and last rows.
            rows["period"] = rows.get("holiday", "")
            rows["start"] = frequency.starts(pd.DatetimeIndex(rows["start"]))
            rows["stop"] = frequency.ends(pd.DatetimeIndex(rows["end"]))
        found.append(rows)
    return pd.concat(found, ignore_index=True).astype({"is_whole": bool})
