"""The summary of several runs, for `forecast compare` and for a sweep."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd

from forecast_cli.core import files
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
from forecast_cli.report.tables import scores
from forecast_cli.report.tables.contrast import EVERY_RUN, Contrast
from forecast_cli.report.tables.export import table_files
from forecast_cli.report.tables.table import Columns, Table, filled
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
    contrast, is_sweep = Contrast({label: Run(results) for label, results in runs.items()}), kind == "sweep"
    backtests = contrast.backtests.values()
    own_marks, credits, caution = marks_of(backtests), credits_of(backtests), [_(FLATTERS)] * is_sweep
    has_page = not is_sweep or all(run.config.get("report", True) for run in backtests)
    if table := _scores(contrast, is_sweep):
        notes = [*table.notes, *(mark.note for mark in own_marks), *caution, *credits]
        _export(replace(table, notes=notes), folder, exports)
    parts: Sections = {
        _("Scores"): [table, _picture(contrast, folder) if table and has_page else None],
        _("Forecasts"): _chart(contrast),
        _("Settings"): _settings(contrast, table.frame if table else ()),
    }
    warnings = _remarks(contrast, lambda run: run.manifest.warnings)
    failures = _remarks(contrast, lambda run: failure_lines(run.manifest.failures))
    if is_sweep:
        about = ngettext("A sweep of {count} run.", "A sweep of {count} runs.", len(runs))
    else:
        about = ngettext("A comparison of {count} run.", "A comparison of {count} runs.", len(runs))
        warnings, failures = warnings + failures, []  # They are no fault of the comparison's.
    answer, configs = _answer(contrast) + caution, [run.config for run in backtests]
    document = Document(name, own_marks, answer, parts, about, (), warnings, failures, credits, configs)
    if has_page:
        write_page(document, folder)
    terminal.print_document(document, folder, has_page)


def _export(table: Table, folder: Path, exports: Sequence[Path]) -> None:
    """Write the table in every format, and again as each of the `exports`."""
    contents = table_files(table, "comparison")
    for path in [*map(folder.joinpath, contents), *exports]:
        files.write_bytes(contents["comparison" + path.suffix.lower()], path)


def _remarks(contrast: Contrast, lines_of: Callable[[Run], list[str]]) -> list[str]:
    """Return each of the runs' warnings or failures once, after the names of its runs unless all of them have it."""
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
    """Return the differing config keys that every run has, if they are few enough to stand beside the scores."""
    keys = [key for key, values in contrast.settings.items() if all(values) and key != "data files"]
    return keys if len(keys) <= _MOST_KEYS else []


def _name(row: Any) -> str:
    """Return what a row of the contrast is called: its model and, unless it is the same in all, its run."""
    return row.model if row.run == EVERY_RUN else _("{model} in {run}", model=row.model, run=row.run)


def _answer(contrast: Contrast) -> list[str]:
    """Return the sentences on which model has the lowest error and by how much, or on why none can be ranked."""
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
    if best.run != EVERY_RUN and (keys := _main_keys(contrast)):
        settings = ", ".join(f"{key} = {contrast.settings[key][best.run]}" for key in keys)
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
    """Return the sentence that names the best model and its error, with any gain over seasonal naive."""
    fields = {"model": _name(best), "measure": MEASURES[measure], "error": error}
    if best["model"] != BASELINE and best["vs_seasonal_naive"] < 0:
        return _(
            "{model} has the lowest test error: {measure} {error}, {share} lower than seasonal naive's.",
            share=percent(-best["vs_seasonal_naive"]),
            **fields,
        )
    return _("{model} has the lowest test error: {measure} {error}.", **fields)


