"""What a run rests on, as its manifest records it: the config, the files and the software."""

import platform
import re
import uuid
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from functools import cache
from importlib import metadata
from pathlib import Path
from typing import Any

from forecast_cli.backtest.job import Job
from forecast_cli.backtest.plan import unscored_note
from forecast_cli.config.dump import identity
from forecast_cli.config.lineup import Entry, lineup
from forecast_cli.config.spec import Config
from forecast_cli.core.errors import Failure
from forecast_cli.core.files import sha256
from forecast_cli.core.names import TOTAL
from forecast_cli.core.notices import notice
from forecast_cli.core.options import Options, type_name
from forecast_cli.core.registry import FILES, SOURCES
from forecast_cli.core.text import listed
from forecast_cli.data.dataset import Data
from forecast_cli.data.places import is_place
from forecast_cli.models.auto import Auto
from forecast_cli.models.base import Model
from forecast_cli.models.weights import revisions
from forecast_cli.runs.results import FORMAT_VERSION, DataRecord, Manifest, ModelRecord

PACKAGE = "forecast-cli"
_PROCESS = uuid.uuid4()


def manifest_of(job: Job) -> Manifest:
    """Return the manifest as it stands before the first fit."""
    models = [ModelRecord.model_validate(entry, from_attributes=True) for entry in job.entries]
    parts = [part for entry in job.entries for part in entry.parts]
    sources = {type_name(kind): SOURCES[kind] for kind in map(type, parts) if kind in SOURCES}
    failures = [Failure(series=series, cause=cause) for series, cause in job.rejected.items()]
    warnings = [*job.data.warnings, *_unpublished_holidays(job), *job.warnings, *not_audited(models)]
    horizon = max(plan.horizon for dataset, plan in job.plans)
    # The main file goes by its content, so that a DataFrame and its saved copy agree.
    settings = identity(job.config.with_dataset(path=None))
    of_config = job.config.model_dump(include={"name", "seed", "look_ahead"})
    return Manifest(
        kind=job.kind,
        simulated=job.data.simulated,
        **of_config,
        config_hash=sha256(settings.encode()),
        data=_data_record(job),
        horizon=horizon,
        models=models,
        failures=failures,
        notes=list(_notes(job)),
        warnings=warnings,
        versions=versions(),
        plugins=sources,
        weights=_weights(parts),
    )


def joint_manifest(kind: Any, name: str, runs: Collection[Manifest]) -> Manifest:
    """Return the manifest of a folder that holds these runs, or rests on them."""
    return Manifest(
        kind=kind,
        name=name,
        versions=versions(),
        simulated=any(run.simulated for run in runs),
        look_ahead=sorted({switch for run in runs for switch in run.look_ahead}),
    )


def not_audited(models: Iterable[ModelRecord]) -> list[str]:
    """Return a warning on each model whose forecasts were made elsewhere."""
    return [
        notice(
            "not_audited",
            "{model} is not audited: its forecasts come from a file, and may have used the future.",
            model=record.label or record.name,
        )
        for record in models
        if record.type == "file"
    ]


def fit_names(job: Job) -> dict[str, str]:
    """Return a file name for each fit, by its key. It is a hash of its data, settings, split, seed and software.

    The run's other models have no part in it, and nor have labels, or where the main file is kept.
    """
    settings = job.config.model_dump(
        include={"dataset", "split", "seed", "intervals"}, exclude={"dataset": {"path"}}
    )
    shared = sha256(repr((FORMAT_VERSION, versions(), settings, _fingerprint(job))).encode())
    own = {}
    for entry in job.entries:
        code = [_code_of(type(part)) for part in entry.parts]
        contents = list(file_hashes(job.config, job.data, entry).values())
        own[entry.name] = repr((shared, entry, code, contents, _weights(entry.parts)))
    return {fit.key: sha256((own[fit.entry.name] + fit.key).encode())[:24] + ".json" for fit in job.fits()}


def _code_of(kind: type) -> str:
    """Return what tells one version of a plug-in from another. One that has no file is alike only to itself."""
    source = SOURCES.get(kind, "")
    return source if not source or "SHA-256" in source else f"{_PROCESS} {id(kind)}"


