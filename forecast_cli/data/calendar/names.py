"""Names that stay the same from year to year: of each holiday, and of the break that it is in."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain, permutations
from statistics import fmean, median_high

from forecast_cli.core.stretches import stretches
from forecast_cli.data.calendar.official import Schedule, schedule

USUAL_YEARS = range(2015, 2027)
"""The years that show a place's habits. They are fixed, so that no name depends on the dates in a run."""


@dataclass(frozen=True)
class Habits:
    """How a place keeps its holidays in most years."""

    usual: tuple[str, ...]
    """The holidays of most years, the longest name first."""
    identity: dict[str, str]
    """For each holiday, the one that names it and those that come with it: Christmas Day for Boxing Day."""
    weight: Counter[str]
    """Days off in the usual years, by identity."""
    breaks: list[list[str]]
    """The holidays in each break of the usual years."""

    def importance(self, name: str) -> int:
        """Return how many days off a holiday and those that come with it gave in the usual years."""
        return self.weight[self.identity.get(name, name)]

    def break_name(self, names: Iterable[str]) -> str:
        """Return the name of a break that holds these holidays: that of the place's greater one."""
        days = Counter(self.identity.get(name, name) for name in names)
        return max(days, key=lambda name: (self.weight[name], days[name]))

    def recurring(self) -> list[str]:
        """Return the names of the breaks that came more than once in the usual years."""
        return [name for name, times in Counter(map(self.break_name, self.breaks)).items() if times > 1]


@lru_cache(maxsize=64)
def habits(place: str | None) -> Habits:
    """Return which holidays a place usually keeps, which come together, and how much each weighs."""
    known = schedule(place, USUAL_YEARS)
    years, year_of = defaultdict(set), known.days.year.tolist()
    for row in known.names.keys() - known.in_lieu:
        for name in known.names[row]:
            years[name].add(year_of[row])
    usual = _longest_first(name for name in years if len(years[name]) > len(USUAL_YEARS) / 2)
    names = day_names(known, usual)
    breaks = [
        found
        for first, stop in stretches(known.off)
        if (found := [name for row in range(first, stop) for name in names.get(row, ())])
    ]
    identity = {
        name: _name_of_family(family, breaks, usual) for family in _families(breaks) for name in family
    }
    weight = Counter(identity[name] for found in breaks for name in found)
    return Habits(tuple(usual), identity, weight, breaks)


def _longest_first(names: Iterable[str]) -> list[str]:
    """Return the distinct names in the order in which to look for them within other names."""
    return sorted(set(names), key=lambda name: (-len(name), name))


def day_names(known: Schedule, usual: Sequence[str]) -> dict[int, list[str]]:
    """Return each holiday's usual names, by the row of its day. A day in lieu takes the name of its holiday."""
    rows_of = defaultdict(list)
    for row, worded in known.names.items():
        for name in worded:
            rows_of[name].append(row)

    def is_variant(worded: str, name: str, row: int) -> bool:
        """Return whether `worded` is that holiday, as "The day after Labor Day" is, and has no date of its own."""
        return name in worded and not 7 < min((abs(other - row) for other in rows_of[name]), default=0) < 300

    names = {
        row: [next((name for name in usual if is_variant(each, name, row)), each) for each in worded]
        for row, worded in known.names.items()
        if row not in known.in_lieu
    }
    sources = list(names)
    proper = _longest_first(chain(usual, *names.values()))
    for row in known.in_lieu:
        # "Alternative holiday for Chuseok" says which it is. "Substitute Holiday" does not.
        said = [next((name for name in proper if name in each), "") for each in known.names[row]]
        nearest = min(sources, key=lambda source: abs(source - row), default=row)
        # Where a short holiday falls within a long one, the days in lieu that follow are the long one's.
        before = Counter(
            name
            for at in range(row - 7, row)
            if at in sources and known.off[at:row].all()
            for name in names[at]
        )
        own = [name for name, days in before.items() if days > 2]
        names[row] = list(filter(None, said)) or own or names.get(nearest, known.names[row])
    return {row: list(dict.fromkeys(each)) for row, each in names.items()}


def _families(breaks: list[list[str]]) -> set[frozenset[str]]:
    """Return the sets of holidays that share a break in most years. One that came once or twice proves no habit."""
    times = Counter(name for found in breaks for name in set(found))
    together = Counter(pair for found in breaks for pair in permutations(set(found), 2))
    family = {name: frozenset([name]) for name in times}
    for (one, other), count in together.items():
        if count > max(2, times[one] * 2 / 3, times[other] / 3):
            joined = family[one] | family[other]
            family |= dict.fromkeys(joined, joined)
    return set(family.values())


def _name_of_family(family: frozenset[str], breaks: list[list[str]], usual: list[str]) -> str:
    """Return the holiday that names its family: the usual one that others echo, else the longest, else the first."""

    def claim(name: str) -> tuple[bool, int, int, float]:
        """Return what speaks for a holiday as the name, the weightiest first."""
        held = [[each for each in found if each in family] for found in breaks if name in found]
        return (
            name in usual,
            sum(name in other for other in family),
            median_high(found.count(name) for found in held),
            -fmean(found.index(name) for found in held),
        )

    return max(sorted(family), key=claim)
