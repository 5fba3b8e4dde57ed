import pandas as pd

from forecast_cli.core.periods import Frequency
from forecast_cli.data.calendar.calendar import Calendar
from tests.samples import OFFSETS


def columns(sources, first, last, frequency="daily"):
    dates = pd.date_range(first, last, freq=(OFFSETS | {"15min": "15min", "yearly": "YS"})[frequency])
    calendar = Calendar.from_sources([str(source) for source in sources])
    return pd.DataFrame(calendar.columns(dates, Frequency.named(frequency)), dates)


def days_with(table, column, form="%m-%d"):
    return list(table.index[table[column] > 0].strftime(form))
