"""Running and training any torch module that reads a window. Importing this imports torch."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
import torch
from torch.optim.adam import adam

from forecast_cli.core.errors import ForecastError, InputError
from forecast_cli.core.snapshot import Array
from forecast_cli.core.text import _
from forecast_cli.models.neural import gru
from forecast_cli.models.neural.training import Epochs

ADAM = {"beta1": 0.9, "beta2": 0.999, "eps": 1e-8, "weight_decay": 0.0, "amsgrad": False, "maximize": False}
PERIODS_PER_EPOCH = 40_000
"""Samples times lags. On a longer series, each epoch draws its own share of the samples."""
_GENERATOR = threading.Lock()


def checked_device(name: str) -> torch.device:
    """Return the torch device of this name, or raise an error if it is a GPU that torch cannot find."""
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


@contextmanager
def seeded(rng: np.random.Generator) -> Iterator[None]:
    """Seed torch's generator from `rng` for the length of the block, and restore it afterwards.

    Layers and dropout draw from torch's one generator, so fits in other threads wait their turn.
    """
    with _GENERATOR, torch.random.fork_rng(range(torch.cuda.device_count())):
        torch.manual_seed(int(rng.integers(2**63)))
        yield


class Recurrent(torch.nn.Module):
    """An LSTM or a GRU, then a ReLU and a dense output for each step."""

    def __init__(self, cell: str, features: int, hidden: int, steps: int) -> None:
        super().__init__()
        self.cell = {"lstm": torch.nn.LSTM, "gru": torch.nn.GRU}[cell](features, hidden, batch_first=True)
        self.dense = torch.nn.Linear(hidden, steps)

    def forward(self, windows: torch.Tensor) -> torch.Tensor:
        """Return the outputs as (sample, step), from the recurrent layer's last hidden state."""
        if isinstance(self.cell, torch.nn.GRU) and windows.is_cpu:
            return self.dense(torch.relu(gru.last_state(self.cell, windows)))
        return self.dense(torch.relu(self.cell(windows)[0][:, -1]))


class TorchNetwork(torch.nn.Module):
    """A module's outputs, plus each step's known columns through weights that the steps share."""

    def __init__(self, body: torch.nn.Module, known: int) -> None:
        super().__init__()
        if not isinstance(body, torch.nn.Module):
            raise ForecastError(
                _("`build` must return a torch.nn.Module, not a {kind}", kind=type(body).__name__)
            )
        self.body, self.effects = body, torch.nn.Parameter(torch.zeros(known))

    def forward(self, windows: torch.Tensor, ahead: torch.Tensor) -> torch.Tensor:
        """Return the module's outputs as (sample, step), plus the linear effect of each step's known columns."""
        outputs, wanted = self.body(windows), tuple(ahead.shape[:2])
        given = tuple(outputs.shape) if torch.is_tensor(outputs) else type(outputs).__name__
        if given != wanted:
            raise ForecastError(
                _(
                    "from windows of shape {windows}, the network must give a tensor of shape {wanted}, not {given}",
                    windows=tuple(windows.shape),
                    wanted=wanted,
                    given=given,
                )
            )
        return outputs + ahead @ self.effects if len(self.effects) else outputs

    def draw(self, bound: float, rng: np.random.Generator) -> "TorchNetwork":
        """Return the network, with every weight set to a uniform draw between -1 and 1, divided by `bound`."""
        with torch.no_grad():
            for parameter in self.parameters():
                parameter.copy_(self._tensor(rng.uniform(-1, 1, tuple(parameter.shape)) / bound))
        return self

    def outputs(self, windows: Array, ahead: Array) -> Array:
        """Return the network's outputs as a NumPy array, in evaluation mode and on one thread."""
        torch.set_num_threads(1)
        with torch.no_grad():
            return self.eval()(self._tensor(windows), self._tensor(ahead)).cpu().numpy().astype(float)

    def adam(
        self, windows: Array, ahead: Array, targets: Array, rate: float, batch: int, rng: np.random.Generator
    ) -> Epochs:
        """Yield a copy of the weights, and the training error, after each epoch of Adam on shuffled batches."""
        self.outputs(windows[:2], ahead[:2])  # Lazy layers get their weights.
        tensors = [self._tensor(values) for values in (windows, ahead, targets)]
        # The function behind `torch.optim.Adam`, which takes over a second to import torch's compiler.
        parameters = [each for each in self.parameters() if each.numel() and each.requires_grad]
        means, squares = ([torch.zeros_like(each) for each in parameters] for moment in range(2))
        steps = [self._tensor(np.zeros(())) for each in parameters]
        per_epoch = min(max(PERIODS_PER_EPOCH // windows.shape[1], batch), len(targets))
        if per_epoch % batch == 1 and any(hasattr(layer, "running_var") for layer in self.modules()):
            per_epoch -= 1  # A last batch of one sample cannot be normalised.
        while True:
            self.train()
            order = torch.as_tensor(rng.permutation(len(targets))[:per_epoch], device=self.effects.device)
            total = 0.0
            for *inputs, wanted in zip(*(tensor[order].split(batch) for tensor in tensors), strict=True):
                loss = torch.nn.functional.mse_loss(self(*inputs), wanted)
                found = torch.autograd.grad(loss, parameters, materialize_grads=True)
                gradients = [each.contiguous() for each in found]  # The fused step reads memory in order.
                with torch.no_grad():
                    adam(parameters, gradients, means, squares, [], steps, fused=True, lr=rate, **ADAM)
                total += loss.item() * len(wanted)
            state = {name: values.clone() for name, values in self.state_dict().items()}
            yield state, {"train": total / len(order)}

    def _tensor(self, values: Array) -> torch.Tensor:
        """Return the values as a 32-bit tensor on the network's device."""
        return torch.tensor(values, dtype=torch.float32, device=self.effects.device)
