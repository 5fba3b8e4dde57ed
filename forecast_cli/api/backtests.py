"""Backtests, sweeps of them, and resuming either."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Literal, Self

from forecast_cli import pipeline
from forecast_cli.api import inputs
from forecast_cli.api.inputs import Table
from forecast_cli.api.result import PathLike, Result
from forecast_cli.backtest.checkpoints import saved_fits
from forecast_cli.backtest.job import Job
from forecast_cli.backtest.outside import read_columns
from forecast_cli.backtest.workers import Workers
from forecast_cli.config.datasets import each_dataset, resolved_study, study_name
from forecast_cli.config.document import Source
from forecast_cli.config.dump import identity
from forecast_cli.config.lineup import LAST_VALUE, lineup
from forecast_cli.config.load import validated
from forecast_cli.config.spec import Config
from forecast_cli.config.sweep import grid
from forecast_cli.core import console
from forecast_cli.core.errors import Failure, ForecastError, InputError, refusal
from forecast_cli.core.text import N_, Language, _, follow, takes_language
from forecast_cli.models.outside import FromFile
from forecast_cli.report.remarks import failure_lines
from forecast_cli.runs.folder import RunFolder, dataset_folders
from forecast_cli.runs.provenance import joint_manifest, manifest_of, plugin_files
from forecast_cli.runs.results import Manifest, Results
from forecast_cli.runs.study import study_results

_CHANGES = {
    # These two come first, since other software may also hash the same config otherwise.
    "format_version": N_(
        "cannot resume {path}: another version of forecast wrote it. Its results still open; to compute them "
        "with this one, start a new run."
    ),
    "versions": N_("cannot resume {path}: the installed software has changed. Start a new run."),
    "config_hash": N_("cannot resume {path}: the config has changed. Start a new run."),
    "data": N_("cannot resume {path}: the data has changed. Start a new run."),
    "plugins": N_("cannot resume {path}: a plug-in has changed. Start a new run."),
}


@takes_language
def run(
    config: Source,
    data: Table | None = None,
    *,
    overrides: Sequence[str] = (),
    out: PathLike | None = None,
    reuse: PathLike | None = None,
    jobs: int = 1,
    scheduler: str | None = None,
    progress: bool = False,
    language: Language | None = None,
) -> Result:
    """Return the backtest of a config, on `data` in place of its file if that is given.

    Nothing is written, unless `out` names the place for a run folder. That one can be resumed, and a later
    run that names it as `reuse` takes each of its fits whose data, settings, split, seed and software are the same.
    """
    backtest = Backtest.of(config, data, overrides).reusing(reuse)
    if backtest.kind == "sweep":
        raise InputError(_("this config has a `sweep`, and so many results. Call `sweep` in place of `run`."))
    return backtest.run(out, Workers(jobs, scheduler, progress))[0]


@takes_language
def sweep(
    config: Source,
    data: Table | None = None,
    *,
    overrides: Sequence[str] = (),
    out: PathLike | None = None,
    reuse: PathLike | None = None,
    jobs: int = 1,
    scheduler: str | None = None,
    progress: bool = False,
    language: Language | None = None,
) -> list[Result]:
    """Return a backtest for each combination under the config's `sweep`. The arguments are those of `run`."""
    return Backtest.of(config, data, overrides).reusing(reuse).run(out, Workers(jobs, scheduler, progress))


@takes_language
def resume(
    folder: PathLike,
    *,
    jobs: int = 1,
    scheduler: str | None = None,
    progress: bool = False,
    language: Language | None = None,
) -> list[Result]:
    """Finish a run that was stopped, and return its results. All but a sweep give a list of one."""
    stopped = RunFolder(Path(folder))
    return Backtest.saved_in(stopped).run_into(stopped, Workers(jobs, scheduler, progress))


