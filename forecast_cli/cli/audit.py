"""`forecast audit`."""

from rich.table import Table

from forecast_cli.backtest.audit import audit as experiment
from forecast_cli.config.spec import Config
from forecast_cli.core import console
from forecast_cli.core.errors import ForecastError, InputError


def audit(config: Config, origins: int) -> None:
    if config.sweep:
        raise InputError("audit one run of the sweep: each has a config.yaml in the sweep's folder.")
    job, pending = experiment(config, origins)
    with console.err.status("Changing the future and running again"):
        findings = list(pending)

    table = Table("model", "origins", "largest change", "result", box=None)
    problems = []
    for entry in job.entries:
        own = [finding for finding in findings if finding.model == entry.name]
        worst = max(own, key=lambda finding: (finding.moved, len(finding.changed)))
        origin = worst.origin.strftime(job.plans[0][0].frequency.iso_format)
        result = "LEAKS"
        if worst.moved:
            problems.append(
                f"{entry.name} uses the future: its forecast from {origin} moved by {worst.moved:.4g}"
            )
        elif worst.changed:
            tables = ", ".join(f"{name}.csv" for name in worst.changed)
            problems.append(f"{entry.name} uses the future: its fit for {origin} changed, in {tables}")
        elif failure := max(finding.failure for finding in own):
            result = "failed"
            problems.append(f"{entry.name} could not be audited: {failure}")
        else:
            result = "passed"
        table.add_row(console.plain(entry.name), str(len(own)), f"{worst.moved:.4g}", result)
    console.out.print(table)
    if job.data.simulated:
        console.say("The data is simulated.")
    if problems:
        raise ForecastError("the audit failed.\n" + "\n".join(problems))
    console.say("Audit passed: no forecast or interval moved when all unpublished data was changed.")
