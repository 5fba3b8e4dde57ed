"""The models that a config runs, each with its name, keywords and decomposition settled."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Literal

from pydantic import ValidationError

from forecast_cli.config.spec import Config, Switch
from forecast_cli.core.errors import InputError, refusal
from forecast_cli.core.names import BASELINE, LAST_YEAR
from forecast_cli.core.options import Options
from forecast_cli.core.text import _
from forecast_cli.data.catalog import TOURISM
from forecast_cli.decomposition import Decomposition
from forecast_cli.keywords.base import Stage
from forecast_cli.models.base import Model
from forecast_cli.models.issued.pickup import Pickup
from forecast_cli.models.last_year import LastYear
from forecast_cli.models.naive import Naive, SeasonalNaive
from forecast_cli.models.outside import FromFile

FOLDS = {"japan_from_china": 3, TOURISM: 3}
"""The public sets that `auto`'s networks were trained on."""

Role = Literal["main", "rival", "baseline", "no_keywords", "no_bookings", "no_forecasts"]


@dataclass(frozen=True)
class Entry:
    """One model of a run. Its `repr` has all that a fit of it rests on, so that `--reuse` can compare it."""

    name: str
    role: Role = field(repr=False)
    model: Model
    """With its decomposition, whether its own or the config's."""
    stages: tuple[Stage, ...] | None
    """None when it gets no keywords."""
    repeats: int = field(default=1, repr=False)
    look_ahead: tuple[Switch, ...] = ()
    twin: str | None = None
    """The entry that this one is a variant of: without a leak, or with its keywords."""
    fold: int | None = None
    """That of a public set on which `auto` was trained, so that only the network that never saw it is used."""
    window: int | None = None
    importance: bool = False

    @property
    def decomposition(self) -> Decomposition | None:
        """Return the model's decomposition, if it has one."""
        return self.model.decomposition

    @property
    def type(self) -> str:
        """Return the model's type, as a config names it."""
        return self.model.type

    @property
    def label(self) -> str | None:
        """Return what reports call it, if not its name. A variant keeps the end of its name."""
        return self.model.label and self.model.label + self.name.removeprefix(self.twin or self.name)

    @property
    def gives_ranges(self) -> bool:
        """Return whether the model gives its own quantiles, which it cannot under a decomposition."""
        return self.model.gives_ranges and self.decomposition is None

    @property
    def parts(self) -> list[Options]:
        """Return every model, decomposition, stage and optimiser in it, however deep."""
        own = (self.model, *self.model.inner_models(), *(self.stages or ()))
        return [part for each in own for part in each.parts()]

    @property
    def is_random(self) -> bool:
        """Return whether any model, search, stage or decomposition in it draws at random."""
        return any(
            getattr(part, "is_random", False) or getattr(part, "is_searched", False) for part in self.parts
        )

    def check_components(self, rows: int) -> None:
        """Raise an error if a key names a component which a series of that length cannot have."""
        for method in filter(None, (each.decomposition for each in [self.model, *self.model.inner_models()])):
            try:
                method.check_keys(method.count(rows))
            except ValueError as error:
                raise InputError(f"{self.name}: {error}") from None


LAST_VALUE = Entry("naive", "baseline", Naive(), stages=None)
"""It joins a backtest whose models it beats, and every dataset of a study, so that it can be ranked."""
LAST_YEARS_RULE = Entry(LAST_YEAR, "baseline", LastYear(), stages=None)
"""It joins a backtest that has a year of rows before its first origin."""


