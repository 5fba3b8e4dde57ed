"""From a config's `holidays:` to each series' own calendar."""

from dataclasses import replace

from forecast_cli.data.calendar.calendar import Calendar
from forecast_cli.data.calendar.own_days import require_whole_periods
from forecast_cli.data.dataset import Data, Dataset
from forecast_cli.data.findings import Finding
from forecast_cli.data.spec import DatasetSpec


def with_calendars(data: Data, spec: DatasetSpec) -> Data:
    """Return the data with each series' own calendar, and warnings for the years that its places lack."""
    calendar = Calendar.from_sources(spec.holidays, series_names(data, spec), spec)
    if calendar is None:
        return data
    require_whole_periods(calendar.own, data.datasets[0].frequency)
    datasets = [replace(each, calendar=calendar.for_series(*names_of(each, spec))) for each in data.datasets]
    first = min(each.target.index[0].year for each in datasets)
    last = max(each.target.index[-1].year for each in datasets)
    return replace(
        data,
        datasets=datasets,
        findings=[
            *data.findings,
            *(Finding(each, "warning") for each in calendar.missing(range(first, last + 1))),
        ],
    )


def series_names(data: Data, spec: DatasetSpec) -> list[str]:
    """Return every name by which a calendar file may call a series."""
    return [*(name for dataset in data.datasets for name in names_of(dataset, spec)), *data.rejected]


def names_of(dataset: Dataset, spec: DatasetSpec) -> list[str]:
    """Return a series' name, labels and former names. A lone one goes by its column, or by what `where` picks."""
    if dataset.series is not None:
        names = [dataset.series, *dataset.labels.values()]
        names += [f"{column}: {label}" for column, label in dataset.labels.items()]
        return [*names, *(old for old, new in spec.rename.items() if new in names)]
    return [str(dataset.target.name), *(labels[0] for labels in spec.where.values() if len(labels) == 1)]


def as_issued(dataset: Dataset) -> Dataset:
    """Return the dataset for a prediction, whose calendar has all that was announced after the last row too."""
    if dataset.calendar is None:
        return dataset
    return replace(dataset, calendar=replace(dataset.calendar, issued=dataset.target.index[-1]))
