import numpy as np
import pandas as pd
import pytest

import forecast_cli as fc
from forecast_cli.report.run import Run
from forecast_cli.report.topics.answer import answer
from tests.running import forecast, park

WEEK = {"start": "2024-06-03", "end": "2024-06-09"}
SPAN = slice(*WEEK.values())


def gates(seed=0, weather=0.0):
    """Two gates that share their weather, which lasts a week."""
    dates, rng = pd.date_range("2022-06-06", "2024-06-30", name="date"), np.random.default_rng(seed)
    usual = np.where(dates.day_of_week >= 5, 1400, 1000) * np.exp(np.repeat(rng.normal(0, weather, 108), 7))
    return pd.DataFrame(
        {name: usual * rng.normal(1, 0.03, len(dates)) for name in ("north", "south")}, dates
    ).round()


def measured(table, dataset=None, model="seasonal_naive", **options):
    return fc.impact({"dataset": dataset or {"target": "north"}, "model": model}, table, **WEEK | options)


def test_the_command_finds_a_planted_effect_and_reads_nothing_after_the_start(project):
    table = gates().rename(columns={"north": "visitors"})
    table.loc[SPAN, "visitors"] += 200
    project.write(table.reset_index(), model="seasonal_naive")
    ended = forecast(
        "impact",
        project.config,
        "--from",
        WEEK["start"],
        "--to",
        WEEK["end"],
        "--out",
        project.folder / "runs",
    )
    (row,) = project.table("impact").itertuples()
    assert (row.start, row.end, row.actual) == (*WEEK.values(), table["visitors"][SPAN].sum())
    assert row.expected == table["visitors"]["2024-05-27":"2024-06-02"].sum()
    assert 0 < row.lower_95 < 1400 < row.upper_95
    assert project.table("placebos")["end"].max() < WEEK["start"]
    assert "so it is more than noise" in ended.out
    assert "Anything else that was unusual" in ended.out


def test_with_no_event_the_range_seldom_excludes_zero():
    table = pd.concat(
        [gates(seed, 0.05).add_suffix(str(seed)) for seed in range(20)], axis="columns", sort=True
    )
    rows = measured(table[-160:], {"series": "all"}, "naive", end="2024-06-04").tables["impact"]
    assert ((rows["lower_95"] > 0) | (rows["upper_95"] < 0)).mean() <= 0.15
    assert (rows["upper_95"] - rows["effect"]).mean() < 3 * np.sqrt((rows["effect"] ** 2).mean())


def test_a_control_takes_out_what_the_series_share():
    table = gates(weather=0.15)
    table.loc[SPAN, "north"] += 200
    alone, helped = measured(table), measured(table, controls="south")
    (row,) = helped.tables["impact"].itertuples()
    assert (row.series, 0 < row.lower_95 < 1400 < row.upper_95) == ("north", True)
    assert row.effect - row.lower_95 < alone.tables["impact"].eval("effect - lower_95").item() / 3
    assert "cannot be told from noise" in answer(Run(measured(gates()).results))[1]


def test_a_networks_effects_add_up_and_gaps_count_on_neither_side(tmp_path):
    table = gates()
    table.loc["2024-06-05", "south"] = np.nan
    result = measured(table, {"series": "all", "total": True}, out=tmp_path)
    rows = result.tables["impact"].set_index("series")
    assert rows["effect"]["total"] == pytest.approx(rows["effect"][["north", "south"]].sum())
    assert abs(rows["effect"]["south"]) < 400
    assert any("2024-06-05" in warning for warning in result.warnings)
    assert "The same test at earlier dates" in (result.folder / "report.html").read_text(encoding="utf-8")


def test_a_listed_closure_is_not_expected(tmp_path):
    table = gates()[-200:]
    table.loc["2024-06-04", "north"] = 0
    (tmp_path / "days.csv").write_text("date,name,kind\n2024-06-04,Typhoon,closed\n")
    result = measured(
        table,
        {"target": "north", "holidays": str(tmp_path / "days.csv")},
        "calendar",
        start="2024-06-04",
        end=None,
    )
    assert result.tables["impact"]["effect"].item() == pytest.approx(-1000, rel=0.1)


def test_a_short_history_gives_no_range():
    result = measured(gates()["2024-05-06":])
    assert result.tables["impact"]["lower_95"].isna().all()
    assert "too short" in answer(Run(result.results))[1]


@pytest.mark.parametrize(
    ("options", "told"),
    [
        ({"start": "2024-08-01", "end": "2024-08-07"}, "no data for 2024-08-01 to 2024-08-07"),
        ({"start": "2022-06-06", "end": "2022-06-09"}, "too little data before"),
        ({"end": "2024-06-01"}, "ends before it starts"),
        ({"start": "June"}, "is not a date"),
        ({"controls": "north"}, "control"),
    ],
)
def test_a_span_that_cannot_be_measured_is_refused(options, told):
    with pytest.raises(fc.InputError, match=told):
        measured(gates(), **options)


def test_a_part_that_opened_after_the_span_does_not_cost_a_network_its_total():
    table = park().assign(new=lambda rows: rows["visitors"].where(rows.index >= len(rows) - 20))
    config = {"dataset": {"series": ["visitors", "weather", "new"], "total": True}, "model": "seasonal_naive"}
    result = fc.impact(config, table, start=table["date"].iloc[-40])
    effects = result.tables["impact"].set_index("series")["effect"]
    assert not result.failures
    assert effects["total"] == pytest.approx(effects["visitors"] + effects["weather"])
