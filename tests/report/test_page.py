import io
import json
import re
from base64 import b64decode
from contextlib import contextmanager

import pytest
from fontTools.ttLib import TTFont

from forecast_cli.report import charts
from forecast_cli.report.remarks import shareable, without_folders
from forecast_cli.report.rounding import run_as_shown
from forecast_cli.report.tables import scores
from tests.morning.databases import Database
from tests.report.names import HOLIDAY, KEYWORD, MODEL, SERIES, TARGET
from tests.running import Project, forecast, park


def source(project):
    return (project.runs[-1] / "report.html").read_text(encoding="utf-8")


@contextmanager
def opened(browser, project, width=1100):
    """Fails if the page complains, asks for anything, or has made an element of a name."""
    address, problems = (project.runs[-1] / "report.html").as_uri(), []
    page = browser.new_page(viewport={"width": width, "height": 900}, offline=True)
    page.on("console", lambda message: message.type == "error" and problems.append(message.text))
    page.on("pageerror", problems.append)
    page.on(
        "request",
        lambda sent: sent.url == address or sent.url.startswith("data:") or problems.append(sent.url),
    )
    page.goto(address, timeout=120_000)
    page.wait_for_selector(".legendtext")
    yield page
    assert problems == []
    assert page.locator("body :is(b, i, u, img[src=x], a[href=x], .plot text a)").count() == 0
    assert page.evaluate("window.hit") is None
    assert page.evaluate("document.documentElement.scrollWidth") <= width
    page.close()


def hover(page, share):
    area = page.locator(".nsewdrag").first
    area.scroll_into_view_if_needed()
    box = area.bounding_box()
    page.mouse.move(box["x"] + share * box["width"], box["y"] + box["height"] / 2)
    page.wait_for_selector(".hoverlayer .legend")
    return page.locator(".hoverlayer").first.text_content()


def test_a_run_opens_with_the_answer_sorts_zooms_and_keeps_names_as_text(browser, leaky):
    with opened(browser, leaky) as page:
        assert page.inner_text("h1") == MODEL
        assert page.inner_text(".answer p") in leaky.out
        assert page.inner_text(".mark").startswith("Look-ahead")
        assert KEYWORD in page.locator("td").all_inner_texts()
        assert {MODEL, f"{MODEL} (look-ahead)"} <= set(page.locator(".legendtext").all_text_contents())
        assert page.text_content(".ytitle") == TARGET
        assert page.evaluate("[...document.fonts].map((font) => font.status)") == ["loaded"]
        assert page.locator(".shapelayer path").count() == 2

        table = page.locator("table").first
        errors = [float(text) for text in table.locator("td:nth-child(3)").all_inner_texts()]
        table.get_by_role("button", name="MAE").click(click_count=2)
        assert [float(text) for text in table.locator("td:nth-child(3)").all_inner_texts()] == errors[::-1]

        assert HOLIDAY in hover(page, 5.5 / 28)
        span = "document.querySelector('.plot').layout.xaxis.range.map(Date.parse).reduce((a, b) => b - a)"
        before, box = page.evaluate(span), page.locator(".nsewdrag").bounding_box()
        page.mouse.down()
        page.mouse.move(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2, steps=2)
        page.mouse.up()
        page.wait_for_function(f"() => {span} < {before / 2}")


def test_a_prediction_fits_a_phone_and_explains_its_model(browser, predicted):
    with opened(browser, predicted, 375) as page:
        assert {"80% range", "95% range"} <= set(page.locator(".legendtext").all_text_contents())
        cells = page.locator("td").all_inner_texts()
        assert {f"{weight:.1%}" for weight in predicted.table("weights")["weight"]} <= set(cells)
        assert cells.count("Saturday") == 1
        assert HOLIDAY in hover(page, 58.5 / 61)


def test_of_many_series_the_reader_picks_one(browser, many):
    with opened(browser, many) as page:
        assert SERIES in page.locator("td").all_inner_texts()
        name = page.locator("select").first.locator("option").last.text_content()
        page.select_option("select", label=name)
        assert page.text_content(".ytitle") == name


