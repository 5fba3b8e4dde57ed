"""The plots and the page of a run folder."""

from pathlib import Path

import yaml

from forecast_cli.core.text import N_, _
from forecast_cli.report.headline import answer
from forecast_cli.report.labels import shown_label
from forecast_cli.report.marks import credit_lines
from forecast_cli.report.page import charts
from forecast_cli.report.page.html import Block, Bullets, Chart, Code, Image, Page, Section
from forecast_cli.report.plots import draw_plots
from forecast_cli.report.remarks import failure_lines, first_lines, shareable, without_folders
from forecast_cli.report.tables import details, issued, outlook, scores
from forecast_cli.report.tables.table import Table
from forecast_cli.report.view import View
from forecast_cli.runs.results import Results

_MOST_ROWS = 1000
_MOST_NOTES = 40
_GLOSSARY = N_(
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
    parts: dict[str, list[Block | None]] = {_("Warnings"): [Bullets(problems)] if problems else []}
    parts |= (
        _prediction(view)
        if view.is_prediction
        else _review(view)
        if view.is_review
        else _backtest(view, images)
    )
    parts |= {
        _("Keywords"): [
            details.keywords(view),
            *map(images.get, ["keywords", "leads", "correlations", "searches", "terminals"]),
        ],
        _("Components"): [images.get("components")],
        _("Inside the models"): [
            details.weights(view),
            images.get("effects"),
            details.effects(view),
            details.settings(view),
            details.tuning(view),
            *map(images.get, ["training", "training_state"]),
        ],
        _("Data"): [*_data(view), images.get("series")],
        _("How to rerun"): [] if view.is_review else _rerun(view),
    }
    sections = [Section(title, list(filter(None, blocks))) for title, blocks in parts.items()]
    subtitle = " ".join(
        [
            _("forecast {command}, {date}.", command=manifest.kind, date=manifest.created[:10]),
            *credit_lines(view.data.credit),
        ]
    )
    return Page(manifest.name, view.marks(*view.models), answer(view), sections, subtitle, view.assumptions)


def _chart(view: View) -> list[Block | None]:
    if not (chart := charts.forecast_chart(view)):
        return []
    hints = [_(charts.HOW_TO_USE)]
    if view.many and len(chart.views) < len(view.data.series):
        counts = {"shown": len(chart.views), "count": len(view.data.series)}
        if view.is_prediction or view.is_review:
            hints.append(_("The list has the {shown} largest of {count:,} series.", **counts))
        else:
            hints.append(
                _(
                    "The list has {shown} of {count:,} series: a typical one, then from the easiest to the hardest.",
                    **counts,
                )
            )
    rows = view.table("forecasts")
    if rows["repeat"].max() > 0:
        hints.append(_("A random model shows its first repeat."))
    if rows.duplicated(rows.columns.intersection(["model", "repeat", "series", "date"])).any():
        hints.append(_("Where forecasts overlap, the newest is drawn."))
    return [Chart(chart.views, " ".join(hints))]


def _backtest(view: View, images: dict[str, Image]) -> dict[str, list[Block | None]]:
    ranking = scores.ranking(view)
    fit = _("One step ahead, on rows that the model has seen. A good fit here proves nothing.")
    return {
        _("Scores"): [
            ranking and Table(ranking.frame, ranking.caption, [*ranking.notes, _(_GLOSSARY)]),
            scores.look_ahead(view),
            images.get("look_ahead"),
        ],
        _("Forecasts"): _chart(view),
        _("How sure it is"): [scores.significance(view), scores.coverage(view)],
        _("Where it errs"): [images.get("steps"), scores.steps(view, 12), scores.holidays(view)],
        _("Series"): [images.get("series_errors"), scores.by_series(view)],
        _("Fit"): [
            scores.unranked(view, "train", _("Training errors"), [fit]),
            *map(images.get, ["fit", "scatter"]),
        ],
    }


def _prediction(view: View) -> dict[str, list[Block | None]]:
    return {
        _("Forecast"): [
            *_chart(view),
            outlook.by_series(view, scores.MOST_SERIES),
            outlook.scenario(view, _MOST_ROWS),
        ],
        _("Holidays"): [outlook.breaks(view, _MOST_ROWS)],
        _("Period by period"): [outlook.coming(view, _MOST_ROWS)],
        _("Why"): [charts.pieces_chart(view), outlook.why(view, 100)],
        _("Track record"): [
            scores.track_record(view, scores.MOST_SERIES, [_(_GLOSSARY)]),
            scores.steps(view, 12),
            None if view.many else scores.holidays(view),
        ],
    }


def _review(view: View) -> dict[str, list[Block | None]]:
    return {
        _("Forecasts"): _chart(view),
        _("Scores"): [issued.summary(view), issued.by_series(view, scores.MOST_SERIES)],
        _("Where it errs"): [issued.by_step(view, 14), issued.worst(view, 10)],
    }


def _data(view: View) -> list[Block | None]:
    rows = view.table("data")
    observed = rows[rows["actual"].notna()]
    fields = {
        "frequency": shown_label(view.frequency),
        "count": len(observed),
        "span": view.span(observed["date"]),
    }
    if view.many:
        lines = [
            _(
                "{series:,} {frequency} series: {count:,} values, {span}.",
                series=len(view.data.series),
                **fields,
            )
        ]
    else:
        lines = [_("{target}, {frequency}: {count:,} values, {span}.", target=view.data.target, **fields)]
    lines += shareable(first_lines(view.manifest.notes, _MOST_NOTES), view.results.config)
    return [Bullets(lines)]


def _rerun(view: View) -> list[Block | None]:
    manifest = view.manifest
    config = yaml.safe_dump(without_folders(view.results.config), allow_unicode=True, sort_keys=False)
    scenario = "".join(f" --scenario source/{name}" for name in view.results.kept)
    versions = ", ".join(f"{name} {version}" for name, version in manifest.versions.items())
    return [
        _("In the folder that holds this page:"),
        Code(f"forecast {manifest.kind} config.yaml{scenario}"),
        _("Its settings, with folder names left out:"),
        Code(config),
        _("Made with {versions}.", versions=versions),
    ]
