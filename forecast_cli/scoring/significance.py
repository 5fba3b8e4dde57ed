"""Whether one model's lower error is more than luck, in the test span and in the seed."""

import itertools
import math
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np
import pandas as pd

from forecast_cli.core.snapshot import Array

LEVEL = 0.05
MIN_POINTS = 10
MIN_REPEATS = 3


class Verdict(NamedTuple):
    statistic: float = math.nan
    """Diebold and Mariano's with Harvey's correction or, over series, the paired t. It takes no account of seeds."""
    p_value: float = math.nan
    """It holds its level with few origins, and with errors that persist."""
    reason: str = ""
    """Why there is no test."""
    p_textbook: float = math.nan
    """That of the statistic, as other software gives it."""
    t_value: float = math.nan
    """The statistic behind `p_value`, whose variance includes that of the seeds..."""
    degrees: float = math.nan
    """...and its degrees of freedom."""


@dataclass(frozen=True)
class Losses:
    table: pd.DataFrame
    """A column for each model and repeat, and a row per origin or, with no `overlap`, per series."""
    overlap: int | None
    """How many origins in a row forecast the same period."""
    random: Collection[str] = ()
    """The models whose seed matters."""

    @classmethod
    def of(cls, rows: pd.DataFrame, overlap: int, random: Collection[str], power: int = 1) -> Self:
        """Return the losses of these forecast rows. Those of many series also have `scale`."""
        many = "series" in rows
        loss = ((rows["actual"] - rows["forecast"]).abs() / (rows["scale"] if many else 1)) ** power
        means = loss.groupby(
            [rows[key] for key in ("series" if many else "origin", "model", "repeat")]
        ).mean()
        return cls(means.unstack(["model", "repeat"]), None if many else overlap, random)

    @cached_property
    def of_model(self) -> dict[str, Array]:
        """Return each model's losses as (repeat, origin or series)."""
        return {model: self.table[model].to_numpy().T for model in self.table.columns.unique(0)}

    def tests(self, pairs: Sequence[tuple[str, str]]) -> pd.DataFrame:
        """Return a row with each pair's verdict. `change` is negative when `model` has the lower loss."""
        rows = []
        for model, against in dict.fromkeys(pairs):
            if model != against and {model, against} <= self.of_model.keys():
                ours, theirs = self.of_model[model], self.of_model[against]
                shared = ~np.isnan(ours.sum(axis=0) + theirs.sum(axis=0))
                ours, theirs = ours[:, shared], theirs[:, shared]
                seeded = [own for name, own in ((model, ours), (against, theirs)) if name in self.random]
                change = ours.mean() / theirs.mean() - 1 if theirs.any() else np.nan
                verdict = _test(ours.mean(axis=0), theirs.mean(axis=0), seeded, self.overlap)
                rows.append((model, against, shared.sum(), change, *verdict))
        return pd.DataFrame(rows, columns=["model", "against", "n", "change", *Verdict._fields])

    def confidence_set(self, models: Sequence[str]) -> pd.DataFrame:
        """Return each model's p-value, and whether it is in the set, by Hansen, Lunde and Nason's elimination.

        The model with the highest mean loss leaves while it differs from a better one, so the set is nested in
        that loss. Bonferroni's bound takes the place of their bootstrap, which cannot allow for the seed. A model
        that could not be tested against any other has no p-value, and is kept.
        """
        from_worst = sorted(models, key=lambda name: -np.nanmean(self.of_model[name]))
        made = self.tests(list(itertools.combinations(from_worst, 2))).dropna(subset="p_value")
        p_values, highest = dict.fromkeys(made["against"], 1.0), 0.0
        for worst, own in made.groupby("model", sort=False):
            pairs_left = (made.index >= own.index[0]).sum()
            p_values[worst] = highest = max(highest, min(1.0, own["p_value"].min() * pairs_left))
        found = pd.DataFrame({"model": models, "p_value": [p_values.get(name, np.nan) for name in models]})
        return found.assign(kept=~(found["p_value"] < LEVEL))


def holm(p_values: pd.Series) -> pd.Series:
    """Return the p-values with Holm's correction. A test that was declined does not count."""
    from statsmodels.stats.multitest import multipletests

    made = p_values.dropna()
    corrected = multipletests(made, method="holm")[1] if len(made) else []
    return pd.Series(corrected, made.index, dtype=float).reindex(p_values.index)


def _test(ours: Array, theirs: Array, seeded: list[Array], overlap: int | None) -> Verdict:
    """Return the test of two models' losses. `seeded` has those of each that is random, repeat by repeat."""
    gains, needed = ours - theirs, max(MIN_POINTS, 3 * (overlap or 1))
    if len(gains) < needed:
        unit = "origins" if overlap else "series"
        return Verdict(reason=f"the test needs {needed} {unit}, and has {len(gains)}")
    if np.ptp(gains) <= 1e-12 * theirs.mean():
        return Verdict(reason="the difference in error never varies")
    harvey = _harvey_variance(gains, overlap or 1), len(gains) - 1
    statistic, p_textbook, _degrees = _student(gains.mean(), harvey) if harvey[0] > 0 else (math.nan,) * 3
    if (repeats := min(map(len, seeded), default=MIN_REPEATS)) < MIN_REPEATS:
        reason = f"a random model needs `repeats: {MIN_REPEATS}`, and has {repeats}"
        return Verdict(statistic, reason=reason, p_textbook=p_textbook)

    # Divided by one repeat fewer than there are, since a few seeds seldom include a bad one.
    of_seeds = [(own.mean(axis=1).var(ddof=1) / (len(own) - 1), len(own) - 1) for own in seeded]
    of_span = _cosine_variance(gains, overlap) if overlap else harvey
    t_value, p_value, degrees = _student(gains.mean(), of_span, *of_seeds)
    return Verdict(statistic, p_value, "", p_textbook, t_value, degrees)


def _student(mean: float, *sources: tuple[float, int]) -> tuple[float, float, float]:
    """Return the t statistic, its p-value and its degrees, from the variance and degrees of each source of luck."""
    from scipy.special import stdtr

    variances, each = np.array(sources).T
    statistic, degrees = mean / math.sqrt(variances.sum()), 1 / np.average(1 / each, weights=variances)
    return statistic, 2 * stdtr(degrees, -abs(statistic)), degrees


def _harvey_variance(gains: Array, overlap: int) -> float:
    """Return the variance of the mean, from the autocovariances inside the overlap. It can be negative."""
    count, centred = len(gains), gains - gains.mean()
    products = centred @ centred + 2 * sum(centred[lag:] @ centred[:-lag] for lag in range(1, overlap))
    return products / (count * (count + 1 - 2 * overlap) + overlap * (overlap - 1))


def _cosine_variance(gains: Array, overlap: int) -> tuple[float, int]:
    """Return the variance of the mean and its degrees of freedom, from the slowest cosine waves.

    Each varies as the mean itself does. They are few enough to be slower than the overlap, and than a lasting bias.
    """
    from scipy.fft import dct

    count = len(gains)
    waves = int(min(0.8 * count ** (2 / 3), count / (1.5 * overlap)))
    power = np.mean(dct(gains, norm="ortho")[1 : waves + 1] ** 2)
    return max(power, 1e-24 * np.mean(gains**2)) / count, waves  # A pure cycle leaves those waves empty.
