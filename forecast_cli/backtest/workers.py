"""Who runs the units: this process, a pool of local ones, or a Dask cluster."""

import math
from collections.abc import Iterator, Sequence
from concurrent.futures import BrokenExecutor
from dataclasses import dataclass

from forecast_cli.backtest.units import Outcome, Unit, run_unit
from forecast_cli.core import console
from forecast_cli.core.errors import ForecastError, InputError
from forecast_cli.core.text import _, current_language, speaking

CONNECT_SECONDS = 10
MAX_JOBS = 256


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

    def run(self, units: Sequence[Unit]) -> Iterator[list[Outcome]]:
        """Each unit's outcomes as it finishes, in any order."""
        if self.scheduler:
            return _on_cluster(units, self.scheduler)
        if self.jobs == 1:
            return map(run_unit, units)
        return _on_pool(units, self.jobs)


def _on_pool(units: Sequence[Unit], jobs: int) -> Iterator[list[Outcome]]:
    from joblib import Parallel, delayed

    pool = Parallel(jobs, return_as="generator_unordered", max_nbytes=None)
    try:
        yield from pool(delayed(_in_worker)(unit, current_language()) for unit in units)
    except BrokenExecutor as error:
        raise ForecastError(
            _("a worker process was killed, perhaps for memory. Try fewer --jobs.")
        ) from error


def _in_worker(unit: Unit, language: str) -> list[Outcome]:
    from joblib.externals.loky import process_executor

    # joblib takes a worker that grows by 300 MB for a leak and restarts it. Loading torch is enough.
    process_executor._MAX_MEMORY_LEAK_SIZE = math.inf
    return _run_in(language, unit)


def _run_in(language: str, unit: Unit) -> list[Outcome]:
    """Another process knows nothing of this one's language, and its errors are read here."""
    with speaking(language):
        return run_unit(unit)


def _on_cluster(units: Sequence[Unit], address: str) -> Iterator[list[Outcome]]:
    try:
        from distributed import Client, as_completed
    except ImportError as error:
        raise InputError(
            _('--scheduler needs the `dask` extra: pip install ".[dask]" in the checkout.')
        ) from error
    try:
        client = Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise ForecastError(
            _("cannot reach the Dask scheduler at {address}: {cause}", address=address, cause=error)
        ) from error
    with client:
        if not client.nthreads():
            console.warn(_("the scheduler at {address} has no workers. Waiting for one.", address=address))
        # Each task carries its own data, so workers need no disk and a lost task can run elsewhere.
        futures = [client.submit(_run_in, current_language(), unit, pure=False) for unit in units]
        for future in as_completed(futures, loop=client.loop):
            yield future.result()
            future.release()
