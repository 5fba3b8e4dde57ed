"""What an event was worth."""

import datetime
from collections.abc import Sequence

from forecast_cli.api import inputs
from forecast_cli.api.inputs import Table
from forecast_cli.api.result import PathLike, Result, handed_back
from forecast_cli.backtest.execute import execute
from forecast_cli.backtest.job import require_series
from forecast_cli.backtest.placebos import impact_job
from forecast_cli.backtest.workers import Workers
from forecast_cli.config.document import Source
from forecast_cli.config.load import validated
from forecast_cli.core.errors import InputError
from forecast_cli.core.options import as_list
from forecast_cli.core.spans import Span
from forecast_cli.core.text import Language, _, takes_language
from forecast_cli.data.load import load
from forecast_cli.runs.impact import impact_results
from forecast_cli.runs.provenance import manifest_of

Date = str | datetime.date


@takes_language
def impact(
    config: Source,
    data: Table | None = None,
    *,
    start: Date,
    end: Date | None = None,
    controls: str | Sequence[str] = (),
    overrides: Sequence[str] = (),
    out: PathLike | None = None,
    jobs: int = 1,
    scheduler: str | None = None,
    progress: bool = False,
    language: Language | None = None,
) -> Result:
    """Return a comparison of what came from `start` through `end` with what was expected before it began.

    `controls` name other series, or columns, that the event did not affect. Nothing is written unless `out` is given.
    """
    document, frame = inputs.read(config, data, overrides)
    settings, controls = validated(document), list(dict.fromkeys(as_list(controls)))
    span = _span(start, end or start)
    if settings.look_ahead or settings.sweep:
        raise InputError(_("`impact` takes a config without `look_ahead` and `sweep`."))
    # Bookings already show an event that people knew of, and so would hide its effect.
    settings = settings.with_dataset(bookings=None, forecasts=None)
    if controls and settings.dataset.series is None:  # Other columns of a lone target's file become series.
        target = settings.dataset.target or load(settings.dataset, frame).datasets[0].name
        settings = settings.with_dataset(series=list(dict.fromkeys([target, *controls])), target=None)
    read = load(settings.dataset, frame, predicting=True)
    names = [str(dataset.series) for dataset in read.datasets]
    for name in controls:
        require_series("--control", name, names)
    if set(names) == set(controls):
        raise InputError(_("--control: every series is a control, so none is left to measure."))
    job = impact_job(settings, read, span)
    if controls and not job.panel:
        raise InputError(_("--control: the series must share their dates."))
    outcomes = execute(job.units(), Workers(jobs, scheduler, progress), label=settings.name)
    return handed_back(impact_results(job, outcomes, manifest_of(job), controls), out)


def _span(start: Date, end: Date) -> Span:
    """Return the span of an event. A year, a month or a day means all of it, and a time of day at the end its stop."""
    start, end = (str(date).removesuffix(" 00:00:00") for date in (start, end))
    first, last = inputs.period_of("--from", start), inputs.period_of("--to", end)
    stop = (last if last.freqstr == "min" and last != first else last + 1).start_time
    if stop <= first.start_time:
        raise InputError(_("the span from {first} to {last} ends before it starts", first=start, last=end))
    return Span(
        first.start_time, stop, start if first == last else _("{first} to {last}", first=start, last=end)
    )
