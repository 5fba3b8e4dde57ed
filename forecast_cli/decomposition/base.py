"""What every decomposition has in common."""

from abc import abstractmethod
from typing import TYPE_CHECKING, Any, ClassVar, Literal, Self

import numpy as np
from pydantic import Field, field_serializer, model_validator

from forecast_cli.core.errors import ForecastError
from forecast_cli.core.options import Options
from forecast_cli.core.registry import one_of
from forecast_cli.core.snapshot import Array, Snapshot
from forecast_cli.core.text import _, listed
from forecast_cli.decomposition.regroup import RESIDUE, REST, TREND, Regroup

Sampling = Literal["ordinary", "stepwise"]

SHORTEST = 5  # A mode needs three extrema, and the ends are not extrema.
MOST_COMPONENTS = 20
SHARED_WITH_AGAIN = ("sampling", "window")

if TYPE_CHECKING:
    AnyDecomposition = Any
    ComponentModel = Any
else:
    AnyDecomposition, ComponentModel = one_of("decomposition"), one_of("model")


class Decomposition(Options):
    is_random: ClassVar[bool] = False
    """Whether `modes` draws noise from its seed, which makes any model under it a random one."""
    mode_name: ClassVar[str] = "imf"
    """What its modes are called, before their number."""
    quick_options: ClassVar[dict[str, Any]] = {"components": 2}
    """For the contract suite: options under which a decomposition takes a moment."""

    type: str
    components: int | None = Field(None, ge=2, le=MOST_COMPONENTS)
    """Modes plus the residue. Default: log2 of the number of periods, less any modes that are not found."""
    regroup: Regroup | None = None
    """Sum components into groups: `{by: entropy, groups: 3}`, or `{keep: 4}` for the strongest and the rest."""
    again: AnyDecomposition | None = None
    """A second decomposition, of one component or group, as in `{component: 1, type: vmd}`."""
    component: str | None = None
    """Inside `again`: the position or name of what it splits. Default: the first."""
    models: dict[str, ComponentModel] = Field(default_factory=dict)
    """Models in place of the main one, by the position or name of a component or group. `trend` is the slowest."""
    sampling: Sampling = "ordinary"
    """Train on one decomposition (`ordinary`), or on the end of one for each period (`stepwise`)."""
    window: int = Field(128, ge=32, le=100_000)
    """The newest periods that each stepwise decomposition reads."""

    @model_validator(mode="after")
    def _is_composed_of_real_parts(self) -> Self:
        """Return the decomposition, after checking what `again` sets and that its keys name possible components."""
        if again := self.again:
            own = [key for key in SHARED_WITH_AGAIN if key in again.model_fields_set]
            if again.again or again.models or any(getattr(again, key) != getattr(self, key) for key in own):
                raise ValueError(
                    _("`again`, `models`, `sampling` and `window` belong to the first decomposition")
                )
        self.check_keys(self.components or MOST_COMPONENTS)
        return self

    @field_serializer("again", mode="wrap")
    def _without_shared_keys(self, again: Any, serialise: Any) -> Any:
        """Return `again` serialised without the keys that it takes from the first decomposition."""
        return again and {
            key: value for key, value in serialise(again).items() if key not in SHARED_WITH_AGAIN
        }

    @property
    def named_components(self) -> list[str]:
        """Return the components that `models` and `again` name."""
        return [*self.models, self.again.component or "1"] if self.again else list(self.models)

    def check_keys(self, count: int) -> None:
        """Raise ValueError if `models` or `again` names what `count` components, once regrouped, cannot hold."""
        names, regroup = self.names(count), self.regroup
        if regroup and regroup.groups:
            names = [*(f"group{number}" for number in range(1, min(regroup.groups, count))), names[-1]]
        places = {name: name for name in [TREND, *names]} | {RESIDUE: names[-1]}
        if regroup and regroup.keep and regroup.keep + 1 < count:  # The data decides which stay apart.
            names = [*map(str, range(1, regroup.keep + 1)), REST]
            places[REST] = REST
        places |= {str(number): name for number, name in enumerate(names, start=1)}
        for key in self.named_components:
            if key not in places:
                raise ValueError(
                    _(
                        "there is no component `{key}`. Give a position from 1 to {count}, or a name: {names}",
                        key=key,
                        count=len(names),
                        names=listed([name for name in places if not name.isdecimal()][::-1], 5),
                    )
                )
        if len({places[key] for key in self.models}) < len(self.models):
            raise ValueError(_("two keys of `models` name the same component"))

    def settled_for(self, snapshot: Snapshot) -> Self:
        """Return the decomposition `suited_to` the series, with any second one reading the same spans."""
        first = self.suited_to(snapshot)
        if first.again is None:
            return first
        again = first.again.model_copy(update=first.model_dump(include=set(SHARED_WITH_AGAIN))).suited_to(
            snapshot
        )
        return first.model_copy(update={"again": again, "window": again.window})

    @abstractmethod
    def modes(self, standard: Array, count: int, seed: int) -> Array:
        """Return the first `count` modes of a standardised series, with zeros where it has no more."""

    def suited_to(self, snapshot: Snapshot) -> Self:
        """Return the decomposition with the defaults that depend on the series, such as its season, filled in."""
        return self

    def names(self, count: int) -> list[str]:
        """Return a name for each row of `split`."""
        return [*(f"{self.mode_name}{number}" for number in range(1, count)), RESIDUE]

    def count(self, rows: int) -> int:
        """Return how many components, the residue included, to ask of a series of this length."""
        longest = min(rows, self.window) if self.sampling == "stepwise" else rows
        return self.components or max(2, longest.bit_length() - 1)

    def split(self, values: Array, count: int, seed: int) -> Array:
        """Return `count` rows that sum to `values`: the modes, then the residue, which holds all that is left."""
        if not np.isfinite(values).all():
            raise ForecastError(_("a series with missing values cannot be decomposed"))
        parts = np.zeros((count, len(values)))
        if len(values) >= SHORTEST and np.ptp(values) > 0:
            spread = values.std()
            parts[:-1] = self.modes((values - values.mean()) / spread, count - 1, seed) * spread
        parts[-1] = values - parts[:-1].sum(axis=0)
        return parts