def _scores(contrast: Contrast, is_sweep: bool) -> Table | None:
    """Return a row for each run and model. A sweep's has the keys that it varies."""
    if (rows := contrast.rows).empty:
        return None
    every_run, settings = shown_label(EVERY_RUN), contrast.settings
    columns: Columns = {
        _("rank"): map(count, rows["rank"]),
        _("run"): rows["run"].replace(EVERY_RUN, every_run),
    }
    columns |= {key: rows["run"].map(settings[key]).fillna("") for key in _main_keys(contrast) if is_sweep}
    columns[_("model")] = rows["model"]
    if rows["simulated"].nunique() > 1:
        columns[_("data")] = [_("simulated") if simulated else _("real") for simulated in rows["simulated"]]
    # Runs on different data may be in different units, and share no count of decimals.
    parts = [part for _run, part in rows.groupby("run", sort=False)] if contrast.obstacle else [rows]
    columns |= pd.concat(_errors(contrast, part) for part in parts).sort_index().to_dict("list")
    notes = [contrast.obstacle, _pools(contrast)]
    if rows["steps_pooled"].max() > 1:
        notes.append(_("The last step's columns are the error at the horizon alone."))
    if any(rows["run"] == EVERY_RUN):
        notes.append(_("{label}: the model scores the same in every run.", label=every_run))
    words = N_("Test errors, not ranked") if contrast.obstacle else N_("Test errors, ranked by {measure}")
    exact = rows.join(settings.drop(columns="look_ahead", errors="ignore"), on="run")
    return Table(filled(columns), _(words, measure=MEASURES[contrast.measure]), notes, exact, brief=len(rows))


def _pools(contrast: Contrast) -> str:
    """Return the note on which steps and origins each error is averaged over."""
    horizon, *others = contrast.rows["steps_pooled"].unique()
    if others:
        return _("Each error pools every step from 1 to its run's horizon, over all of that run's origins.")
    if horizon > 1:
        return _("Each error pools steps 1 to {horizon}, over all origins.", horizon=horizon)
    return _("Each error is at step 1, over all origins.")


def _errors(contrast: Contrast, rows: pd.DataFrame) -> pd.DataFrame:
    """Return the cells of the errors, for those of the contrast's rows that share a unit."""
    columns = scores.measure_columns(rows, contrast.measure)
    columns[_("vs seasonal naive")] = rows["vs_seasonal_naive"].map(signed_percent)
    if contrast.rows["steps_pooled"].max() > 1:
        columns[_("steps pooled")] = [one_or_span("1", str(last)) for last in rows["steps_pooled"]]
        for measure in (contrast.measure, "mape"):
            heading = _("last step's {measure}", measure=MEASURES[measure])
            columns[heading] = scores.measure_texts(rows[f"last_step_{measure}"], measure, rows["mae"])
    return pd.DataFrame(columns, rows.index)


def _settings(contrast: Contrast, shown: Iterable[str]) -> Table | str:
    """Return the settings that differ. The terminal leaves them out if all are `shown` beside the scores."""
    if (settings := contrast.settings.rename(columns={"data files": _("data files")})).empty:
        return _("The runs have the same settings.")
    is_new = not set(settings).issubset(shown)
    # The longer side runs down the page.
    heading, frame = (_("run"), settings) if len(settings) > settings.shape[1] else (_("key"), settings.T)
    frame = frame.reset_index(names=heading, allow_duplicates=True)
    return Table(frame, _("Settings that differ"), brief=len(frame) * is_new)


def _picture(contrast: Contrast, folder: Path) -> Image | None:
    """Write and return the bars, each named by its model, its run and any one or two keys that differ."""
    keys, names = _main_keys(contrast), []
    for row in contrast.rows.itertuples():
        names.append(_name(row))
        if row.run != EVERY_RUN and len(keys) in (1, 2):
            pairs = [f"{key.split('.')[-1]} {contrast.settings[key][row.run]}" for key in keys]
            names[-1] += f" ({', '.join(pairs)})"
    return save(
        partial(comparison, contrast, names), folder / "plots/comparison.png", contrast.backtests.values()
    )


def _chart(contrast: Contrast) -> Chart | None:
    """Return the forecasts with the lowest errors, if the runs can be ranked."""
    if contrast.obstacle or (best := contrast.rows.dropna(subset="rank").head(_MOST_LINES)).empty:
        return None
    first, plots = contrast.run_of(best["run"].iloc[0]), {}
    for series in charts.sample(first, _MOST_LINES):
        paths = {run: charts.paths(contrast.run_of(run), series) for run in set(best["run"])}
        lines = [
            Line(_name(row), paths[row.run][row.model]["forecast"], colour(place), hidden=place > 2)
            for place, row in enumerate(best.itertuples())
            if row.model in paths[row.run]
        ]
        plots[series] = charts.over_history(first, series, lines)
    return Chart(
        _("Forecasts"), plots, ngettext("The lowest error.", "The {count} lowest errors.", len(best))
    )
