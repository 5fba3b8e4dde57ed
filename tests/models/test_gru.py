import pytest
import torch

from forecast_cli.models.neural.gru import last_state


@pytest.mark.parametrize("shape", [(5, 7, 3), (1, 7, 1), (5, 1, 3), (1, 1, 1)])
def test_the_state_and_its_gradients_are_those_of_torchs_own_gru(shape):
    torch.manual_seed(0)
    cell = torch.nn.GRU(shape[2], 4, batch_first=True).double()
    windows, blame = torch.randn(shape).double(), torch.randn(shape[0], 4).double()
    ours, theirs = (
        (state, *torch.autograd.grad(state, list(cell.parameters()), blame))
        for state in (last_state(cell, windows), cell(windows)[0][:, -1])
    )
    torch.testing.assert_close(ours, theirs, rtol=1e-12, atol=1e-12)
