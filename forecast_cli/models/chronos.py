"""Amazon's pretrained Chronos-2, which forecasts without being trained on the series."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any, Literal, Self

import numpy as np
from pydantic import Field, ValidationInfo, field_validator, model_validator

from forecast_cli.core.distribution import MEDIAN, SCORES, Prediction
from forecast_cli.core.errors import ForecastError
from forecast_cli.core.forecaster import Details, Fitted, merged, notes, settings
from forecast_cli.core.notices import notice
from forecast_cli.core.options import Device, beside_config
from forecast_cli.core.snapshot import CALENDAR_PREFIX, Array, Forecast, Snapshot
from forecast_cli.core.text import _
from forecast_cli.models.base import Model
from forecast_cli.models.scaling import Scaler

WEIGHTS = "amazon/chronos-2"
HUB_SECONDS = 10
VALUES_AT_ONCE = 40_000
"""Rows times columns in one batch. More is no faster on a CPU, and takes more memory."""
CALENDAR_INPUTS = {
    CALENDAR_PREFIX + name
    for name in ("day_off", "holiday_break", "break_eve", "makeup_workday", "closed", "event")
}
"""Each column costs as much time as the target, and the calendar's others add no accuracy here."""
DECILES = [tenth / 10 for tenth in range(1, 10)]


def require_extra() -> None:
    """Raise an error if the `pretrained` extra, which brings Chronos, is not installed."""
    if find_spec("chronos") is None:
        raise ValueError(
            _('Chronos needs the `pretrained` extra: run pip install ".[pretrained]" in the checkout')
        )


class Chronos(Model):
    """Pretrained Chronos-2, with the calendar as known and the keywords as past covariates."""

    gives_ranges = True
    reads_panel = True

    type: Literal["chronos"] = "chronos"
    model: str = Field(WEIGHTS, min_length=1)
    """A Hugging Face id of any Chronos family, or a local folder that holds one."""
    history: int | None = Field(None, ge=8, le=8192)
    """The most rows, from the end, that it reads. Default: 4,096 within the day, else 2,048."""
    device: Device = "cpu"
    """`cpu`, `cuda` or `cuda:1`."""

    @field_validator("model")
    @classmethod
    def _folder_beside_config(cls, name: str, info: ValidationInfo) -> str:
        """Return the path of the folder of this name beside the config, if there is one, and else the name."""
        folder = beside_config(Path(name), info)
        return str(folder) if folder.is_dir() else name

    @model_validator(mode="after")
    def _is_installed(self) -> Self:
        """Return the model, after checking that the `pretrained` extra is installed."""
        require_extra()
        return self

    def fit(self, snapshot: Snapshot, rng: np.random.Generator) -> Fitted:
        """Return a fit that holds only the options, after checking that the weights load. Nothing is trained."""
        _pipeline(self.model, self.device)
        return FittedChronos(self)


def folder_of(name: str) -> str:
    """Return the folder of a model's files. The hub is asked, briefly, only for one that is not cached."""
    import huggingface_hub as hub

    if Path(name).is_dir():
        return name
    if isinstance(weights := hub.try_to_load_from_cache(name, "model.safetensors"), str):
        return str(Path(weights).parent)
    hub.model_info(name, timeout=HUB_SECONDS)
    return hub.snapshot_download(name, allow_patterns=["*.json", "*.safetensors"])


@cache
def _pipeline(name: str, device: str) -> Any:
    """Return the Chronos pipeline of this name on the device. It is loaded once in each process."""
    import transformers
    from chronos import BaseChronosPipeline

    from forecast_cli.models.neural.torch_network import checked_device

    transformers.logging.disable_progress_bar()
    try:
        pipeline = BaseChronosPipeline.from_pretrained(
            folder_of(name), trust_remote_code=False, use_safetensors=True
        )
    except Exception as error:  # The hub, its HTTP client and transformers each have errors of their own.
        raise ForecastError(
            _(
                "cannot load {name} as a Chronos model ({cause}). If Hugging Face is out of "
                "reach, set HF_ENDPOINT to a mirror, or copy the model's folder here and name it under `model:`.",
                name=name,
                cause=str(error).partition("\n")[0],
            )
        ) from error
    pipeline.model.to(checked_device(device))
    return pipeline


