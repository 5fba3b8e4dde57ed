"""Keywords chosen by name."""

from typing import Annotated, Literal

import numpy as np
from pydantic import Field

from forecast_cli.core.errors import InputError, nearest
from forecast_cli.core.options import OneOrMany
from forecast_cli.core.snapshot import Snapshot
from forecast_cli.core.text import _
from forecast_cli.keywords.base import Selection, Stage
from forecast_cli.keywords.pairs import selection, word_of


class Listed(Stage):
    """Keep or drop keywords by name. A word stands for all its terminals."""

    type: Literal["list"] = "list"
    include: Annotated[list[str], OneOrMany] = Field(default_factory=list)
    """The only keywords to keep. Default: all."""
    exclude: Annotated[list[str], OneOrMany] = Field(default_factory=list)
    """Keywords to drop, even if they are included."""

    def select(self, snapshot: Snapshot, rng: np.random.Generator) -> Selection:
        """Return the keywords that are included and not excluded. They have no scores."""
        names = [keyword.name for keyword in snapshot.keywords]
        self._check(names)
        return selection(snapshot, np.nan, list(map(self._reason_to_drop, names)))

    def _check(self, names: list[str]) -> None:
        """Raise an error if `include` or `exclude` has a name that is neither a keyword nor the word of one."""
        valid = dict.fromkeys([*names, *map(word_of, names)])
        for option, listed in (("include", self.include), ("exclude", self.exclude)):
            for name in listed:
                if name not in valid:
                    raise InputError(
                        _(
                            "the `list` stage has {name!r} under `{option}`, but there is no such keyword. "
                            "Nearest: {nearest}",
                            name=name,
                            option=option,
                            nearest=_(", ").join(nearest(name, valid)),
                        )
                    )

    def _reason_to_drop(self, name: str) -> str:
        """Return why a keyword is dropped, or an empty text if it is kept."""
        spellings = {name, word_of(name)}
        if not spellings.isdisjoint(self.exclude):
            return "excluded"
        return "not included" if self.include and spellings.isdisjoint(self.include) else ""