def _weights(parts: Iterable[Options]) -> dict[str, str]:
    """Return the revision of the pretrained weights of each of these parts that has any."""
    return revisions(part for part in parts if isinstance(part, Model))


def _fingerprint(job: Job) -> str:
    """Return one hash of the dates and values of all the job's targets."""
    return sha256("".join(dataset.fingerprint for dataset, plan in job.plans).encode())


def file_hashes(config: Config, data: Data, *entries: Entry) -> dict[str, str]:
    """Return the SHA-256 of each file of the series, of the calendars, and of these entries or else of all."""
    parts = [part for entry in entries or lineup(config, has_keywords=True) for part in entry.parts]
    paths = [Path(str(source)) for source in config.dataset.holidays if not is_place(source)]
    paths += [value for part in parts for _key, value in part if isinstance(value, Path)]
    hashes = dict(data.hashes)
    for path in filter(Path.is_file, dict.fromkeys(paths)):
        name = f"{path.parent.name}/{path.name}" if path.name in hashes else path.name
        hashes[name] = sha256(path.read_bytes())
    return hashes


def plugin_files(job: Job) -> dict[str, bytes]:
    """Return the `--plugin` files that the job uses and the rows of its queries, by their names under source/."""
    kinds = [type(part) for entry in job.entries for part in entry.parts]
    found: dict[str, bytes] = {}
    for name, content in dict.fromkeys(FILES[kind] for kind in kinds if kind in FILES):
        found[f"{len(found) + 1}_{name}" if name in found else name] = content
    return found | {query.file_name: query.parquet for query in job.config.dataset.queries()}


def _data_record(job: Job) -> DataRecord:
    """Return the manifest's record of the data: its target, frequency, series and hashes."""
    datasets = [dataset for dataset, plan in job.plans]
    first = datasets[0]
    target = first.name if first.series is None else job.config.dataset.target or "value"
    subtotals = {name: parts for name, parts in job.sums.items() if name != TOTAL}
    return DataRecord(
        target=target,
        frequency=first.frequency,
        hashes=file_hashes(job.config, job.data),
        fingerprint=_fingerprint(job),
        series=[dataset.series for dataset in datasets if dataset.series],
        subtotals=subtotals,
        rates=[dataset.name for dataset in datasets if dataset.is_rate],
        credit=job.data.credit,
    )


def _notes(job: Job) -> Iterator[str]:
    """Yield the notes on the data, and on what the job leaves out or does otherwise than one might expect."""
    dataset, plan = job.plans[0]
    yield from job.data.notes
    if job.kind == "run" and dataset.series is None:
        yield from unscored_note(plan, dataset)
    if job.kind == "predict" and not job.config.intervals:
        yield notice("no_range", "There is no range, because the config has `intervals: false`.")
    yield from job.notes_on_left_out()
    if any(entry.fold and isinstance(part, Auto) for entry in job.entries for part in entry.parts):
        yield notice(
            "own_fold",
            "`auto` was trained on this public set, so only its network that never saw it is used.",
        )
    used = {switch for entry in job.entries for switch in entry.look_ahead}
    if idle := [switch for switch in job.config.look_ahead if switch not in used]:
        yield notice(
            "idle_look_ahead", "look_ahead: {switches} changes no model of this run.", switches=listed(idle)
        )


def _unpublished_holidays(job: Job) -> list[str]:
    """Return warnings on the years that are forecast and whose holidays or make-up workdays the calendar lacks."""
    dataset, plan = max(job.plans, key=lambda planned: planned[0].end)
    if dataset.calendar is None:
        return []
    dates = dataset.dates(plan.origins[-1] + plan.horizon + 1)
    coming = range(dataset.end.year + 1, dates[-1].year + 1)
    return [*dataset.calendar.missing(coming), *dataset.calendar.unpublished(dates[plan.origins[0] + 1 :])]


@cache
def versions() -> dict[str, str]:
    """Return the versions of Python, this package and all that it requires, extras included."""
    found = {"python": platform.python_version()}
    for requirement in [PACKAGE, *(metadata.requires(PACKAGE) or ())]:
        if not re.search(r"extra == .(dev|benchmarks).", requirement):
            library = re.split(r"[^\w.-]", requirement)[0]
            with suppress(metadata.PackageNotFoundError):
                found[library] = metadata.version(library)
    return found
