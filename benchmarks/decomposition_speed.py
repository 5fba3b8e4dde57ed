"""Our sift beside PyEMD's EEMD and the `pyemd-rs` EMD, on simulated series.

python benchmarks/decomposition_speed.py
"""

import timeit
from functools import partial
from statistics import median

import numba
import numpy as np
import pyemd_rs
from PyEMD import EEMD

from forecast_cli.decomposition import Eemd, Emd

TARGETS = {108: 200, 272: 100, 1221: 50}
THREADS = numba.config.NUMBA_NUM_THREADS


def visitors(rows, seed=0):
    """A week, a year, a wandering level and noise, standardised."""
    rng, days = np.random.default_rng(seed), np.arange(rows)
    level = np.sin(2 * np.pi * days / 365) + 0.05 * rng.normal(size=rows).cumsum()
    values = level + np.sin(2 * np.pi * days / 7) + 0.4 * rng.normal(size=rows)
    return (values - values.mean()) / values.std()


def seconds(job, repeat):
    return median(timeit.repeat(job, number=1, repeat=repeat))


def ours(values, count, threads):
    numba.config.NUMBA_NUM_THREADS = threads
    return seconds(partial(Eemd().split, values, count, 0), 25)


def pyemd(values, count, parallel):
    """With the same noise (PyEMD scales it by the range), modes and stopping rule."""
    peer = EEMD(trials=100, noise_width=Eemd().noise / np.ptp(values), parallel=parallel)
    return seconds(partial(peer.eemd, values, max_imf=count - 1), 3)


def ensembles():
    print(f"| points | PyEMD | ours, 1 thread | ours, {THREADS} threads | times faster | target |")
    print("|---|---|---|---|---|---|")
    for rows, target in TARGETS.items():
        values, count = visitors(rows), Eemd(sampling="ordinary").count(rows)
        peer = min(pyemd(values, count, parallel) for parallel in (False, True))
        one, every = ours(values, count, 1), ours(values, count, THREADS)
        times = " | ".join(f"{1000 * time:,.2f} ms" for time in (peer, one, every))
        print(f"| {rows:,} | {times} | {peer / every:.0f} | {target} |")


def singles():
    """Over many series, since the number of sifts varies widely from one to the next."""
    print("| points | pyemd-rs | ours | times faster | target |\n|---|---|---|---|---|")
    for rows in TARGETS:
        series = [visitors(rows, seed) for seed in range(50)]
        split = partial(Emd().split, count=rows.bit_length() + 1, seed=0)  # Room for every mode.
        peer, own = (
            seconds(lambda job=job, series=series: [job(values) for values in series], 9) / len(series)
            for job in (pyemd_rs.emd, split)
        )
        print(f"| {rows:,} | {1e6 * peer:,.0f} µs | {1e6 * own:,.0f} µs | {peer / own:.1f} | 1 |")


if __name__ == "__main__":
    Emd().split(visitors(50), 3, 0)  # Compiles, or loads from the disk cache.
    print("EEMD, 100 trials\n")
    ensembles()
    print("\nOne EMD\n")
    singles()
