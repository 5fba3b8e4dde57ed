"""Which targets are rates, such as a hotel's occupancy. A rate is averaged, and never summed."""

import re

from forecast_cli.core.errors import refusal
from forecast_cli.data.arrays import has_fraction
from forecast_cli.data.read.cells import folded
from forecast_cli.data.series.observations import Observations
from forecast_cli.data.series.targets import Choice
from forecast_cli.data.spec import DatasetSpec

_PER_CENT = re.compile(r"(?<![\d.,])(?<!\d )%|\b(per ?cent(age)?|pct)\b")
_RATE = re.compile(
    r"[率율률]|[占佔]比|比重|auslastung|quote\b"
    r"|\b(load factor|tau?xa|taux|tas(a|so)|(occ\w*|utili[sz]ation) rat(e|io))\b"
)
_OCCUPANCY = re.compile(r"\b(occ|occupancy|utili[sz]ation|oc+upa(ci[oó]n|ção|zione|tion))\b")
"""A car park's occupancy is a count, and a hotel's a rate."""
_RATE_OR_TICKET = re.compile(r"\b(rate|ratio|(?<!bike )(?<!cycle )(?<!ride )(?<!car )share)\b")
"""Tickets are sold at a group rate too."""
_FULL = 105
"""Per cent. A hotel may sell a room twice in a day."""


def is_rate(choice: Choice, rows: Observations, spec: DatasetSpec) -> bool:
    """Return whether a series is a rate, by a % sign, or by a word that its first values bear out.

    Raise an error if it might be either, and is to be added up.
    """
    if spec.rate is not None or spec.aggregate == "count":
        return bool(spec.rate)
    picked = [labels[0] for labels in spec.where.values() if len(labels) == 1]
    words = re.sub("[_-]", " ", folded(", ".join([choice.heading, choice.series or "", *picked])))
    # Only the first dates count, so that later rows never change how earlier ones are read.
    count = rows.periods.searchsorted(rows.periods[0] + max(rows.clock.frequency.cycle, 8))
    cells, values = rows.table[rows.column].cells[rows.records[:count]], rows.values[:count]
    if _PER_CENT.search(words) or any(str(cell).endswith(("%", "％")) for cell in cells):
        return True
    says_rate = _RATE.search(words)
    says_occupancy = _OCCUPANCY.search(words)
    if not (says_rate or says_occupancy or _RATE_OR_TICKET.search(words)):
        return False
    if has_fraction(values).any():
        return True
    if (values > _FULL).any():
        return False
    is_summed = spec.aggregate == "sum" or spec.frequency not in (None, rows.clock.frequency)
    if is_summed and says_occupancy and not says_rate:
        raise refusal(
            "maybe_rate",
            "{name} may be a percentage, which is averaged, or a count, which is summed. Set `rate: true` or "
            "`rate: false`.",
            name=choice.series or choice.heading,
        )
    return bool(says_rate or says_occupancy)
