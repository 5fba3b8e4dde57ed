"""An entry of `holidays:`: a country, a region or a file."""

import re
from pathlib import Path
from typing import Annotated

from pydantic import BeforeValidator, ValidationInfo

from forecast_cli.core.options import ConfigPath, beside_config
from forecast_cli.core.text import _
from forecast_cli.data.file_spec import FileOptions

_PLACE = re.compile(r"[A-Za-z]{2,3}(-[\w ]+)?")


class CalendarFile(FileOptions):
    """A calendar file, with the keys that say how to read it."""

    path: ConfigPath

    def __str__(self) -> str:
        """Return its path."""
        return str(self.path)


def is_place(source: str | CalendarFile) -> bool:
    """Return whether an entry of `holidays` is the code of a country or region, and not a file."""
    return bool(_PLACE.fullmatch(str(source)))


def _checked(source: object, info: ValidationInfo) -> object:
    """Return a place's code as the `holidays` package spells it, or a file's whole path, or its keys."""
    if not isinstance(source, str):
        return CalendarFile.model_validate(source, context=info.context)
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


HolidaySource = Annotated[str | CalendarFile, BeforeValidator(_checked)]
