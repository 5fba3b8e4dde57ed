"""Examples of days. Each is what the calendar model made of a series, with settings from earlier rows alone."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import islice

import numpy as np
import pandas as pd

from forecast_cli.core.periods import Frequency
from forecast_cli.core.snapshot import Snapshot
from forecast_cli.data.calendar.calendar import Calendar
from forecast_cli.data.dataset import Dataset
from forecast_cli.models.auto.learned import adjusted_days
from forecast_cli.models.base import is_constant
from forecast_cli.models.calendar.fitted import FittedCalendar
from forecast_cli.models.calendar.options import CalendarOptions
from forecast_cli.models.calendar.screening import screened
from forecast_cli.models.flownet import days
from training.examples import Examples, random_steps
from training.simulate import Simulator
from training.sources import Source

MOST_SERIES, MOST_DAYS = 5, 2600
"""Of one source."""
ORIGINS_APART = 4
DISTURBED_DAYS = 70
FORTNIGHT = 14


@dataclass(frozen=True)
class Block:
    """The origins between two fits."""

    series: days.Adjusted
    actual: np.ndarray
    """(origin, step)"""

    def examples(self, rng: np.random.Generator) -> Examples:
        """Each origin once for the fortnight ahead, and once for the year."""
        parts = []
        for longest, power, share in ((FORTNIGHT, 1.2, 1.0), (days.LONGEST_LEAD, 2.2, 0.4)):
            steps = random_steps(rng, len(self.actual), longest, power)
            inputs = days.inputs_of(self.series, steps)
            busy = np.minimum(inputs.unit / inputs.unit.mean(), 4)
            parts.append(Examples.of(inputs, np.take_along_axis(self.actual, steps - 1, 1), share * busy))
        return Examples.joined(parts)


def _snapshot(values: pd.Series, region: str, rows: int) -> Snapshot:
    none, calendar = pd.DataFrame(index=values.index), Calendar((region,)) if region else None
    return Dataset(Frequency.DAILY, values, none, none, calendar=calendar).as_of(rows - 1, days.LONGEST_LEAD)


def blocks(
    table: pd.DataFrame, name: str, region: str, first_fit: int, rng: np.random.Generator
) -> Iterator[tuple[bool, Block]]:
    """After each fit, the series as it went on, and then as it might have. The flag marks the latter."""
    values = table[name]
    whole, others = _snapshot(values, region, len(values)), table.drop(columns=name).to_numpy().T
    when_open = np.append(screened(whole).values, np.full(days.LONGEST_LEAD, np.nan))
    cut = first_fit
    while cut < len(values) - FORTNIGHT:
        training, stop = whole.rewind(cut - 1), min(cut + np.clip(cut // 3, 21, 182), len(values) - 1)
        if not is_constant(training) and np.isfinite(when_open[:cut]).sum() >= 7:
            fit = FittedCalendar.of(CalendarOptions(), training, np.array([cut - 1]))
            shock = Simulator(rng, 1, 1, len(when_open) - cut, 364).upsets(DISTURBED_DAYS)[0, 0]
            for factor, last in ((np.ones(len(shock)), stop), (shock, min(stop, cut + DISTURBED_DAYS))):
                factor, later = np.append(np.ones(cut), factor), whole.rewind(last - 1)
                later = later.with_target((later.target * factor[:last]).astype(float))
                origins = np.arange(cut + rng.integers(ORIGINS_APART), last, ORIGINS_APART - (last != stop))
                series = replace(
                    adjusted_days(fit, later, tuple(origins)), others=others[:, :last] * factor[:last]
                )
                rows = origins[:, None] + np.arange(1, days.LONGEST_LEAD + 1)
                yield bool((factor != 1).any()), Block(series, (when_open * factor)[rows])
        cut = stop


def real(source: Source, rng: np.random.Generator) -> Iterator[tuple[bool, Block]]:
    """Its first series alone, some others in their panel, and one of them from a later start, as if it were young."""
    table = source.table.asfreq("D").loc[:, source.table.count() > 150]
    names = [table.columns[0], *rng.permutation(table.columns[1:])[: MOST_SERIES - 1]]
    for at, name in enumerate([*names, rng.choice(names)]):
        own = table.loc[table[name].first_valid_index() : table[name].last_valid_index()][-MOST_DAYS:]
        if at == len(names):
            own = own[rng.integers(len(own) // 3, 2 * len(own) // 3) :][:800]
            own = own.loc[own[name].first_valid_index() :]
        is_young = at in (0, len(names)) or len(own) < 500
        own = own if at % 2 else own[[name]]
        yield from blocks(
            own, name, source.region, rng.integers(14, 28) if is_young else rng.integers(300, 400), rng
        )


def simulated(count: int, rng: np.random.Generator) -> Iterator[tuple[bool, Block]]:
    """One fit on each of this many series."""
    for _series in range(count):
        first_fit = int(14 * 80 ** rng.random() ** 0.55)
        flow = Simulator(rng, 1, 1, first_fit + 400, 364).daily_flows(first_fit)[0, 0]
        table = pd.DataFrame({"flow": flow}, pd.date_range("2001-01-01", periods=len(flow)))
        yield from islice(blocks(table, "flow", "", first_fit, rng), 2)
