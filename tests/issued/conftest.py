import numpy as np
import pandas as pd
import pytest

from forecast_cli.data.load import load
from forecast_cli.data.spec import DatasetSpec

DAYS = pd.date_range("2024-01-01", periods=40)


@pytest.fixture
def loaded(tmp_path):
    """Reads tables, by file name, beside a target of 40 days."""

    def read(files, predicting=False, **keys):
        main = pd.DataFrame({"date": DAYS, "visitors": np.random.default_rng(0).integers(90, 120, len(DAYS))})
        for name, table in ({"main.csv": main} | files).items():
            text = table if isinstance(table, str) else table.to_csv(index=False)
            (tmp_path / name).write_text(text, encoding="utf-8")
        spec = DatasetSpec.model_validate({"path": "main.csv"} | keys, context={"folder": tmp_path})
        return load(spec, predicting=predicting)

    return read
