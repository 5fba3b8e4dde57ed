"""From a config's `dataset:` to Data."""

from forecast_cli.data.align import align
from forecast_cli.data.dataset import Data
from forecast_cli.data.read.raw import Raw, RawTable, read_raw
from forecast_cli.data.spec import DatasetSpec

__all__ = ["Raw", "RawTable", "align", "load", "read_raw"]


def load(spec: DatasetSpec) -> Data:
    return align(read_raw(spec), spec)
