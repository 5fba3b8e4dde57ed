"""`forecast impact` on spans with no known event, and with 20% added, beside a port of CausalImpact.

python benchmarks/impact.py FOLDER                  # FOLDER holds a table for each set, as for flows.py
python benchmarks/impact.py FOLDER --spans 2        # from each series

A span is 3, 7 or 14 days, or 1 to 3 months, drawn at random from the series' last two years. Holidays are not avoided.
Neither tool reads the span when it forecasts it, so one run with the effect planted also gives the result without.
An error is the miss in the effect, as a share of what would have come.
"""

import argparse
import time
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from causal_impact import CausalImpact
from year_total import SETS, config_of, series_of

import forecast_cli as fc

PLANTED = 0.2
HISTORY = {"D": 2 * 365, "MS": 120}
"""Periods before the span that we get."""
PEER_HISTORY = {"D": {"short": 42, "long": 119}, "MS": {"short": 25, "long": 60}}
"""The peer has a level and one season, so years of days would only mislead it. It is tried with two lengths."""


def ours(series, span, config):
    row = fc.impact(config, series, start=span[0], end=span[-1]).tables["impact"]
    return row[["effect", "lower_95", "upper_95"]].iloc[0]


def peer(series, span, step, rows):
    values = series.asfreq(step).interpolate().iloc[-rows - len(span) :].to_frame()
    before = [values.index[0], values.index[-len(span) - 1]]
    fit = CausalImpact(values, before, [span[0], span[-1]], {"nseasons": 7 if step == "D" else 12})
    return [fit.summary_stats[key] * len(span) for key in ("point_effect_mean", "ci_lower", "ci_upper")]


def cases(series, config, count, rng):
    step = "D" if series.index.day.max() > 1 else "MS"
    series, lengths = series.asfreq(step).astype(float), (3, 7, 14) if step == "D" else (1, 2, 3)
    recent = np.flatnonzero(series.index > series.index[-1] - pd.DateOffset(years=2))[: -max(lengths)]
    whole = [first for first in recent if (series.iloc[first : first + max(lengths)] >= 0).all()]
    for place, first in enumerate(rng.choice(whole, count, replace=False)):
        span = series.index[first : first + lengths[place % len(lengths)]]
        planted, size = (
            series.iloc[max(first - HISTORY[step], 0) : first + len(span)].copy(),
            series[span].sum(),
        )
        planted[span] *= 1 + PLANTED
        tools = {"impact": partial(ours, config=config)}
        for length, rows in PEER_HISTORY[step].items():
            tools[f"CausalImpact, {length}"] = partial(peer, step=step, rows=rows)
        found = []
        for tool, measure in tools.items():
            started = time.process_time()
            effect, lower, upper = measure(planted, span)
            found.append(
                {
                    "tool": tool,
                    "kind": "daily" if step == "D" else "monthly",
                    "false alarms": not lower <= PLANTED * size <= upper,
                    "found": lower > 0,
                    "error": abs(effect / size - PLANTED),
                    "seconds": time.process_time() - started,
                }
            )
        yield found


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--spans", type=int, default=12)
    parser.add_argument("--seed", type=int, default=0)
    options, found = parser.parse_args(), []
    rng = np.random.default_rng(options.seed)
    sets = [(series_of(options.folder, name, column), config_of(name, place)) for name, column, place in SETS]
    # A span from each series in turn, so that a run that is stopped early is still a fair sample.
    for turn in zip(*(cases(*each, options.spans, rng) for each in sets), strict=True):
        found += [row for span in turn for row in span]
        rows = pd.DataFrame(found)
        groups = pd.concat([rows, rows.assign(kind="all")]).groupby(["kind", "tool"])
        summary = groups.mean().assign(median_error=groups["error"].median(), spans=groups.size())
        print(summary.round(3).to_string(), flush=True)


if __name__ == "__main__":
    main()
