"""A run as one document. A new table or chart is listed here once, and every writer then has it."""

from collections.abc import Mapping

import pandas as pd
import yaml

from forecast_cli.core.notices import fields_of
from forecast_cli.core.text import _, worded
from forecast_cli.report import charts
from forecast_cli.report.document import Bullets, Code, Document, Image, Sections
from forecast_cli.report.labels import shown_label
from forecast_cli.report.paper import inside
from forecast_cli.report.paper.study import StudyRuns, study_document
from forecast_cli.report.remarks import failure_lines, first_lines, without_folders
from forecast_cli.report.rounding import run_as_shown
from forecast_cli.report.run import Run, credits_of, marks_of
from forecast_cli.report.tables import details, scores
from forecast_cli.report.topics import (
    abnormal,
    bookings,
    changes,
    impact,
    network,
    period_tables,
    prediction,
    review,
)
from forecast_cli.report.topics.answer import answer
from forecast_cli.runs.results import Results

Images = Mapping[str, Image | None]
MOST_ASSUMPTIONS = 4
MOST_NOTES = 40
BRIEF_NOTES = 8


def document_of(results: Results, most: int, has_charts: bool = True) -> Document:
    """Return the report of any run or study, without its plots. No table need have more than `most` rows."""
    if results.manifest.kind == "study":
        return study_document(StudyRuns(results))
    return run_document(run_as_shown(results, has_charts=has_charts, most_rows=most), {})


def run_document(run: Run, images: Images) -> Document:
    """Return the report of one run. `images` are its folder's plots, by the stems of their files."""
    manifest = run.manifest
    own = {"run": _backtest, "predict": _prediction, "review": _review, "impact": _impact}[manifest.kind]
    parts = own(run, images) | _background(run, images)
    about = _("forecast {command}, {date}.", command=manifest.kind, date=manifest.created[:10])
    places = {name: place for place, name in enumerate(run.by_size)}
    # Those of small series wait in the manifest.
    assumptions = sorted(
        manifest.assumptions, key=lambda line: places.get(fields_of(line).get("whose", ""), 0)
    )
    return Document(
        run.title,
        marks_of([run]),
        answer(run),
        parts,
        about,
        first_lines(assumptions, MOST_ASSUMPTIONS),
        list(map(worded, manifest.warnings)),
        failure_lines(manifest.failures),
        credits_of([run]),
        run.config,
    )


def _backtest(run: Run, images: Images) -> Sections:
    ranking = scores.ranking(run)
    of_scores = [ranking, ranking and _(scores.GLOSSARY), scores.look_ahead(run), images.get("look_ahead")]
    parts: Sections = {
        _("Scores"): of_scores,
        _("Forecasts"): [charts.forecast(run)],
        _("Network"): network.blocks(run),
        _("How sure it is"): [scores.significance(run), scores.coverage(run)],
    }
    parts[_("Where it errs")] = [images.get("steps"), scores.steps(run), scores.holidays(run)]
    return parts | {
        _("Abnormal days"): abnormal.blocks(run),
        _("Series"): [images.get("series_errors"), scores.by_series(run)],
        _("Fit"): [scores.training(run), *map(images.get, ["fit", "scatter"])],
    }


def _prediction(run: Run, images: Images) -> Sections:
    if not run.models:
        return {}
    asked, record = period_tables.table(run, "periods"), scores.track_record(run)
    # Beside the periods that were asked for, the horizon's total would be one more of much the same size.
    horizon = None if asked else period_tables.table(run, "totals")
    across = [
        prediction.across(run, "forecast", _("Forecast")),
        prediction.across(run, "scenario", _("Scenario")),
    ]
    parts: Sections = {
        _("Periods and goals"): [asked, period_tables.chart(run)],
        _("What changed"): changes.blocks(run),
        _("Forecast"): [charts.forecast(run), horizon, *across, prediction.scenario(run)],
    }
    parts |= {
        _("Network"): network.blocks(run),
        _("Holidays"): [period_tables.table(run, "breaks")],
        _("Period by period"): [prediction.by_date(run)],
    }
    parts |= {
        _("Bookings"): [bookings.curve(run), bookings.table(run)],
        _("Why"): [prediction.why_chart(run), prediction.why(run)],
    }
    holidays = None if run.many else scores.holidays(run)
    return parts | {_("Track record"): [record, record and _(scores.GLOSSARY), scores.steps(run), holidays]}


def _review(run: Run, images: Images) -> Sections:
    parts: Sections = {_("Totals"): [review.totals(run)], _("Forecasts"): [charts.forecast(run)]}
    return parts | {
        _("Scores"): [review.summary(run), review.by_series(run)],
        _("Where it errs"): [review.by_step(run), review.worst(run)],
        _("Abnormal days"): abnormal.blocks(run),
        _("Network"): network.blocks(run),
    }


def _impact(run: Run, images: Images) -> Sections:
    return {_("Effect"): impact.blocks(run), _("How sure it is"): [impact.placebos(run)]}


def _background(run: Run, images: Images) -> Sections:
    notes = first_lines(run.manifest.notes, MOST_NOTES)
    searches = map(images.get, ["keywords", "leads", "correlations", "searches", "terminals"])
    learnt = [details.weights(run), images.get("effects"), details.effects(run), details.settings(run)]
    learnt += [details.tuning(run), *map(images.get, ["convergence", "training", "training_state"])]
    modes = images.get("modes") if len(run.table("regrouping")) else None
    data = [_about_data(run), Bullets(notes, BRIEF_NOTES) if notes else None, images.get("series")]
    components = [modes, images.get("components"), None if run.is_prediction else inside.parts(run)]
    return {
        _("Keywords"): [details.keywords(run), inside.importance(run), *searches],
        _("Components"): components,
        _("Inside the models"): learnt,
        _("Data"): data,
        _("How to rerun"): [] if run.is_review else _rerun(run),
    }


def _about_data(run: Run) -> str:
    dates = run.table("data").dropna(subset="actual")["date"]
    fields = {"frequency": shown_label(run.frequency), "count": len(dates), "span": run.span(dates)}
    if run.many:
        return _(
            "{series:,} {frequency} series: {count:,} values, {span}.", series=len(run.data.series), **fields
        )
    return _("{target}, {frequency}: {count:,} values, {span}.", target=run.data.target, **fields)


def _rerun(run: Run) -> list[Code]:
    manifest = run.manifest
    config = yaml.safe_dump(without_folders(run.config), allow_unicode=True, sort_keys=False)
    options = [
        f"--{'plugin' if name.endswith('.py') else 'scenario'} "
        + (f'"source/{name}"' if " " in name else f"source/{name}")
        for name in run.results.kept
    ]
    if len(span := run.table("impact")):
        first, last = span["start"][0], run.frequency.ends(pd.DatetimeIndex(span["end"]))[0]
        last = last if run.frequency.within_day else last - pd.Timedelta(days=1)
        options += [f'--from "{first:{run.frequency.iso_format}}" --to "{last:{run.frequency.iso_format}}"']
        options += [f'--control "{name}"' for name in manifest.controls]
    versions = "\n".join(f"{name} {version}" for name, version in manifest.versions.items())
    return [
        Code(
            _("In the folder that holds this page:"),
            " ".join(["forecast", manifest.kind, "config.yaml", *options]),
        ),
        Code(_("Its settings, with folder names left out:"), config),
        Code(_("Made with:"), versions),
    ]
