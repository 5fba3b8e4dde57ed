"""Issued predictions, scored on the data that has come since."""

import os
from collections.abc import Iterable
from dataclasses import replace
from functools import partial
from pathlib import Path, PureWindowsPath
from typing import Any

import pandas as pd

from forecast_cli.api import inputs
from forecast_cli.api.inputs import Table
from forecast_cli.api.result import PathLike, Result
from forecast_cli.backtest.job import panel_of
from forecast_cli.config.document import Source
from forecast_cli.config.dump import resolved
from forecast_cli.config.load import validated
from forecast_cli.config.spec import Config
from forecast_cli.core.errors import InputError
from forecast_cli.core.notices import code_of, notice
from forecast_cli.core.options import as_list
from forecast_cli.core.text import Language, _, follow, listed, takes_language
from forecast_cli.core.trees import map_leaves
from forecast_cli.data.hierarchy import Hierarchy
from forecast_cli.data.load import load
from forecast_cli.report.contents import document_of
from forecast_cli.report.write import check_suffix, write_document
from forecast_cli.runs.folder import RunFolder
from forecast_cli.runs.provenance import file_hashes, now, versions
from forecast_cli.runs.results import Manifest, Results
from forecast_cli.runs.review import review_tables
from forecast_cli.runs.tables import marked_simulated, series_table

Issued = PathLike | Result


@takes_language
def review(
    runs: Issued | Iterable[Issued],
    data: Table | None = None,
    *,
    config: Source | None = None,
    out: PathLike | None = None,
    output: PathLike | None = None,
    language: Language | None = None,
) -> Result:
    """Score predictions on the newest one's files as they are now, or on `data`, or on another `config`'s files.

    `runs` are results, run folders, or folders that hold them. Nothing is written unless `out` names the place
    for a run folder, or `output` a .docx, .xlsx or .html file to replace.
    """
    check_suffix(output)
    found, notes = predictions_in([runs] if isinstance(runs, str | os.PathLike | Result) else runs)
    newest = list(found.values())[-1]
    settings, frame = _to_read(newest, config, data)
    try:
        current = load(settings.dataset, frame, predicting=True)
    except InputError as error:
        if config or data is not None:
            raise
        raise InputError(
            _(
                "{cause}\nIf the files have moved, or a password is needed, name the config with --config.",
                cause=error,
            )
        ) from error
    datasets = panel_of(settings, current) or current.datasets
    datasets = [*Hierarchy(datasets).sums, *datasets] if settings.dataset.total else datasets
    frequency = datasets[0].frequency
    for name, result in found.items():
        if result.manifest.data and result.manifest.data.frequency != frequency:
            raise InputError(_("{run} forecast other periods than the data has. Review it alone.", run=name))
    paths = [] if frame else as_list(settings.dataset.path)
    source = (
        listed(map(str, paths), 3)
        if paths
        else settings.dataset.name or settings.dataset.query or "DataFrame"
    )
    tables, models, more = review_tables(
        {name: _renamed(result.results, settings.dataset.rename) for name, result in found.items()},
        datasets,
        pd.concat([series_table(dataset, len(dataset)) for dataset in datasets], ignore_index=True),
        source,
    )
    assert newest.manifest.data
    series = list(dict.fromkeys(tables["forecasts"].get("series", ())))
    record = {"hashes": file_hashes(settings, current), "fingerprint": "", "series": series}
    reviewed = notice("reviewed", "Reviewed: {runs}, on {source}.", runs=listed(found), source=source)
    # The saved config lacks the dates that were confirmed since, and the review lists abnormal days itself.
    warnings = [line for line in current.warnings if code_of(line) not in ("odd_last_value", "slip")]
    is_simulated = current.simulated or any(result.manifest.simulated for result in found.values())
    manifest = Manifest(
        kind="review",
        name=f"{newest.manifest.name}-review",
        created=now(),
        simulated=is_simulated,
        data=newest.manifest.data.model_copy(update=record),
        horizon=int(tables["forecasts"]["step"].max()),
        models=models,
        notes=[reviewed, *notes, *more],
        warnings=warnings,
        versions=versions(),
    )
    result = Result(Results(manifest, resolved(settings), marked_simulated(tables, is_simulated), frame))
    if output:
        write_document(document_of(result.results), result.results, Path(output))
    return result if out is None else replace(result, folder=result.save(out))


