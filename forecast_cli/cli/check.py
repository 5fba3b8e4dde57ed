"""`forecast check`."""

from pathlib import Path

import numpy as np
import pandas as pd
from rich.table import Column, Table

from forecast_cli.backtest.job import Job
from forecast_cli.cli.describing import keywords_sentence, say_findings, span_sentence
from forecast_cli.config.spec import Config
from forecast_cli.core import console
from forecast_cli.core.errors import InputError
from forecast_cli.core.files import refuse_to_replace, write_csv
from forecast_cli.core.notices import code_of
from forecast_cli.core.stretches import stretches
from forecast_cli.core.text import _, listed
from forecast_cli.data.dataset import Dataset
from forecast_cli.data.gaps import long_runs, runs_text, span_text
from forecast_cli.data.load import load
from forecast_cli.data.spec import DatasetSpec
from forecast_cli.runs.provenance import file_hashes

_MOST_LINES = 60


def check(config: Config, export: Path | None) -> None:
    """Print what the config's files give and what would be run, and write the table as read to `export`."""
    data = load(config.dataset)
    if export:
        if export.suffix.lower() in (".xlsx", ".xls", ".json", ".yaml", ".yml"):
            raise InputError(_("--export writes CSV; name a .csv file, not {export}.", export=export))
        refuse_to_replace(export, file_hashes(config, data).values(), "--export")
        write_csv(_as_table(data.datasets, config.dataset), export)

    console.say(_("Files: {names}.", names=listed(data.hashes, 20)))
    details = dict.fromkeys(each.message for each in data.findings if each.severity == "detail")
    _say_some([message for message in details if code_of(message) == "layout"], 20)
    _say_some([message for message in details if code_of(message) != "layout"], 40)
    longest = max(data.datasets, key=len)
    if longest.series is None:
        _show_target(longest)
    else:
        _show_series(data.datasets)
        console.say(_("For the longest series, {series}:", series=longest.series))
    console.say(keywords_sentence(longest))
    _show_columns(_("keyword"), longest.search, longest)
    _show_columns(_("known"), longest.known, longest)
    if config.dataset.holidays:
        console.say(_("Holidays: {names}.", names=listed(map(str, config.dataset.holidays), None)))
    say_findings(data)
    if data.credit:
        console.say(data.credit)
    if data.simulated:
        console.say(_("The data is simulated."))
    if export:
        console.say(_("Exported the table to {export}.", export=export))
    job = Job.backtest(config, data)
    _say_some(
        [_("Not usable: {name}: {cause}", name=name, cause=cause) for name, cause in job.rejected.items()], 20
    )
    for line in job.description():
        console.say(line)


def _say_some(lines: list[str], most: int) -> None:
    """Print at most so many lines, and a count of the others."""
    for line in lines[:most]:
        console.say(line)
    if len(lines) > most:
        console.say("  " + _("and {count:,} more", count=len(lines) - most))


def _show_target(dataset: Dataset) -> None:
    """Print a lone series' range of values, its span and its gaps."""
    target = dataset.target
    console.say(
        _(
            "Target: {name}, from {least:,.10g} to {most:,.10g}.",
            name=target.name,
            least=target.min(),
            most=target.max(),
        )
    )
    console.say(span_sentence(dataset))
    gaps = runs_text(target.index, stretches(target.isna()), dataset.frequency, 10)
    console.say(_("Gaps: {spans}.", spans=gaps) if gaps else _("Gaps: none."))


def _print_table(headings: list[str], rows: list[list[object]]) -> None:
    """Print the first rows of a table, and a count of the others."""
    table = Table(*(Column(heading, overflow="fold") for heading in headings), box=None)
    for row in rows[:_MOST_LINES]:
        table.add_row(*map(console.plain, row))
    console.out.print(table)
    if len(rows) > _MOST_LINES:
        console.say("  " + _("and {count:,} more; --export writes them all", count=len(rows) - _MOST_LINES))


def _show_series(datasets: list[Dataset]) -> None:
    """Print a table of many series."""
    frequency, rows = datasets[0].frequency, []
    for dataset in datasets:
        target = dataset.target
        span, zeros = span_text(target.index, frequency), long_runs(target == 0)
        rows.append([dataset.series, span, len(target), target.isna().sum(), len(zeros)])
    console.say(_("Series: {count:,}, {frequency}.", count=len(rows), frequency=frequency.adjective))
    _print_table([_("series"), _("span"), _("rows"), _("missing"), _("runs of zeros")], rows)


def _show_columns(heading: str, frame: pd.DataFrame, dataset: Dataset) -> None:
    """Print a table of a series' keywords or known columns, if it has any. Zeros are usual in a known one."""
    rows: list[list[object]] = []
    for name, values in frame.items():
        within = values.iloc[: len(dataset)]
        remarks = [_("{count} ahead", count=dataset.ahead[name])] if name in dataset.ahead else []
        if within.nunique() == 1:
            remarks.append(_("constant"))
        elif name not in dataset.known and (zeros := long_runs(within == 0)):
            remarks.append(_("{longest} zeros in a row", longest=np.diff(zeros).max()))
        span = span_text(values.dropna().index, dataset.frequency)
        rows.append([name, span, f"{within.notna().mean():.1%}", listed(remarks)])
    if rows:
        _print_table([heading, _("span"), _("coverage"), ""], rows)


def _as_table(datasets: list[Dataset], spec: DatasetSpec) -> pd.DataFrame:
    """Return all that was read as one table: on the target's dates, and on later ones that a forecast would use."""
    parts = []
    for dataset in datasets:
        later = max(len(dataset.known), min(len(dataset.search), len(dataset) + spec.delay))
        rows = len(dataset) if spec.end or spec.ends_with_keywords or spec.name else later
        parts.append(pd.concat([dataset.target, dataset.search, dataset.known], axis=1, sort=True).head(rows))
    if len({dataset.target.name for dataset in datasets}) > 1:  # Each series has a column of its own.
        shared = pd.concat(part.iloc[:, 1:] for part in parts).groupby(level=0).first()
        parts = [pd.concat([*(part.iloc[:, 0] for part in parts), shared], axis=1, sort=True)]
    table = pd.concat(parts)
    if spec.series and len(parts) == len(datasets):
        labels = np.repeat([dataset.series for dataset in datasets], list(map(len, parts)))
        table.insert(table.shape[1], "series", labels, allow_duplicates=True)
    table.index = table.index.strftime(datasets[0].frequency.iso_format).rename("date")
    return table.convert_dtypes().reset_index(allow_duplicates=True)
