"""What a study is: its configs, its protocol, what it claims and what it shows."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import pandas as pd

from forecast_cli.backtest.job import Job
from forecast_cli.config.spec import Switch

if TYPE_CHECKING:
    from forecast_cli.studies.trial import Trial

Tree = dict[str, Any]
"""A resolved config, or some of its keys."""


@dataclass(frozen=True)
class Claim:
    text: str
    pairs: Sequence[tuple[str, str]]
    """In each, the first model has the lower test error. The very first is the paper's own."""
    measures: Sequence[str]
    as_published: dict[str, str] = field(default_factory=dict)
    """Rivals that the paper's protocol runs in another way, under another name."""


@dataclass(frozen=True)
class Exhibit:
    """One table of a paper."""

    file: str
    caption: str
    shown: pd.DataFrame
    exact: pd.DataFrame
    """The numbers behind it, for the CSV."""
    notes: Sequence[str] = ()
    look_ahead: Sequence[str] = ()
    """The switches behind its column for the paper's protocol."""


@dataclass(frozen=True)
class Study:
    name: str
    title: str
    config: str
    """On the files in data/."""
    stand_in: str
    """The config on real public data of the same shape."""
    look_ahead: Sequence[Switch]
    claims: Sequence[Claim]
    exhibits: Callable[["Trial"], Iterator[Exhibit | None]]
    """Its result tables first. None for one that this config does not give."""
    settings: dict[str, Tree] = field(default_factory=dict)
    """By model type: the paper's own settings that are too slow for the shipped config."""
    side_run: Callable[[Job, Tree], Tree | None] = lambda job, tree: None
    """The changes to the config for a second run, whose models join the tables."""
