"""The LSTM itself. Importing this imports torch."""

import numpy as np
import torch
from torch.optim.adam import adam

from forecast_cli.core.errors import InputError
from forecast_cli.core.snapshot import Array
from forecast_cli.core.text import _
from forecast_cli.models.neural.training import Epochs

ADAM = {"beta1": 0.9, "beta2": 0.999, "eps": 1e-8, "weight_decay": 0.0, "amsgrad": False, "maximize": False}
PERIODS_PER_EPOCH = 40_000
"""Samples times lags. On a longer series, each epoch draws its own share of the samples."""


def checked_device(name: str) -> torch.device:
    device = torch.device(name)
    if device.type == "cuda" and (device.index or 0) >= torch.cuda.device_count():
        raise InputError(
            _(
                "`device: {name}` needs a CUDA GPU and a CUDA build of torch, and torch {version} "
                "finds {count} here. Set `device: cpu`.",
                name=name,
                version=torch.__version__,
                count=torch.cuda.device_count(),
            )
        )
    return device


class LstmNetwork(torch.nn.Module):
    """LSTM, ReLU, dense. Each step's known columns are added through weights that the steps share."""

    def __init__(
        self, cell: str, features: int, hidden: int, steps: int, known: int, rng: np.random.Generator
    ) -> None:
        super().__init__()
        self.lstm = {"lstm": torch.nn.LSTM, "gru": torch.nn.GRU}[cell](features, hidden, batch_first=True)
        self.dense = torch.nn.Linear(hidden, steps)
        self.effects = torch.nn.Parameter(torch.empty(known))
        # torch's own range, but not its generator, which fits in other threads share.
        self.load(rng.uniform(-1, 1, len(self.weights())) / hidden**0.5)

    def forward(self, windows: torch.Tensor, ahead: torch.Tensor) -> torch.Tensor:
        outputs = self.dense(torch.relu(self.lstm(windows)[0][:, -1]))
        return outputs + ahead @ self.effects if len(self.effects) else outputs

    def weights(self) -> Array:
        return torch.nn.utils.parameters_to_vector(self.parameters()).detach().cpu().numpy()

    def load(self, weights: Array) -> None:
        parameters = list(self.parameters())
        parts = self._tensor(weights).split([parameter.numel() for parameter in parameters])
        with torch.no_grad():
            for parameter, part in zip(parameters, parts, strict=True):
                parameter.copy_(part.view_as(parameter))

    def outputs(self, windows: Array, ahead: Array) -> Array:
        torch.set_num_threads(1)
        with torch.no_grad():
            return self(self._tensor(windows), self._tensor(ahead)).cpu().numpy().astype(float)

    def adam(
        self, windows: Array, ahead: Array, targets: Array, rate: float, batch: int, rng: np.random.Generator
    ) -> Epochs:
        torch.set_num_threads(1)
        tensors = [self._tensor(values) for values in (windows, ahead, targets)]
        # The function behind `torch.optim.Adam`, which takes over a second to import torch's compiler.
        parameters = [parameter for parameter in self.parameters() if parameter.numel()]
        means, squares = ([torch.zeros_like(each) for each in parameters] for moment in range(2))
        steps = [self._tensor(np.zeros(())) for each in parameters]
        per_epoch = max(PERIODS_PER_EPOCH // windows.shape[1], batch)
        while True:
            order = torch.as_tensor(rng.permutation(len(targets))[:per_epoch], device=self.effects.device)
            total = 0.0
            for *inputs, wanted in zip(*(tensor[order].split(batch) for tensor in tensors), strict=True):
                loss = torch.nn.functional.mse_loss(self(*inputs), wanted)
                gradients = list(torch.autograd.grad(loss, parameters))
                with torch.no_grad():
                    adam(parameters, gradients, means, squares, [], steps, fused=True, lr=rate, **ADAM)
                total += loss.item() * len(wanted)
            yield self.weights(), {"train": total / len(order)}

    def _tensor(self, values: Array) -> torch.Tensor:
        return torch.tensor(values, dtype=torch.float32, device=self.effects.device)
