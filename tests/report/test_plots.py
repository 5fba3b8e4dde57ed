import re
import warnings
import zlib

import numpy as np
import pandas as pd
import pytest
from matplotlib import font_manager, rcParams
from matplotlib.figure import Figure
from matplotlib.text import Text
from PIL import Image

from forecast_cli.core.errors import InputError
from forecast_cli.report.colours import line_style
from forecast_cli.report.plots import draw_all, draw_plots, main_figure
from forecast_cli.report.plots.axes import set_ticks, trace
from forecast_cli.report.rounding import run_as_shown
from forecast_cli.report.terminal import show
from forecast_cli.report.write import write_report
from tests.report.names import KEYWORD, MODEL
from tests.running import backtest
from tests.samples import dataset_of, weekly_pattern


def texts(figure):
    return [text.get_text().strip() for text in figure.findobj(Text)]


def drawn(plot, results, folder, figures):
    """The figure of the PNG, which is drawn before any vector one."""
    earlier = len(figures)
    draw_all(run_as_shown(results), folder, [plot])
    return figures[earlier]


def lines(figure):
    return {line.get_label(): line.get_ydata() for line in figure.axes[0].lines}


def test_every_plot_is_marked_and_credited_and_only_a_marked_one_shows_look_ahead(
    simulated, tmp_path, figures
):
    names = [name for name, image in draw_plots(run_as_shown(simulated), tmp_path).items() if image]
    assert {"forecast", "look_ahead", "fit", "scatter", "steps", "keywords", "correlations"} <= set(names)
    for name, figure in zip(names, figures, strict=True):
        text = " ".join(texts(figure))
        assert "SIMULATED DATA" in text
        assert "Data: the park's own count" in text
        assert ("LOOK-AHEAD" in text) == ("look-ahead" in text) == (name == "look_ahead")


def test_the_forecast_plot_draws_the_forecasts_under_their_names(leaky, tmp_path, figures):
    figure = drawn("forecast", leaky.results, tmp_path, figures)
    rows = leaky.results.tables["forecasts"].query("model == @MODEL")
    assert np.array_equal(lines(figure)[MODEL], rows["forecast"])
    assert np.array_equal(lines(figure)["actual"], rows["actual"])
    assert "SIMULATED DATA" not in texts(figure)


def test_a_random_model_is_drawn_as_one_repeat_and_not_as_their_better_mean(tmp_path, figures):
    results = backtest(dataset_of(weekly_pattern()), model="elm", repeats=2)
    first = results.tables["forecasts"].query("model == 'elm' and repeat == 0")
    assert np.array_equal(lines(drawn("forecast", results, tmp_path, figures))["elm"], first["forecast"])


def test_chinese_is_drawn_with_the_font_that_ships_with_the_tool(leaky, tmp_path, figures):
    figure = drawn("searches", leaky.results, tmp_path, figures)
    (name,) = [text for text in figure.legends[0].get_texts() if text.get_text().strip() == KEYWORD]
    font = font_manager.get_font(font_manager.findfont(name.get_fontproperties()))
    assert font.get_char_index(ord("湖"))


def test_the_heat_map_leaves_out_the_test_rows(tmp_path, figures):
    target = weekly_pattern(100)
    search = {"turns": np.r_[target[:70], -target[70:]]}
    results = backtest(dataset_of(target, search), split={"test": 30})
    figure = drawn("correlations", results, tmp_path, figures)
    assert [text.get_text() for text in figure.axes[0].texts] == ["1.00"] * 4


def test_the_fan_spans_the_ranges(predicted, tmp_path, figures):
    figure, rows = (
        drawn("forecast", predicted.results, tmp_path, figures),
        predicted.table("forecasts"),
    )
    bands = {band.get_label(): band.get_paths()[0].vertices[:, 1] for band in figure.axes[0].collections}
    for level in (80, 95):
        ends = np.unique(rows[[f"lower_{level}", f"upper_{level}"]])
        assert np.unique(bands[f"{level}% range"]) == pytest.approx(ends)


def test_each_effect_has_one_bar(predicted, tmp_path, figures):
    (axes,) = drawn("effects", predicted.results, tmp_path, figures).axes
    names = [name.get_text() for name in axes.get_yticklabels()]
    saturday = predicted.table("effects").query("effect == 'Saturday'")["change"].iloc[0]
    assert len(set(names)) == len(names)
    assert axes.patches[names.index("Saturday")].get_width() == pytest.approx(saturday)


def with_gaps(values):
    values[[50, -3]] = np.nan
    return values


