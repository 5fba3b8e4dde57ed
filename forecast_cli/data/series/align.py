"""A Dataset from a target and its regressors: one frequency, one run of dates, and nothing filled."""

from dataclasses import replace
from functools import lru_cache

import numpy as np
import pandas as pd

from forecast_cli.core.errors import refusal
from forecast_cli.core.notices import notice
from forecast_cli.core.periods import Frequency
from forecast_cli.core.text import N_, _, listed
from forecast_cli.data import limits
from forecast_cli.data.clock import Clock
from forecast_cli.data.dataset import Dataset, PartialSums
from forecast_cli.data.gaps import lacking_runs, require_coverage
from forecast_cli.data.series.flow import Flow
from forecast_cli.data.series.reading import Reading
from forecast_cli.data.series.regressors import Regressors
from forecast_cli.data.series.sums import Target


def dataset_of(target: Target, tables: list[Regressors], reading: Reading) -> Dataset:
    """Return a series with its keywords and known columns. No value in it rests on one that was published later."""
    flow, spec = target.flow, reading.spec
    is_withheld = np.isnan(flow.values) & (
        flow.clock.within(flow.periods, spec.exclude) | (spec.cumulative == "year")
    )
    none = _no_columns(flow.clock, flow.first, len(flow))
    dataset = Dataset(
        flow.frequency,
        pd.Series(flow.values, flow.dates, name=target.heading),
        none,
        none,
        series=target.series,
        partial_sums=_partial_sums_by_row(flow),
        withheld=flow.dates[is_withheld],
        labels=target.labels,
        is_rate=target.is_rate,
        is_superseded=target.is_superseded,
    )
    return _with_regressors(dataset, target, tables, reading) if tables else dataset


def _partial_sums_by_row(flow: Flow) -> PartialSums | None:
    """Return the flow's record of sums that lack a part by row, not by period number, or None if it is empty."""
    if flow.partial_sums is None or flow.partial_sums.empty:
        return None
    by_row = flow.partial_sums.set_axis(flow.partial_sums.index - flow.first)
    by_row[["since", "until"]] -= flow.first
    return by_row


def _with_regressors(dataset: Dataset, target: Target, tables: list[Regressors], reading: Reading) -> Dataset:
    """Return the dataset with its keywords and its known columns, each as one table on its dates."""
    for table in tables:
        _require_match(target, table, reading)
    known = _side_by_side(target.flow, [table for table in tables if table.role == "known"])
    search = _side_by_side(target.flow, [table for table in tables if table.role != "known"])
    # A park and its keyword may share a name.
    search = search.rename(columns={name: f"{name}@total" for name in (target.heading, *known)})
    if len(twice := search.columns[search.columns.duplicated()].unique()):
        raise refusal(
            "keyword_twice",
            "search: several entries give the keyword {twice}. Choose with `columns`.",
            twice=listed(twice),
        )
    reading.regressor_cells += search.size + known.size
    amount, advice = N_("{count:,} values"), N_("Use fewer series or keywords.")
    limits.enforce(target.rows.table.where, reading.regressor_cells, 5 * limits.CELLS, amount, advice)

    early = {name for table in tables if table.role == "early_search" for name in table.on(target.flow.clock)}
    delay = reading.spec.delay
    ahead = {name: delay for name in search if delay and name.removesuffix("@total") in early}
    dataset = replace(dataset, search=search, known=known, ahead=ahead)
    if not reading.edits:
        dataset = _on_shared_span(dataset, reading)
        require_coverage(dataset, [table.frame for table in tables])
    return dataset


@lru_cache(maxsize=1024)
def _no_columns(clock: Clock, first: int, count: int) -> pd.DataFrame:
    """Return a table of no columns on these periods. With thousands of series, even those take time to make."""
    return pd.DataFrame(np.empty((count, 0)), clock.dates(first, count), pd.Index([], dtype=object))


