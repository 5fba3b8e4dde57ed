"""Which origins are forecast, and from which fits. Origins are row numbers."""

import math
from dataclasses import dataclass

import numpy as np

from forecast_cli.config.lineup import lineup
from forecast_cli.config.spec import Config
from forecast_cli.config.split import Split
from forecast_cli.core.errors import InputError
from forecast_cli.core.periods import typed_period
from forecast_cli.data.dataset import Dataset

MIN_TRAINING_ROWS = 3
CALIBRATION_FITS = 3


@dataclass(frozen=True)
class Block:
    """One fit, made at the first origin, and the origins that it serves."""

    origins: tuple[int, ...]
    calibrates: bool = False
    """Its errors only feed the intervals; they are not scored."""


@dataclass(frozen=True)
class Plan:
    horizon: int
    blocks: tuple[Block, ...]

    @property
    def origins(self) -> list[int]:
        return [origin for block in self.blocks if not block.calibrates for origin in block.origins]


def backtest_plan(dataset: Dataset, split: Split, intervals: bool) -> Plan:
    test = _test_rows(dataset, split)
    first = len(dataset) - test - 1
    step = split.step or split.horizon
    blocks = _blocks(list(range(first, len(dataset) - split.horizon, step)), split.refit)
    if intervals:
        blocks = _calibration(dataset, first, split.horizon, step, split.refit) + blocks
    return Plan(split.horizon, tuple(blocks))


def future_plan(dataset: Dataset, horizon: int, intervals: bool) -> Plan:
    """One forecast from the last row."""
    last = len(dataset) - 1
    if len(dataset) < MIN_TRAINING_ROWS:
        raise InputError(f"too few rows: {MIN_TRAINING_ROWS} needed, {len(dataset)} given.")
    calibration = _calibration(dataset, last, horizon, horizon, refit=1) if intervals else []
    return Plan(horizon, (*calibration, Block((last,))))


def _test_rows(dataset: Dataset, split: Split) -> int:
    dates = dataset.target.index
    if isinstance(split.test, float):
        test = max(round(len(dataset) * split.test), split.horizon)
    elif isinstance(split.test, int):
        test = split.test
    else:
        test = int((dataset.frequency.ends(dates) > typed_period(split.test).start_time).sum())
    span = f"The data has {len(dataset)} rows, {dates[0]:%Y-%m-%d} to {dates[-1]:%Y-%m-%d}."
    if test < split.horizon:
        raise InputError(
            f"split.test leaves {test} test rows, fewer than the horizon of {split.horizon}. {span}"
        )
    if len(dataset) - test < MIN_TRAINING_ROWS:
        advice = "Shorten split.test or split.horizon."
        if split.test in range(dates[0].year, dates[-1].year + 1):
            advice = f"A number is a count of periods; to test from that year on, write {test}-01."
        raise InputError(
            f"too few rows: {test + MIN_TRAINING_ROWS} needed for a test of {test}, {len(dataset)} given. "
            f"{span} {advice}"
        )
    if (
        dataset.target.iloc[-test:]
        .iloc[: test - (test - split.horizon) % (split.step or split.horizon)]
        .isna()
        .all()
    ):
        raise InputError(f"split.test holds no observed value to score. {span}")
    return test


def _blocks(origins: list[int], refit: int | str, calibrates: bool = False) -> list[Block]:
    groups: list[list[int]] = []
    for origin in origins:
        if not groups or (isinstance(refit, int) and origin - groups[-1][0] >= refit):
            groups.append([])
        groups[-1].append(origin)
    return [Block(tuple(group), calibrates) for group in groups]


def _calibration(dataset: Dataset, first: int, horizon: int, step: int, refit: int | str) -> list[Block]:
    """A short backtest that ends at the first origin, so that even its forecast has errors to go by."""
    frequency = dataset.frequency
    span = min(max(frequency.memory, 2 * horizon), (first + 1) * 2 // 5)
    if span <= horizon:
        return []
    spacing = math.ceil(span / (60 if horizon > 3 else 120))
    if frequency.by_day:
        season = frequency.season
        if step % season == 0 and span >= 20 * season:
            spacing = season * math.ceil(spacing / season)  # Each step then falls on its own weekday.
        else:
            while math.gcd(spacing, season) > 1:
                spacing += 1
    origins = list(range(first - spacing, first - span - 1, -spacing))[::-1]
    if isinstance(refit, int):
        refit = max(refit, math.ceil(span / CALIBRATION_FITS))
    return _blocks(origins, refit, calibrates=True)


def unscored_note(plan: Plan, dataset: Dataset) -> list[str]:
    left = dataset.target.index[plan.origins[-1] + plan.horizon + 1 :].strftime(dataset.frequency.iso_format)
    if left.empty:
        return []
    return [
        f"The last {len(left)} {dataset.frequency.noun}(s), {left[0]} to {left[-1]}, "
        "are not scored: no whole horizon fits."
    ]


def describe(config: Config, dataset: Dataset) -> list[str]:
    """What a run of this config would do."""
    plan = backtest_plan(dataset, config.split, config.intervals)
    entries = lineup(config, has_keywords=not dataset.search.columns.empty)
    first, last = dataset.target.index[np.array(plan.origins)[[0, -1]]].strftime(dataset.frequency.iso_format)
    runs = sum(entry.repeats for entry in entries)
    calibration = sum(block.calibrates for block in plan.blocks) * runs
    return [
        f"Origins: {len(plan.origins)}, {first} to {last}, each with a horizon of {plan.horizon}; "
        f"{plan.origins[0] + 1} training rows at the first.",
        f"Models: {', '.join(entry.name for entry in entries)}.",
        f"Fits: {len(plan.blocks) * runs}, of which {calibration} calibrate the intervals.",
        *unscored_note(plan, dataset),
    ]
