"""The models that a config runs, each with its name, keywords and decomposition settled."""

from dataclasses import dataclass, replace
from typing import Literal

from forecast_cli.config.spec import Config, Switch
from forecast_cli.core.errors import InputError
from forecast_cli.core.names import BASELINE
from forecast_cli.core.text import _
from forecast_cli.decomposition import Decomposition
from forecast_cli.keywords.base import Stage
from forecast_cli.models.base import Model
from forecast_cli.models.naive import SeasonalNaive

Role = Literal["main", "rival", "baseline", "no_keywords"]


@dataclass(frozen=True)
class Entry:
    name: str
    role: Role
    model: Model
    stages: tuple[Stage, ...] | None
    """None when it gets no keywords."""
    decomposition: Decomposition | None
    repeats: int
    look_ahead: tuple[Switch, ...] = ()
    twin: str | None = None
    """The entry that this one is a variant of: without a leak, or with its keywords."""

    @property
    def gives_ranges(self) -> bool:
        return self.model.gives_ranges and self.decomposition is None


def lineup(config: Config, has_keywords: bool) -> list[Entry]:
    main = _entry(config, config.model, "main", has_keywords)
    rivals = [_entry(config, model, "rival", has_keywords) for model in config.compare]
    # `--set model=arima` or a sweep may make a rival the main model.
    entries = [main, *(rival for rival in rivals if rival != replace(main, role="rival"))]
    if config.keyword_gain and main.stages is not None:
        entries.append(
            replace(main, name=f"{main.name}-no-keywords", role="no_keywords", stages=None, twin=main.name)
        )
    if not any(entry.name == BASELINE and entry.model.type == BASELINE for entry in entries):
        entries.append(_entry(config, SeasonalNaive(), "baseline", has_keywords))

    entries = [variant for entry in entries for variant in _with_leaks(entry, config.look_ahead)]
    names = [entry.name for entry in entries]
    if repeated := [name for name in names if names.count(name) > 1]:
        raise InputError(_("two models are called `{name}`. Give one its own `name:`.", name=repeated[0]))
    return entries


def default_name(model: str, decomposition: str | None, calendar: bool) -> str:
    name = f"{decomposition}-{model}" if decomposition else model
    return name if calendar else f"{name}-no-calendar"


def _entry(config: Config, model: Model, role: Role, has_keywords: bool) -> Entry:
    stages = model.keywords if "keywords" in model.model_fields_set else config.keywords
    inherits = role == "main" and "decomposition" not in model.model_fields_set
    decomposition = config.decomposition if inherits else model.decomposition
    variants = [*model.candidates().values()] or [model]
    takes_keywords = has_keywords and any(variant.uses_keywords for variant in variants)
    return Entry(
        name=model.name
        or default_name(model.type, decomposition.type if decomposition else None, model.calendar),
        role=role,
        model=model,
        stages=tuple(stages) if stages is not None and takes_keywords else None,
        decomposition=decomposition,
        # Decomposition noise is shared between repeats, so only the model itself can differ.
        repeats=config.repeats if model.is_random else 1,
    )


def _with_leaks(entry: Entry, switches: list[Switch]) -> list[Entry]:
    applies = {
        "same_period_search": entry.stages is not None,
        "whole_series_selection": bool(entry.stages),
        "whole_series_decomposition": entry.decomposition is not None,
        "tune_on_test": bool(entry.model.tune),
    }
    leaks = tuple(switch for switch in dict.fromkeys(switches) if applies[switch])
    if not leaks or entry.role == "no_keywords":
        return [entry]
    return [replace(entry, name=f"{entry.name} (look-ahead)", look_ahead=leaks, twin=entry.name), entry]
