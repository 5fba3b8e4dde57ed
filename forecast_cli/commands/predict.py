"""`forecast predict`: fit on everything, and forecast past the end."""

import hashlib
from pathlib import Path

import pandas as pd

from forecast_cli import files
from forecast_cli.backtest.workers import Workers
from forecast_cli.config.spec import Config
from forecast_cli.config.split import MAX_HORIZON
from forecast_cli.data.dataset import Data, Dataset
from forecast_cli.data.load import load
from forecast_cli.errors import ForecastError, InputError
from forecast_cli.job import Job
from forecast_cli.periods import typed_period
from forecast_cli.pipeline import run_into
from forecast_cli.report.terminal import show
from forecast_cli.results import Results
from forecast_cli.run_folder import RunFolder

WEEKDAYS = ["Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun"]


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
    data = load(config.dataset)
    if output:
        _check_output(output, data)

    horizons = {dataset.series: _horizon(dataset, config, horizon, until) for dataset in data.datasets}
    warnings = _stale(data.datasets, config.dataset.delay, max_age) + _late_searches(data.datasets[0])
    # The saved config then gives the same forecasts without the flags.
    config = config.model_copy(
        update={"split": config.split.model_copy(update={"horizon": max(horizons.values())})}
    )
    job = Job.future(config, data, horizons)
    folder = RunFolder.create(out, config.name)
    results = run_into(folder, job, workers, tuple(warnings))
    show(results, folder.path)
    if output and "forecasts" in results.tables:
        files.write_csv(_schedule_table(results), output)
    return folder, not results.manifest.failures


def _check_output(output: Path, data: Data) -> None:
    if not output.parent.is_dir():
        raise ForecastError(f"cannot write {output}: the folder {output.parent} does not exist.")
    if output.suffix.lower() != ".csv" or output.is_dir():
        raise InputError(f"--output {output}: name a .csv file.")
    if output.exists() and hashlib.sha256(output.read_bytes()).hexdigest() in data.hashes.values():
        raise InputError(f"--output {output} is one of the data files, and would be lost. Name another file.")


def _horizon(dataset: Dataset, config: Config, horizon: int | None, until: str | None) -> int:
    if until is None:
        return horizon or max(config.split.horizon, config.dataset.delay)
    try:
        last = typed_period(until).end_time
    except ValueError as error:
        raise InputError(f"--until: {error}") from error
    coming = dataset.dates(len(dataset) + MAX_HORIZON + 1)[len(dataset) :]
    periods = int((dataset.frequency.starts(coming) <= last).sum())
    if not 0 < periods <= MAX_HORIZON:
        problem = f"is more than {MAX_HORIZON} periods after" if periods else "is not after"
        raise InputError(
            f"--until {until} {problem} the data's last date, {dataset.target.index[-1]:%Y-%m-%d}."
        )
    return periods


def _stale(datasets: list[Dataset], delay: int, max_age: float | None) -> list[str]:
    """Age is the days since the last observed period ended."""
    oldest = min(datasets, key=lambda dataset: dataset.target.index[-1])
    frequency, now = oldest.frequency, pd.Timestamp.now()
    ends = frequency.ends(oldest.dates(len(oldest) + delay + 2)[len(oldest) - 1 :])
    age = (now - ends[0]).days
    whose = "The data" if oldest.series is None else f"Series {oldest.series}"
    told = f"{whose} ends on {oldest.target.index[-1].strftime(frequency.iso_format)}, {age} days ago"
    if max_age is not None and age > max_age:
        raise InputError(f"{told}, and --max-age is {max_age:g}. Update the files.")
    # Stale once two more periods than `delay` explains have ended.
    return [f"{told}. The forecast starts there, not today."] if now >= ends[-1] and max_age is None else []


def _late_searches(dataset: Dataset) -> list[str]:
    expected = {name: len(dataset) + periods for name, periods in dataset.ahead.items()}
    late = [name for name, rows in expected.items() if dataset.search[name].iloc[rows - 1 :].isna().all()]
    if not late:
        return []
    return [
        f"`delay` expects searches past the target's end, but {', '.join(late[:5])} stop short. "
        "Their last value is used."
    ]


def _schedule_table(results: Results) -> pd.DataFrame:
    forecasts = results.tables["forecasts"]
    table = forecasts.merge(results.tables["data"].drop(columns="actual"), how="left")
    table["weekday"] = [WEEKDAYS[day] for day in table["date"].dt.dayofweek]
    ranges = [name for name in forecasts if name.startswith(("lower_", "upper_"))]
    return table.filter(
        ["series", "date", "weekday", "holiday", "forecast", *ranges, "model", "origin", "simulated"]
    )