def test_the_page_holds_a_bounded_number_of_series(many):
    views = re.search(r'<script type="application/json">(.*?)</script>', source(many))[1]
    assert len(json.loads(views)) == charts.MOST_SERIES < 40
    table = scores.by_series(run_as_shown(many.results)).cut(25)
    assert len(table.frame) == 25
    assert "first 25 of 40" in table.notes[0]


def test_the_page_does_not_name_the_folders_of_its_author(leaky, predicted):
    for project in (leaky, predicted):
        assert "private folder" in (project.runs[-1] / "config.yaml").read_text(encoding="utf-8")
        assert "private" not in source(project).partition("</main>")[0]
        assert "park.csv" in source(project)


@pytest.mark.parametrize(
    "folder", ["/home/li wei/景区/", "C:\\Users\\li wei\\景区\\", "\\\\server\\li wei\\景区\\"]
)
def test_folders_are_taken_out_of_configs_and_messages(folder):
    config = {"dataset": {"search": [{"path": f"{folder}a.csv"}], "target": "Arrival / Departure"}}
    assert without_folders(config) == {
        "dataset": {"search": [{"path": "…/a.csv"}], "target": "Arrival / Departure"}
    }
    messages = [f"{folder}a.csv, row 3: 人次/天 and 1/2/2020", "no file '/home/li/.cache/weights'"]
    assert shareable(messages, config) == ["…/a.csv, row 3: 人次/天 and 1/2/2020", "no file '…/weights'"]


def test_the_page_carries_its_own_chinese_characters(leaky, many):
    font = TTFont(io.BytesIO(b64decode(re.search(r'Uint8Array.from\(atob\("([^"]+)', source(leaky))[1])))
    assert set(map(ord, "游客西湖节")) <= set(font.getBestCmap())
    assert "FontFace" not in source(many).partition("<body>")[0]


def test_every_column_of_a_network_can_be_read_on_a_laptop(browser, tmp_path):
    names = ["International Airport Terminal 2 North", "Central Railway Station", "Old Harbour"]
    table = park(480).set_index("date").mul(30_000).round().set_axis(names, axis="columns")
    project = Project(tmp_path).write(
        table.reset_index(), {"target": None, "series": "all", "total": True, "holidays": "CN"}
    )
    (tmp_path / "what.csv").write_text("date,change\n2024-05-02,+30%\n")
    project.predict("--horizon", 14, "--above", 5_000_000, "--scenario", tmp_path / "what.csv")
    with opened(browser, project, 1366) as page:
        hidden = page.eval_on_selector_all(
            ".scroll", "all => all.map(box => box.scrollWidth - box.clientWidth)"
        )
    assert len(hidden) > 4
    assert max(hidden) == 0


def test_a_network_names_its_busiest_and_worst_series_and_maps_them(browser, many):
    rows = many.results.tables["forecasts"].query(f"model == '{run_as_shown(many.results).ranked[0]}'")
    flow = rows.pivot(index="series", columns="date", values="actual")
    misses = (rows["actual"] - rows["forecast"]).abs().groupby(rows["series"]).mean() / flow.mean(
        axis="columns"
    )
    busiest = flow.mean(axis="columns").idxmax()
    assert f"The busiest are {busiest}," in many.out
    assert f"are at {misses.idxmax()} ({misses.max():.0%})" in many.out
    with opened(browser, many) as page:
        drawn = page.evaluate(
            "[...document.querySelectorAll('.plot')].map(plot => plot.data[0]).find(each => each.z)"
        )
    assert (drawn["y"][0], len(drawn["y"])) == (busiest, 40)
    assert drawn["z"][0] == list((100 * flow.loc[busiest] / flow.loc[busiest].max()).round())


def test_the_command_on_the_page_runs_a_query_again(tmp_path, monkeypatch):
    pytest.importorskip("sqlalchemy", reason="the `database` extra is not installed")
    database = Database(f"sqlite:///{tmp_path / 'park.db'}")
    database.put("visits", park())
    project = Project(tmp_path).write(dataset=database.keys())
    assert project.run().status == 0
    monkeypatch.chdir(project.runs[-1])
    command = re.search("<pre>forecast (.*)</pre>", source(project))[1]
    again = forecast(*command.split())
    assert again.status == 0, again.err
