"""The unit of work: one model's fit at one date, on one series or several, and the forecasts that it serves."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from forecast_cli.backtest import panels
from forecast_cli.backtest.plan import Block, Plan
from forecast_cli.backtest.window import in_window
from forecast_cli.config.lineup import Entry
from forecast_cli.core.forecaster import Details
from forecast_cli.core.panel import PanelShape
from forecast_cli.core.snapshot import Array
from forecast_cli.data.dataset import Dataset

_BETWEEN_REPEATS = 1_000_003


@dataclass(frozen=True)
class Fit:
    """Of one model on one series."""

    dataset: Dataset
    plan: Plan
    entry: Entry
    repeat: int
    block: Block
    seed: int
    explains: bool
    """Whether its outcome carries the fit's details."""

    @cached_property
    def key(self) -> str:
        """Return the name under which its outcome is kept."""
        return repr((self.dataset.series, self.entry.name, self.repeat, int(self.block.origins[0])))

    def rng(self, late_by: int = 0) -> np.random.Generator:
        """Return its random draws, which no order of work changes. Twins share them, so only their difference shows."""
        model = int.from_bytes(hashlib.sha256((self.entry.twin or self.entry.name).encode()).digest()[:8])
        return np.random.default_rng([self.seed, model, self.repeat, self.block.origins[0] + late_by])

    @property
    def noise_seed(self) -> int:
        """Return the seed of a decomposition's noise, which every model and origin of this repeat shares."""
        return self.seed + self.repeat * _BETWEEN_REPEATS

    def in_window(self, dataset: Dataset) -> Dataset:
        """Return a series, its own or another of its panel, without the rows that are older than its window."""
        return in_window(dataset, self.from_the_end[0], self.entry.window)

    @property
    def is_plain(self) -> bool:
        """Return whether the model is fitted as it is, with no keywords, decomposition or tuning around it."""
        return self.entry.stages is None and not (self.entry.decomposition or self.entry.model.tune)

    @property
    def is_first_scored(self) -> bool:
        """Return whether this fit serves the plan's first scored origin."""
        return self.block.origins[0] == self.plan.origins[0]

    @cached_property
    def from_the_end(self) -> tuple[int, ...]:
        """Return its origins as periods before the last date, which is how the series of a panel agree on them."""
        return tuple(len(self.dataset) - 1 - origin for origin in self.block.origins)


@dataclass(frozen=True)
class Unit:
    fits: list[Fit]
    """With the same dates as their origins."""
    panel: Sequence[Dataset]
    """The series that their snapshots come with."""
    network: Sequence[Dataset]
    """The series that the model is fitted to all at once..."""
    network_steps: int
    """...and how many of the first steps that fit forecasts."""


@dataclass
class Outcome:
    """Of one fit."""

    key: str
    seconds: float = 0.0
    forecasts: Array | None = None
    """A row per origin; None if the fit failed."""
    ceilings: Array | None = None
    """Likewise: the most that each period could count."""
    quantiles: Array | None = None
    """(origin, level, step), from a model that gives its own."""
    carry_over: Array | None = None
    """Likewise, at its last origin."""
    in_sample: Array | None = None
    """From the first scored fit."""
    pieces: dict[str, Array] = field(default_factory=dict)
    """Of a prediction, by name."""
    details: Details = field(default_factory=dict)
    rows: Details = field(default_factory=dict)
    """Its share of the tables that cover every origin: `parts` and `importance`."""
    failure: str = ""
    trace: str = ""


def fits_of(dataset: Dataset, plan: Plan, entries: list[Entry], seed: int) -> list[Fit]:
    """Return a fit for each model, repeat and block of origins."""
    return [
        Fit(dataset, plan, entry, repeat, block, seed, explains=repeat == 0 and block is plan.blocks[-1])
        for entry in entries
        for repeat in range(entry.repeats)
        for block in (plan.without_calibration(len(dataset)) if entry.gives_ranges else plan.blocks)
    ]


def units_of(fits: list[Fit], panel: list[Dataset]) -> list[Unit]:
    """Return the fits as units of work. A model that treats each series alone gets a unit for each."""
    groups, lengths = panels.groups(panel), np.array([len(each) for each in panel])
    units: dict[object, Unit] = {}
    for fit in fits:
        model, shape, group = fit.entry.model, _shape_at(fit, lengths), groups.get(fit.dataset.series, ())
        steps = min(model.panel_steps(shape), shape.horizon) if fit.is_plain and shape.series > 1 else 0
        companions = group if model.needs_panel(shape) and steps < shape.horizon else ()
        # Where each series still needs a fit of its own, a network is shared out among the workers.
        shared = () if steps == shape.horizon else group if steps or companions else fit.dataset
        key = (shared, companions, steps, fit.entry.name, fit.repeat, fit.from_the_end, shape.horizon)
        units.setdefault(key, Unit([], companions, panel if steps else (), steps)).fits.append(fit)
    return list(units.values())


def _shape_at(fit: Fit, lengths: np.ndarray) -> PanelShape:
    """Return what a panel of series of these lengths looked like on the date of the fit."""
    dataset, back = fit.dataset, fit.from_the_end[0]
    has_inputs = bool(dataset.known.shape[1] or dataset.bookings or dataset.forecasts)
    sizes = int((lengths > back).sum()), int(lengths.max(initial=len(dataset))) - back, len(dataset) - back
    return PanelShape(dataset.frequency, fit.plan.horizon, *sizes, has_inputs)
