import pytest

from tests.running import Project


@pytest.fixture
def project(tmp_path, monkeypatch):
    """Runs made in this process draw no report, which would take most of their time."""
    monkeypatch.setattr("forecast_cli.report.write.write_report", lambda results, folder: None)
    folder = tmp_path / "西湖 景区"
    folder.mkdir()
    return Project(folder)
