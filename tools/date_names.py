"""Writes the names of months and weekdays that the reader knows, from Babel's copy of the Unicode CLDR.

    python tools/date_names.py

Loading these locales takes a tenth of a second, which every command would otherwise spend.
"""

import json
from pathlib import Path

from babel import Locale

from forecast_cli.data.read import words
from forecast_cli.data.read.cells import folded

LOCALES = "en de de_AT fr es es_PE it pt nl da sv no id ms tr pl ro hu ru".split()  # noqa: SIM905
MONTHS_IN_FULL = ["fi", "cs"]
"""Their short names would pass for other months, or for common words."""
OTHER_WEEKDAYS = {"zh": {6: "天"}, "de": {5: "sonnabend"}, "es": {2: "x"}, "pl": {0: "pn", 5: "sb", 6: "nd"}}
OTHER_MONTHS = [("mrz", 3)]
"""Spellings that the CLDR lacks."""


def month_names(locale: str, width: str) -> list[tuple[str, int]]:
    """Return a locale's names of months, folded, each with its number."""
    forms = Locale.parse(locale).months
    return [
        (folded(name).rstrip("."), number) for form in forms.values() for number, name in form[width].items()
    ]


def months() -> dict[str, int]:
    """Return the number of each month's name, full or short, also as it is typed without accents."""
    names = [(name.removesuffix("月"), number) for name, number in month_names("zh", "wide")]
    names += OTHER_MONTHS + month_names("th", "wide") + month_names("th", "abbreviated")
    for locale in LOCALES:
        full = month_names(locale, "wide")
        # People cut a name to three or four letters, but juin and juillet begin alike.
        short = {(name[:length], number) for name, number in full for length in (3, 4)}
        names += full + month_names(locale, "abbreviated")
        names += [(name, number) for name, number in short if sum(name == other for other, _ in short) == 1]
    names += [pair for locale in MONTHS_IN_FULL for pair in month_names(locale, "wide")]
    typed = [
        (spelt, n)
        for name, n in names
        for spelt in (name, name.replace("ı", "i"), words.without_accents(name))
    ]
    return dict(sorted(dict(reversed(typed)).items()))


def weekdays(locale: str) -> list[list[str]]:
    """Return, for each day from Monday, the stems of a locale's names for it, the full one first."""
    widths = Locale.parse(locale).days["format"]
    week = []
    for day in range(7):
        names = [folded(widths[width][day]) for width in ("wide", "abbreviated")]
        names += [name.replace("ı", "i") for name in names] + [
            OTHER_WEEKDAYS.get(locale, {}).get(day, names[0])
        ]
        week.append(list(dict.fromkeys(words.weekday_stem(name) for name in names if not name[-1].isdigit())))
    return week


if __name__ == "__main__":
    locales = [name for name in (*LOCALES, *MONTHS_IN_FULL, "zh", "ja", "ko", "vi", "th") if "_" not in name]
    names = {"months": months(), "weekdays": list(map(weekdays, locales))}
    text = json.dumps(names, ensure_ascii=False).replace("]], ", "]],\n").replace('}, "', '},\n"')
    Path(words.__file__).with_name("date_names.json").write_text(text + "\n", encoding="utf-8")
