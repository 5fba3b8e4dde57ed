"""A study over datasets: each model on each dataset, their mean ranks, and the page that holds both."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import pandas as pd

from forecast_cli.core.text import N_, _, listed, ngettext
from forecast_cli.report.document import Bullets, Document, Image
from forecast_cli.report.paper.errors import in_bold, with_spread
from forecast_cli.report.paper.steps import about_repeats
from forecast_cli.report.remarks import failure_lines, first_lines
from forecast_cli.report.run import Run, credits_of, marks_of
from forecast_cli.report.tables.formats import ABSENT, p_text
from forecast_cli.report.tables.scores import EVERY_ROW, SCORES
from forecast_cli.report.tables.table import Table
from forecast_cli.report.topics.answer import answer
from forecast_cli.runs.folder import dataset_folders
from forecast_cli.runs.results import Results
from forecast_cli.scoring.ranks import LEAST_DATASETS, LEAST_MODELS, mean_ranks
from forecast_cli.scoring.significance import LEVEL

_MOST_WARNINGS = 20


@dataclass(frozen=True)
class StudyRuns:
    results: Results

    @cached_property
    def runs(self) -> dict[str, Run]:
        """Return the run on each dataset where a leak-free model has a score."""
        return {name: run for name, own in self.results.datasets.items() if (run := Run(own)).ranked}

    @cached_property
    def ranks(self) -> pd.DataFrame:
        """Return the models' mean ranks, with the names of what they leave out in `attrs["left_out"]`.

        Ranks need every model on every dataset. The datasets or the models with a gap go, whichever loses less.
        """
        errors = pd.DataFrame({name: run.errors[run.ranked] for name, run in self.runs.items()}).T
        records = [record for run in self.runs.values() for record in run.records]
        added = {record.name for record in records if record.role in ("baseline", "no_keywords")}
        asked = errors.drop(columns=[name for name in errors if name in added and errors[name].isna().any()])
        whole = max(asked.dropna(), asked.dropna(axis="columns"), key=lambda each: each.size)
        table = mean_ranks(whole)
        table.attrs["left_out"] = [
            *(name for name in self.results.config["datasets"] if name not in whole.index),
            *errors.columns.difference(whole.columns),
        ]
        return table


def datasets_table(study: StudyRuns) -> Table:
    """Return the table of each model's test MASE on each dataset, with the lowest leak-free one in bold."""
    scores = {
        name: run.judged.reindex(columns=SCORES).assign(
            look_ahead=run.judged.index.isin(run.leaky), simulated=run.manifest.simulated
        )
        for name, run in study.runs.items()
    }
    rows = pd.concat(scores, names=["dataset", "model"]).reset_index()
    models = rows.sort_values("look_ahead", kind="stable")["model"].unique()
    keyed = rows.set_index(["model", "dataset"])
    texts = (
        pd.Series(with_spread(rows, "mase"), keyed.index).unstack(fill_value=ABSENT).loc[models, list(scores)]
    )
    honest = keyed["mase"].mask(keyed["look_ahead"]).unstack().reindex_like(texts)
    is_best = honest == honest.min()
    heading = _("model")
    if len(scores) > len(models):  # The longer side runs down the page.
        heading, texts, is_best = _("dataset"), texts.T, is_best.T
    notes = [
        _("MASE has no unit: it is MAE over seasonal naive's MAE on the training data."),
        _(
            "Each dataset's lowest leak-free error is in bold. A dash is a model that failed, or was not run there."
        ),
        about_repeats(rows["repeats"]),
    ]
    frame = texts.rename_axis(index=heading, columns=None).reset_index(allow_duplicates=True)
    bold = in_bold(is_best, 1)
    return Table(frame, _("Test MASE by dataset and model"), notes, rows, bold, brief=EVERY_ROW)


def ranks_table(study: StudyRuns) -> Table | str:
    """Return the table of the models' mean ranks, or a sentence on why there is none."""
    if (rows := study.ranks).empty:
        return _("There are no mean ranks: no model has a score on every dataset.")
    frame = pd.DataFrame({_("model"): rows["model"], _("mean rank"): rows["mean_rank"].map("{:.2f}".format)})
    notes = [_("Rank 1 is a dataset's lowest leak-free error."), friedman(study)]
    if left_out := rows.attrs["left_out"]:
        notes.append(_("Left out, for lack of a score: {names}.", names=listed(left_out, 10)))
    caption = ngettext(
        "Mean ranks over {count} dataset", "Mean ranks over {count} datasets", rows["datasets"][0]
    )
    return Table(frame, caption, notes, rows, brief=EVERY_ROW)


def friedman(study: StudyRuns) -> str:
    """Return the verdict of Friedman's test in words, with Nemenyi's critical difference if the models differ."""
    test = study.ranks.iloc[0]
    if pd.isna(test["p_value"]):
        return _(
            "Friedman's test needs {models} models that differ, on {datasets} datasets.",
            models=LEAST_MODELS,
            datasets=LEAST_DATASETS,
        )

    words = N_("The order could be luck (Friedman's chi-squared {statistic:.2f}, p-value {p}).")
    if test.p_value < LEVEL:
        words = N_(
            "The models differ (Friedman's chi-squared {statistic:.2f}, p-value {p}). By Nemenyi's test, two differ "
            "if their mean ranks are {critical:.2f} apart."
        )
    return _(words, statistic=test.statistic, p=p_text(test.p_value), critical=test.critical_difference)


def _headline(study: StudyRuns) -> list[str]:
    """Return the sentences on which models have the best mean rank, and whether that could be luck."""
    if (ranks := study.ranks).empty:
        return [_("No leak-free model has a score to rank.")]
    lowest = ranks["mean_rank"].min()
    sentence = _(
        "The best mean rank of the {count} leak-free models is {rank:.2f}: {models}.",
        count=len(ranks),
        rank=lowest,
        models=listed(ranks["model"][ranks["mean_rank"] == lowest], 5),
    )
    return [sentence, friedman(study)]


def study_document(study: StudyRuns, diagram: Image | None = None) -> Document:
    """Return a study's report: the tables over all datasets, and then each one's answer."""
    results, runs = study.results, study.runs.values()
    manifest, folders = results.manifest, dataset_folders(results.config)
    scores = [datasets_table(study), ranks_table(study), diagram] if study.runs else []
    each = {
        _("Dataset: {name}", name=name): [
            Bullets([*answer(run), _("Report: {path}", path=Path(folders[name], "report.html"))])
        ]
        for name, run in study.runs.items()
    }
    about = ngettext("A study of {count} dataset.", "A study of {count} datasets.", len(folders))
    return Document(
        manifest.name,
        marks_of(runs),
        _headline(study),
        {_("Scores"): scores, **each},
        about,
        warnings=first_lines(manifest.warnings, _MOST_WARNINGS),
        failures=failure_lines(manifest.failures),
        credits=credits_of(runs),
        config=results.config,
    )
