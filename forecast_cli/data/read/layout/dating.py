"""Which rows and columns, of those that could, give the numbers their dates."""

import numpy as np
import pandas as pd

from forecast_cli.core.errors import InputError, refusal
from forecast_cli.core.text import listed
from forecast_cli.data.arrays import day_of
from forecast_cli.data.read.cells import folded, repeats, sample_positions, shown
from forecast_cli.data.read.layout.form import Heading
from forecast_cli.data.read.layout.roles import HINT, WORDS, Candidate, is_chosen_as_date, likely_role
from forecast_cli.data.read.layout.view import TOP, View
from forecast_cli.data.read.words import is_date_heading, is_summary
from forecast_cli.data.spacing import DAY

_REFINEMENTS = {
    "week": (365, 7),
    "month": (365, 28),
    "quarter": (365, 89),
    "day": (28, 1),
    "weekday": (7, 1),
    "hour": (1, 0),
    "minute": (0, 0),
}
"""For a line to refine the dates: how many days apart they must be so far, and how many they are then."""


def candidate_date_lines(view: View) -> list[Candidate]:
    """Return each row and column that may hold a part of the date."""
    found = _candidates(view, bare=False)
    # Bare numbers are taken for whole dates only where nothing else is one.
    if not any(own.role == "date" and own.confidence for own in found):
        found = _candidates(view, bare=True)
    return found


def _candidates(view: View, bare: bool) -> list[Candidate]:
    """Return the candidate columns and rows, less the columns that are only counts under a row such as Jan to Dec."""
    down = _without_codes(_candidate_columns(view, bare))
    across = _candidate_rows(view, bare, down)
    left = max(down).heading.at if down else 0
    if (header := max(across, default=None)) and header.confidence and header.entries > 2:
        line = header.heading.line
        down = [
            own
            for own in down
            if not (line.valid[own.heading.at] or (line.coarser[own.heading.at] and own.entries == 1))
        ]
        across = [own for own in across if own.confidence or own.heading.at <= header.heading.at]
        left = int(line.valid.argmax())
    return [own for own in down if own.confidence or own.heading.at < left or own.role == "date"] + across


def _candidate_columns(view: View, bare: bool) -> list[Candidate]:
    """Return the columns that may hold a part of the date."""
    titles = _title_rows(view.cells)
    roles = (likely_role(Heading(view, column=at), bare, (), titles) for at in range(view.cells.shape[1]))
    return [
        own
        for own in filter(None, roles)
        if own.confidence or own.role == "date" or _heads_numbers(own.heading.turned(), [])
    ]


def _without_codes(columns: list[Candidate]) -> list[Candidate]:
    """Return the columns less those of codes that are only spelt like dates, as the ids 02-00-01 and 02-03-01 are.

    Those stand beside the dates that the config names, or make no dates in any order beside a column headed Date.
    """
    dated = [own for own in columns if own.role == "date"]
    named = [own for own in dated if is_chosen_as_date(own.heading)]
    for own in dated if dated[1:] else ():
        try:
            is_code = own not in named if named else not own.heading.valid.any()
        except InputError:
            headed = [other for other in dated if any(map(is_date_heading, other.heading.cells[:TOP]))]
            is_code = bool(headed) and own not in headed
        if is_code:
            columns.remove(own)
    return columns


def _candidate_rows(view: View, bare: bool, down: list[Candidate]) -> list[Candidate]:
    """Return the rows, above the first numbers, that may hold a part of the date. `down` are the columns that may."""
    columns = np.arange(view.cells.shape[1])
    top, corner = min(len(view.cells), TOP), []
    if (key := max(down, default=None)) and key.is_dense and key.confidence > HINT:
        corner, dated = [key.heading.at], np.flatnonzero(key.heading.valid[:top]).tolist()
        others = np.delete(columns, corner)[sample_positions(len(columns) - 1, 20)]
        top = next((row for row in dated if view.has_numbers([row], others)), top)
    taken = {own.role for own in down if own.is_headed}
    if key and key.role == "date" and key.entries > 1:
        taken |= {"year", "month", "day"}
    across: list[Candidate] = []
    for row in range(top):
        if found := likely_role(Heading(view, row), bare, taken, corner):
            across += [found] * _heads_numbers(found.heading, down)
        elif any(own.confidence for own in across) and view.has_numbers([row], columns):
            break
    return across


def _heads_numbers(heading: Heading, down: list[Candidate]) -> bool:
    """Return whether numbers stand under a row's dates. Over other headings, dates are the titles of blocks."""
    dated = [own.heading.at for own in down if own.confidence == WORDS and own.entries > 2 and own.is_dense]
    columns = np.setdiff1d(np.flatnonzero(heading.valid), dated)
    view, below = heading.view, heading.at + 1
    rows = below + sample_positions(len(view.cells) - below, 40)
    return bool(view.has_numbers(rows, columns[sample_positions(len(columns), 40)]).any())


def _title_rows(cells: np.ndarray) -> np.ndarray:
    """Return the rows of one cell that stand above fuller rows, as the titles of blocks do, if there are several."""
    rows = sample_positions(len(cells) - 1)
    own, below = (cells[[rows, rows + 1], :TOP] != "").sum(axis=2)
    titles = rows[(own == 1) & (below > 1)]
    return titles if len(titles) > 1 else rows[:0]


