"""Splitting a series into components that sum to it."""

from typing import TYPE_CHECKING

from forecast_cli.core.options import one_of
from forecast_cli.decomposition.base import Decomposition
from forecast_cli.decomposition.ceemdan import Ceemdan
from forecast_cli.decomposition.emd import Eemd, Emd

DECOMPOSITIONS: tuple[type[Decomposition], ...] = (Emd, Eemd, Ceemdan)

if TYPE_CHECKING:
    AnyDecomposition = Decomposition
else:
    AnyDecomposition = one_of(DECOMPOSITIONS)

__all__ = ["DECOMPOSITIONS", "AnyDecomposition", "Ceemdan", "Decomposition", "Eemd", "Emd"]
