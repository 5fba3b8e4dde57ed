"""The warnings that follow a result wherever it is shown."""

from collections.abc import Iterable
from dataclasses import dataclass

from forecast_cli.core.text import N_, _


@dataclass(frozen=True)
class Mark:
    label: str
    """Short enough for the corner of a figure."""
    meaning: str

    @property
    def shown_label(self) -> str:
        """Return the label in the reader's language."""
        return _(self.label)

    @property
    def shown_meaning(self) -> str:
        """Return the meaning in the reader's language."""
        return _(self.meaning)

    @property
    def note(self) -> str:
        """Return the label and its meaning as one note, in the reader's language."""
        return _("{label}. {meaning}", label=self.shown_label, meaning=self.shown_meaning)


SIMULATED = Mark(N_("Simulated data"), N_("These results say nothing about accuracy on real data."))
LOOK_AHEAD = Mark(
    N_("Look-ahead"),
    N_("Results marked so used the future, could not have been had in real life, and are never ranked."),
)


def marks(simulated: bool, look_ahead: Iterable[str] | bool) -> list[Mark]:
    """Return those of the marks for simulated data and for look-ahead that apply."""
    return [mark for mark, applies in [(SIMULATED, simulated), (LOOK_AHEAD, look_ahead)] if applies]


def stamp(found: Iterable[Mark]) -> str:
    """Return the marks for the corner of a figure, so that one which is copied out keeps them."""
    return "  ·  ".join(mark.shown_label.upper() for mark in found)
