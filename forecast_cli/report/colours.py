"""The colours of figures and charts."""

INK = "#1f2933"
MUTED = "#66707a"
MARKED = "#b42318"
HOLIDAY = "#f6dfa4"
BASELINE = "#98a2ad"
PALETTE = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#7b52ab", "#8c6d31")
"""The first six are Okabe and Ito's, which colour-blind readers can tell apart."""


def colour(position: int) -> str:
    return PALETTE[position % len(PALETTE)]
