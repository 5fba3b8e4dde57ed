"""An entry of the lineup as one Forecaster: `Selected(Decomposed(Tuned(model)))`, and so for the models inside."""

from dataclasses import dataclass

from forecast_cli.config.lineup import Entry
from forecast_cli.core.forecaster import Forecaster
from forecast_cli.core.snapshot import Snapshot
from forecast_cli.models.auto import Auto
from forecast_cli.models.base import Model
from forecast_cli.models.wrappers.combined import Combine
from forecast_cli.models.wrappers.decomposed import Decomposed
from forecast_cli.models.wrappers.selected import Selected
from forecast_cli.models.wrappers.tuned import Tuned


def assemble(entry: Entry, seed: int) -> Selected:
    """Return the entry as one forecaster, with its keyword selection, decomposition and tuning."""
    return Assembler(seed, entry.fold).entry(entry)


@dataclass(frozen=True)
class Assembler:
    seed: int
    fold: int | None
    selected_on: Snapshot | None = None
    """A leak, which only `look_ahead` gives: the whole series, to choose the keywords..."""
    decomposed_on: Snapshot | None = None
    """...or to be decomposed once."""

    def entry(self, entry: Entry) -> Selected:
        """Return the entry's model with its decomposition and tuning, inside its keyword selection."""
        return Selected(entry.stages, self._split(entry.model), entry.model.calendar, self.selected_on)

    def _split(self, model: Model) -> Forecaster:
        """Return the model with any tuning and decomposition. Each component is tuned apart, unless that is too."""
        if model.tunes_decomposition:
            return Tuned(model, self._split)
        whole = Tuned(model, self._plain) if model.tune else self._plain(model)
        if not (method := model.decomposition):
            return whole
        if self.decomposed_on:
            method = method.suited_to(self.decomposed_on).model_copy(update={"sampling": "ordinary"})
        own = {key: self._inner(each) for key, each in method.models.items()}
        return Decomposed(method, whole, self.seed, own, self.decomposed_on)

    def _plain(self, model: Model) -> Forecaster:
        """Return the model as it is, but `combine` with each member assembled, and `auto` with the data's fold."""
        if isinstance(model, Auto):
            return model.model_copy(update={"fold": model.fold or self.fold})
        return model.combined(self._inner) if isinstance(model, Combine) else model

    def _inner(self, model: Model) -> Forecaster:
        """Return the forecaster of a member or of a component's model.

        It chooses among the keywords that the model around it has kept.
        """
        whole = self._split(model)
        if model.keywords == [] and model.calendar:
            return whole
        return Selected(model.keywords, whole, model.calendar)
