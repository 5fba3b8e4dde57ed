"""`forecast compare`: past runs side by side."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from forecast_cli.core.errors import InputError
from forecast_cli.core.text import _, follow
from forecast_cli.report.comparison import summarise
from forecast_cli.report.tables.export import SUFFIXES
from forecast_cli.runs.folder import RunFolder
from forecast_cli.runs.provenance import joint_manifest
from forecast_cli.runs.results import Results

_TABLES = ("metrics", "forecasts", "data")


def compare(runs: Sequence[Path], out: Path, export: Sequence[Path]) -> Path:
    """Write the comparison of these runs, and return its folder."""
    for path in export:
        _check_export(path)
    found = _labelled({path.resolve(): results for given in runs for path, results in _backtests(given)})
    follow(next(iter(found.values())).config.get("language") if found else None)
    if len(found) < 2:
        raise InputError(_("name at least two different run folders to compare."))
    if not any("metrics" in results.tables for results in found.values()):
        raise InputError(_("every model of these runs failed, so there is nothing to compare."))
    manifest = joint_manifest("compare", "comparison", [results.manifest for results in found.values()])
    folder = RunFolder.create(out, manifest.name)
    with folder.writing(manifest):
        summarise(found, manifest.name, folder.path, "compare", export)
    return folder.path


def _check_export(path: Path) -> None:
    """Raise an error unless `--export` names a new .csv, .md or .tex file in a folder that exists."""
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
    """Return the path and the results of each backtest in a folder. A sweep or a study stands for all of its runs."""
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
    """Return the results by their run's name or, where runs share one, by their folder."""
    names, labels = Counter(results.manifest.name for results in found.values()), []
    for path, results in found.items():
        name = results.manifest.name
        labels.append(
            name if names[name] == 1 else f"{name}/{path.name}" if path.name.isdigit() else path.name
        )
    if len(set(labels)) < len(labels):
        labels = [f"{place}: {label}" for place, label in enumerate(labels, 1)]
    return dict(zip(labels, found.values(), strict=True))
