"""The summary of several runs, for `forecast compare` and for a sweep."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

import pandas as pd

from forecast_cli.core.names import BASELINE
from forecast_cli.core.text import N_, _, ngettext, worded
from forecast_cli.report import charts, terminal
from forecast_cli.report.colours import colour
from forecast_cli.report.counts import count, percent, signed_percent
from forecast_cli.report.document import Chart, Document, Image, Line, Sections
from forecast_cli.report.labels import one_or_span, shown_label
from forecast_cli.report.page.html import write_page
from forecast_cli.report.plots.figure import save
from forecast_cli.report.plots.runs import comparison
from forecast_cli.report.remarks import failure_lines, first_lines
from forecast_cli.report.run import Run, credits_of, marks_of
from forecast_cli.report.run_tables import MEASURES
from forecast_cli.report.tables import export, scores
from forecast_cli.report.tables.contrast import EVERY_RUN, Contrast
from forecast_cli.report.tables.table import Table, filled
from forecast_cli.runs.results import Results

FLATTERS = N_(
    "Picking the winner by its test error flatters it: the best of many tries is partly luck, so expect it to do "
    "worse on new data. To choose a model's options fairly, list them under `tune:`, which uses validation rows."
)
_MOST_KEYS = 4
_MOST_LINES = 8
_MOST_REMARKS = 20


def summarise(
    runs: dict[str, Results], name: str, folder: Path, kind: str, exports: Sequence[Path] = ()
) -> None:
    """Write the table, the chart and the page, and print the table."""
    contrast = Contrast({label: Run(results) for label, results in runs.items()})
    own_marks, credits = marks_of(contrast.backtests.values()), credits_of(contrast.backtests.values())
    cautions = [_(FLATTERS)] if kind == "sweep" else []
    answer = [*_answer(contrast), *cautions]
    table, settings = _scores(contrast, kind), _settings(contrast)
    warnings = _remarks(contrast, lambda backtest: backtest.manifest.warnings)
    failures = _remarks(contrast, lambda backtest: failure_lines(backtest.manifest.failures))

    picture = None
    has_page = kind != "sweep" or all(results.config.get("report", True) for results in runs.values())
    if table:
        notes = [*table.notes, *(mark.note for mark in own_marks), *cautions, *credits]
        exact = contrast.rows.join(contrast.settings.drop(columns="look_ahead", errors="ignore"), on="run")
        for path in [*(folder / f"comparison{suffix}" for suffix in export.SUFFIXES), *exports]:
            export.write_table(Table(table.frame, table.caption, notes, exact), path)
        picture = _picture(contrast, folder) if has_page else None
        table = replace(table, brief=len(table.frame))
    if settings and (not table or set(contrast.settings) - set(table.frame)):
        settings = replace(settings, brief=len(settings.frame))
    parts: Sections = {
        _("Scores"): [table, picture],
        _("Forecasts"): [_chart(contrast)],
        _("Settings"): [settings or _("The runs have the same settings.")],
    }
    if kind == "sweep":
        about = ngettext("A sweep of {count} run.", "A sweep of {count} runs.", len(runs))
    else:
        about = ngettext("A comparison of {count} run.", "A comparison of {count} runs.", len(runs))
        warnings, failures = [*warnings, *failures], []  # They are no fault of the comparison's.
    document = Document(
        name,
        own_marks,
        answer,
        parts,
        about,
        warnings=warnings,
        failures=failures,
        credits=credits,
        config=[results.config for results in runs.values()],
    )
    if has_page:
        write_page(document, folder)
    terminal.print_document(document, folder, has_page)


def _remarks(contrast: Contrast, lines_of: Callable[[Run], list[str]]) -> list[str]:
    runs: dict[str, list[str]] = {}
    for run, backtest in contrast.backtests.items():
        for line in map(worded, lines_of(backtest)):
            runs.setdefault(line, []).append(run)
    lines = [
        f"{', '.join(names)}: {line}" if len(names) < len(contrast.backtests) else line
        for line, names in runs.items()
    ]
    return first_lines(lines, _MOST_REMARKS)


def _main_keys(contrast: Contrast) -> list[str]:
    """The differing keys that every run has, if they are few enough to stand beside the scores."""
    keys = [key for key, values in contrast.settings.items() if all(values) and key != "data files"]
    return keys if len(keys) <= _MOST_KEYS else []


def _name(row: pd.Series) -> str:
    return (
        row["model"] if row["run"] == EVERY_RUN else _("{model} in {run}", model=row["model"], run=row["run"])
    )


def _answer(contrast: Contrast) -> list[str]:
    if contrast.obstacle:
        return [
            contrast.obstacle,
            _("Errors on different data or test points do not show which model is better."),
        ]
    ranked = contrast.rows.dropna(subset="rank")
    if ranked.empty:
        return [_("No leak-free model has a score to rank.")]
    best, measure = ranked.iloc[0], contrast.measure
    sentences = [_headline(best, measure, scores.measure_texts(ranked[measure], measure)[0])]
    if best["run"] != EVERY_RUN and (keys := _main_keys(contrast)):
        values = contrast.settings.loc[best["run"]]
        settings = ", ".join(f"{key} = {values[key]}" for key in keys)
        sentences.append(_("That run has {settings}.", settings=settings))
    if len(ranked) > 1 and best[measure]:
        second = ranked.iloc[1]
        if change := second[measure] / best[measure] - 1:
            share = percent(change)
            sentences.append(
                _("The error of the next, {model}, is {share} higher.", model=_name(second), share=share)
            )
        else:
            sentences.append(_("It ties with {model}.", model=_name(second)))
    return sentences


def _headline(best: pd.Series, measure: str, error: str) -> str:
    fields = {"model": _name(best), "measure": MEASURES[measure], "error": error}
    if best["model"] != BASELINE and best["vs_seasonal_naive"] < 0:
        return _(
            "{model} has the lowest test error: {measure} {error}, {share} lower than seasonal naive's.",
            share=percent(-best["vs_seasonal_naive"]),
            **fields,
        )
    return _("{model} has the lowest test error: {measure} {error}.", **fields)


def _scores(contrast: Contrast, kind: str) -> Table | None:
    if (rows := contrast.rows).empty:
        return None
    columns = {_("rank"): list(map(count, rows["rank"]))}
    columns[_("run")] = list(rows["run"].replace(EVERY_RUN, shown_label(EVERY_RUN)))
    for key in _main_keys(contrast) if kind == "sweep" else []:
        columns[key] = list(rows["run"].map(contrast.settings[key]).fillna(""))
    columns[_("model")] = list(rows["model"])
    if rows["simulated"].nunique() > 1:
        columns[_("data")] = [_("simulated") if simulated else _("real") for simulated in rows["simulated"]]
    # Runs on different data may be in different units, and share no count of decimals.
    parts = [part for _run, part in rows.groupby("run", sort=False)] if contrast.obstacle else [rows]
    columns |= pd.concat(_errors(contrast, part) for part in parts).sort_index().to_dict("list")
    caption, notes = (
        _("Test errors, ranked by {measure}", measure=MEASURES[contrast.measure]),
        [_pools(contrast)],
    )
    if rows["steps_pooled"].max() > 1:
        notes.append(_("The last step's columns are the error at the horizon alone."))
    if contrast.obstacle:
        caption, notes = _("Test errors, not ranked"), [contrast.obstacle, *notes]
    if any(rows["run"] == EVERY_RUN):
        notes.append(_("{label}: the model scores the same in every run.", label=shown_label(EVERY_RUN)))
    return Table(filled(columns), caption, notes)


def _pools(contrast: Contrast) -> str:
    horizon, *others = contrast.rows["steps_pooled"].unique()
    if others:
        return _("Each error pools every step from 1 to its run's horizon, over all of that run's origins.")
    if horizon > 1:
        return _("Each error pools steps 1 to {horizon}, over all origins.", horizon=horizon)
    return _("Each error is at step 1, over all origins.")


def _errors(contrast: Contrast, rows: pd.DataFrame) -> pd.DataFrame:
    """Return the cells of the errors, for those of the contrast's rows that share a unit."""
    columns = scores.measure_columns(rows, contrast.measure)
    columns[_("vs seasonal naive")] = [signed_percent(change) for change in rows["vs_seasonal_naive"]]
    if contrast.rows["steps_pooled"].max() > 1:
        columns[_("steps pooled")] = [one_or_span("1", str(last)) for last in rows["steps_pooled"]]
        for measure in (contrast.measure, "mape"):
            heading = _("last step's {measure}", measure=MEASURES[measure])
            columns[heading] = scores.measure_texts(rows[f"last_step_{measure}"], measure, rows["mae"])
    return pd.DataFrame(columns, rows.index)


