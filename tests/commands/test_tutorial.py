import re
import shlex
from pathlib import Path

import forecast_cli as fc
from tests.running import forecast

TUTORIAL = Path(__file__).resolve().parents[2] / "docs" / "tutorial.md"


def test_the_commands_of_the_tutorial_work(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("webbrowser.open", lambda address: None)
    monkeypatch.setattr("forecast_cli.report.write.write_report", lambda results, folder: None)
    text, said = TUTORIAL.read_text(encoding="utf-8"), {}
    for name, content in re.findall(r"`(\w+\.csv)`:\n\n```csv\n(.*?)```", text, flags=re.S):
        Path(name).write_text(content, encoding="utf-8")
    for line in "".join(re.findall(r"```sh\n(.*?)```", text, flags=re.S)).replace("\\\n", "").splitlines():
        _program, command, *arguments = shlex.split(line, comments=True)
        ended = forecast(command, *arguments)
        assert ended.status == 0, (line, ended.err)
        said[command] = ended.out
        if command == "check":
            config, (edit,) = Path("forecast.yaml"), re.findall(r"```yaml\n(.*?)```", text, flags=re.S)
            edited = re.sub("  holidays:.*\n", edit, config.read_text("utf-8"))
            config.write_text(edited, "utf-8")
    assert "Under the scenario" in said["predict"]
    assert "Lake Festival (Lake)" in said["predict"]
    assert "within what the backtest led one to expect" in said["review"]
    assert Path("plan.xlsx").exists()
    assert all(fc.load(folder).manifest.simulated for folder in Path("runs").iterdir())
