"""Who runs the units: this process, a pool of local ones, or a Dask cluster."""

import math
from collections.abc import Iterator, Sequence
from concurrent.futures import BrokenExecutor, as_completed
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from forecast_cli.backtest.running import run_unit, thread_pools
from forecast_cli.backtest.units import Outcome, Unit
from forecast_cli.core import console
from forecast_cli.core.errors import ForecastError, InputError
from forecast_cli.core.text import _, current_language, speaking

CONNECT_SECONDS = 10
IDLE_SECONDS = 300
MAX_JOBS = 256
_ONE_THREAD = dict.fromkeys(
    ["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"], "1"
)


@dataclass(frozen=True)
class Workers:
    jobs: int = 1
    scheduler: str | None = None
    shows_progress: bool = False

    def __post_init__(self) -> None:
        if not 1 <= self.jobs <= MAX_JOBS:
            raise InputError(
                _("jobs: give a number from 1 to {most}, not {jobs}.", most=MAX_JOBS, jobs=self.jobs)
            )

    def start(self) -> None:
        """Start the local workers, so that they load their libraries while this process reads the data."""
        if self.jobs > 1 and not self.scheduler:
            _pool(self.jobs).submit(int)  # Any task starts them all.

    def run(self, units: Sequence[Unit]) -> Iterator[list[Outcome]]:
        """Return an iterator of each unit's outcomes as it finishes, in any order."""
        if self.scheduler:
            return _on_cluster(units, self.scheduler)
        if self.jobs == 1:
            return map(run_unit, units)
        return _on_pool(units, self.jobs)


@lru_cache(maxsize=1)
def _pool(jobs: int) -> Any:
    """Return the pool of local worker processes, which is kept for later runs.

    It is not joblib.Parallel, which fails where the path of the temporary folder is not ASCII.
    """
    from joblib.externals.loky import ProcessPoolExecutor

    return ProcessPoolExecutor(jobs, timeout=IDLE_SECONDS, initializer=_set_up_worker, env=_ONE_THREAD)


def _set_up_worker() -> None:
    """Load the linear algebra libraries in a new worker, and turn off joblib's check for memory leaks."""
    from joblib.externals.loky import process_executor

    # joblib takes a worker that grows by 300 MB for a leak and restarts it. Loading torch is enough.
    process_executor._MAX_MEMORY_LEAK_SIZE = math.inf
    thread_pools()


def _on_pool(units: Sequence[Unit], jobs: int) -> Iterator[list[Outcome]]:
    """Yield each unit's outcomes as a local worker finishes it. Any error or interruption kills the pool."""
    pool = _pool(jobs)
    try:
        for future in as_completed(pool.submit(_run_in, current_language(), unit) for unit in units):
            yield future.result()
    except BaseException as error:
        _pool.cache_clear()
        pool.shutdown(kill_workers=True)
        if isinstance(error, BrokenExecutor):
            raise ForecastError(
                _("a worker process was killed, perhaps for memory. Try fewer --jobs.")
            ) from error
        raise


def _run_in(language: str, unit: Unit) -> list[Outcome]:
    """Return the unit's outcomes, with their messages in this language.

    Another process knows nothing of this one's language, and its errors are read here.
    """
    with speaking(language):
        return run_unit(unit)


def _on_cluster(units: Sequence[Unit], address: str) -> Iterator[list[Outcome]]:
    """Yield each unit's outcomes as the Dask cluster at this address finishes it."""
    try:
        import distributed
    except ImportError as error:
        raise InputError(
            _('--scheduler needs the `dask` extra: pip install ".[dask]" in the checkout.')
        ) from error
    try:
        client = distributed.Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise ForecastError(
            _("cannot reach the Dask scheduler at {address}: {cause}", address=address, cause=error)
        ) from error
    with client:
        if not client.nthreads():
            console.warn(_("the scheduler at {address} has no workers. Waiting for one.", address=address))
        # Each task carries its own data, so workers need no disk and a lost task can run elsewhere.
        futures = [client.submit(_run_in, current_language(), unit, pure=False) for unit in units]
        for future in distributed.as_completed(futures, loop=client.loop):
            yield future.result()
            future.release()