def lineup(config: Config, has_keywords: bool) -> list[Entry]:
    """Return the main model, its rivals and variants, and the baselines. A leaky model precedes its twin."""
    main = _entry(config, config.model, "main", has_keywords)
    rivals = [_entry(config, model, "rival", has_keywords) for model in config.compare]
    # `--set model=arima` or a sweep may make a rival the main model.
    entries = [main, *(rival for rival in rivals if rival != replace(main, role="rival"))]
    if config.keyword_gain:
        entries += [
            replace(entry, name=f"{main.name}-no-{key}", role=f"no_{key}", twin=main.name)  # type: ignore[arg-type]
            for key, entry in _without_inputs(config, main)
        ]
    if config.dataset.bookings and not any(entry.name == "pickup" for entry in entries):
        entries.append(_entry(config, Pickup(), "baseline", has_keywords))
    if not any(entry.name == entry.type == BASELINE for entry in entries):
        entries.append(_entry(config, SeasonalNaive(), "baseline", has_keywords))

    entries = [replace(entry, repeats=config.repeats) if entry.is_random else entry for entry in entries]
    entries = [variant for entry in entries for variant in _with_leaks(entry, config.look_ahead)]
    names = [name for entry in entries for name in {entry.name, entry.label or entry.name}]
    if repeated := [name for name in names if names.count(name) > 1]:
        raise InputError(_("two models are called `{name}`. Give one its own `name:`.", name=repeated[0]))
    return entries


def _without_inputs(config: Config, main: Entry) -> Iterator[tuple[str, Entry]]:
    """Yield the main model without its keywords, and without its bookings or forecasts if an option hides them."""
    if main.stages is not None:
        yield "keywords", replace(main, stages=None)
    for key in ("bookings", "forecasts"):
        if getattr(config.dataset, key) and getattr(main.model, key, None) is True and not main.decomposition:
            yield key, replace(main, model=main.model.model_copy(update={key: False}))


def _entry(config: Config, model: Model, role: Role, has_keywords: bool) -> Entry:
    """Return the model with the keywords and the decomposition that it sets, or else takes from the config."""
    stages = model.keywords if "keywords" in model.model_fields_set else config.keywords
    inherits = role == "main" and "decomposition" not in model.model_fields_set
    decomposition = config.decomposition if inherits else model.decomposition
    try:
        whole = model.changed({"decomposition": decomposition, "keywords": stages})
    except ValidationError as error:
        raise InputError(error.errors()[0]["msg"].removeprefix("Value error, ")) from None
    _refuse_idle_keys(whole)
    own_stages = tuple(stages) if stages is not None and has_keywords and whole.wants_keywords else None
    name, fold = model.name_with(decomposition), FOLDS.get(str(config.dataset.name))
    model = whole.model_copy(update={"keywords": []})
    return Entry(
        name, role, model, own_stages, fold=fold, window=config.split.window, importance=config.importance
    )


def _refuse_idle_keys(whole: Model) -> None:
    """Raise an error if the model, or one inside it, has a key that could have no effect."""
    for model in (part for part in whole.parts() if isinstance(part, Model)):
        if model.tunes_decomposition and not model.decomposition:
            raise refusal(
                "no_decomposition",
                "`tune` names a decomposition's option, and {model} has none.",
                model=model.type,
            )
        if isinstance(model, FromFile) and (model is not whole or model.decomposition or model.tune):
            raise refusal(
                "file_inside",
                "`type: file` is scored as it is: it cannot be a member, be tuned or have a `decomposition`.",
            )
        if model.keywords is None and any(isinstance(part, Stage) for part in model.parts()):
            raise refusal(
                "idle_keywords",
                "a model inside {model} selects keywords, but `keywords: none` leaves it none. Remove one of the two.",
                model=model.type,
            )


def _with_leaks(entry: Entry, switches: list[Switch]) -> list[Entry]:
    """Return the entry, after its look-ahead twin if any of the switches applies and it is no variant itself."""
    applies = {
        "same_period_search": entry.stages is not None,
        "whole_series_selection": bool(entry.stages),
        "whole_series_decomposition": any(isinstance(part, Decomposition) for part in entry.parts),
        "tune_on_test": bool(entry.model.tune),
    }
    leaks = tuple(switch for switch in dict.fromkeys(switches) if applies[switch])
    if not leaks or entry.twin:
        return [entry]
    return [replace(entry, name=f"{entry.name} (look-ahead)", look_ahead=leaks, twin=entry.name), entry]