@pytest.mark.parametrize(
    ("dataset", "settings", "plots"),
    [
        (dataset_of(np.zeros(60), frequency="quarterly"), {"split": {"test": 1}}, {"forecast"}),
        (
            dataset_of(with_gaps(weekly_pattern(200)) * -1e-9, frequency="hourly"),
            {"split": {"horizon": 3, "step": 1}, "intervals": True},
            {"steps"},
        ),
        (
            dataset_of(
                weekly_pattern(80),
                {"a@pc": weekly_pattern(80, seed=1), "a@mobile": weekly_pattern(80)},
                frequency="monthly",
            ),
            {
                "model": {"type": "bp", "hidden": 2, "lags": 2, "epochs": 3},
                "decomposition": {"type": "emd", "components": 2, "sampling": "ordinary"},
                "keywords": ["lead_correlation"],
                "split": {"step": 3},
            },
            {"components", "training", "training_state", "leads", "terminals"},
        ),
    ],
    ids=["one constant point", "tiny, negative and overlapping", "a decomposition"],
)
def test_unusual_runs_are_shown_without_a_warning_or_a_nan(dataset, settings, plots, tmp_path, capsys):
    results = backtest(dataset, **settings)
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        write_report(results, tmp_path)
        show(results, tmp_path.relative_to(tmp_path))
    assert plots <= {path.stem for path in (tmp_path / "plots").iterdir()}
    assert "nan" not in capsys.readouterr().out.lower()


@pytest.mark.parametrize(
    ("spacing", "told"), [("MS", ["Jun", "Jul", "Aug"]), ("D", ["Jun 01", "Jun 02", "Jun 03"])]
)
def test_a_plot_of_three_periods_has_no_ticks_between_them(spacing, told):
    axes = Figure().subplots()
    trace(axes, pd.Series([1, 3, 2], pd.date_range("2018-06-01", periods=3, freq=spacing)))
    set_ticks(axes)
    assert [text.get_text() for text in axes.get_xticklabels()] == told


def test_the_main_figure_is_the_png_of_the_run_and_leaves_no_trace(predicted, leaky, tmp_path, capsys):
    for run in (predicted, leaky):
        before = rcParams.copy()
        figure = main_figure(run.results)
        assert rcParams.copy() == before
        assert capsys.readouterr() == ("", "")
        draw_all(run_as_shown(run.results), tmp_path, ["forecast"])
        pixels = np.asarray(figure.canvas.buffer_rgba())[..., :3]
        assert np.array_equal(pixels, Image.open(tmp_path / "forecast.png"))


def test_the_main_figure_draws_the_series_that_is_asked_for(many, leaky):
    rows = many.results.tables["forecasts"].query("series == 'gate 7' and model == 'seasonal_naive'")
    assert np.array_equal(lines(main_figure(many.results, "gate 7"))["actual"], rows["actual"])
    with pytest.raises(InputError, match="the nearest is `gate 7`"):
        main_figure(many.results, "gate7")
    with pytest.raises(InputError, match="one series"):
        main_figure(leaky.results, "gate 7")


@pytest.fixture(scope="module")
def dozen():
    rivals = [{"type": "elm", "name": f"elm {lags}", "lags": lags} for lags in range(1, 13)]
    split = {"test": 12, "horizon": 3, "step": 1}
    return backtest(
        dataset_of(weekly_pattern(80)), compare=rivals, split=split, name="西湖", figures=["svg", "pdf"]
    )


def test_models_that_share_a_plot_differ_in_colour_and_also_without_it(dozen, tmp_path, figures):
    drawn_lines = drawn("steps", dozen, tmp_path, figures).axes[0].lines
    assert len(drawn_lines) == len({line.get_color() for line in drawn_lines}) == 14
    assert len({line.get_marker() for line in drawn_lines}) == 14
    styles = [line_style(position) for position in [None, *range(102)]]
    assert (
        len({style["color"] for style in styles}) == len({(s["dashes"], s["marker"]) for s in styles}) == 103
    )


def test_a_plot_says_which_steps_and_models_it_draws(dozen, leaky, tmp_path, figures):
    figure = drawn("forecast", dozen, tmp_path, figures)
    said = " ".join(" ".join(texts(figure)).split())
    assert "Step 1 from each origin, and steps 1 to 3 from the last." in said and "8 of 14 models" in said
    assert "naive" in lines(figure) and len(lines(figure)) == 1 + 8
    assert "Steps 1 to 2 from each origin." in texts(drawn("forecast", leaky.results, tmp_path, figures))


def test_vector_plots_are_one_column_wide_with_their_font_inside(dozen, tmp_path, figures):
    draw_all(run_as_shown(dozen), tmp_path, ["forecast"])
    assert {path.name for path in tmp_path.iterdir()} == {"forecast.png", "forecast.svg", "forecast.pdf"}
    svg, pdf = (
        (tmp_path / "forecast.svg").read_text(encoding="utf-8"),
        (tmp_path / "forecast.pdf").read_bytes(),
    )
    assert 'width="252pt"' in svg and "<text" not in svg
    assert b"/FontFile2" in pdf and b"/Type3" not in pdf
    streams = [
        zlib.decompressobj().decompress(part) for part in re.findall(rb"\nstream\n(x.*?)endstream", pdf, re.S)
    ]
    assert any(stream.startswith(b"\x00\x01\x00\x00") for stream in streams)
    assert not any(stream.startswith(b"OTTO") for stream in streams)
    assert Image.open(tmp_path / "forecast.png").width == 1600
    for text in [*figures[-1].texts, *figures[-1].legends[0].get_texts()]:
        assert text.get_fontsize() >= 7