def predictions_in(
    runs: Iterable[Issued], follows_language: bool = True
) -> tuple[dict[str, Result], list[str]]:
    """The predictions by name, from the oldest. Other folders are passed over, so that `runs/` can be named."""
    found, passed = {}, []
    for place, run in enumerate(runs, 1):
        if isinstance(run, Result):
            found[run.folder.name if run.folder else f"{run.manifest.name} {place}"] = run
            continue
        for folder in _folders(Path(run)):
            manifest = folder.manifest()
            if (manifest.kind, manifest.status) == ("predict", "complete"):
                name = folder.path.resolve().name
                found[f"{name} {place}" if name in found else name] = Result(folder.read(), folder.path)
            else:
                passed.append(folder.path.name)
    for result in found.values() if follows_language else ():
        follow(result.config.get("language"))
    usable = {n: r for n, r in found.items() if r.manifest.kind == "predict" and "forecasts" in r.tables}
    passed += [name for name in found if name not in usable]
    if not usable:
        raise InputError(
            _(
                "there is no finished prediction in {runs}. Name folders from `forecast predict`.",
                runs=listed(passed),
            )
        )
    ordered = sorted(
        usable.items(), key=lambda pair: (pair[1].forecasts["origin"].max(), pair[1].manifest.created)
    )
    note = notice("not_reviewed", "Left out, as no finished prediction: {runs}.", runs=listed(passed))
    return dict(ordered), [note] if passed else []


def _renamed(results: Results, names: dict[str, str]) -> Results:
    """A series that has changed its name since is scored under the new one."""
    tables = {key: table.replace({"series": names}) for key, table in results.tables.items()}
    return replace(results, tables=tables)


def _folders(path: Path) -> list[RunFolder]:
    """Windows shells hand over runs/* as it was typed."""
    if not (path / "manifest.json").exists():
        inside = (
            path.glob("*/manifest.json") if path.is_dir() else path.parent.glob(f"{path.name}/manifest.json")
        )
        if folders := [RunFolder(file.parent) for file in sorted(inside)]:
            return folders
    return [RunFolder(path)]


def _beside(written: str, folder: Path, value: Any) -> Any:
    """Return a saved config's value. A path is moved as its run folder was, if that finds a file or a folder."""
    # Windows paths take either slash, so a project may come from any system.
    old, new, path = PureWindowsPath(written), folder.resolve(), PureWindowsPath(str(value))
    while old.name and old.name == new.name:
        old, new = old.parent, new.parent
    if not (path.anchor and path.is_relative_to(old)):
        return value
    moved = new.joinpath(*path.relative_to(old).parts)
    return str(moved) if moved.exists() or any(moved.parent.glob(moved.name)) else value


def _to_read(newest: Result, config: Source | None, data: Table | None) -> tuple[Config, bytes | None]:
    """Only `dataset` counts, so a prediction by a plug-in needs no plug-in here."""
    saved = RunFolder(newest.folder).config if newest.folder else newest.config
    document, frame = inputs.read(config or saved, data)
    document.tree = {
        key: value for key, value in document.tree.items() if key in ("name", "title", "language", "dataset")
    }
    if not config and newest.folder and newest.manifest.folder:
        document.tree = map_leaves(document.tree, partial(_beside, newest.manifest.folder, newest.folder))
    settings = validated(document)
    spec = settings.dataset
    for query in spec.queries():
        query.config_folder = None  # The rows that the prediction kept lack those that have come since.
    # An `end` would hide the new rows, and files of searches need not have been brought up to date.
    searches = [] if spec.name else [search for search in spec.search if search.path is None]
    spec = spec.model_copy(
        update={"end": None, "search": searches, "bookings": None, "forecasts": None, "scheduled": spec.known}
    )
    return settings.model_copy(update={"dataset": spec}), frame or (None if config else newest.results.frame)
