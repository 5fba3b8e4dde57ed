"""LightGBM, on one thread and with the same trees on every run."""

from types import ModuleType
from typing import Any

from forecast_cli.core.errors import ForecastError
from forecast_cli.core.snapshot import Array
from forecast_cli.core.text import _

Samples = tuple[Array, Array, Array | None]
"""Inputs, targets and any weights."""
_SETTINGS = {"verbose": -1, "num_threads": 1, "deterministic": True, "force_col_wise": True}


def library() -> ModuleType:
    """Return the `lightgbm` module, which is slow to import and needs the system's OpenMP."""
    try:
        import lightgbm
    except (ImportError, OSError) as error:
        raise ForecastError(
            _(
                "LightGBM cannot be loaded ({cause}). Install OpenMP: `brew install libomp` on macOS, "
                "`apt install libgomp1` on Linux, or the Visual C++ Redistributable on Windows.",
                cause=str(error).partition("\n")[0],
            )
        ) from error
    return lightgbm


def boosted(options: dict[str, Any], trees: int, training: Samples, *validation: Samples) -> Any:
    """Return a booster of at most so many trees. Validation samples may stop it early."""
    lightgbm = library()
    first, *others = (lightgbm.Dataset(*own[:2], weight=own[2]) for own in (training, *validation))
    return lightgbm.train(
        _SETTINGS | {"learning_rate": 0.2, "max_bin": 63} | options, first, trees, others or None
    )
