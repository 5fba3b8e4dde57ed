import io
import re
from dataclasses import replace
from pathlib import Path

import pandas as pd
import pytest
from rich.console import Console

from forecast_cli.core import console
from forecast_cli.report.rounding import run_as_shown
from forecast_cli.report.tables import scores
from forecast_cli.report.terminal import show
from forecast_cli.report.topics.answer import answer
from forecast_cli.report.write import write_report
from tests.report.names import HOLIDAY, MODEL, TARGET
from tests.running import backtest, park
from tests.samples import dataset_of, weekly_pattern


def table_under(caption, text):
    """Its rows, each split into cells, with the notes below it."""
    block = next(block for block in text.split("\n\n") if block.startswith(caption))
    return [re.split(r"\s{2,}", line.strip()) for line in block.splitlines()[3:]]


def errors_of(project):
    rows = project.table("forecasts")
    return (rows["actual"] - rows["forecast"]).abs().groupby(rows["model"].str.removeprefix("'")).mean()


def shown(results, monkeypatch, width=80):
    screen = io.StringIO()
    monkeypatch.setattr(console, "out", Console(file=screen, width=width))
    show(results, Path("run"))
    return screen.getvalue()


def test_the_terminal_prints_the_pages_document_and_it_reads_as_one_built_for_it(
    predicted, tmp_path, monkeypatch
):
    results = replace(predicted.results)
    alone = shown(results, monkeypatch)
    write_report(results, tmp_path)
    monkeypatch.delattr("forecast_cli.report.terminal.document_of")
    assert shown(results, monkeypatch) == alone


def test_the_table_ranks_leak_free_models_by_the_error_of_their_forecasts(leaky):
    errors = errors_of(leaky).drop(f"{MODEL} (look-ahead)").sort_values()
    rows = table_under("Test errors", leaky.out)
    assert [row[:2] for row in rows] == [[str(rank), name] for rank, name in enumerate(errors.index, 1)]
    assert [float(row[2]) for row in rows] == pytest.approx(list(errors), abs=0.006)


def test_a_look_ahead_model_that_has_the_lowest_error_does_not_win(project):
    table = park().assign(tickets=lambda table: table["visitors"] * 2)
    project.write(
        table, {"search": [{"columns": ["tickets"]}]}, model="elm", look_ahead=["same_period_search"]
    )
    out, errors = project.run().out, errors_of(project)
    assert errors.idxmin() == "elm (look-ahead)"
    assert f"\n{errors.drop('elm (look-ahead)').idxmin()} is the most accurate" in out
    assert not any("look-ahead" in row[1] for row in table_under("Test errors", out))
    gap = errors["elm (look-ahead)"] / errors["elm"] - 1
    assert f"{gap:+.1%}" in table_under("Look-ahead: not ranked", out)[0]


def test_the_keyword_gain_is_against_the_same_model_without_them(leaky):
    errors = errors_of(leaky)
    gain = 1 - errors[MODEL] / errors[f"{MODEL}-no-keywords"]
    assert f"error is {gain:.1%} lower than without" in leaky.out


def test_coverage_steps_and_holidays_agree_with_the_forecasts(leaky):
    rows = leaky.table("forecasts").query("model == 'seasonal_naive'")
    misses = (rows["actual"] - rows["forecast"]).abs()

    def cells(caption):
        return next(row[1:] for row in table_under(caption, leaky.out) if row[0] == "seasonal_naive")

    assert cells("How often")[0] == f"{rows['actual'].between(rows['lower_80'], rows['upper_80']).mean():.1%}"
    assert float(cells("MAE by days")[1]) == pytest.approx(misses[rows["step"] == 2].mean(), abs=0.006)
    on_holidays = misses[rows["date"].isin(leaky.table("data").dropna(subset="holiday")["date"])]
    assert float(cells("Holidays apart")[2]) == pytest.approx(on_holidays.mean(), abs=0.006)


def test_only_simulated_data_is_called_so_and_public_data_is_credited(leaky, simulated, monkeypatch):
    assert "simulated" not in leaky.out.lower()
    text = shown(simulated, monkeypatch)
    assert "simulated data" in text
    assert "Data: the park's own count" in text


