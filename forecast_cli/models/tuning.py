"""What `tune` may give an option: a list of candidates, or a range."""

import math
from typing import TYPE_CHECKING, Annotated, Any, Self

from pydantic import Discriminator, Field, Tag, create_model, model_validator

from forecast_cli.core.options import Options
from forecast_cli.core.text import _

if TYPE_CHECKING:
    _From = Options
else:
    _From = create_model("From", __base__=Options, **{"from": float})  # Python keeps that word for itself.


class Range(_From):
    to: float
    log: bool = False
    """Spread the candidates evenly over orders of magnitude."""

    @property
    def ends(self) -> list[float]:
        """Return `from` and `to`, each as an integer if it is whole."""
        return [int(end) if end.is_integer() else end for end in (getattr(self, "from"), self.to)]

    @model_validator(mode="after")
    def _holds_values(self) -> Self:
        """Return the range, after checking that it is not empty and, with `log`, starts above zero."""
        low, high = self.ends
        if low >= high:
            raise ValueError(
                _("the range from {low} to {high} is empty: `from` must be below `to`", low=low, high=high)
            )
        if self.log and low <= 0:
            raise ValueError(_("a range with `log: true` must start above zero"))
        return self

    def at(self, share: float, whole: bool) -> float:
        """Return the value that is this share of the way along the range.

        With `whole`, each whole number gets a stretch of its own, the ends too.
        """
        first, last = self.ends
        low, high = first - whole / 2, last + whole / 2
        value = low * math.pow(high / low, share) if self.log else low + share * (high - low)
        # Rounded, so that the label of a candidate is its exact value.
        return min(max(round(value) if whole else float(f"{value:.6g}"), first), last)


Candidates = Annotated[
    Annotated[list[Any], Field(min_length=1), Tag("list")] | Annotated[Range, Tag("range")],
    Discriminator(lambda given: "range" if isinstance(given, dict | Range) else "list"),
]
