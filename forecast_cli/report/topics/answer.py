"""The sentences that a report opens with."""

from forecast_cli.core.text import _, listed, ngettext
from forecast_cli.report.labels import paragraph
from forecast_cli.report.run import Run
from forecast_cli.report.topics import backtest, impact, prediction, review


def answer(run: Run) -> list[str]:
    """Return the sentences that a report opens with. The first is the headline."""
    topic = {"run": backtest, "predict": prediction, "review": review, "impact": impact}[run.manifest.kind]
    return [paragraph(line) for line in [*topic.sentences(run), _failures(run)] if line]


def _failures(run: Run) -> str:
    """Return the sentence on which models failed or, of many series, how many did. It is empty if none did."""
    if not (failures := run.manifest.failures):
        return ""
    if run.many:
        return ngettext(
            "{count:,} series failed, in whole or for some model.",
            "{count:,} series failed, in whole or for some model.",
            len({failure.series for failure in failures}),
        )
    return _("Failed: {models}.", models=listed((str(failure.model) for failure in failures), None))
