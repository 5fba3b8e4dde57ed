"""From a study's config to its jobs, under the paper's protocol."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from forecast_cli.backtest.job import Job
from forecast_cli.config.document import Document
from forecast_cli.config.dump import resolved
from forecast_cli.config.load import validated
from forecast_cli.core import bundled
from forecast_cli.core.errors import InputError
from forecast_cli.core.text import _
from forecast_cli.data import catalog
from forecast_cli.data.load import load
from forecast_cli.studies.study import Study, Tree

QUICK_LIMITS = {"repeats": 2, "epochs": 10, "iterations": 5, "trials": 10, "trees": 20, "window": 120}
"""Under `--quick`, the most that an option of each name may be."""


@dataclass(frozen=True)
class Prepared:
    study: Study
    name: str
    job: Job
    side_job: Job | None


def prepare(study: Study, name: str, offline: bool, quick: bool) -> Prepared:
    """Return a study's jobs for the config of this name, with the paper's look-ahead and settings.

    It raises `Unavailable` for a public set that cannot be had.
    """
    document = _document(study, name)
    config = validated(document)
    if config.sweep or config.dataset.series:
        raise InputError(
            _("{path}: a study has one series and no sweep. Use `forecast run` for this.", path=document.path)
        )
    if offline and config.dataset.name and not catalog.is_local(config.dataset.name):
        raise catalog.Unavailable(
            _("{name} needs a download, and --offline was given.", name=config.dataset.name)
        )
    data = load(config.dataset)

    tree: Tree = resolved(config) | {
        "look_ahead": list(study.look_ahead),
        "intervals": False,
        "keyword_gain": False,
    }
    for model in [tree["model"], *tree["compare"]]:
        model |= study.settings.get(model["type"], {})
    if quick:
        tree = _limited(tree) | {"name": f"{config.name}-quick"}

    def job_of(tree: Tree) -> Job:
        """Return the backtest of these settings on the data that is already loaded."""
        return Job.backtest(validated(replace(document, tree=tree)), data)

    job = job_of(tree)
    changes = study.side_run(job, tree)
    alone: Tree = {"look_ahead": [], "compare": [], "decomposition": None}
    return Prepared(study, name, job, job_of(tree | alone | changes) if changes else None)


def _document(study: Study, name: str) -> Document:
    """Return the config of this name. The configs/ and data/ in the current folder come before the shipped ones."""
    own = Path("configs", f"{name}.yaml")
    if own.is_file():
        return Document.read(own)
    shipped = Document.read(bundled.root() / own)
    # A config's paths start from where it is, so this one reads ./data.
    return replace(shipped, path=own) if Path("data", study.name).is_dir() else shipped


def _limited(node: Any, key: str = "") -> Any:
    """Return a config, or a part of one, with each option in `QUICK_LIMITS` cut to its limit."""
    if isinstance(node, dict):
        return {name: _limited(value, name) for name, value in node.items()}
    if isinstance(node, list):
        return [_limited(item) for item in node]
    return min(node, QUICK_LIMITS[key]) if key in QUICK_LIMITS and isinstance(node, int) else node
