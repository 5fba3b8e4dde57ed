"""What became of the files' rows on their way into a Dataset."""

from dataclasses import dataclass, field

from forecast_cli.core.notices import coded, notice
from forecast_cli.core.text import listed, ngettext
from forecast_cli.data.dataset import Dataset
from forecast_cli.data.date_ranges import within
from forecast_cli.data.read.raw import Raw
from forecast_cli.data.spec import DatasetSpec


@dataclass
class Changes:
    ended_keywords: dict[str, None] = field(default_factory=dict)
    outside: list[str] = field(default_factory=list)
    """The series that have no rows in the span."""
    sums: list[str] = field(default_factory=list)
    """The series that were left out of a total, being sums of the others."""


def remarks_on(
    changes: Changes, raw: Raw, datasets: list[Dataset], spec: DatasetSpec, predicting: bool
) -> tuple[list[str], list[str]]:
    """Notes and warnings. Rows that a backtest leaves out are a choice; for a prediction they are a loss."""
    notes = [*_resampled(raw, datasets[0]), *_plans(raw, datasets[0])]
    if codes := sorted({code for table in raw.tables for code in table.parts.codes}):
        notes.append(
            notice(
                "codes_for_missing",
                "Read as missing values: {codes}. If they are real, set `missing: none`.",
                codes=listed(f"{code:.10g}" for code in codes),
            )
        )
    if spec.cumulative == "always":
        notes.append(
            notice(
                "meter",
                "The file has a meter's readings. Each value is the step from the one before, so one "
                "that follows a gap or a reset may be missing.",
            )
        )
    if spec.cumulative == "year":
        notes.append(
            notice(
                "year_to_date",
                "The file has totals for the year to date. Each value is the step from the one before, so one "
                "that follows a gap is missing.",
            )
        )
    if changes.outside:
        notes.append(
            notice(
                "outside_span",
                "Left out, since they have no rows in the span that is used: {names}.",
                names=listed(changes.outside),
            )
        )
    if changes.sums:
        notes.append(
            notice(
                "sums_left_out",
                "Left out of the total's parts, as sums of other series: {names}.",
                names=listed(changes.sums),
            )
        )
    losses = [*_hidden(raw, spec), *_ended(list(changes.ended_keywords), datasets, predicting)]
    return (notes, losses) if predicting else (notes + losses, [])


def _hidden(raw: Raw, spec: DatasetSpec) -> list[str]:
    if spec.end is None:
        return []
    newest = max((table for table in raw.tables if table.role == "target"), key=lambda t: t.frame.index[-1])
    dates = newest.frame.index
    if within(dates[-1:], newest.frequency, None, spec.end)[0]:
        return []
    return [
        notice(
            "hidden_by_end",
            "`end: {end}` hides the rows after it, which go on to {last}. Remove it to forecast from there.",
            end=spec.end,
            last=newest.frequency.written(dates[-1]),
        )
    ]


def _ended(names: list[str], datasets: list[Dataset], predicting: bool) -> list[str]:
    if not names:
        return []
    date = datasets[0].frequency.written(max(dataset.target.index[-1] for dataset in datasets))
    if predicting:
        return [
            notice(
                "keywords_ended",
                "The forecast starts after {date}, without these keywords, which stop too early: {names}. "
                "Export them again to use them.",
                date=date,
                names=listed(names, 5),
            )
        ]
    return [
        notice(
            "keywords_ended",
            "The backtest ends on {date}, since these keywords stop there: {names}. `forecast predict` goes on "
            "from the target's last row, without them.",
            date=date,
            names=listed(names, 5),
        )
    ]


def _plans(raw: Raw, dataset: Dataset) -> list[str]:
    """Only the user can tell a plan from searches that are merely published sooner."""
    if dataset.series is not None or len(dataset.search) == len(dataset):
        return []
    (target,) = (table for table in raw.tables if table.role == "target")
    beside = [t.frame for t in raw.tables if t.role == "search" and t.where == target.where]
    later = [frame[frame.index > target.frame.index[-1]].dropna(axis=1, how="all") for frame in beside]
    if not (names := [name for frame in later for name in frame if name not in dataset.ahead]):
        return []
    return [
        notice(
            "values_past_target",
            "Past the target's end, there are values for {names}. Name a column under `known` if it is planned "
            "in advance, as a promotion is: of a keyword, models see only the past.",
            names=listed(names, 4),
        )
    ]


def _resampled(raw: Raw, dataset: Dataset) -> list[str]:
    frequency, notes = dataset.frequency, []
    if any(table.role == "target" and table.frequency != frequency for table in raw.tables):
        notes.append(
            notice(
                "summed",
                "The target is summed by {period}; an incomplete {period} is left out.",
                period=frequency.noun,
            )
        )
    if coarse := [table for table in raw.tables if table.role == "search" and frequency < table.frequency]:
        notes.append(
            coded(
                "keywords_held",
                ngettext(
                    "For {count:,} {frequency} keyword, each {period} takes the newest value that was "
                    "published by then.",
                    "For {count:,} {frequency} keywords, each {period} takes the newest value that was "
                    "published by then.",
                    len({name for table in coarse for name in table.frame}),
                    frequency=coarse[0].frequency.adjective,
                    period=frequency.noun,
                ),
            )
        )
    return notes
