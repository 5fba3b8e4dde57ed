"""From a config's `dataset:` to Data, checked."""

from dataclasses import replace

from forecast_cli.data.align import align
from forecast_cli.data.checks.remarks import notes_on, warnings_on
from forecast_cli.data.dataset import Data
from forecast_cli.data.read.raw import Raw, RawTable, read_raw
from forecast_cli.data.spec import DatasetSpec

__all__ = ["Raw", "RawTable", "align", "load", "read_raw", "with_remarks"]


def load(spec: DatasetSpec, frame: bytes | None = None, predicting: bool = False) -> Data:
    """`frame` is CSV that stands in for the content of `spec.path`."""
    return replace(with_remarks(align(read_raw(spec, frame), spec, predicting), spec), frame=frame)


def with_remarks(data: Data, spec: DatasetSpec) -> Data:
    notes, warnings = [*notes_on(data), *data.notes], [*data.warnings, *warnings_on(data, spec)]
    return replace(data, notes=notes, warnings=warnings)