@dataclass(frozen=True)
class Backtest:
    """A config that has been checked, with its data read: one job, or those of its sweep or its study."""

    kind: Literal["run", "sweep", "study"]
    name: str
    jobs: dict[str, Job]
    """By their folders inside the run folder. That of a plain run is the run folder itself."""
    study: dict[str, Any] = field(default_factory=dict)
    """A study's resolved config."""
    unusable: Sequence[Failure] = ()
    """The datasets of a study that cannot be read or planned."""
    reuse: Path | None = None
    """An earlier run, whose fits are taken where they are the same."""

    @classmethod
    def of(cls, config: Source, data: Table | None = None, overrides: Sequence[str] = ()) -> Self:
        """Return the run, sweep or study that a config describes, with its data read."""
        document, frame = inputs.read(config, data, overrides)
        if configs := each_dataset(document):
            return cls._of_study(study_name(document), configs)
        whole = validated(document)
        if whole.sweep:
            return cls("sweep", whole.name, _sweep_jobs(grid(document), frame))
        return cls("run", whole.name, {"": pipeline.backtest_job(whole, frame)})

    @classmethod
    def _of_study(cls, name: str, configs: dict[str, Config]) -> Self:
        """Return a study with a job for each dataset that can be used, or raise an error if none can."""
        study, jobs, unusable = resolved_study(name, configs), {}, []
        for entry in lineup(next(iter(configs.values())), has_keywords=False):
            if isinstance(entry.model, FromFile):
                read_columns(
                    entry.model.path, "dataset"
                )  # Or every dataset would be scored on the same rows.
        for dataset, folder in dataset_folders(study).items():
            try:
                jobs[folder] = pipeline.backtest_job(configs[dataset]).with_baseline(LAST_VALUE)
            except ForecastError as error:
                unusable.append(Failure(series=dataset, cause=str(error)))
        if not jobs:
            raise InputError("\n".join(failure_lines(unusable)))
        return cls("study", name, jobs, study, unusable)

    @classmethod
    def saved_in(cls, folder: RunFolder, given: Sequence[Source] = (), overrides: Sequence[str] = ()) -> Self:
        """Return the backtest that a run folder holds, to be resumed.

        It is refused if anything that its fits rest on has changed, or if the `given` config is another.
        """
        manifest = folder.manifest()
        if manifest.kind not in ("run", "sweep", "study"):
            raise InputError(
                _(
                    "{path} is from `forecast {kind}`. Only `forecast run` can be resumed.",
                    path=folder.path,
                    kind=manifest.kind,
                )
            )
        is_sweep = manifest.kind == "sweep"
        own = sorted(folder.path.glob("[0-9]*/config.yaml")) if is_sweep else [folder.config]
        saved, wanted = _configs(own), _configs(given or own, overrides)
        if list(map(identity, wanted)) != list(map(identity, saved)):
            raise InputError(_(_CHANGES["config_hash"], path=folder.path))
        backtest = cls("sweep", manifest.name, _sweep_jobs(saved)) if is_sweep else cls.of(folder.config)
        for name, job in backtest.jobs.items():
            if folder.part(name).is_started:
                _refuse_changes(folder.part(name), manifest_of(job))
        return backtest

    def reusing(self, run: PathLike | None) -> Self:
        """Return the backtest that takes the fits of this run folder where it can."""
        if run is None:
            return self
        RunFolder(Path(run)).manifest()
        if not any(saved_fits(Path(run))):
            raise refusal(
                "nothing_to_reuse",
                "{path} has no fits to reuse: only `forecast run` keeps them, from 0.4.0 on. Run without --reuse.",
                path=run,
            )
        return replace(self, reuse=Path(run))

    def run(self, out: PathLike | None, workers: Workers) -> list[Result]:
        """Return the results, which are written as they come to a new folder inside `out`, if that is given."""
        if out is not None:
            return self.run_into(self.new_folder(out), workers)
        runs = {name: pipeline.compute(job, workers, reuse=self.reuse) for name, job in self.jobs.items()}
        return list(map(Result, [self._joined(self._manifest(), runs)] if self.study else runs.values()))

    def new_folder(self, out: PathLike) -> RunFolder:
        """Return a new run folder, with every config that it takes to resume it."""
        folder = RunFolder.create(Path(out), self.name)
        for name, job in self.jobs.items():
            if self.study:
                folder.write_sources(self.study, None, plugin_files(job))
            else:
                pipeline.write_sources(job, folder.part(name))
        return folder

    def run_into(self, folder: RunFolder, workers: Workers) -> list[Result]:
        """Return the results, once the folder is complete. If it is stopped, the terminal says how to resume it."""
        follow(next(iter(self.jobs.values())).config.language)
        try:
            return self._finished(folder, workers)
        except (KeyboardInterrupt, ForecastError) as error:
            # Mending bad input changes the config or the data, so that it cannot be resumed.
            if workers.shows_progress and folder.is_started and not isinstance(error, InputError):
                console.warn(
                    _(
                        'finished fits are saved. Continue with: forecast run --resume "{path}"',
                        path=folder.path,
                    )
                )
            raise

    def _finished(self, folder: RunFolder, workers: Workers) -> list[Result]:
        """Return the results of each job or, for a study, their joint result. A complete folder is only read."""

        def finish(name: str) -> Results:
            """Return one job's results, which are read if its folder is complete, and else computed."""
            own = folder.part(name)
            is_done = own.is_started and own.manifest().status == "complete"
            return own.read() if is_done else pipeline.compute(self.jobs[name], workers, own, self.reuse)

        if self.kind == "run":
            return [Result(finish(""), folder.path)]
        for line in failure_lines(self.unusable) if workers.shows_progress else ():
            console.warn(line)  # Now, since the others may take hours.
        with folder.writing(manifest := self._manifest()):
            runs = {name: finish(name) for name in self.jobs}
            if self.study:
                pipeline.write(results := self._joined(manifest, runs), folder)
                return [Result(results, folder.path)]
            from forecast_cli.report.comparison import summarise

            manifest.failures = [failure for run in runs.values() for failure in run.manifest.failures]
            with console.silenced(not workers.shows_progress):
                summarise(runs, self.name, folder.path, self.kind)
        return [Result(run, folder.path / name) for name, run in runs.items()]

    def _manifest(self) -> Manifest:
        """Return the manifest that covers all the jobs."""
        return joint_manifest(self.kind, self.name, list(map(manifest_of, self.jobs.values())))

    def _joined(self, manifest: Manifest, runs: dict[str, Results]) -> Results:
        """Return a study's results, from those of its jobs by folder."""
        named = {dataset: runs[name] for dataset, name in dataset_folders(self.study).items() if name in runs}
        return study_results(manifest, self.study, named, self.unusable)


