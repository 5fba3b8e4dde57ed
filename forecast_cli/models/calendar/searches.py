"""What the keywords add to the calendar model.

Searches follow the calendar too, so raw ones would mostly repeat it. Each keyword goes through the
target's own filter, and only its surprises are asked to foretell the target's.
"""

from dataclasses import dataclass
from itertools import pairwise
from typing import Self

import numpy as np

from forecast_cli.core.periods import Frequency
from forecast_cli.core.snapshot import Array, Keyword, Snapshot
from forecast_cli.models.calendar.state_space import Whitener
from forecast_cli.models.scaling import Scaler

TOGETHER = "all keywords together"
MOST_SIGNALS = 4
LEAST_ROWS = 20
PRIOR_SIZES = (0.05, 0.15, 0.5)
"""Standard deviations of a coefficient, among which the evidence chooses."""
LEAST_EVIDENCE = 2.0
"""The log Bayes factor that a keyword needs, beyond what trying many would give by chance."""
LARGEST_SURPRISE = 4


@dataclass(frozen=True)
class Signal:
    name: str
    mix: Array
    """The share of each keyword."""
    leads: tuple[int, ...]
    coefficients: Array


@dataclass(frozen=True)
class Searches:
    scaler: Scaler
    spread: Array
    signals: tuple[Signal, ...]

    @classmethod
    def of(cls, snapshot: Snapshot, first: int, whitener: Whitener, own: Array) -> Self | None:
        """None if no keyword helps. `own` is the target's surprises, with NaN where it has none."""
        seen = np.flatnonzero(~np.isnan(own) & (np.arange(len(own)) >= snapshot.season))
        if not snapshot.keywords or len(seen) < LEAST_ROWS:
            return None
        scaler = Scaler.standard(snapshot.search[first:])
        raw = _surprises(snapshot, first, scaler, whitener)
        spread = 1.25 * np.abs(raw[seen]).mean(axis=0)
        surprises = _standard(raw, spread)
        candidates = [
            (keyword.name, mix, _leads([keyword], snapshot.frequency))
            for keyword, mix in zip(snapshot.keywords, np.eye(len(spread)), strict=True)
        ]
        if len(candidates) > 1:
            mix = np.ones(len(spread)) / (surprises[seen].sum(axis=1).std() or 1.0)
            candidates.append((TOGETHER, mix, _leads(list(snapshot.keywords), snapshot.frequency)))

        left, signals = np.clip(own[seen], -LARGEST_SURPRISE, LARGEST_SURPRISE), []
        inputs = [_lagged(surprises @ mix, leads)[seen] for _, mix, leads in candidates]
        for _ in range(MOST_SIGNALS):
            trials = [
                _regression(lagged, each[2], left) for lagged, each in zip(inputs, candidates, strict=True)
            ]
            best = int(np.argmax([evidence for evidence, _ in trials]))
            evidence, coefficients = trials[best]
            if evidence < LEAST_EVIDENCE + np.log(len(candidates)):
                break
            coefficients = coefficients * _lasting_share(inputs[best], candidates[best][2], left)
            if not coefficients.any():
                break
            signals.append(Signal(*candidates[best], coefficients))
            left = left - inputs[best] @ coefficients
        return cls(scaler, spread, tuple(signals)) if signals else None

    def expected(self, snapshot: Snapshot, first: int, whitener: Whitener) -> Array:
        """What the searches that are published add to each step of the target."""
        surprises = _standard(_surprises(snapshot, first, self.scaler, whitener), self.spread)
        foretold = np.sum(
            [_lagged(surprises @ signal.mix, signal.leads) @ signal.coefficients for signal in self.signals],
            axis=0,
        )
        foretold[: -snapshot.horizon] = 0
        return whitener.series(foretold)[-snapshot.horizon :]


def _surprises(snapshot: Snapshot, first: int, scaler: Scaler, whitener: Whitener) -> Array:
    """Zero, which is what a surprise is expected to be, wherever a keyword is not published."""
    search = np.full((len(whitener.deviations), len(snapshot.keywords)), np.nan)
    published = snapshot.search[first : first + len(search)]
    search[: len(published)] = published
    # Like a log for bursts, and safe for zeros and negative values.
    values = np.arcsinh(scaler.scale(search) / 2)
    missing = np.isnan(values)
    starts = values[missing.argmin(axis=0), np.arange(values.shape[1])]
    return whitener.surprises(values - starts)


def _standard(surprises: Array, spread: Array) -> Array:
    return np.clip(surprises / np.where(spread > 0, spread, np.inf), -LARGEST_SURPRISE, LARGEST_SURPRISE)


def _leads(keywords: list[Keyword], frequency: Frequency) -> tuple[int, ...]:
    usual = range(1, (7 if frequency.by_day else 3) + 1)
    chosen = {lead for keyword in keywords for lead in keyword.leads if lead > 0}
    same_period = {0} if all(keyword.ahead for keyword in keywords) else set()
    return tuple(sorted({*usual, *chosen, *same_period}))


def _lagged(values: Array, leads: tuple[int, ...]) -> Array:
    return np.column_stack([np.append(np.zeros(lead), values)[: len(values)] for lead in leads])


def _lasting_share(inputs: Array, leads: tuple[int, ...], target: Array) -> float:
    """How much of what earlier rows showed came true in later ones. Search habits drift."""
    cuts = np.linspace(0, len(target), 5).astype(int)[1:]
    foretold = np.concatenate(
        [inputs[cut:stop] @ _regression(inputs[:cut], leads, target[:cut])[1] for cut, stop in pairwise(cuts)]
    )
    return float(np.clip(foretold @ target[cuts[0] :] / (foretold @ foretold or 1.0), 0, 1))


def _regression(inputs: Array, leads: tuple[int, ...], target: Array) -> tuple[float, Array]:
    """A Bayesian ridge, with its log Bayes factor against no effect. Long leads are expected to be weaker."""
    gram, pull, total = inputs.T @ inputs, inputs.T @ target, target @ target
    best = (-np.inf, np.zeros(len(leads)))
    for size in PRIOR_SIZES if total > 0 else ():
        prior = size**2 / np.maximum(leads, 1) ** 1.5
        coefficients = np.linalg.solve(gram + np.diag(1 / prior), pull)
        complexity = np.linalg.slogdet(np.eye(len(leads)) + gram * prior)[1]
        evidence = -(len(target) * np.log(1 - coefficients @ pull / total) + complexity) / 2
        best = max(best, (evidence, coefficients), key=lambda pair: pair[0])
    return best