@dataclass(frozen=True)
class FittedChronos(Fitted):
    options: Chronos

    def predict(self, snapshot: Snapshot) -> Forecast:
        """Return the median of Chronos's forecast for each step."""
        return self.distributions([snapshot])[0].point

    def distributions(self, snapshots: Sequence[Snapshot]) -> list[Prediction]:
        """Return each snapshot's median and quantiles. A panel's series are read together where they can be."""
        alone = [snapshot for snapshot in snapshots if not _is_joint(snapshot)]
        found = dict(zip(alone, self._quantiles([[snapshot] for snapshot in alone]), strict=True))
        quantiles = [
            found[snapshot][0] if snapshot in found else self._of_panel(snapshot) for snapshot in snapshots
        ]
        return [Prediction(each[MEDIAN], each) for each in quantiles]

    def _of_panel(self, snapshot: Snapshot) -> Array:
        """Return this series' quantiles as (level, step), from one joint forecast of its whole panel."""
        assert snapshot.panel is not None
        by_age = sorted(snapshot.panel.snapshots, key=len, reverse=True)
        joint = snapshot.panel.once(
            ("chronos", self.options.model, self.options.history), lambda: self._quantiles([by_age])[0]
        )
        return joint[[each.series for each in by_age].index(snapshot.series)]

    def _quantiles(self, groups: list[list[Snapshot]]) -> list[Array]:
        """Return quantiles as (series, level, step) for each group of series that are read together.

        The covariates are those of the group's first series.
        """
        if not groups:
            return []
        import torch
        from scipy.interpolate import make_interp_spline
        from scipy.special import ndtri

        torch.set_num_threads(1)  # Sums must not depend on `--jobs`.
        pipeline = _pipeline(self.options.model, self.options.device)
        history = self.options.history or (4096 if groups[0][0].frequency.within_day else 2048)
        actuals = list(map(_side_by_side, groups))
        tasks = [_task(group[0], actual, history) for group, actual in zip(groups, actuals, strict=True)]
        levels, quantiles = getattr(pipeline, "quantiles", DECILES), []
        for actual, found in zip(
            actuals, _predicted(pipeline, tasks, groups[0][0].horizon, levels), strict=True
        ):
            spline = make_interp_spline(ndtri(levels), np.sort(found.astype(float)).T, 1)
            quantiles.append(np.moveaxis(Scaler.standard(actual).unscale(spline(SCORES)), 2, 0))
        return quantiles

    def details(self) -> Details:
        """Return the name of the weights, and notes on what Chronos may have seen and cannot read."""
        said = [
            notice(
                "chronos_may_have_seen",
                "Chronos was pretrained on public data, which may include this series if it is old and public.",
            )
        ]
        if not _reads_covariates(_pipeline(self.options.model, self.options.device)):
            said.append(
                notice(
                    "chronos_reads_target_alone",
                    "{name} reads each series alone, without the calendar or any other column.",
                    name=self.options.model,
                )
            )
        return merged(settings(model=self.options.model), notes(*said))


def _reads_covariates(pipeline: Any) -> bool:
    """Return whether the pipeline takes covariates.

    The first Chronos and Chronos-Bolt do not. Later families are taken to, as Chronos-2 does.
    """
    from chronos import ChronosBoltPipeline, ChronosPipeline

    return not isinstance(pipeline, ChronosBoltPipeline | ChronosPipeline)


def _predicted(pipeline: Any, tasks: list[dict[str, Any]], horizon: int, levels: list[float]) -> list[Array]:
    """Return the pipeline's quantiles as (series, step, level) for each task."""
    import torch

    if _reads_covariates(pipeline):
        batch = max(VALUES_AT_ONCE // tasks[-1]["target"].shape[1], 1)
        return [
            each.numpy() for each in pipeline.predict_quantiles(tasks, horizon, levels, batch_size=batch)[0]
        ]

    def alone(values: Array) -> Array:
        """Return one series' quantiles as (step, level), without covariates."""
        with torch.random.fork_rng():
            torch.manual_seed(0)  # Some sample their forecasts.
            quantiles, _means = pipeline.predict_quantiles(torch.tensor(values).float(), horizon, levels)
        return quantiles[0].numpy()

    return [np.array([alone(values) for values in task["target"]]) for task in tasks]


def _is_joint(snapshot: Snapshot) -> bool:
    """Return whether the series is forecast jointly with its panel, as it is unless it has inputs of its own."""
    return snapshot.panel is not None and not (snapshot.keywords or snapshot.own_known)


def _side_by_side(group: list[Snapshot]) -> Array:
    """Return the series as (row, series). They end together, and the first is the longest."""
    return np.column_stack(
        [np.append(np.full(len(group[0]) - len(each), np.nan), each.actual) for each in group]
    )


def _task(snapshot: Snapshot, actual: Array, history: int) -> dict[str, Any]:
    """Return Chronos's input: the standardised columns of `actual`, and the snapshot's past and future covariates.

    Gaps stay NaN, which Chronos masks. Standardising first keeps large counts within float32.
    """
    rows = len(snapshot)
    past = slice(max(rows - history, 0), rows)
    wanted = [
        name.partition("@")[0] in CALENDAR_INPUTS or not name.startswith(CALENDAR_PREFIX)
        for name in snapshot.known_names
    ]
    known = Scaler.standard(snapshot.known[:rows]).scale(snapshot.known)[:, wanted]
    earlier = {f"known {column}": values[past] for column, values in enumerate(known.T)}
    coming = {f"known {column}": values[rows:] for column, values in enumerate(known.T)}
    for column, keyword in enumerate(snapshot.keywords):
        values = snapshot.search[: rows + keyword.ahead, column]
        values = np.append(Scaler.standard(values).scale(values), np.full(snapshot.horizon, np.nan))
        earlier[f"search {column}"] = values[past]
        if keyword.ahead:
            coming[f"search {column}"] = values[rows : rows + snapshot.horizon]
    target = Scaler.standard(actual).scale(actual)[past].T
    return {"target": target, "past_covariates": earlier, "future_covariates": coming}
