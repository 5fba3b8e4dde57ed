"""What both `init` and `check` say of the data."""

from forecast_cli.core import console
from forecast_cli.core.text import _, listed, worded
from forecast_cli.data.dataset import Data, Dataset
from forecast_cli.data.gaps import span_text


def span_sentence(dataset: Dataset) -> str:
    """Return the sentence that gives a series' first and last dates, its frequency and its length."""
    frequency = dataset.frequency
    return _(
        "Span: {span}, {frequency}, {length}.",
        span=span_text(dataset.target.index, frequency),
        frequency=frequency.adjective,
        length=frequency.counted(len(dataset)),
    )


def keywords_sentence(dataset: Dataset) -> str:
    """Return the sentence that counts a series' keywords, and names the first few."""
    if names := list(dataset.search):
        return _("Keywords: {count} ({names}).", count=len(names), names=listed(names))
    return _("Keywords: none.")


def say_findings(data: Data) -> None:
    """Print the notes and the warnings on the data."""
    for note in data.notes:
        console.say(worded(note))
    for warning in data.warnings:
        console.warn(warning)
