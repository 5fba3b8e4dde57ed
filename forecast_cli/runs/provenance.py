"""What a run rests on, as its manifest records it: the config, the files and the software."""

import platform
import re
from datetime import datetime
from functools import cache
from importlib import metadata
from pathlib import Path

from forecast_cli.backtest.job import Job
from forecast_cli.backtest.plan import unscored_note
from forecast_cli.config.dump import identity
from forecast_cli.config.lineup import lineup
from forecast_cli.config.spec import Config
from forecast_cli.core.errors import Failure
from forecast_cli.core.files import sha256
from forecast_cli.core.names import TOTAL
from forecast_cli.core.notices import notice
from forecast_cli.core.options import type_name
from forecast_cli.core.registry import FILES, SOURCES
from forecast_cli.core.text import listed
from forecast_cli.data.dataset import Data
from forecast_cli.data.places import is_place
from forecast_cli.keywords.demand_graph import DemandGraph
from forecast_cli.models.base import Model
from forecast_cli.models.weights import revisions
from forecast_cli.runs.results import DataRecord, Manifest, ModelRecord

PACKAGE = "forecast-cli"


def manifest_of(job: Job) -> Manifest:
    """The manifest as it stands before the first fit."""
    return Manifest(
        kind=job.kind,
        name=job.config.name,
        created=now(),
        seed=job.config.seed,
        simulated=job.data.simulated,
        look_ahead=list(job.config.look_ahead),
        config_hash=_config_hash(job),
        data=_data_record(job),
        horizon=max(plan.horizon for dataset, plan in job.plans),
        models=[
            ModelRecord(
                name=entry.name,
                type=entry.model.type,
                role=entry.role,
                repeats=entry.repeats,
                is_random=entry.is_random,
                look_ahead=list(entry.look_ahead),
                twin=entry.twin,
            )
            for entry in job.entries
        ],
        failures=[Failure(series=series, cause=cause) for series, cause in job.rejected.items()],
        notes=_notes(job),
        warnings=[*job.data.warnings, *_unpublished_holidays(job), *job.warnings],
        versions=versions(),
        plugins=_plugins(job),
        weights=revisions(part for entry in job.entries for part in entry.parts if isinstance(part, Model)),
    )


def file_hashes(config: Config, data: Data) -> dict[str, str]:
    """The SHA-256 of every file that the config reads: its series, calendars and demand graphs."""
    stages = [stage for entry in lineup(config, has_keywords=True) for stage in entry.stages or ()]
    paths = [Path(str(source)) for source in config.dataset.holidays if not is_place(source)]
    paths += [stage.path for stage in stages if isinstance(stage, DemandGraph)]
    hashes = dict(data.hashes)
    for path in filter(Path.is_file, dict.fromkeys(paths)):
        hashes[f"{path.parent.name}/{path.name}" if path.name in hashes else path.name] = sha256(
            path.read_bytes()
        )
    return hashes


def _config_hash(job: Job) -> str:
    """The main file goes by its content, so that a DataFrame and its saved copy agree."""
    dataset = job.config.dataset.model_copy(update={"path": None})
    return sha256(identity(job.config.model_copy(update={"dataset": dataset})).encode())


def _plugins(job: Job) -> dict[str, str]:
    kinds = [type(part) for entry in job.entries for part in entry.parts]
    return {type_name(kind): SOURCES[kind] for kind in kinds if kind in SOURCES}


def plugin_files(job: Job) -> dict[str, bytes]:
    """The `--plugin` files that it uses, by their names under source/."""
    kinds = [type(part) for entry in job.entries for part in entry.parts]
    found: dict[str, bytes] = {}
    for name, content in dict.fromkeys(FILES[kind] for kind in kinds if kind in FILES):
        found[f"{len(found) + 1}_{name}" if name in found else name] = content
    return found


def _data_record(job: Job) -> DataRecord:
    datasets = [dataset for dataset, plan in job.plans]
    first = datasets[0]
    return DataRecord(
        target=str(first.target.name) if first.series is None else job.config.dataset.target or "value",
        frequency=first.frequency,
        hashes=file_hashes(job.config, job.data),
        fingerprint=sha256("".join(dataset.fingerprint for dataset in datasets).encode()),
        series=[dataset.series for dataset in datasets if dataset.series is not None],
        subtotals={name: parts for name, parts in job.sums.items() if name != TOTAL},
        rates=[dataset.series or str(dataset.target.name) for dataset in datasets if dataset.is_rate],
        credit=job.data.credit,
    )


def _notes(job: Job) -> list[str]:
    dataset, plan = job.plans[0]
    notes = list(job.data.notes)
    if job.kind == "run" and dataset.series is None:
        notes += unscored_note(plan, dataset)
    if job.kind == "predict" and not job.config.intervals:
        notes.append(notice("no_range", "There is no range, because the config has `intervals: false`."))
    notes += job.notes_on_left_out()
    used = {switch for entry in job.entries for switch in entry.look_ahead}
    if idle := [switch for switch in job.config.look_ahead if switch not in used]:
        notes.append(
            notice(
                "idle_look_ahead",
                "look_ahead: {switches} changes no model of this run.",
                switches=listed(idle),
            )
        )
    return notes


def _unpublished_holidays(job: Job) -> list[str]:
    dataset, plan = max(job.plans, key=lambda planned: planned[0].target.index[-1])
    if dataset.calendar is None:
        return []
    dates = dataset.dates(plan.origins[-1] + plan.horizon + 1)
    coming = range(dataset.target.index[-1].year + 1, dates[-1].year + 1)
    return [*dataset.calendar.missing(coming), *dataset.calendar.unpublished(dates[plan.origins[0] + 1 :])]


def now() -> str:
    return datetime.now().astimezone().isoformat(timespec="seconds")


@cache
def versions() -> dict[str, str]:
    """Of Python, this package and all that it requires, extras included."""
    found = {"python": platform.python_version(), PACKAGE: metadata.version(PACKAGE)}
    for requirement in metadata.requires(PACKAGE) or ():
        if not re.search(r"extra == .(dev|benchmarks).", requirement):
            library = re.split(r"[^\w.-]", requirement)[0]
            for distribution in metadata.distributions(name=library):
                found.setdefault(library, distribution.version)
    return found
