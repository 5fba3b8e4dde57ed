"""Splitting a series into components that sum to it."""

from typing import Annotated

from pydantic import BeforeValidator

from forecast_cli.options import Options, as_typed


class Decomposition(Options):
    type: str


DECOMPOSITIONS: tuple[type[Decomposition], ...] = ()
AnyDecomposition = Annotated[Decomposition, BeforeValidator(as_typed)]
