"""`forecast predict`: fit on everything, and forecast past the end."""

import hashlib
from pathlib import Path

import pandas as pd

from forecast_cli.backtest.job import Job
from forecast_cli.backtest.workers import Workers
from forecast_cli.config.spec import Config
from forecast_cli.config.split import MAX_HORIZON
from forecast_cli.core import files
from forecast_cli.core.errors import ForecastError, InputError
from forecast_cli.core.periods import typed_period
from forecast_cli.data.dataset import Dataset
from forecast_cli.data.load import load
from forecast_cli.pipeline import run_into
from forecast_cli.report.terminal import show
from forecast_cli.runs.folder import RunFolder
from forecast_cli.runs.provenance import file_hashes
from forecast_cli.runs.results import Results


def predict(
    config: Config,
    horizon: int | None,
    until: str | None,
    out: Path,
    output: Path | None,
    max_age: float | None,
    workers: Workers,
) -> tuple[RunFolder, bool]:
    """The run folder, and whether every series was forecast."""
    if config.look_ahead:
        raise InputError(
            "a config with `look_ahead` cannot predict: the future it reads does not exist yet. Remove that key."
        )
    if config.sweep:
        raise InputError(
            "a config with `sweep` cannot predict. Choose one value for each key, or use `tune:`."
        )
    if horizon and until:
        raise InputError("give --horizon or --until, not both.")
    try:
        last = typed_period(until).end_time if until else None
    except ValueError as error:
        raise InputError(f"--until: {error}") from error

    def horizon_of(dataset: Dataset) -> int:
        if max_age is not None and _age(dataset) > max_age:
            raise InputError(f"{_ending(dataset)}, and --max-age is {max_age:g}. Update the files.")
        if last is not None:
            return _periods_until(last, dataset)
        return horizon or max(config.split.horizon, config.dataset.delay)

    job = Job.future(config, load(config.dataset), horizon_of)
    if output:
        _check_output(output, job)
    datasets = [dataset for dataset, _ in job.plans]
    warnings = (_stale(datasets, config.dataset.delay) if max_age is None else []) + _late_searches(datasets)
    folder = RunFolder.create(out, config.name)
    results = run_into(folder, job, workers, tuple(warnings))
    show(results, folder.path)
    if output and "forecasts" in results.tables:
        files.write_csv(_schedule_table(results), output)
    return folder, not results.manifest.failures


def _check_output(output: Path, job: Job) -> None:
    if not output.parent.is_dir():
        raise ForecastError(f"cannot write {output}: the folder {output.parent} does not exist.")
    if output.suffix.lower() != ".csv" or output.is_dir():
        raise InputError(f"--output {output}: name a .csv file.")
    if output.exists() and hashlib.sha256(output.read_bytes()).hexdigest() in file_hashes(job).values():
        raise InputError(f"--output {output} is one of the data files, and would be lost. Name another file.")


def _periods_until(last: pd.Timestamp, dataset: Dataset) -> int:
    coming = dataset.dates(len(dataset) + MAX_HORIZON + 1)[len(dataset) :]
    periods = int((dataset.frequency.starts(coming) <= last).sum())
    if not 0 < periods <= MAX_HORIZON:
        problem = f"is more than {MAX_HORIZON} periods after" if periods else "is not after"
        raise InputError(f"--until {problem} the data's last date, {dataset.target.index[-1]:%Y-%m-%d}.")
    return periods


def _age(dataset: Dataset) -> int:
    """Whole days since the last observed period ended."""
    return (pd.Timestamp.now() - dataset.frequency.ends(dataset.target.index[-1:])[0]).days


def _ending(dataset: Dataset) -> str:
    whose = "The data" if dataset.series is None else f"Series {dataset.series}"
    last = dataset.target.index[-1].strftime(dataset.frequency.iso_format)
    return f"{whose} ends on {last}, {_age(dataset)} days ago"


def _stale(datasets: list[Dataset], delay: int) -> list[str]:
    """Data is stale once two more periods than `delay` explains have ended."""
    oldest = min(datasets, key=lambda dataset: dataset.target.index[-1])
    if pd.Timestamp.now() < oldest.frequency.ends(oldest.dates(len(oldest) + delay + 2))[-1]:
        return []
    return [f"{_ending(oldest)}. The forecast starts there, not today."]


def _late_searches(datasets: list[Dataset]) -> list[str]:
    late = sorted(
        {
            name
            for dataset in datasets
            for name, periods in dataset.ahead.items()
            if dataset.search[name].iloc[len(dataset) + periods - 1 :].isna().all()
        }
    )
    if not late:
        return []
    return [
        f"`delay` expects searches past the target's end, but {', '.join(late[:5])} stop short. "
        "Their last value is used."
    ]


def _schedule_table(results: Results) -> pd.DataFrame:
    forecasts = results.tables["forecasts"]
    table = forecasts.merge(results.tables["data"].drop(columns="actual"), how="left")
    table["weekday"] = table["date"].dt.day_name().str[:3]
    ranges = [name for name in forecasts if name.startswith(("lower_", "upper_"))]
    return table.filter(
        ["series", "date", "weekday", "holiday", "forecast", *ranges, "model", "origin", "simulated"]
    )
