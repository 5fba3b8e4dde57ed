"""What a prediction is asked for: how far ahead, and from how fresh a table."""

from collections.abc import Iterator

import pandas as pd
from pydantic import Field

from forecast_cli.backtest import spans
from forecast_cli.backtest.coverage import covered
from forecast_cli.backtest.job import Job
from forecast_cli.config.spec import Config
from forecast_cli.config.split import MAX_HORIZON
from forecast_cli.core.errors import InputError
from forecast_cli.core.names import TOTAL
from forecast_cli.core.notices import notice
from forecast_cli.core.options import DateText, Options
from forecast_cli.core.periods import typed_period
from forecast_cli.core.spans import Span
from forecast_cli.core.text import N_, _, listed
from forecast_cli.data.checks.known import unseen_values
from forecast_cli.data.dataset import Dataset
from forecast_cli.data.findings import few_of_each


class Outlook(Options):
    horizon: int | None = Field(None, ge=1, le=MAX_HORIZON)
    until: DateText | None = None
    max_age: float | None = Field(None, strict=True, allow_inf_nan=True)
    """In days."""

    def check(self, config: Config) -> None:
        """Raise an error if the config cannot predict, or if both `horizon` and `until` are given."""
        if config.look_ahead:
            raise InputError(
                _(
                    "a config with `look_ahead` cannot predict: the future it reads does not exist yet. "
                    "Remove that key."
                )
            )
        if config.sweep:
            raise InputError(
                _("a config with `sweep` cannot predict. Choose one value for each key, or use `tune:`.")
            )
        if self.horizon and self.until:
            raise InputError(_("give --horizon or --until, not both."))

    def horizon_of(self, dataset: Dataset, config: Config) -> int:
        """Return the periods to forecast: those asked for, extended to the end of each span of `by` and `goals`.

        It raises an error if the data is older than `max_age`.
        """
        if self.max_age is not None and _age(dataset) > self.max_age:
            template = (
                N_(
                    "{ending}, and --max-age is {days:g}. The config has `end: {end}`, which hides any later rows."
                )
                if config.dataset.end
                else N_(
                    "{ending}, and --max-age is {days:g}. Update the files; `forecast check` names incomplete rows."
                )
            )
            raise InputError(_(template, ending=_ending(dataset), days=self.max_age, end=config.dataset.end))
        given = _periods_until(self.until, dataset) if self.until else self.horizon
        horizon = given or config.predict_horizon or max(config.split.horizon, config.dataset.delay)
        # A period needs a forecast to its end. The config's usual horizon is no reason to begin another.
        needed = [spans.periods_through(span, dataset) for span in covered(dataset, config, given or 1)]
        return max([horizon, *needed])

    def warnings(self, job: Job) -> Iterator[str]:
        """Yield warnings on stale data, unless `max_age` is given, and on inputs that stop short or are unheard of."""
        datasets = [dataset for dataset, _plan in job.plans]
        oldest = min(datasets, key=lambda dataset: dataset.target.index[-1])
        # Data is stale once two more periods than `delay` explains have ended.
        if self.max_age is None and pd.Timestamp.now() >= spans.end_of(oldest, job.config.dataset.delay + 2):
            yield notice(
                "stale_data", "{ending}. The forecast starts there, not today.", ending=_ending(oldest)
            )
        late = {
            name
            for dataset in datasets
            for name, periods in dataset.ahead.items()
            if dataset.search[name].iloc[len(dataset) + periods - 1 :].isna().all()
        }
        if late:
            yield notice(
                "late_searches",
                "`delay` expects searches past the target's end, but {keywords} stop short. Their last value is used.",
                keywords=listed(sorted(late), 5),
            )
        yield from few_of_each(line for each, plan in job.plans for line in unseen_values(each, plan.horizon))


def _periods_until(until: str, dataset: Dataset) -> int:
    """Return the horizon that reaches a date, or raise an error if that is not after the data or is too far."""
    period = typed_period(until)
    span = Span(period.start_time, (period + 1).start_time, f"--until {until}", "days")
    if (periods := spans.periods_through(span, dataset)) < 1:
        raise InputError(
            _("--until is not after the data's last date, {date:%Y-%m-%d}.", date=dataset.target.index[-1])
        )
    return periods


def _age(dataset: Dataset) -> int:
    """Return the whole days since the last observed period ended."""
    return (pd.Timestamp.now() - spans.end_of(dataset, dataset.last_observed + 1 - len(dataset))).days


def _ending(dataset: Dataset) -> str:
    """Return a phrase that says on which date the series ends, and how many days ago that was."""
    template = (
        N_("The data ends on {date}, {days} days ago")
        if dataset.series in (None, TOTAL)
        else N_("Series {series} ends on {date}, {days} days ago")
    )
    date = dataset.frequency.written(dataset.target.last_valid_index())
    return _(template, series=dataset.series, date=date, days=_age(dataset))
