"""The two implementations of the sift, behind one function. Each is imported when it is first used."""

from concurrent.futures import ThreadPoolExecutor
from typing import Literal

import numpy as np

from forecast_cli.core.snapshot import Array

Engine = Literal["numba", "pyemd"]

BLOCKS = 12  # Fixed, so that sums are taken in the same order whatever the number of threads.
WORTH_A_THREAD = 5_000  # values; fewer are sifted in about the time that a thread takes to start


def summed_modes(series: Array, count: int, engine: Engine) -> Array:
    """Return the first `count` modes of each row of `series`, summed over the rows."""
    return _by_pyemd(series, count) if engine == "pyemd" else _by_numba(series, count)


def _by_numba(series: Array, count: int) -> Array:
    """Return the summed modes by the compiled sift, in several threads if there is enough work."""
    import numba

    from forecast_cli.decomposition.sift import add_modes

    blocks = min(BLOCKS, len(series))
    totals = np.zeros((blocks, count, series.shape[1]))
    series = np.ascontiguousarray(series, float)
    shares = np.split(series, np.arange(1, blocks) * len(series) // blocks)
    threads = min(numba.config.NUMBA_NUM_THREADS, blocks, series.size // WORTH_A_THREAD)
    with ThreadPoolExecutor(max(threads, 1)) as pool:  # It starts no thread until it is given work.
        list((pool.map if threads > 1 else map)(add_modes, shares, totals))
    return totals.sum(axis=0)


def _by_pyemd(series: Array, count: int) -> Array:
    """Return the summed modes by PyEMD, one row after another."""
    from PyEMD import EMD

    totals = np.zeros((count, series.shape[1]))
    for values in series:
        emd = EMD()
        with np.errstate(divide="ignore", invalid="ignore"):  # Its stopping rule divides by the mode.
            emd.emd(values, max_imf=count)
        modes = emd.get_imfs_and_residue()[0][:count]
        totals[: len(modes)] += modes
    return totals
