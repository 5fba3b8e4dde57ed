"""Amazon's pretrained Chronos-2, which forecasts without being trained on the series."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any, Literal, Self

import numpy as np
from pydantic import Field, ValidationInfo, field_validator, model_validator

from forecast_cli.core.errors import ForecastError
from forecast_cli.core.forecaster import Details, Fitted, merged, notes, settings
from forecast_cli.core.options import Device, beside_config
from forecast_cli.core.snapshot import CALENDAR_PREFIX, Array, Forecast, Snapshot
from forecast_cli.models.base import Model
from forecast_cli.models.scaling import Scaler

WEIGHTS = "amazon/chronos-2"
VALUES_AT_ONCE = 40_000
"""Rows times columns in one batch. More is no faster on a CPU, and takes more memory."""
CALENDAR_INPUTS = {
    CALENDAR_PREFIX + name
    for name in ("day_off", "holiday_break", "break_eve", "makeup_workday", "closed", "event")
}
"""Each column costs as much time as the target, and the calendar's others add no accuracy here."""
CAVEAT = "Chronos was pretrained on public data, which may include this series if it is old and public."


def require_extra() -> None:
    if find_spec("chronos") is None:
        raise ValueError(
            'Chronos needs the `pretrained` extra: run pip install ".[pretrained]" in the checkout'
        )


class Chronos(Model):
    """Pretrained Chronos-2, with the calendar as known and the keywords as past covariates."""

    type: Literal["chronos"] = "chronos"
    model: str = Field(WEIGHTS, min_length=1)
    """A Hugging Face id of the Chronos-2 family, or a local folder that holds one."""
    history: int = Field(2048, ge=8, le=8192)
    """The most rows, from the end, that it reads."""
    device: Device = "cpu"
    """`cpu`, `cuda` or `cuda:1`."""

    @field_validator("model")
    @classmethod
    def _folder_beside_config(cls, name: str, info: ValidationInfo) -> str:
        folder = beside_config(Path(name), info)
        return str(folder) if folder.is_dir() else name

    @model_validator(mode="after")
    def _is_installed(self) -> Self:
        require_extra()
        return self

    def learn(self, snapshot: Snapshot, rng: np.random.Generator) -> Fitted:
        _pipeline(self.model, self.device)
        return FittedChronos(self)


@cache
def _pipeline(name: str, device: str) -> Any:
    import transformers
    from chronos import Chronos2Pipeline

    from forecast_cli.models.neural.lstm_network import checked_device

    transformers.logging.disable_progress_bar()
    try:
        pipeline = Chronos2Pipeline.from_pretrained(name, trust_remote_code=False, use_safetensors=True)
    except (OSError, ValueError, AssertionError, AttributeError) as error:
        raise ForecastError(
            f"cannot load {name} as a Chronos-2 model ({str(error).splitlines()[0]}). If Hugging Face is out of "
            "reach, set HF_ENDPOINT to a mirror, or copy the model's folder here and name it under `model:`."
        ) from error
    pipeline.model.to(checked_device(device))
    return pipeline


@dataclass(frozen=True)
class FittedChronos(Fitted):
    options: Chronos

    def predict(self, snapshot: Snapshot) -> Forecast:
        return self.predict_many([snapshot])[0]

    def predict_many(self, snapshots: Sequence[Snapshot]) -> list[Forecast]:
        import torch

        torch.set_num_threads(1)  # Sums must not depend on `--jobs`.
        pipeline = _pipeline(self.options.model, self.options.device)
        scalers = [Scaler.standard(snapshot.actual) for snapshot in snapshots]
        tasks = [_task(*pair, self.options.history) for pair in zip(snapshots, scalers, strict=True)]
        batch = max(VALUES_AT_ONCE // len(tasks[-1]["target"]), 1)
        quantiles = pipeline.predict(tasks, snapshots[0].horizon, batch_size=batch, cross_learning=False)
        median = pipeline.quantiles.index(0.5)
        return [
            scaler.unscale(found[0, median].numpy().astype(float))
            for scaler, found in zip(scalers, quantiles, strict=True)
        ]

    def in_sample(self, snapshot: Snapshot) -> Array:
        return np.full(len(snapshot), np.nan)  # It is not fitted to the training rows.

    def details(self) -> Details:
        return merged(settings(model=self.options.model), notes(CAVEAT))


def _task(snapshot: Snapshot, scaler: Scaler, history: int) -> dict[str, Any]:
    """Gaps stay NaN, which Chronos masks. Standardising first keeps large counts within float32."""
    rows = len(snapshot)
    past = slice(max(rows - history, 0), rows)
    wanted = [
        name.partition("@")[0] in CALENDAR_INPUTS or not name.startswith(CALENDAR_PREFIX)
        for name in snapshot.known_names
    ]
    known = Scaler.standard(snapshot.known[:rows]).scale(snapshot.known)[:, np.array(wanted, dtype=bool)]
    earlier = {f"known {column}": values[past] for column, values in enumerate(known.T)}
    coming = {f"known {column}": values[rows:] for column, values in enumerate(known.T)}
    for column, keyword in enumerate(snapshot.keywords):
        values = snapshot.search[: rows + keyword.ahead, column]
        values = np.append(Scaler.standard(values).scale(values), np.full(snapshot.horizon, np.nan))
        earlier[f"search {column}"] = values[past]
        if keyword.ahead:
            coming[f"search {column}"] = values[rows : rows + snapshot.horizon]
    return {
        "target": scaler.scale(snapshot.actual[past]),
        "past_covariates": earlier,
        "future_covariates": coming,
    }
