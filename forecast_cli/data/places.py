"""An entry of `holidays:`: a country, a region or a file."""

import re
from pathlib import Path
from typing import Annotated

from pydantic import AfterValidator, ValidationInfo

from forecast_cli.core.options import beside_config
from forecast_cli.core.text import _

_PLACE = re.compile(r"[A-Za-z]{2,3}(-[\w ]+)?")


def is_place(source: str) -> bool:
    return bool(_PLACE.fullmatch(source))


def _checked(source: str, info: ValidationInfo) -> str:
    if not is_place(source):
        if not Path(source).suffix:
            raise ValueError(
                _(
                    "{source!r} is not a code such as CN or MY-KUL, nor a file such as events.csv",
                    source=source,
                )
            )
        return str(beside_config(Path(source), info))
    import holidays

    country, _dash, region = source.upper().partition("-")
    try:
        offered = holidays.country_holidays(country)
        # A few regions go by a word, as the school regions NL-Midden and FR-Zone A do.
        region = next((name for name in offered.subdivisions if name.upper() == region), region)
        holidays.country_holidays(country, subdiv=region or None)
    except NotImplementedError as error:
        raise ValueError(_("{error}; use an ISO 3166 code such as CN or MY-KUL", error=error)) from None
    return f"{country}-{region}" if region else country


HolidaySource = Annotated[str, AfterValidator(_checked)]
