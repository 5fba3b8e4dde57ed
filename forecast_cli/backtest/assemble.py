"""An entry of the lineup as one Forecaster: `Selected(Decomposed(Tuned(model)))`."""

from forecast_cli.config.lineup import Entry
from forecast_cli.core.forecaster import Forecaster
from forecast_cli.models.wrappers.decomposed import Decomposed
from forecast_cli.models.wrappers.selected import InStages, Selected
from forecast_cli.models.wrappers.tuned import Tuned


def assemble(entry: Entry, seed: int) -> Selected:
    model: Forecaster = Tuned(entry.model.candidates()) if entry.model.tune else entry.model
    if entry.decomposition is not None:
        model = Decomposed(entry.decomposition, model, seed)
    return Selected(InStages(entry.stages), model, entry.model.calendar)
