"""The plots and the page of a run folder."""

from pathlib import Path

import yaml

from forecast_cli.report.headline import lead
from forecast_cli.report.page import charts
from forecast_cli.report.page.html import Block, Bullets, Chart, Code, Image, Page, Section
from forecast_cli.report.plots import draw_plots
from forecast_cli.report.remarks import failure_lines, first_lines, shareable, without_folders
from forecast_cli.report.tables import details, outlook, scores
from forecast_cli.report.tables.table import Table
from forecast_cli.report.view import View
from forecast_cli.runs.results import Results

_MOST_ROWS = 1000
_MOST_NOTES = 40
_GLOSSARY = (
    "MAE is the mean miss, and RMSE weighs large misses more. MAPE and sMAPE are the miss as a share. "
    "MASE is MAE over seasonal naive's MAE on the training data. Lower is better for all."
)


def write_report(results: Results, folder: Path) -> None:
    view = View(results)
    images = {path.stem: Image(path, title) for path, title in draw_plots(view, folder / "plots").items()}
    _page(view, images).write(folder / "report.html")


def _page(view: View, images: dict[str, Image]) -> Page:
    manifest, config = view.manifest, view.results.config
    problems = shareable([*manifest.warnings, *failure_lines(manifest.failures)], config)
    parts: dict[str, list[Block | None]] = {"Warnings": [Bullets(problems)] if problems else []}
    parts |= _prediction(view) if view.is_prediction else _backtest(view, images)
    parts |= {
        "Keywords": [
            details.keywords(view),
            *map(images.get, ["keywords", "leads", "correlations", "searches", "terminals"]),
        ],
        "Components": [images.get("components")],
        "Inside the models": [
            details.weights(view),
            images.get("effects"),
            details.effects(view),
            details.settings(view),
            details.tuning(view),
            *map(images.get, ["training", "training_state"]),
        ],
        "Data": [*_data(view), images.get("series")],
        "How to rerun": _rerun(view),
    }
    sections = [Section(title, list(filter(None, blocks))) for title, blocks in parts.items()]
    subtitle = f"forecast {manifest.kind}, {manifest.created[:10]}."
    subtitle += f" Data: {view.data.credit}" * bool(view.data.credit)
    return Page(manifest.name, view.marks(*view.models), lead(view), sections, subtitle)


def _chart(view: View) -> list[Block | None]:
    if not (chart := charts.forecast_chart(view)):
        return []
    hints = [charts.HOW_TO_USE]
    if view.many and len(chart.views) < len(view.data.series):
        order = "" if view.is_prediction else ": a typical one, then from the easiest to the hardest"
        hints.append(f"The list has {len(chart.views)} of {len(view.data.series):,} series{order}.")
    rows = view.table("forecasts")
    if rows["repeat"].max() > 0:
        hints.append("A random model shows its first repeat.")
    if rows.duplicated(rows.columns.intersection(["model", "repeat", "series", "date"])).any():
        hints.append("Where forecasts overlap, the newest is drawn.")
    return [Chart(chart.views, " ".join(hints))]


def _backtest(view: View, images: dict[str, Image]) -> dict[str, list[Block | None]]:
    ranking = scores.ranking(view)
    fit = "One step ahead, on rows that the model has seen. A good fit here proves nothing."
    return {
        "Scores": [
            ranking and Table(ranking.frame, ranking.caption, [*ranking.notes, _GLOSSARY]),
            scores.look_ahead(view),
            images.get("look_ahead"),
        ],
        "Forecasts": _chart(view),
        "How sure it is": [scores.significance(view), scores.coverage(view)],
        "Where it errs": [images.get("steps"), scores.steps(view, 12), scores.holidays(view)],
        "Series": [images.get("series_errors"), scores.by_series(view)],
        "Fit": [
            scores.unranked(view, "train", "Training errors", [fit]),
            *map(images.get, ["fit", "scatter"]),
        ],
    }


def _prediction(view: View) -> dict[str, list[Block | None]]:
    backtest = scores.unranked(view, "validation", "Errors in a backtest on the latest data", [_GLOSSARY])
    return {
        "Forecast": [*_chart(view), outlook.breaks(view, _MOST_ROWS), outlook.coming(view, _MOST_ROWS)],
        "Track record": [backtest, scores.steps(view, 12), scores.holidays(view)],
    }


def _data(view: View) -> list[Block | None]:
    rows = view.table("data")
    observed = rows[rows["actual"].notna()]
    what = (
        f"{len(view.data.series):,} {view.data.frequency} series"
        if view.many
        else f"{view.data.target}, {view.data.frequency}"
    )
    lines = [f"{what}: {len(observed):,} values, {view.span(observed['date'])}."]
    lines += shareable(first_lines(view.manifest.notes, _MOST_NOTES), view.results.config)
    return [Bullets(lines)]


def _rerun(view: View) -> list[Block | None]:
    manifest = view.manifest
    config = yaml.safe_dump(without_folders(view.results.config), allow_unicode=True, sort_keys=False)
    versions = ", ".join(f"{name} {version}" for name, version in manifest.versions.items())
    return [
        "In the folder that holds this page:",
        Code(f"forecast {manifest.kind} config.yaml"),
        "Its settings, with folder names left out:",
        Code(config),
        f"Made with {versions}.",
    ]