def _settings(contrast: Contrast) -> Table | None:
    settings = contrast.settings.rename(columns={"data files": _("data files")})
    if settings.empty:
        return None
    # The longer side runs down the page.
    frame = (
        settings.rename_axis(_("run"))
        if len(settings) > settings.shape[1]
        else settings.T.rename_axis(_("key"))
    )
    return Table(frame.reset_index(allow_duplicates=True), _("Settings that differ"))


def _picture(contrast: Contrast, folder: Path) -> Image | None:
    """Write and return the bars, each named by its model, its run and any one or two keys that differ."""
    keys, names = _main_keys(contrast), []
    for _index, row in contrast.rows.iterrows():
        names.append(_name(row))
        if row["run"] != EVERY_RUN and len(keys) in (1, 2):
            pairs = [f"{key.split('.')[-1]} {contrast.settings.loc[row['run'], key]}" for key in keys]
            names[-1] += f" ({', '.join(pairs)})"
    return save(
        partial(comparison, contrast, names), folder / "plots" / "comparison.png", contrast.backtests.values()
    )


def _chart(contrast: Contrast) -> Chart | None:
    if contrast.obstacle or (best := contrast.rows.dropna(subset="rank").head(_MOST_LINES)).empty:
        return None
    first, plots = contrast.run_of(best["run"].iloc[0]), {}
    for series in charts.sample(first, _MOST_LINES):
        paths = {run: charts.paths(contrast.run_of(run), series) for run in best["run"].unique()}
        rows = [row for _index, row in best.iterrows() if row["model"] in paths[row["run"]]]
        lines = [
            Line(_name(row), paths[row["run"]][row["model"]]["forecast"], colour(place), hidden=place > 2)
            for place, row in enumerate(rows)
        ]
        plots[series] = charts.over_history(first, series, lines)
    about = ngettext("The lowest error.", "The {count} lowest errors.", len(best))
    return Chart(_("Forecasts"), plots, about)
