"""Issued predictions, scored on the data that has come since."""

import os
from collections.abc import Iterable
from dataclasses import replace
from functools import partial
from pathlib import Path, PureWindowsPath
from typing import Any

from forecast_cli.api import inputs
from forecast_cli.api.inputs import Table
from forecast_cli.api.result import PathLike, Result, handed_back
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
from forecast_cli.runs.long_tables import as_written
from forecast_cli.runs.provenance import file_hashes, joint_manifest
from forecast_cli.runs.results import Results
from forecast_cli.runs.review import review_tables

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
    """Return the scores of predictions, on the newest one's files as they are now, on `data`, or on `config`'s files.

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
    spec = settings.dataset
    source = (
        listed(map(str, as_list(spec.path)), 3)
        if spec.path and not frame
        else spec.name or spec.query or "DataFrame"
    )
    manifest = joint_manifest(
        "review", f"{newest.manifest.name}-review", [each.manifest for each in found.values()]
    )
    manifest.simulated |= current.simulated
    manifest.notes = [
        notice("reviewed", "Reviewed: {runs}, on {source}.", runs=listed(found), source=source),
        *notes,
    ]
    # The saved config lacks the dates that were confirmed since, and the review lists abnormal days itself.
    manifest.warnings = [line for line in current.warnings if code_of(line) not in ("odd_last_value", "slip")]
    predictions = {name: _renamed(result.results, spec.rename) for name, result in found.items()}
    tables = review_tables(predictions, datasets, source, manifest)
    series = list(filter(None, tables["forecasts"]["series"].unique()))
    record = {"hashes": file_hashes(settings, current), "fingerprint": "", "series": series}
    manifest.data = newest.manifest.record.model_copy(update=record)
    manifest.horizon = int(tables["forecasts"]["step"].max())
    results = Results(manifest, resolved(settings), as_written(tables, manifest), frame)
    if output:
        write_document(document_of(results), results, Path(output))
    return handed_back(results, out)


def predictions_in(
    runs: Iterable[Issued], follows_language: bool = True
) -> tuple[dict[str, Result], list[str]]:
    """Return the finished predictions by name, from the oldest, and a note on any other runs.

    Those others are passed over, so that `runs/` can be named.
    """
    usable, passed = {}, []
    for place, run in enumerate(runs, 1):
        for result in [run] if isinstance(run, Result) else map(_opened, _folders(Path(run))):
            name = result.folder.resolve().name if result.folder else f"{result.manifest.name} {place}"
            if follows_language and result.config:
                follow(result.config.get("language"))
            if result.manifest.kind == "predict" and "forecasts" in result.tables:
                usable[f"{name} {place}" if name in usable else name] = result
            else:
                passed.append(name)
    if not usable:
        raise InputError(
            _(
                "there is no finished prediction in {runs}. Name folders from `forecast predict`.",
                runs=listed(passed),
            )
        )
    ordered = sorted(usable.items(), key=lambda pair: (pair[1].results.origin, pair[1].manifest.created))
    note = notice("not_reviewed", "Left out, as no finished prediction: {runs}.", runs=listed(passed))
    return dict(ordered), [note] if passed else []


def _opened(folder: RunFolder) -> Result:
    """Return a finished prediction whole, and of any other run only its manifest."""
    manifest = folder.manifest()
    is_wanted = manifest.kind == "predict" and manifest.status == "complete"
    return Result(folder.read() if is_wanted else Results(manifest, {}, {}), folder.path)


def _renamed(results: Results, names: dict[str, str]) -> Results:
    """Return the results with the series renamed, so that one whose name has changed is scored under the new one."""
    tables = {key: table.replace({"series": names}) for key, table in results.tables.items()}
    return replace(results, tables=tables)


def _folders(path: Path) -> list[RunFolder]:
    """Return the run folder at this path, or else those inside it or that match it as a pattern.

    Windows shells hand over runs/* as it was typed.
    """
    inside = path.glob("*/manifest.json") if path.is_dir() else path.parent.glob(f"{path.name}/manifest.json")
    folders = [RunFolder(file.parent) for file in sorted(inside)]
    return folders if folders and not RunFolder(path).is_started else [RunFolder(path)]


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
    """Return the config by which to read the current data, and the CSV of any DataFrame that stands in for its file.

    Only `dataset` counts, so a prediction by a plug-in needs no plug-in here.
    """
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
    settings = settings.with_dataset(
        end=None, search=searches, bookings=None, forecasts=None, scheduled=spec.known
    )
    return settings, frame or (None if config else newest.results.frame)
