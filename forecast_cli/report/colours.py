"""The colours of figures and charts, and the dashes and markers that tell lines apart without them."""

import colorsys
from typing import Any

INK = "#1f2933"
MUTED = "#66707a"
MARKED = "#b42318"
HOLIDAY = "#f6dfa4"
BASELINE = "#98a2ad"
PALETTE = (
    *("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9"),
    *("#7b52ab", "#8c6d31", "#86a800", "#9c1458", "#005f5f", "#2b2f9e"),
)
"""The first six are Okabe and Ito's, which colour-blind readers can tell apart."""
_GOLDEN_TURN = 0.381966

# Their counts share no factor, so a pair comes again only after 104 lines.
_DASHES = [
    (),
    (5, 1.5),
    (1, 1.2),
    (6, 1.5, 1, 1.5),
    (10, 2),
    (3, 1.2, 1, 1.2, 1, 1.2),
    (2.5, 2.5),
    (8, 1.5, 3, 1.5),
]
_MARKERS = "s^DvPX<>*ph+o"


def colour(position: int) -> str:
    """Return the colour of the line at this position, as hex. Past the palette, hues step by the golden angle."""
    if position < len(PALETTE):
        return PALETTE[position]
    shares = colorsys.hls_to_rgb(position * _GOLDEN_TURN % 1, 0.3 + 0.12 * (position % 3), 0.6)
    return "#" + bytes(round(255 * share) for share in shares).hex()


def line_style(position: int | None) -> dict[str, Any]:
    """Return matplotlib's colour, dashes and marker for the line at this position. None is seasonal naive's."""
    if position is None:
        return {"color": BASELINE, "dashes": (3.5, 1.5), "marker": "x"}
    return {
        "color": colour(position),
        "dashes": _DASHES[position % len(_DASHES)],
        "marker": _MARKERS[position % len(_MARKERS)],
        "markerfacecolor": colour(position) if position % 2 else "white",
        "markeredgewidth": 0.7,
    }
