"""The config that `forecast init` writes, with its comments."""

import os
from pathlib import Path
from typing import Any

from forecast_cli.core.notices import fields_of
from forecast_cli.core.text import _, current_language, in_yaml
from forecast_cli.proposal.dataset import Proposal


def config_text(proposal: Proposal, folder: Path) -> str:
    def portable(value: Any) -> Any:
        if isinstance(value, dict):
            return {key: portable(item) for key, item in value.items()}
        if isinstance(value, list):
            return [portable(item) for item in value]
        if not isinstance(value, Path):
            return value
        # A file that shares no folder with the config will not move with it.
        nearby = value.parts[:2] == folder.parts[:2] or value.is_relative_to(folder)
        return Path(os.path.relpath(value, folder) if nearby else value).as_posix()

    def flow(value: Any) -> str:
        return in_yaml(portable(value))

    def line(text: str, comment: str) -> str:
        return f"{text:<28}  # {comment}"

    keys, frequency = dict(proposal.keys), proposal.data.datasets[0].frequency
    split = proposal.split
    searches, places = keys.pop("search", []), keys.pop("holidays", [])
    comments = {
        "end": _("later rows are not read; move or remove it as you add data"),
        "ends_with_keywords": _("the backtest stops where they do; `predict` goes on without them"),
        "bookings": _("each forecast sees only what was booked by then"),
        "forecasts": _("each forecast sees only what was issued by then"),
        "total": _("adds the series `total`; remove it if the series do not add up to anything"),
        "cumulative": _("the file holds running totals; `none` takes the figures as they stand"),
    }
    lines = ["# " + _("Paths are relative to this file. `forecast check` shows what is read.")]
    if current_language() != "en":
        lines.append(line(f"language: {current_language()}", _("of reports and messages: en or zh")))
    lines.append("dataset:")
    for key, value in keys.items():
        text = f"  {key}: {flow(value)}"
        lines.append(line(text, comments[key]) if key in comments else text)
    for renames in (each.message for each in proposal.data.findings if each.code == "renamed_series"):
        lines += [line(f"  # rename: {fields_of(renames)['names']}", _("if only the name changed"))]
    if searches:
        lines += [line("  search:", _("search-index series; models see only their past"))]
        lines += [f"    - {flow(entry)}" for entry in searches]
        if proposal.has_terminals:
            lines += ["    # " + _("For PC and mobile apart, add to an entry: terminals: [pc, mobile]")]
        if proposal.other_series and "path" in searches[0]:
            lines += [line("    # - {columns: all}", _("the main file's other columns"))]
    else:
        lines += [line("  # search: [{path: baidu/*.xlsx}]", _("search-index exports"))]
    holidays = f"  holidays: {flow(places if places[1:] else places[0])}" if places else "  # holidays: CN"
    if proposal.keys.get("holidays") == []:
        holidays = "  holidays: none"
    lines += [
        line(holidays, _("a country (CN, US) or region (MY-KUL); often worth more than keywords")),
        line("  # known: [promotion]", _("columns that are known in advance")),
        line("model: auto", _("`forecast list` shows the others")),
        "split:",
        line(
            f"  test: {split['test']}",
            _("models are scored on the last {length}", length=frequency.counted(split["test"])),
        ),
        line(
            f"  horizon: {split['horizon']}",
            _("{length} forecast at a time", length=frequency.counted(split["horizon"])),
        ),
        line(
            f"  step: {split['step']}",
            _("{length} between forecasts", length=frequency.counted(split["step"])),
        ),
        line(
            f"  refit: {split['refit']}", _("{length} between fits", length=frequency.counted(split["refit"]))
        ),
    ]
    return "\n".join(lines) + "\n"
