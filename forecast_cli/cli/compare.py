"""`forecast compare`: past runs side by side."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from forecast_cli.core.errors import InputError
from forecast_cli.core.text import _, follow
from forecast_cli.report.comparison import summarise
from forecast_cli.report.tables.export import SUFFIXES
from forecast_cli.runs.folder import RunFolder
from forecast_cli.runs.provenance import now, versions
from forecast_cli.runs.results import Manifest, Results

_TABLES = ("metrics", "forecasts", "data")


def compare(runs: Sequence[Path], out: Path, export: Sequence[Path]) -> RunFolder:
    for path in export:
        _check_export(path)
    found = _labelled({path.resolve(): results for given in runs for path, results in _backtests(given)})
    follow(next(iter(found.values())).config.get("language") if found else None)
    if len(found) < 2:
        raise InputError(_("name at least two different run folders to compare."))
    if not any("metrics" in results.tables for results in found.values()):
        raise InputError(_("every model of these runs failed, so there is nothing to compare."))
    manifest = Manifest(kind="compare", name="comparison", created=now(), versions=versions())
    manifest.simulated = any(results.manifest.simulated for results in found.values())
    manifest.look_ahead = sorted(
        {switch for results in found.values() for switch in results.manifest.look_ahead}
    )
    folder = RunFolder.create(out, manifest.name)
    with folder.writing(manifest):
        summarise(found, manifest.name, folder.path, "compare", export)
    return folder


def _check_export(path: Path) -> None:
    if path.suffix.lower() not in SUFFIXES:
        raise InputError(_("--export {path}: name a .csv, .md or .tex file.", path=path))
    if path.exists():
        raise InputError(
            _(
                "--export {path} already exists, and would be lost. Name another file, or delete it.",
                path=path,
            )
        )
    if not path.parent.is_dir():
        raise InputError(
            _("--export {path}: the folder {folder} does not exist.", path=path, folder=path.parent)
        )


def _backtests(path: Path) -> list[tuple[Path, Results]]:
    """A sweep or a study stands for all of its runs."""
    kind = RunFolder(path).manifest().kind
    if kind not in ("run", "sweep", "study"):
        raise InputError(
            _(
                "{path} is from `forecast {kind}`. Only folders from `forecast run` can be compared.",
                path=path,
                kind=kind,
            )
        )
    results = RunFolder(path).read()
    if kind != "run":
        return [run for part in sorted(path.glob("[0-9]*/manifest.json")) for run in _backtests(part.parent)]
    missing = [name for name in _TABLES if name not in results.tables]
    has_no_scores = results.manifest.failures and missing == ["metrics", "forecasts"]
    if missing and not has_no_scores:
        raise InputError(
            _("{path} is not as the run wrote it: {table}.csv is missing.", path=path, table=missing[0])
        )
    return [(path, results)]


def _labelled(found: dict[Path, Results]) -> dict[str, Results]:
    """By name or, where runs share one, by folder."""
    names = Counter(results.manifest.name for results in found.values())
    labels = [
        results.manifest.name
        if names[results.manifest.name] == 1
        else f"{results.manifest.name}/{path.name}"
        if path.name.isdigit()
        else path.name
        for path, results in found.items()
    ]
    if len(set(labels)) < len(labels):
        labels = [f"{place}: {label}" for place, label in enumerate(labels, 1)]
    return dict(zip(labels, found.values(), strict=True))