def _sweep_jobs(configs: list[Config], frame: bytes | None = None) -> dict[str, Job]:
    """Return a job for each config, by its folder. The data is read once for all the configs that share it."""
    first: dict[str, Job] = {}
    jobs = {}
    for number, config in enumerate(configs, 1):
        key = config.dataset.model_dump_json(exclude_unset=True)
        if job := first.get(key):  # Its `dataset` holds the rows of its queries.
            job = Job.backtest(config.model_copy(update={"dataset": job.config.dataset}), job.data)
        else:
            job = first[key] = pipeline.backtest_job(config, frame)
        jobs[f"{number:03}"] = job
    return jobs


def _configs(sources: Sequence[Source], overrides: Sequence[str] = ()) -> list[Config]:
    """Return a config for each job of these sources, with their studies and sweeps expanded."""
    documents = [inputs.read(source, None, overrides)[0] for source in sources]
    return [config for each in documents for config in each_dataset(each).values() or grid(each)]


def _refuse_changes(folder: RunFolder, current: Manifest) -> None:
    """Raise an error if the software, config, data, plug-ins or weights have changed since the folder was begun."""
    earlier = folder.manifest()
    for key, message in _CHANGES.items():
        if getattr(earlier, key) != getattr(current, key):
            raise InputError(_(message, path=folder.path))
    # Weights that were out of reach at the start have no revision, and no fit rests on them.
    if not earlier.weights.items() <= current.weights.items():
        raise InputError(
            _("cannot resume {path}: the pretrained weights have changed. Start a new run.", path=folder.path)
        )
