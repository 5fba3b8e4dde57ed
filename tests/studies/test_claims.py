import pandas as pd
import pytest

from forecast_cli.runs.results import Manifest, ModelRecord, Results
from forecast_cli.studies import hangzhou, hefei
from forecast_cli.studies.claims import BEATS_NAIVE, claims_table, summary
from forecast_cli.studies.study import LEAK_FREE, PAPER, Trial

LEAKY = " (look-ahead)"
AS_CLAIMED = {f"lstm{LEAKY}": 1, "lstm": 2, "bp": 3, "arima": 4, "arima-long": 5, "seasonal_naive": 6}


def trial_of(mapes, study=hangzhou.STUDY, rmses=None, simulated=False, quick=False):
    models = [
        ModelRecord(name=name, type="x", role="rival")
        if LEAKY not in name
        else ModelRecord(name=name, type="x", role="main", look_ahead=["tune_on_test"], twin=name.split()[0])
        for name in mapes
    ]
    manifest = Manifest(kind="run", name="x", created="", simulated=simulated, models=models)
    metrics = pd.DataFrame({"mape": mapes, "rmse": rmses or mapes, "part": "test"}).dropna()
    tables = {"metrics": metrics.reset_index(names="model")}
    return Trial(study, "x", Results(manifest, {"dataset": {"name": "park"}}, tables), None, quick)


def row_of(trial):
    return claims_table([trial]).frame.iloc[0]


@pytest.mark.parametrize(
    ("changes", "paper", "leak_free"),
    [
        ({}, "holds", "holds"),
        ({"lstm": 3.5}, "holds", "does not hold"),
        ({f"lstm{LEAKY}": 3.5}, "does not hold", "holds"),
        ({"arima": 2.5}, "holds", "does not hold"),
        ({"arima-long": 2.5}, "does not hold", "holds"),
        ({"lstm": 3}, "holds", "does not hold"),
        ({"bp": None}, "not run", "not run"),
    ],
)
def test_each_protocol_is_judged_on_its_own_models(changes, paper, leak_free):
    row = row_of(trial_of(AS_CLAIMED | changes))
    assert (row[PAPER], row[LEAK_FREE]) == (paper, leak_free)


def test_a_claim_must_hold_on_every_measure():
    mapes = {"emd-nar": 1, "nar": 2, "seasonal_naive": 3}
    assert row_of(trial_of(mapes, hefei.STUDY))[PAPER] == "holds"
    assert row_of(trial_of(mapes, hefei.STUDY, mapes | {"emd-nar": 2.5}))[PAPER] == "does not hold"


def test_look_ahead_does_not_count_towards_beating_seasonal_naive():
    assert row_of(trial_of(AS_CLAIMED))[BEATS_NAIVE] == "yes"
    assert row_of(trial_of(AS_CLAIMED | {"seasonal_naive": 1.5}))[BEATS_NAIVE] == "no"


def test_only_full_runs_on_real_data_are_evidence():
    real = trial_of(AS_CLAIMED | {"lstm": 3.5})
    others = [trial_of(AS_CLAIMED, simulated=True), trial_of(AS_CLAIMED, quick=True)]
    assert summary([real, *others]) == summary([real])
    assert "1 of 1" in summary([real])[0] and "in 0 leak-free" in summary([real])[0]
    assert row_of(real)["rests on"].startswith("real stand-in park")
    for trial in others:
        assert "no evidence" in row_of(trial)["rests on"]
        assert "says nothing" in summary([trial])[0]
