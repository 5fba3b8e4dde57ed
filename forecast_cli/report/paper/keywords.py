"""The keywords, with their leads and how closely they follow the target."""

import math

import pandas as pd

from forecast_cli.core.correlation import pearson
from forecast_cli.core.text import _
from forecast_cli.keywords.pairs import LEAST_PAIRS, complete_pairs
from forecast_cli.report.run import Run
from forecast_cli.report.tables import details
from forecast_cli.report.tables.columns import Headings, frame_of
from forecast_cli.report.tables.formats import ABSENT, p_text
from forecast_cli.report.tables.table import Table

LEADS = range(8)
"""Those that are tried for a keyword to which no stage gave a lead."""
_RELATION = ("lead", "n", "r", "p_value", "r_differenced", "p_differenced")


def keywords(run: Run) -> Table | str:
    """Return the table of each keyword's leads, correlations and selection scores, or why there is none."""
    if (searches := run.table("searches")).empty:
        return _("There is no table of keywords: it needs a run of one series, with `dataset.search`.")
    stages, whose = details.stages(run)
    rows_of = {name: details.deciding(rows) for name, rows in stages.items()}
    leads, scores = _selection(rows_of)
    since = max((regime for rows in rows_of.values() for regime in rows["regime"].dropna()), default=None)
    target = run.history()["actual"].loc[since : run.first_origin]

    found = []
    for word, own in searches.groupby("keyword", sort=False):
        values = own.set_index("date")["searches"]
        tried = [_relation(values, target, lead) for lead in leads.get(word, LEADS)]
        if word not in leads:
            tried = [max(tried, key=lambda row: abs(row["r"]) if math.isfinite(row["r"]) else -1)]
        found += [{"keyword": word} | row | {"lead_is_selected": word in leads} for row in tried]
    rows = pd.DataFrame(found).join(scores, on="keyword")
    if stages:
        rows["kept"] = rows["keyword"].map(details.selection(stages)[0]["kept"]).eq(True)
    order = rows.filter(["kept"]).assign(best=rows.groupby("keyword")["r"].transform("max"))
    rows = rows.loc[order.sort_values(list(order), ascending=False, kind="stable").index]

    headings: Headings = {_("keyword"): "keyword", _("lead"): "lead", "n": "n", "r": "r", "p": "p_value"}
    headings |= {_("r, differenced"): "r_differenced", _("p, differenced"): "p_differenced"}
    for name in scores:
        texts = map(p_text, rows[name]) if name.endswith(" p") else details.score_texts(rows[name])
        headings[name] = [text or ABSENT for text in texts]
    headings[_("kept")] = "kept"
    notes = [
        _(
            "r is Pearson's correlation of the target with the searches so many periods earlier. It pools {span}, "
            "all before the test.",
            span=run.span(target.index.to_series()),
        ),
        _(
            "Each p is two-sided, and takes the periods as independent and the lead as given, so it is too small "
            "for series with a trend or a season. Differencing both removes a shared trend."
        ),
    ]
    if not rows["lead_is_selected"].all():
        notes.append(_("Where no stage chose a lead, it is the strongest from 0 to {last}.", last=LEADS[-1]))
    if stages:
        notes.append(_("The stages' scores and choices are those of {model}, at its last fit.", model=whose))
    return Table(
        frame_of(run, rows, [headings]),
        _("Keywords and their correlation with {target}", target=run.data.target),
        notes,
        rows,
    )


def _selection(stages: dict[str, pd.DataFrame]) -> tuple[dict[str, list[int]], pd.DataFrame]:
    """Return each keyword's leads, and its score and any p-value at each stage."""
    leads: dict[str, list[int]] = {}
    scores: dict[str, pd.Series] = {}
    for stage, rows in stages.items():
        best = rows.drop_duplicates("keyword").set_index("keyword")
        scores |= {stage: best["score"], f"{stage} p": best["p_value"]}
        # A keyword may be kept at a lead for each step.
        chosen = rows[rows["kept"] | ~rows["keyword"].duplicated()].dropna(subset="lead")
        leads |= chosen["lead"].astype(int).groupby(chosen["keyword"]).agg(sorted).to_dict()
    scores.pop("lead_correlation", None)  # Its score is r.
    return leads, pd.DataFrame(scores, dtype=float).dropna(axis="columns", how="all")


def _relation(searches: pd.Series, target: pd.Series, lead: int) -> dict[str, float]:
    """Return the correlation of the target with the searches `lead` periods earlier, in levels and differenced."""
    earlier = searches.shift(lead).reindex(target.index)
    _count, *of_changes = _correlation(earlier.diff(), target.diff())
    return dict(zip(_RELATION, [lead, *_correlation(earlier, target), *of_changes], strict=True))


def _correlation(first: pd.Series, second: pd.Series) -> tuple[float, ...]:
    """Return the count of complete pairs, Pearson's r and its p-value. The last two are NaN if too few or constant."""
    from scipy import stats

    pairs = complete_pairs(first.to_numpy(float), second.to_numpy(float))
    if (count := len(pairs[0])) < LEAST_PAIRS or math.isnan(pearson(*pairs)):
        return count, math.nan, math.nan
    return count, *stats.pearsonr(*pairs)
