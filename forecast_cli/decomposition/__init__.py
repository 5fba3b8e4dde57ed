"""Splitting a series into components that sum to it."""

from forecast_cli.core.registry import Registry
from forecast_cli.decomposition.base import AnyDecomposition, Decomposition
from forecast_cli.decomposition.ceemdan import Ceemdan
from forecast_cli.decomposition.emd import Eemd, Emd
from forecast_cli.decomposition.ssa import Ssa
from forecast_cli.decomposition.stl import Stl
from forecast_cli.decomposition.vmd import Vmd

DECOMPOSITIONS = Registry[Decomposition]("decomposition", Decomposition)
DECOMPOSITIONS.add(Emd, Eemd, Ceemdan, Vmd, Stl, Ssa)

__all__ = [
    "DECOMPOSITIONS",
    "AnyDecomposition",
    "Ceemdan",
    "Decomposition",
    "Eemd",
    "Emd",
    "Ssa",
    "Stl",
    "Vmd",
]