def date_headings(candidates: list[Candidate]) -> list[Heading]:
    """Return the lines that date the numbers. A title may still have to give the coarsest part."""
    best = _best_for_each_role(candidates)
    date, year, days_apart = best.get("date"), best.get("year"), np.inf
    chosen = [year.heading] if year else []
    if date and (date.entries > 1 or (not year and date.is_dense and repeats_dates([date.heading]))):
        chosen, dates = [date.heading], np.unique(date.heading.dates)
        has_times = (dates != day_of(dates)).any()
        days_apart = 0 if has_times else np.min(np.diff(dates) / DAY, initial=366)
    is_whole = days_apart < np.inf
    # A month has its weeks 1 to 5 too.
    if (week := best.get("week")) and ("day" in best or ("month" in best and week.entries < 7)):
        del best["week"]
    for role, (needed, left) in _REFINEMENTS.items():
        if not (own := best.get(role)) or (chosen and _stays_a_label(own, chosen)):
            continue
        is_sure = own.confidence == WORDS
        fits = {
            "weekday": days_apart == 7,
            "hour": (is_whole and is_sure) or days_apart == 1 or not chosen,
            "minute": chosen and chosen[-1].role == "hour",
        }
        has_room = fits.get(role, True) and days_apart >= (
            min(needed, own.entries) if role == "day" else needed
        )
        beside = [heading for heading in chosen if heading.runs_down == own.heading.runs_down]
        if has_room and (not beside or (is_sure and not is_whole) or repeats_dates(beside)):
            chosen, days_apart = [*chosen, own.heading], left
            # A row of days runs from its first date, whichever column that is in.
            if is_whole and role == "day":
                dated = [other.heading for other in candidates if other.role == "date" and other.entries > 1]
                chosen[0] = min(dated, key=lambda heading: heading.dates.min(), default=chosen[0])
        elif role == "quarter" and own.is_headed and not is_whole:
            chosen.append(own.heading)  # It adds nothing to the months, and is no series.
    is_too_little = year and chosen == [year.heading] and (year.entries < 3 or not year.confidence)
    return [] if is_too_little else chosen


def _best_for_each_role(candidates: list[Candidate]) -> dict[str, Candidate]:
    """Return, by role, the line that `date` names, or else the first of the surest that is not much the shorter."""

    def merit(own: Candidate) -> tuple[bool, int, bool, bool]:
        """Return what speaks for a line, the weightiest first."""
        most = max(other.entries for other in candidates if other.role == own.role)
        return (
            is_chosen_as_date(own.heading),
            own.confidence,
            own.is_dense,
            own.is_headed or own.entries >= 0.6 * most,
        )

    return {own.role: own for own in sorted(candidates, key=merit, reverse=True)[::-1]}


def repeats_dates(headings: list[Heading], within: range | None = None) -> bool:
    """Return whether these lines give several rows the same date, by writing it again or only once."""
    span = slice(within.start, within.stop) if within else slice(None)
    valid, texts = headings[-1].valid[span], [h.cells[span] for h in headings]
    is_sparse = 3 * np.sum(texts[-1][valid.argmax() :] == "") > len(valid)
    return is_sparse or repeats(*(own[valid] for own in texts))


def _stays_a_label(line: Candidate, chosen: list[Heading]) -> bool:
    """Return whether a line beside the `chosen` dates is no part of them, since the config uses it or its cells."""
    heading, view = line.heading, line.heading.view
    options, cells, valid = view.options, heading.cells, heading.valid
    # Where some rows have no time, or only its cells tell it, a sum is by the day.
    is_time = heading.role == "hour" and heading.runs_down == chosen[-1].runs_down
    if is_time and (
        (options.aggregate and not line.is_headed)
        or not all(map(is_summary, cells[chosen[-1].valid & ~valid]))
    ):
        return chosen[0].role == "date"
    is_asked = heading.runs_down and folded(heading.caption()) in view.asked_labels
    is_series = heading.role in ("weekday", "hour") and heading.runs_across
    names = {*map(folded, options.column_names())} - {*map(folded, options.where)}
    own = pd.unique(cells[valid.argmax() :] if is_series else cells[valid])
    are_all_series = is_series and "all" in view.asked_labels and not repeats_dates(chosen)
    return is_asked or are_all_series or not names.isdisjoint(map(folded, own))


def refuse_rival_dates(key: Heading, candidates: list[Candidate]) -> None:
    """Raise an error that asks for `date` if another column has other dates, as sure and as many as `key`'s."""
    chosen = next(own for own in candidates if own.heading == key)
    for own in candidates:
        if own.role == "date" and own.heading.runs_down and own.confidence >= chosen.confidence:
            dates = own.heading.dates
            # A column of weeks beside the days only repeats them. Dates that never repeat are another table's.
            is_full = own.entries > max(0.6 * chosen.entries, 1) or 2 < len(np.unique(dates)) == len(dates)
            if is_full and not np.array_equal(dates, key.dates):
                raise refusal(
                    "several_date_columns",
                    "{where} has dates in several columns: {names}. Set `date` to one of them.",
                    where=key.view.grid.where,
                    names=listed(shown(heading.caption()) for heading in (key, own.heading)),
                )
