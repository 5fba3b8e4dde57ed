import json
import pickle

import numpy as np
import pandas as pd

import forecast_cli as fc
from forecast_cli.core.forecaster import merged, notes, sentences_in
from forecast_cli.core.notices import code_of, fields_of, from_record, notice, to_record
from forecast_cli.core.periods import Frequency
from forecast_cli.core.text import listed, speaking, worded


def nested():
    return notice(
        "no_intervals_yet",
        "Intervals are left out for {models} until there are enough errors: {reason}.",
        models=listed("abc", 2),
        reason=Frequency("day").counted(np.int64(3)),
    )


def test_a_notice_is_worded_again_down_to_its_fields_after_any_journey():
    with speaking("zh"):
        chinese = nested()
    english = nested()
    saved = from_record(json.loads(json.dumps(to_record(english))))
    for travelled in (saved, pickle.loads(pickle.dumps(english))):
        assert (travelled, code_of(travelled)) == (english, "no_intervals_yet")
        assert fields_of(travelled)["reason"] == "3 days"
        with speaking("zh"):
            assert worded(travelled) == chinese != english
    assert worded(chinese) == english


def test_a_model_may_mix_notices_and_plain_sentences():
    table = merged(notes(nested()), notes("Of a plug-in."))["notes"]
    with speaking("zh"):
        assert sentences_in(table, "note") == [nested(), "Of a plug-in."]


def test_a_saved_warning_is_shown_in_the_language_of_its_reader(tmp_path):
    days = pd.Series(np.arange(40) + 100, pd.date_range("2020-01-01", periods=40, name="date"), name="n")
    result = fc.predict({"model": "naive"}, days, horizon=2)
    loaded = fc.load(folder := result.save(tmp_path, language="zh"))
    assert json.loads((folder / "manifest.json").read_bytes())["warnings"] == result.warnings
    (stale,) = [record for record in loaded.notices if record["code"] == "stale_data"]
    assert stale["text"] == result.warnings[0]
    page = (folder / "report.html").read_text(encoding="utf-8")
    with speaking("zh"):
        assert worded(loaded.manifest.warnings[0]) in page
    assert "The data ends" not in page
