"""`forecast check`."""

from pathlib import Path

import numpy as np
import pandas as pd
from rich.table import Table

from forecast_cli.backtest.job import Job
from forecast_cli.config.spec import Config
from forecast_cli.core import console
from forecast_cli.core.errors import InputError
from forecast_cli.core.files import refuse_to_replace, write_csv
from forecast_cli.core.stretches import stretches
from forecast_cli.core.text import _, listed
from forecast_cli.data.checks.remarks import zero_runs
from forecast_cli.data.dataset import Dataset
from forecast_cli.data.gaps import runs_text, span_text
from forecast_cli.data.load import load
from forecast_cli.runs.provenance import file_hashes

_MOST_LINES = 60


def check(config: Config, export: Path | None) -> None:
    """Print what the config's files give and what would be run, and write the table as read to `export`."""
    data = load(config.dataset)
    if export is not None:
        if export.suffix.lower() in (".xlsx", ".xls", ".json", ".yaml", ".yml"):
            raise InputError(_("--export writes CSV; name a .csv file, not {export}.", export=export))
        refuse_to_replace(export, file_hashes(config, data).values(), "--export")
        write_csv(_as_table(data.datasets, config), export)

    console.say(_("Files: {names}.", names=listed(data.hashes, 20)))
    details = {each.message: each.code for each in data.findings if each.severity == "detail"}
    _say_some([message for message, code in details.items() if code == "layout"], 20)
    _say_some([message for message, code in details.items() if code != "layout"], 40)
    first = data.datasets[0]
    if first.series is None:
        _show_target(first)
    else:
        _show_series(data.datasets)
        first = max(data.datasets, key=len)
        console.say(_("For the longest series, {series}:", series=first.series))
    console.say(
        _("Keywords: {count}.", count=len(first.search.columns))
        if len(first.search.columns)
        else _("Keywords: none.")
    )
    _show_columns(_("keyword"), first.search, first, note_zeros=True)
    _show_columns(_("known"), first.known, first, note_zeros=False)
    if config.dataset.holidays:
        console.say(_("Holidays: {names}.", names=_(", ").join(map(str, config.dataset.holidays))))
    for sentence in (*data.notes, data.credit, _("The data is simulated.") if data.simulated else ""):
        if sentence:
            console.say(sentence)
    for warning in data.warnings:
        console.warn(warning)
    if export is not None:
        console.say(_("Exported the table to {export}.", export=export))
    job = Job.backtest(config, data)
    _say_some(
        [_("Not usable: {name}: {cause}", name=name, cause=cause) for name, cause in job.rejected.items()], 20
    )
    for line in job.description():
        console.say(line)


def _say_some(lines: list[str], most: int) -> None:
    for line in lines[:most]:
        console.say(line)
    if len(lines) > most:
        console.say("  " + _("and {count:,} more", count=len(lines) - most))


def _show_target(dataset: Dataset) -> None:
    target, frequency = dataset.target, dataset.frequency
    console.say(
        _(
            "Target: {name}, from {least:,.10g} to {most:,.10g}.",
            name=target.name,
            least=target.min(),
            most=target.max(),
        )
    )
    console.say(
        _(
            "Span: {span}, {frequency}, {length}.",
            span=span_text(target.index, frequency),
            frequency=frequency.adjective,
            length=frequency.counted(len(target)),
        )
    )
    gaps = stretches(target.isna().to_numpy())
    console.say(
        _("Gaps: {spans}.", spans=runs_text(target.index, gaps, frequency, 10)) if gaps else _("Gaps: none.")
    )


def _print_table(headings: list[str], rows: list[list[object]]) -> None:
    table = Table(box=None)
    for heading in headings:
        table.add_column(heading, overflow="fold")
    for row in rows[:_MOST_LINES]:
        table.add_row(*map(console.plain, row))
    console.out.print(table)
    if len(rows) > _MOST_LINES:
        console.say("  " + _("and {count:,} more; --export writes them all", count=len(rows) - _MOST_LINES))


def _show_series(datasets: list[Dataset]) -> None:
    console.say(
        _("Series: {count:,}, {frequency}.", count=len(datasets), frequency=datasets[0].frequency.adjective)
    )
    _print_table(
        [_("series"), _("span"), _("rows"), _("missing"), _("runs of zeros")],
        [
            [
                d.series,
                span_text(d.target.index, d.frequency),
                len(d),
                d.target.isna().sum(),
                len(zero_runs(d.target)),
            ]
            for d in datasets
        ],
    )


def _show_columns(heading: str, frame: pd.DataFrame, dataset: Dataset, note_zeros: bool) -> None:
    rows: list[list[object]] = []
    for name, values in frame.items():
        within = values.iloc[: len(dataset)]
        remarks = [_("{count} ahead", count=dataset.ahead[name])] if name in dataset.ahead else []
        if within.nunique() == 1:
            remarks.append(_("constant"))
        elif note_zeros and (zeros := zero_runs(within)):
            longest = max(stop - start for start, stop in zeros)
            remarks.append(_("{longest} zeros in a row", longest=longest))
        span = span_text(values.dropna().index, dataset.frequency)
        rows.append([name, span, f"{within.notna().mean():.1%}", _(", ").join(remarks)])
    if rows:
        _print_table([heading, _("span"), _("coverage"), ""], rows)


def _as_table(datasets: list[Dataset], config: Config) -> pd.DataFrame:
    """On the target's dates, and on later ones that a forecast would use."""
    parts = []
    for dataset in datasets:
        later = max(len(dataset.known), min(len(dataset.search), len(dataset) + config.dataset.delay))
        spec = config.dataset
        rows = len(dataset) if spec.end or spec.ends_with_keywords or spec.name else later
        parts.append(
            pd.concat([dataset.target, dataset.search, dataset.known], axis=1, sort=True).iloc[:rows]
        )
    labels = None
    if len({dataset.target.name for dataset in datasets}) > 1:
        shared = pd.concat([part.iloc[:, 1:] for part in parts]).groupby(level=0).first()
        table = pd.concat([*(part.iloc[:, 0] for part in parts), shared], axis=1, sort=True)
    else:
        table = pd.concat(parts)
        if datasets[0].series is not None:
            labels = np.repeat([dataset.series for dataset in datasets], [len(part) for part in parts])
    whole = [
        name
        for name, values in table.items()
        if ((values % 1 == 0) & (values.abs() < 2**53) | values.isna()).all()
    ]
    dates = pd.DataFrame({"date": table.index.strftime(datasets[0].frequency.iso_format)})
    columns = [dates, table.astype(dict.fromkeys(whole, "Int64")).reset_index(drop=True)]
    return pd.concat(columns + ([] if labels is None else [pd.DataFrame({"series": labels})]), axis=1)
