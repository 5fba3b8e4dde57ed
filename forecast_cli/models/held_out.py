"""The samples that stop a network's training or choose its shape. They are the rows that `tune` holds out."""

from dataclasses import replace
from typing import Literal

import numpy as np
from pydantic import Field

from forecast_cli.core.options import Options
from forecast_cli.core.validation import VALIDATION_SHARE, first_held_out, spread_out
from forecast_cli.models.lags import Samples


class Validated(Options):
    validation: float = Field(VALIDATION_SHARE, gt=0, le=0.5)
    """The share of the observed training rows, from their end, that is held out for validation."""
    validate_on: Literal["rows", "samples"] = "rows"
    """`rows` are held out as the test is. The papers' `samples` takes that share of the samples instead, from the one
    decomposition of all the training rows."""

    def holding_out(self, samples: Samples) -> Samples:
        """Return the samples with the last of them held out. If `rows` would leave none to train on, `samples` are."""
        snapshot, origins, steps = samples.snapshot, samples.origins[samples.is_complete], samples.lags.steps
        # Gaps may leave no sample after the first held-out row.
        first = min(first_held_out(snapshot, self.validation), origins[-1])
        if self.validate_on == "rows" and origins[0] + steps <= first:
            samples = replace(samples, last_taught=first - steps, first_held=first)
            return _as_decomposed_then(samples) if snapshot.target_at else samples
        start = len(origins) - max(round(len(origins) * self.validation), 1)
        # Training keeps half of the earlier samples, even if they share targets with the held-out ones.
        last = max(origins[start] - steps, origins[(start - 1) // 2])
        return replace(samples, last_taught=last, first_held=origins[start])


def _as_decomposed_then(samples: Samples) -> Samples:
    """Return a component's samples, each read from the decomposition at its own origin or at the first held out.

    Each held-out origin takes a decomposition, so only as many stay as `tune` has. The values that they forecast
    are those of the last decomposition, as they are for `tune`.
    """
    snapshot, origins = samples.snapshot, samples.origins
    assert snapshot.target_at
    held = spread_out(origins[samples.is_held], snapshot.season)
    kept = samples[(origins < samples.first_held) | np.isin(origins, held)]
    read_at = np.maximum(kept.origins, samples.first_held)
    for origin in np.unique(read_at):
        target = np.append(snapshot.target_at(origin), snapshot.target[origin + 1 :])
        own = read_at == origin
        then = samples.lags.at(snapshot.with_target(target), kept.origins[own]).scaled(*samples.scalers)
        kept.inputs[own], kept.targets[own] = then.inputs, then.targets
    return kept
