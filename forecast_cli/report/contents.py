"""A run as one document. A new table or chart is listed here once, and every writer then has it."""

from collections.abc import Callable

import pandas as pd
import yaml

from forecast_cli.core.notices import fields_of
from forecast_cli.core.spans import DAY
from forecast_cli.core.text import N_, _, worded
from forecast_cli.report import charts
from forecast_cli.report.document import Blocks, Bullets, Code, Document, Image, Sections
from forecast_cli.report.paper import inside
from forecast_cli.report.paper.study import StudyRuns, study_document
from forecast_cli.report.remarks import failure_lines, first_lines, without_folders
from forecast_cli.report.rounding import run_as_shown
from forecast_cli.report.run import Run, credits_of, marks_of
from forecast_cli.report.run_tables import Writer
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

Images = dict[str, Image | None]
Outline = dict[str, list[str | Callable[[Run], Blocks]]]
"""Under each title: the stems of plots' files, and the functions that make its other blocks if they apply."""
MOST_ASSUMPTIONS = 4
MOST_NOTES = 40
BRIEF_NOTES = 8


def document_of(results: Results, writer: Writer = "page") -> Document:
    """Return the report of any run or study, without its plots."""
    if results.manifest.kind == "study":
        return study_document(StudyRuns(results))
    return run_document(run_as_shown(results, writer=writer), {})


def run_document(run: Run, images: Images) -> Document:
    """Return the report of one run. `images` are its folder's plots, by the stems of their files."""
    manifest = run.manifest
    if run.table("regrouping").empty:  # Then the modes are the components.
        images = images | {"modes": None}
    own = _SECTIONS[manifest.kind] if run.models or not run.is_prediction else {}
    parts: Sections = {
        _(title): [images.get(each) if isinstance(each, str) else each(run) for each in makers]
        for title, makers in (own | _BACKGROUND).items()
    }
    # Those of small series wait in the manifest.
    assumptions = sorted(
        manifest.assumptions, key=lambda line: run.places.get(fields_of(line).get("whose", ""), 0)
    )
    return Document(
        run.title,
        marks_of([run]),
        answer(run),
        parts,
        _("forecast {command}, {date}.", command=manifest.kind, date=manifest.created[:10]),
        first_lines(assumptions, MOST_ASSUMPTIONS),
        list(map(worded, manifest.warnings)),
        failure_lines(manifest.failures),
        credits_of([run]),
        run.config,
    )


def _notes(run: Run) -> Bullets:
    """Return the first of the manifest's notes as a list of bullets."""
    return Bullets(first_lines(run.manifest.notes, MOST_NOTES), BRIEF_NOTES)


def _about_data(run: Run) -> str:
    """Return the sentence on the data's frequency, its count of values and its dates."""
    dates = run.table("data").dropna(subset="actual")["date"]
    return _(
        N_("{series:,} {frequency} series: {count:,} values, {span}.")
        if run.many
        else N_("{target}, {frequency}: {count:,} values, {span}."),
        series=len(run.data.series),
        target=run.data.target,
        frequency=run.frequency.adjective,
        count=len(dates),
        span=run.span(dates),
    )


def _rerun(run: Run) -> list[Code]:
    """Return the command, the config and the versions that give the run again. A review fits nothing."""
    if run.is_review:
        return []
    manifest = run.manifest
    config = yaml.safe_dump(without_folders(run.config), allow_unicode=True, sort_keys=False)
    options = [
        f"--{'plugin' if name.endswith('.py') else 'scenario'} "
        + (f'"source/{name}"' if " " in name else f"source/{name}")
        for name in run.results.kept
        if name.endswith(".py") or name.startswith("scenario.")  # A query finds its kept rows by itself.
    ]
    if len(span := run.table("impact")):
        first, last = span["start"][0], run.frequency.ends(pd.DatetimeIndex(span["end"]))[0]
        last = last if run.frequency.within_day else last - DAY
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


# fmt: off
_SECTIONS: dict[str, Outline] = {
    "run": {
        N_("Scores"): [scores.ranking, scores.glossary, scores.look_ahead, "look_ahead"],
        N_("Forecasts"): [charts.forecast],
        N_("Network"): [network.blocks],
        N_("How sure it is"): [scores.significance, scores.coverage],
        N_("Where it errs"): ["steps", scores.steps, scores.holidays],
        N_("Abnormal days"): [abnormal.table],
        N_("Series"): ["series_errors", scores.by_series],
        N_("Fit"): [scores.training, "fit", "scatter"],
    },
    "predict": {
        N_("Periods and goals"): [period_tables.asked, period_tables.chart],
        N_("What changed"): [changes.blocks],
        N_("Forecast"): [charts.forecast, period_tables.horizon, prediction.across, prediction.scenario],
        N_("Network"): [network.blocks],
        N_("Holidays"): [period_tables.breaks],
        N_("Period by period"): [prediction.by_date],
        N_("Bookings"): [bookings.curve, bookings.table],
        N_("Why"): [prediction.why_chart, prediction.why],
        N_("Track record"): [scores.track_record, scores.glossary, scores.steps, scores.holidays],
    },
    "review": {
        N_("Totals"): [review.totals],
        N_("Forecasts"): [charts.forecast],
        N_("Scores"): [review.summary, review.by_series],
        N_("Where it errs"): [review.by_step, review.worst],
        N_("Abnormal days"): [abnormal.table],
        N_("Network"): [network.blocks],
    },
    "impact": {N_("Effect"): [impact.blocks], N_("How sure it is"): [impact.placebos]},
}
"""By the kind of run."""
_BACKGROUND: Outline = {
    N_("Keywords"): [details.keywords, inside.importance, "keywords", "leads", "correlations", "searches", "terminals"],
    N_("Components"): ["modes", "components", inside.parts],
    N_("Inside the models"): [
        details.weights, "effects", details.effects, details.settings, details.tuning,
        "convergence", "training", "training_state",
    ],
    N_("Data"): [_about_data, _notes, "series"],
    N_("How to rerun"): [_rerun],
}
# fmt: on
