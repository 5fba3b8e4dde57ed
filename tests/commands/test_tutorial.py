import re
import shlex
from pathlib import Path

import pytest

import forecast_cli as fc
from tests.running import forecast

ROOT = Path(__file__).resolve().parents[2]


@pytest.mark.parametrize(
    ("page", "scenario", "event", "verdict"),
    [
        (
            "docs/tutorial.md",
            "Under the scenario",
            "Lake Festival (Lake)",
            "within what the backtest led one to expect",
        ),
        ("README.zh-CN.md", "在此情景下", "Lake Festival（Lake）", "误差在回测的预期之内"),
    ],
    ids=["en", "zh"],
)
def test_the_commands_of_the_tutorial_work(tmp_path, monkeypatch, page, scenario, event, verdict):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("webbrowser.open", lambda address: None)
    monkeypatch.setattr("forecast_cli.report.write.write_report", lambda results, folder: None)
    text, said = (ROOT / page).read_text(encoding="utf-8"), {}
    for name, content in re.findall(r"`(\w+\.csv)`[:：]\n\n```csv\n(.*?)```", text, flags=re.S):
        Path(name).write_text(content, encoding="utf-8")
    for line in "".join(re.findall(r"```sh\n(.*?)```", text, flags=re.S)).replace("\\\n", "").splitlines():
        _program, command, *arguments = shlex.split(line, comments=True)
        if command in said or command == "impact":  # The default model has had its turn.
            arguments += ["--set", "model=seasonal_naive"] * (command != "init")
        ended = forecast(command, *arguments)
        assert ended.status == 0, (line, ended.err)
        said.setdefault(command, ended.out)
        if command == "check":
            config, (edit,) = Path("forecast.yaml"), re.findall(r"```yaml\n(.*?)```", text, flags=re.S)
            edited = re.sub("  holidays:.*\n", edit, config.read_text("utf-8"))
            config.write_text(edited, "utf-8")
    assert scenario in said["predict"]
    assert event in said["predict"]
    assert verdict in said["review"]
    assert list(Path().glob("*.xlsx"))
    assert all(fc.load(folder).manifest.simulated for folder in Path("runs").iterdir())
