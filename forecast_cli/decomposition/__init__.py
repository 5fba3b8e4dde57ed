"""Splitting a series into components that sum to it."""

from typing import TYPE_CHECKING

from forecast_cli.core.registry import Registry
from forecast_cli.decomposition.base import Decomposition
from forecast_cli.decomposition.ceemdan import Ceemdan
from forecast_cli.decomposition.emd import Eemd, Emd

DECOMPOSITIONS = Registry[Decomposition]("decomposition", Decomposition)
DECOMPOSITIONS.add(Emd, Eemd, Ceemdan)

if TYPE_CHECKING:
    AnyDecomposition = Decomposition
else:
    AnyDecomposition = DECOMPOSITIONS.annotation()

__all__ = ["DECOMPOSITIONS", "AnyDecomposition", "Ceemdan", "Decomposition", "Eemd", "Emd"]
