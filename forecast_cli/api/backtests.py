"""Backtests, sweeps of them, and resuming either."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from forecast_cli import pipeline
from forecast_cli.api import inputs
from forecast_cli.api.inputs import Table
from forecast_cli.api.result import PathLike, Result
from forecast_cli.backtest.job import Job
from forecast_cli.backtest.workers import Workers
from forecast_cli.config.document import Source
from forecast_cli.config.dump import identity, resolved
from forecast_cli.config.load import validated
from forecast_cli.config.spec import Config
from forecast_cli.config.sweep import grid
from forecast_cli.core import console
from forecast_cli.core.errors import ForecastError, InputError
from forecast_cli.core.text import N_, Language, _, follow, takes_language
from forecast_cli.data.dataset import Data
from forecast_cli.runs.folder import RunFolder
from forecast_cli.runs.provenance import manifest_of, now, versions
from forecast_cli.runs.results import Manifest

_CHANGES = {
    "config_hash": N_("cannot resume {path}: the config has changed. Start a new run."),
    "data": N_("cannot resume {path}: the data has changed. Start a new run."),
    "versions": N_("cannot resume {path}: the installed software has changed. Start a new run."),
    "plugins": N_("cannot resume {path}: a plug-in has changed. Start a new run."),
}


@takes_language
def run(
    config: Source,
    data: Table | None = None,
    *,
    overrides: Sequence[str] = (),
    out: PathLike | None = None,
    jobs: int = 1,
    scheduler: str | None = None,
    progress: bool = False,
    language: Language | None = None,
) -> Result:
    """Backtest a config, on `data` in place of its file if that is given.

    Nothing is written, unless `out` names the place for a run folder. That one can be resumed.
    """
    backtest = Backtest.of(config, data, overrides)
    if backtest.is_sweep:
        raise InputError(_("this config has a `sweep`, and so many results. Call `sweep` in place of `run`."))
    return backtest.run(out, Workers(jobs, scheduler, progress))[0]


@takes_language
def sweep(
    config: Source,
    data: Table | None = None,
    *,
    overrides: Sequence[str] = (),
    out: PathLike | None = None,
    jobs: int = 1,
    scheduler: str | None = None,
    progress: bool = False,
    language: Language | None = None,
) -> list[Result]:
    """As `run`, with a result for each combination under the config's `sweep`."""
    return Backtest.of(config, data, overrides).run(out, Workers(jobs, scheduler, progress))


@takes_language
def resume(
    folder: PathLike,
    *,
    jobs: int = 1,
    scheduler: str | None = None,
    progress: bool = False,
    language: Language | None = None,
) -> list[Result]:
    """Finish a run or a sweep that was stopped. A plain run gives a list of one."""
    stopped = RunFolder(Path(folder))
    return Backtest.saved_in(stopped).run_into(stopped, Workers(jobs, scheduler, progress))


