"""`forecast run`: backtests, sweeps, and resuming either."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from forecast_cli.backtest.job import Job
from forecast_cli.backtest.workers import Workers
from forecast_cli.config.document import Document
from forecast_cli.config.dump import as_yaml
from forecast_cli.config.load import default_config, load_config, validated
from forecast_cli.config.spec import Config
from forecast_cli.config.sweep import grid
from forecast_cli.core import console, files
from forecast_cli.core.errors import ForecastError, InputError
from forecast_cli.data.dataset import Data
from forecast_cli.data.load import load
from forecast_cli.pipeline import run_into
from forecast_cli.report.terminal import show
from forecast_cli.runs.folder import RunFolder
from forecast_cli.runs.provenance import manifest_of, now, versions
from forecast_cli.runs.results import Manifest, Results

Finished = tuple[RunFolder, bool]
"""A folder, and whether every model in it finished."""


def run(paths: Sequence[Path], overrides: Sequence[str], out: Path, workers: Workers) -> Iterator[Finished]:
    """A mistake in any config, or in its data, stops all of them before the first fit."""
    documents = [Document.read(path).overridden(overrides) for path in paths or [default_config()]]
    prepared = [(validated(document), _jobs(grid(document))) for document in documents]
    for config, jobs in prepared:
        folder = RunFolder.create(out, config.name)
        if config.sweep:
            for part, job in zip(_parts(folder, len(jobs)), jobs, strict=True):
                part.path.mkdir()
                files.write_text(as_yaml(job.config), part.config)
            yield _sweep(folder, config.name, jobs, workers)
        else:
            yield _single(folder, jobs[0], workers)


def resume(path: Path, given: Sequence[Path], overrides: Sequence[str], workers: Workers) -> Finished:
    folder = RunFolder(path)
    manifest = folder.manifest()
    if manifest.kind not in ("run", "sweep"):
        raise InputError(f"{path} is from `forecast {manifest.kind}`. Only `forecast run` can be resumed.")
    if len(given) > 1:
        raise InputError("--resume continues one run, so name at most its own config.")
    parts = [folder]
    if manifest.kind == "sweep":
        parts = _parts(folder, len(list(path.glob("[0-9]*/config.yaml"))))
    saved = [load_config(part.config) for part in parts]
    wanted = grid(Document.read(given[0]).overridden(overrides)) if given else None
    wanted = wanted or [load_config(part.config, overrides) for part in parts]
    if list(map(as_yaml, wanted)) != list(map(as_yaml, saved)):
        raise InputError(f"cannot resume {path}: the config has changed. Start a new run.")
    jobs = _jobs(saved)
    for part, job in zip(parts, jobs, strict=True):
        if (part.path / "manifest.json").exists():
            _refuse_changes(part, manifest_of(job))

    if manifest.status == "complete":
        console.say(f"{path} is already complete.")
        return folder, not manifest.failures
    return (
        _sweep(folder, manifest.name, jobs, workers)
        if manifest.kind == "sweep"
        else _single(folder, jobs[0], workers)
    )


def _jobs(configs: list[Config]) -> list[Job]:
    loaded: dict[str, Data] = {}
    jobs = []
    for config in configs:
        key = config.dataset.model_dump_json(exclude_unset=True)
        if key not in loaded:
            loaded[key] = load(config.dataset)
        jobs.append(Job.backtest(config, loaded[key]))
    return jobs


def _refuse_changes(folder: RunFolder, current: Manifest) -> None:
    earlier = folder.manifest()
    for field, what in {"config_hash": "config", "data": "data", "versions": "installed software"}.items():
        if getattr(earlier, field) != getattr(current, field):
            raise InputError(f"cannot resume {folder.path}: the {what} has changed. Start a new run.")


def _single(folder: RunFolder, job: Job, workers: Workers) -> Finished:
    with _resumable(folder):
        results = run_into(folder, job, workers)
    show(results, folder.path)
    return folder, not results.manifest.failures


def _parts(folder: RunFolder, count: int) -> list[RunFolder]:
    return [RunFolder(folder.path / f"{number:03}") for number in range(1, count + 1)]


def _sweep(folder: RunFolder, name: str, jobs: list[Job], workers: Workers) -> Finished:
    from forecast_cli.report.comparison import summarise_sweep

    manifest = Manifest(kind="sweep", name=name, created=now(), versions=versions())
    manifest.simulated = any(job.data.simulated for job in jobs)
    manifest.look_ahead = sorted({switch for job in jobs for switch in job.config.look_ahead})
    with _resumable(folder), folder.writing(manifest):
        runs: dict[str, Results] = {}
        for part, job in zip(_parts(folder, len(jobs)), jobs, strict=True):
            is_done = (part.path / "manifest.json").exists() and part.manifest().status == "complete"
            runs[part.path.name] = part.read() if is_done else run_into(part, job, workers)
            manifest.failures += runs[part.path.name].manifest.failures
        summarise_sweep(runs, name, folder.path)
    return folder, not manifest.failures


@contextmanager
def _resumable(folder: RunFolder) -> Iterator[None]:
    try:
        yield
    except InputError:
        raise  # Fixing it changes the config or the data.
    except (KeyboardInterrupt, ForecastError):
        if (folder.path / "manifest.json").exists():
            console.warn(f'finished fits are saved. Continue with: forecast run --resume "{folder.path}"')
        raise
