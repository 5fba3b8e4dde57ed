"""The config that `forecast init` writes, with its comments."""

import os
from itertools import starmap
from pathlib import Path
from typing import Any

from forecast_cli.core.text import N_, _, current_language, in_yaml
from forecast_cli.core.trees import map_leaves
from forecast_cli.proposal.dataset import Proposal

_COMMENTS = {
    "language": N_("of reports and messages: en or zh"),
    "end": N_("later rows are not read; move or remove it as you add data"),
    "ends_with_keywords": N_("the backtest stops where they do; `predict` goes on without them"),
    "bookings": N_("each forecast sees only what was booked by then"),
    "forecasts": N_("each forecast sees only what was issued by then"),
    "total": N_("adds the series `total`; remove it if the series do not add up to anything"),
    "cumulative": N_("the file holds running totals; `none` takes the figures as they stand"),
    "search": N_("search-index series; models see only their past"),
    "holidays": N_("a country (CN, US) or region (MY-KUL); often worth more than keywords"),
    "known": N_("columns that are known in advance"),
    "model": N_("`forecast list` shows the others"),
    "test": N_("models are scored on the last {length}"),
    "horizon": N_("{length} forecast at a time"),
    "step": N_("{length} between forecasts"),
    "refit": N_("{length} between fits"),
}
_EXAMPLES = {"search": [{"path": "baidu/*.xlsx"}], "holidays": "CN", "known": ["promotion"]}
"""Shown as comments, where the config lacks the key."""


def config_text(proposal: Proposal, folder: Path) -> str:
    """Return the YAML of a proposed config that is to be saved in `folder`, with a comment on each choice."""
    config = map_leaves(proposal.config, lambda value: _relative_if_path(value, folder))
    frequency = proposal.data.datasets[0].frequency
    dataset, split = config["dataset"], config["split"]
    comments = {key: _(text, length=frequency.counted(split.get(key, 1))) for key, text in _COMMENTS.items()}

    def line(key: str, value: object, indent: str = "  ") -> str:
        """Return a key with its value and its comment."""
        text = f"{indent}{key}: {in_yaml(value)}"
        return f"{text:<28}  # {comments[key]}" if key in comments else text

    lines = ["# " + _("Paths are relative to this file. `forecast check` shows what is read.")]
    if config["title"]:
        lines.append(line("title", config["title"], ""))
    if current_language() != "en":
        lines.append(line("language", current_language(), ""))
    lines += ["dataset:", *starmap(line, dataset.items())]
    lines += [line(key, value, "  # ") for key, value in _EXAMPLES.items() if key not in dataset]
    lines += [line("model", config["model"], ""), "split:", *starmap(line, split.items()), ""]
    return "\n".join(lines)


def _relative_if_path(value: Any, folder: Path) -> Any:
    """Return a path as text, relative to `folder` if it is near there, and any other value as it is."""
    if not isinstance(value, Path):
        return value
    # A file that shares no folder with the config will not move with it.
    is_near = value.parts[:2] == folder.parts[:2] or value.is_relative_to(folder)
    return Path(os.path.relpath(value, folder) if is_near else value).as_posix()