def _side_by_side(flow: Flow, tables: list[Regressors]) -> pd.DataFrame:
    """Return the tables' columns on the dates of `flow`, and on later ones for as long as they have values."""
    frames = [table.on(flow.clock) for table in tables]
    last = max([flow.last, *(period for frame in frames for period in frame.index[-1:])])
    count = min(last + 1 - flow.first, len(flow) + limits.PERIODS)
    names = [name for frame in frames for name in frame]
    limits.enforce_shape(flow.name, count, len(names))
    blocks = [frame.reindex(range(flow.first, flow.first + count)).to_numpy(float) for frame in frames]
    return pd.DataFrame(
        np.hstack([np.empty((count, 0)), *blocks]), flow.clock.dates(flow.first, count), names
    )


def _require_match(target: Target, table: Regressors, reading: Reading) -> None:
    """Raise an error if a table's periods cannot be matched with the target's, and note if they are coarser."""
    frequency, own = target.flow.frequency, target.rows.clock
    starts = target.flow.clock.starts(np.arange(49))  # Four years of months have every length.
    most = max(np.diff(table.frequency.numbers(starts)).min(), 1)
    if table.split > most:
        raise refusal(
            "split_too_fine",
            "search: `split: {split}` needs as many values in each {period}, and {where} is {frequency}. "
            "Remove it, or set it to at most {most}.",
            split=table.split,
            period=frequency.noun,
            where=table.where,
            frequency=table.frequency.adjective,
            most=most,
        )
    if frequency < table.frequency:
        if table.role == "known":
            raise refusal(
                "known_too_coarse",
                "known: {names} needs a value for every {period}.",
                names=listed(table.frame),
                period=frequency.noun,
            )
        reading.note(
            "keywords_held",
            "For {frequency} keywords, each {period} takes the newest value that was published by then.",
            frequency=table.frequency.adjective,
            period=frequency.noun,
        )
    # Taking a week's last day for its first would hand the models six days of future searches.
    weekday = own.label.weekday()
    is_in_doubt = own.frequency == Frequency.WEEKLY and weekday and not reading.spec.week_dated_by
    has_same_weeks = table.frequency == own.frequency and table.frame.index[0].weekday() == weekday
    if is_in_doubt and table.role != "known" and not has_same_weeks:
        raise refusal(
            "week_in_doubt",
            "{target_file} dates each week by a {weekday}. To match it with {search_file}, set "
            "`week_dated_by` to first_day or last_day.",
            target_file=target.rows.table.where,
            weekday=_(own.label.day_name()),
            search_file=table.where,
        )


def _on_shared_span(dataset: Dataset, reading: Reading) -> Dataset:
    """Return the series less the keywords that have ended, for a prediction; or cut to them, if the config says so."""
    target, cuts = dataset.target, reading.spec.ends_with_keywords
    lacking = lacking_runs(target, dataset.search, dataset.frequency)
    ended = [name for name, runs in lacking.items() if cuts or runs[-1][1] == len(target)]
    if ended and reading.predicting:
        reading.report_loss(
            notice(
                "keywords_ended",
                "The forecast starts after {date}, without these keywords, which stop too early: {names}. "
                "Export them again to use them.",
                date=dataset.frequency.written(dataset.end),
                names=listed(ended, 5),
            )
        )
        ahead = {name: lead for name, lead in dataset.ahead.items() if name not in ended}
        return replace(dataset, search=dataset.search.drop(columns=ended), ahead=ahead)
    if not (ended and cuts):
        return dataset
    if [(0, len(target))] in lacking.values() and dataset.series is not None:
        raise refusal("outside_span", "it has no dates in common with the keywords.")
    stop = min(runs[0][0] for runs in lacking.values())
    dataset = dataset.until(target.iloc[: stop or None].last_valid_index())
    reading.report_loss(
        notice(
            "keywords_ended",
            "The backtest ends on {date}, since these keywords stop there: {names}. `forecast predict` goes on "
            "from the target's last row, without them.",
            date=dataset.frequency.written(dataset.end),
            names=listed(ended, 5),
        )
    )
    return dataset
