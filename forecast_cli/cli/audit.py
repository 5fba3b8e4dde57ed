"""`forecast audit`."""

from rich.table import Table

from forecast_cli.backtest.audit import audit as experiment
from forecast_cli.config.spec import Config
from forecast_cli.core import console
from forecast_cli.core.errors import ForecastError, InputError
from forecast_cli.core.text import _


def audit(config: Config, origins: int) -> None:
    """Print whether each model's forecasts move when the future is changed. Raise an error if any does, or fails."""
    if config.sweep:
        raise InputError(_("audit one run of the sweep: each has a config.yaml in the sweep's folder."))
    job, pending = experiment(config, origins)
    with console.err.status(_("Changing the future and running again")):
        findings = list(pending)

    table = Table(_("model"), _("origins"), _("largest change"), _("result"), box=None)
    problems = []
    for entry in job.entries:
        own = [finding for finding in findings if finding.model == entry.name]
        worst = max(own, key=lambda finding: (finding.moved, len(finding.changed), finding.failure))
        origin = worst.origin.strftime(job.plans[0][0].frequency.iso_format)
        result = _("LEAKS")
        if worst.moved:
            problems.append(
                _(
                    "{model} uses the future: its forecast from {origin} moved by {change:.4g}",
                    model=entry.name,
                    origin=origin,
                    change=worst.moved,
                )
            )
        elif worst.changed:
            tables = _(", ").join(f"{name}.csv" for name in worst.changed)
            problems.append(
                _(
                    "{model} uses the future: its fit for {origin} changed, in {tables}",
                    model=entry.name,
                    origin=origin,
                    tables=tables,
                )
            )
        elif worst.failure:
            result = _("failed")
            problems.append(_("{model} could not be audited: {cause}", model=entry.name, cause=worst.failure))
        else:
            result = _("not audited") if entry.type == "file" else _("passed")
        table.add_row(
            console.plain(entry.name), str(len({each.origin for each in own})), f"{worst.moved:.4g}", result
        )
    console.out.print(table)
    if job.data.simulated:
        console.say(_("The data is simulated."))
    if problems:
        raise ForecastError("\n".join([_("the audit failed."), *problems]))
    console.say(_("Audit passed: no forecast or interval moved when all unpublished data was changed."))
