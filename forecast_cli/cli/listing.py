"""`forecast list` and `forecast schema`."""

import json

from rich.table import Table

from forecast_cli.api import plugins
from forecast_cli.config.schema import schema as config_schema
from forecast_cli.core import bundled, console
from forecast_cli.core.options import type_name
from forecast_cli.core.registry import Registry, unloaded
from forecast_cli.core.text import _
from forecast_cli.data.catalog import CATALOG
from forecast_cli.decomposition import DECOMPOSITIONS
from forecast_cli.keywords import STAGES
from forecast_cli.models import MODELS
from forecast_cli.models.optimisers import OPTIMISERS


def list_parts() -> None:
    """Print the models, stages, decompositions, optimisers, data sets and examples, each with its description."""
    plugins.load_installed()
    for problem in unloaded():
        console.warn(problem)
    parts: dict[str, Registry] = {
        _("Models"): MODELS,
        _("Keyword stages"): STAGES,
        _("Decompositions"): DECOMPOSITIONS,
        _("Optimisers"): OPTIMISERS,
    }
    sections = {
        title: {type_name(kind): (kind.__doc__ or "").split("\n")[0] for kind in kinds}
        for title, kinds in parts.items()
    }
    sections[_("Data sets ({key})", key="dataset: {name: ...}")] = {
        name: _(
            "{description}. Credit: {credit}. Terms: {terms}.",
            description=_(entry.description).removesuffix("."),
            credit=_(entry.credit).removesuffix("."),
            terms=_(entry.terms).removesuffix("."),
        )
        for name, entry in CATALOG.items()
    }
    sections[_("Examples (forecast init --example ...)")] = {
        path.stem: path.read_text(encoding="utf-8").split("\n")[0].lstrip("# ")
        for path in sorted((bundled.root() / "configs").glob("*.yaml"))
    }
    for title, rows in sections.items():
        table = Table(box=None, show_header=False)
        table.add_column(style="bold", no_wrap=True)
        for name, description in rows.items():
            table.add_row(name, description)
        console.say(title, style="underline")
        console.out.print(table, "")


def schema() -> None:
    """Print the JSON Schema of a config, with the types of the installed plug-ins."""
    plugins.load_installed()
    print(json.dumps(config_schema(), indent=2))
