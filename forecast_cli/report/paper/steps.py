"""Which steps a table shows, and what its figures pool."""

from collections.abc import Iterable, Sequence

import numpy as np

from forecast_cli.core.errors import InputError
from forecast_cli.core.sampling import evenly_spread
from forecast_cli.core.text import _, ngettext
from forecast_cli.report.run import Run

MOST_STEPS = 31
SAMPLED_STEPS = 12


def chosen_steps(run: Run, wanted: Sequence[int]) -> list[int]:
    """Return the steps that a table shows: those wanted, or else all, or an even sample of a long horizon.

    A wanted step that is outside the horizon raises an error.
    """
    horizon = run.horizon
    steps = range(1, horizon + 1)
    for step in wanted:
        if step not in steps:
            raise InputError(
                _("there is no step {step}: this run has a horizon of {horizon}.", step=step, horizon=horizon)
            )
    if wanted:
        return sorted(set(map(int, wanted)))
    return evenly_spread(steps, horizon if horizon <= MOST_STEPS else SAMPLED_STEPS)


def about_origins(run: Run) -> str:
    """Return the note on what the errors at one step are taken over."""
    if run.many:
        return _(
            "Each series is scored over its own origins, and the {count:,} series weigh the same.",
            count=len(run.scored_series),
        )
    return ngettext(
        "The errors are those of {count:,} origin, with forecasts for {span}.",
        "The errors at a step pool {count:,} origins, with forecasts for {span}.",
        run.forecasts["origin"].nunique(),
        span=run.span(run.forecasts["date"]),
    )


def about_repeats(counts: Iterable[int]) -> str:
    """Return the note on what ± means, if any model was repeated."""
    repeats = int(np.nanmax([*counts]))
    return (
        _("A random model has the mean ± the standard deviation of {count} repeats.", count=repeats)
        if repeats > 1
        else ""
    )
