"""Keyword selection stages, one to a file."""

from typing import Annotated

from pydantic import BeforeValidator

from forecast_cli.keywords.base import Stage
from forecast_cli.options import as_typed

STAGES: tuple[type[Stage], ...] = ()
AnyStage = Annotated[Stage, BeforeValidator(as_typed)]
