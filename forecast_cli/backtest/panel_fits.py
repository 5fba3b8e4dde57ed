"""One fit to a whole panel, and its forecasts: every series at once, origin by origin."""

from dataclasses import dataclass, replace

import numpy as np

from forecast_cli.config.lineup import Entry
from forecast_cli.core import bounds
from forecast_cli.core.distribution import Prediction
from forecast_cli.core.panel import FittedPanel, PanelShape, PanelSnapshot
from forecast_cli.core.snapshot import CALENDAR_PREFIX, Array
from forecast_cli.data.dataset import Dataset
from forecast_cli.data.panel import PanelFeed


def takes_panel(entry: Entry, dataset: Dataset, horizon: int, back: int, lengths: np.ndarray) -> bool:
    """For a fit `back` periods before the last date, in a panel of series of these lengths."""
    is_plain = entry.stages is None and entry.decomposition is None and not entry.model.tune
    if not is_plain or (begun := int((lengths > back).sum())) < 2:
        return False
    has_inputs = bool(dataset.known.shape[1] or dataset.bookings or dataset.forecasts)
    longest, rows = int(lengths.max()) - back, len(dataset) - back
    return entry.model.takes_panel(PanelShape(dataset.frequency, horizon, begun, longest, rows, has_inputs))


@dataclass(frozen=True)
class PanelForecasts:
    """Arrays of (series, origin, ...), for the series that had begun at the fit."""

    datasets: list[Dataset]
    fitted: FittedPanel
    forecasts: Array
    quantiles: Array | None
    when_closed: Array
    """The most that a listed closure could count, and NaN on open periods."""
    in_sample: Array | None
    """(series, row)."""
    last: PanelSnapshot


def forecast_panel(
    entry: Entry,
    panel: tuple[Dataset, ...],
    backs: tuple[int, ...],
    horizon: int,
    rng: np.random.Generator,
    with_in_sample: bool,
) -> PanelForecasts:
    """From the origins that are `backs` periods before the last date. The fit is made at the first."""
    datasets = [each for each in panel if len(each) > backs[0]]
    feed, rows = PanelFeed(datasets, horizon), max(map(len, datasets))

    def snapshot_at(back: int) -> PanelSnapshot:
        snapshot = feed.as_of(rows - 1 - back)
        own = {
            name: values for name, values in snapshot.known.items() if not name.startswith(CALENDAR_PREFIX)
        }
        return snapshot if entry.model.calendar else replace(snapshot, known=own)

    snapshot = snapshot_at(backs[0])
    fitted = entry.model.fit_panel(snapshot, rng)
    lowest, checked = np.fmin.reduce(snapshot.actual), len(snapshot)
    in_sample = np.maximum(fitted.in_sample(snapshot), _floors(lowest)).T if with_in_sample else None
    predictions: list[Prediction] = []
    when_closed = []
    for back in backs:
        snapshot = snapshot_at(back)
        lowest, checked = np.fmin(lowest, np.fmin.reduce(snapshot.actual[checked - 1 :])), len(snapshot)
        prediction = fitted.predict(snapshot)
        predictions.append(replace(prediction, point=np.maximum(prediction.point, _floors(lowest)[:, None])))
        when_closed.append(_when_closed(snapshot, feed.calendar))
    quantiles = [each.quantiles for each in predictions if each.quantiles is not None]
    return PanelForecasts(
        datasets,
        fitted,
        np.stack([each.point for each in predictions], axis=1),
        np.stack(quantiles, axis=1) if quantiles else None,
        np.stack(when_closed, axis=1),
        in_sample,
        snapshot,
    )


def ceilings_of(dataset: Dataset, origins: tuple[int, ...], when_closed: Array) -> Array:
    """(origin, step), as `bounds.ceiling` gives for one snapshot."""
    capacities = bounds.capacities(dataset.first_seen.to_numpy(float), np.array(origins))
    return np.where(np.isnan(when_closed), capacities[:, None], when_closed)


def _floors(lowest: Array) -> Array:
    return np.where(lowest >= 0, 0.0, -np.inf)


def _when_closed(snapshot: PanelSnapshot, calendar: dict[str, Array]) -> Array:
    def is_closed(rows: slice) -> np.ndarray:
        return calendar["closed"][rows] >= (calendar["days"][rows] if "days" in calendar else 1)

    ahead = slice(len(snapshot), len(snapshot.dates))
    if "closed" not in calendar or not is_closed(ahead).any():
        return np.full((snapshot.series, snapshot.horizon), np.nan)
    most = np.fmax.reduce(snapshot.actual, where=is_closed(slice(len(snapshot))), initial=0.0)
    return np.where(is_closed(ahead), most, np.nan).T
