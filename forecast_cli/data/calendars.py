"""From a config's `holidays:` to each series' own calendar."""

from dataclasses import replace

from forecast_cli.data.calendar.calendar import Calendar
from forecast_cli.data.calendar.own_days import require_whole_periods
from forecast_cli.data.dataset import Data, Dataset
from forecast_cli.data.findings import Finding
from forecast_cli.data.series.reading import Reading
from forecast_cli.data.spec import DatasetSpec


def with_calendars(datasets: list[Dataset], reading: Reading) -> list[Dataset]:
    """Return each series with its own calendar, and warn of the years that its places lack."""
    spec = reading.spec
    if not spec.holidays:
        return datasets
    names = series_names(Data(datasets, rejected=reading.rejected), spec)
    calendar = Calendar.from_sources(spec.holidays, names, spec)
    require_whole_periods(calendar.own, datasets[0].frequency)
    years = [each.target.index[end].year for each in datasets for end in (0, -1)]
    for message in calendar.missing(range(min(years), max(years) + 1)):
        reading.findings.append(Finding(message, "warning"))
    return [replace(each, calendar=calendar.for_series(*names_of(each, spec))) for each in datasets]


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
    return replace(dataset, calendar=replace(dataset.calendar, issued=dataset.end))