@dataclass(frozen=True)
class Backtest:
    """A config that has been checked, with its data read: one job, or the jobs of its sweep."""

    name: str
    jobs: list[Job]
    is_sweep: bool

    @classmethod
    def of(cls, config: Source, data: Table | None = None, overrides: Sequence[str] = ()) -> Self:
        document, frame = inputs.read(config, data, overrides)
        whole = validated(document)
        return cls(whole.name, _jobs(grid(document), frame), bool(whole.sweep))

    @classmethod
    def saved_in(cls, folder: RunFolder, given: Source | None = None, overrides: Sequence[str] = ()) -> Self:
        """Refused if anything that its fits rest on has changed, or if the `given` config is another."""
        manifest = folder.manifest()
        if manifest.kind not in ("run", "sweep"):
            raise InputError(
                _(
                    "{path} is from `forecast {kind}`. Only `forecast run` can be resumed.",
                    path=folder.path,
                    kind=manifest.kind,
                )
            )
        parts = [folder]
        if manifest.kind == "sweep":
            parts = _parts(folder, len(list(folder.path.glob("[0-9]*/config.yaml"))))
        saved = [validated(inputs.read(part.config)[0]) for part in parts]
        sources = [given] if given else [part.config for part in parts]
        wanted = [config for source in sources for config in grid(inputs.read(source, None, overrides)[0])]
        if list(map(identity, wanted)) != list(map(identity, saved)):
            raise InputError(_(_CHANGES["config_hash"], path=folder.path))
        jobs = _jobs(saved, None)
        for part, job in zip(parts, jobs, strict=True):
            if (part.path / "manifest.json").exists():
                _refuse_changes(part, manifest_of(job))
        return cls(manifest.name, jobs, manifest.kind == "sweep")

    def run(self, out: PathLike | None, workers: Workers) -> list[Result]:
        if out is None:
            return [Result(pipeline.compute(job, workers)) for job in self.jobs]
        return self.run_into(self.new_folder(Path(out)), workers)

    def new_folder(self, out: Path) -> RunFolder:
        folder = RunFolder.create(out, self.name)
        if self.is_sweep:
            for part, job in zip(_parts(folder, len(self.jobs)), self.jobs, strict=True):
                part.path.mkdir()
                part.write_config(resolved(job.config), job.data.frame)
        return folder

    def run_into(self, folder: RunFolder, workers: Workers) -> list[Result]:
        follow(self.jobs[0].config.language)
        with _resumable(folder, workers):
            if not self.is_sweep:
                return [_finished(folder, self.jobs[0], workers)]
            return self._sweep(folder, workers)

    def _sweep(self, folder: RunFolder, workers: Workers) -> list[Result]:
        from forecast_cli.report.comparison import summarise_sweep

        manifest = Manifest(kind="sweep", name=self.name, created=now(), versions=versions())
        manifest.simulated = any(job.data.simulated for job in self.jobs)
        manifest.look_ahead = sorted({switch for job in self.jobs for switch in job.config.look_ahead})
        with folder.writing(manifest):
            parts = zip(_parts(folder, len(self.jobs)), self.jobs, strict=True)
            runs = {part.path.name: _finished(part, job, workers) for part, job in parts}
            manifest.failures = [failure for result in runs.values() for failure in result.failures]
            with console.silenced(not workers.shows_progress):
                summarise_sweep(
                    {name: result.results for name, result in runs.items()}, self.name, folder.path
                )
        return list(runs.values())


def _jobs(configs: list[Config], frame: bytes | None) -> list[Job]:
    """The data is read once for all the configs that share it."""
    loaded: dict[str, Data] = {}
    jobs = []
    for config in configs:
        key = config.dataset.model_dump_json(exclude_unset=True)
        jobs.append(
            Job.backtest(config, loaded[key]) if key in loaded else pipeline.backtest_job(config, frame)
        )
        loaded[key] = jobs[-1].data
    return jobs


def _parts(folder: RunFolder, count: int) -> list[RunFolder]:
    return [RunFolder(folder.path / f"{number:03}") for number in range(1, count + 1)]


def _finished(folder: RunFolder, job: Job, workers: Workers) -> Result:
    is_done = (folder.path / "manifest.json").exists() and folder.manifest().status == "complete"
    return Result(folder.read() if is_done else pipeline.run_into(folder, job, workers), folder.path)


def _refuse_changes(folder: RunFolder, current: Manifest) -> None:
    earlier = folder.manifest()
    for field, message in _CHANGES.items():
        if getattr(earlier, field) != getattr(current, field):
            raise InputError(_(message, path=folder.path))
    # Weights that were out of reach at the start have no revision, and no fit rests on them.
    if not earlier.weights.items() <= current.weights.items():
        raise InputError(
            _("cannot resume {path}: the pretrained weights have changed. Start a new run.", path=folder.path)
        )


@contextmanager
def _resumable(folder: RunFolder, workers: Workers) -> Iterator[None]:
    try:
        yield
    except InputError:
        raise  # Fixing it changes the config or the data.
    except (KeyboardInterrupt, ForecastError):
        if workers.shows_progress and (folder.path / "manifest.json").exists():
            console.warn(
                _('finished fits are saved. Continue with: forecast run --resume "{path}"', path=folder.path)
            )
        raise
