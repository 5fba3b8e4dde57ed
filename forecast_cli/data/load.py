"""From a config's `dataset:` to Data, checked."""

from dataclasses import replace

from forecast_cli.data.align import align
from forecast_cli.data.checks.known import refuse_hindsight
from forecast_cli.data.checks.remarks import notes_on, warnings_on
from forecast_cli.data.dataset import Data
from forecast_cli.data.issued.attach import with_issued
from forecast_cli.data.read.raw import Raw, RawTable, read_raw
from forecast_cli.data.spec import DatasetSpec

__all__ = ["Raw", "RawTable", "align", "load", "read_raw", "with_issued", "with_remarks"]


def load(spec: DatasetSpec, frame: bytes | None = None, predicting: bool = False) -> Data:
    """`frame` is CSV that stands in for the content of `spec.path`."""
    data = with_issued(align(read_raw(spec, frame), spec, predicting), spec, predicting)
    return replace(with_remarks(data, spec), frame=frame)


def with_remarks(data: Data, spec: DatasetSpec) -> Data:
    for dataset in data.datasets:
        refuse_hindsight(dataset, spec)
    notes, warnings = [*notes_on(data), *data.notes], [*data.warnings, *warnings_on(data, spec)]
    return replace(data, notes=notes, warnings=warnings)
