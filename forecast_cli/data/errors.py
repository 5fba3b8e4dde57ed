"""An error in the data that is no failure among many series."""

from forecast_cli.core.errors import InputError


class OutsideSpan(InputError):
    """A series has no rows in the span that is used."""
