"""The sentences that a report opens with."""

from forecast_cli.core.text import _, ngettext
from forecast_cli.report.answers import backtest, prediction, review
from forecast_cli.report.questions import impact
from forecast_cli.report.run import Run

_SENTENCES = {
    "run": backtest.sentences,
    "predict": prediction.sentences,
    "review": review.sentences,
    "impact": impact.sentences,
}


def answer(run: Run) -> list[str]:
    """The first sentence is the headline."""
    said = filter(None, [*_SENTENCES[run.manifest.kind](run), _failures(run)])
    return [line.replace("。 ", "。") for line in said]  # Chinese puts no space between sentences.


def _failures(run: Run) -> str:
    failures = run.manifest.failures
    if not failures:
        return ""
    if run.many:
        return ngettext(
            "{count:,} series failed, in whole or for some model.",
            "{count:,} series failed, in whole or for some model.",
            len({failure.series for failure in failures}),
        )
    return _("Failed: {models}.", models=_(", ").join(str(failure.model) for failure in failures))
