"""The warnings that follow a result wherever it is shown."""

from collections.abc import Iterable
from dataclasses import dataclass


@dataclass(frozen=True)
class Mark:
    label: str
    """Short enough for the corner of a figure."""
    meaning: str


SIMULATED = Mark("Simulated data", "These results say nothing about accuracy on real data.")
LOOK_AHEAD = Mark(
    "Look-ahead",
    "Results marked so used the future, could not have been had in real life, and are never ranked.",
)


def marks(simulated: bool, look_ahead: Iterable[str] | bool = False) -> list[Mark]:
    return [SIMULATED] * bool(simulated) + [LOOK_AHEAD] * bool(look_ahead)
