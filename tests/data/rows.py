import pandas as pd


def dated(*columns, start="2024-01-01", freq="D"):
    """Rows of an ISO date and a value from each column."""
    dates = pd.date_range(start, periods=len(columns[0]), freq=freq)
    texts = dates.strftime("%Y-%m-%d %H:%M" if freq == "h" else "%Y-%m-%d")
    return [list(row) for row in zip(texts, *columns, strict=True)]


def days(series):
    return list(series.index.strftime("%Y-%m-%d"))
