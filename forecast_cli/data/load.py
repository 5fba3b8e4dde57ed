"""From a config's `dataset:` to Data."""

from dataclasses import replace

from forecast_cli.data.align import align
from forecast_cli.data.dataset import Data
from forecast_cli.data.read.raw import Raw, RawTable, read_raw
from forecast_cli.data.spec import DatasetSpec

__all__ = ["Raw", "RawTable", "align", "load", "read_raw"]


def load(spec: DatasetSpec, frame: bytes | None = None) -> Data:
    """`frame` is CSV that stands in for the content of `spec.path`."""
    return replace(align(read_raw(spec, frame), spec), frame=frame)