def test_a_narrow_terminal_cuts_no_name_and_no_number(leaky, monkeypatch):
    assert shown(leaky.results, monkeypatch, 30).split() == shown(leaky.results, monkeypatch, 300).split()


def test_a_name_cannot_drive_the_terminal(monkeypatch):
    results = backtest(dataset_of(weekly_pattern()), model={"type": "naive", "name": "a\x1b[2J\nb[bold]"})
    text = shown(results, monkeypatch)
    assert "\x1b" not in text
    assert table_under("Test errors", text)[1][1] == "a?[2J b[bold]"


def test_a_prediction_lists_each_day_and_totals_the_break(predicted):
    rows, forecasts = table_under(f"Forecast of {TARGET}", predicted.out), predicted.table("forecasts")
    assert [row[:2] for row in rows] == [
        [f"{day:%Y-%m-%d}", f"{day:%a}"] for day in pd.date_range("2023-05-22", periods=5)
    ]
    assert [HOLIDAY in row for row in rows] == [False, False, True, True, False]
    first = forecasts.iloc[0]
    assert rows[0][2:4] == [f"{first['forecast']:.1f}", f"{first['lower_80']:.1f} to {first['upper_80']:.1f}"]
    (total,) = table_under("Holiday totals", predicted.out)
    assert total[:3] == [HOLIDAY, "2023-05-24", f"{forecasts['forecast'][2:4].round(1).sum():.1f}"]
    lower, upper = map(float, total[3].split(" to "))
    assert lower < float(total[2]) < upper


def test_a_small_series_keeps_its_digits_beside_large_ones(project):
    table = park().assign(weather=lambda table: table["weather"] / 1000, tickets=1e6, visitors=2e6)
    project.write(table, {"target": None, "series": ["visitors", "tickets", "weather"]}, intervals=False)
    row = next(row for row in table_under("Forecast of", project.predict().out) if row[0] == "weather")
    assert float(row[-1]) == pytest.approx(table["weather"].iloc[-1], rel=1e-3)


def test_a_failed_model_is_named_with_its_cause_and_the_rest_are_ranked(project):
    ended = project.write(model={"type": "elm", "lags": 500}, compare=["naive"]).run()
    assert "elm failed: too few rows" in ended.err
    assert "Failed: elm." in ended.out
    assert {row[1] for row in table_under("Test errors", ended.out)} == {"naive", "seasonal_naive"}


def test_many_series_are_ranked_by_mase_and_only_the_hardest_are_listed(many):
    each = many.table("metrics").query("part == 'test' and series != '(all)'")
    means = each.groupby("model")["mase"].mean().sort_values()
    assert [(row[1], row[-1]) for row in table_under("Test errors", many.out)] == [
        (m, f"{e:.3f}") for m, e in means.items()
    ]
    hardest = each[each["model"] == means.index[0]].nlargest(10, "mase")["series"]
    assert [row[0] for row in table_under("MASE by series", many.out)[:-1]] == list(hardest)


@pytest.mark.parametrize(
    ("values", "test", "headline", "luck"),
    [
        (weekly_pattern(), 40, "No model beats seasonal naive", "is significant"),
        (weekly_pattern(), 5, "No model beats seasonal naive", "is not known: the test needs 10 origins"),
        (weekly_pattern(noise=300, seed=1), 40, "", "could be luck"),
        (
            [day**1.1 for day in range(140)],
            40,
            "naive is the most accurate of the 2 models",
            "is significant",
        ),
    ],
)
def test_the_answer_says_who_won_and_whether_it_could_be_luck(values, test, headline, luck):
    sentences = answer(run_as_shown(backtest(dataset_of(values), split={"test": test})))
    assert sentences[0].startswith(headline)
    assert luck in sentences[2]


def test_the_significance_table_names_the_test_that_was_used(many):
    assert "Paired t-test over the series" in many.out
    assert "Diebold-Mariano" not in many.out
    one = run_as_shown(backtest(dataset_of(weekly_pattern()), split={"test": 40}))
    assert scores.significance(one).notes[0].startswith("Diebold-Mariano")
