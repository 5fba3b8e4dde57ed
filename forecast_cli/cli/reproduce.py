"""`forecast reproduce`: every study on the files in data/ and on its real stand-in."""

import time
from dataclasses import replace
from pathlib import Path

from forecast_cli.backtest.job import Job
from forecast_cli.backtest.workers import Workers
from forecast_cli.core import console
from forecast_cli.core.errors import InputError, nearest
from forecast_cli.core.text import _
from forecast_cli.data.catalog import Unavailable
from forecast_cli.pipeline import compute
from forecast_cli.report.terminal import print_document
from forecast_cli.runs.folder import RunFolder
from forecast_cli.runs.provenance import joint_manifest, manifest_of
from forecast_cli.runs.results import Manifest, Results
from forecast_cli.studies import chongqing, hangzhou, hefei, inbound
from forecast_cli.studies.prepare import Prepared, prepare
from forecast_cli.studies.study import QUICK, Study, Trial
from forecast_cli.studies.write import write_findings

STUDIES = (hangzhou.STUDY, chongqing.STUDY, inbound.STUDY, hefei.STUDY)


def reproduce(studies: list[str], out: Path, offline: bool, quick: bool, workers: Workers) -> Path:
    """Run the studies, and return their folder. A mistake in any config or file stops it before the first fit."""
    started = time.perf_counter()
    prepared, not_run = [], []
    for study in _chosen(studies):
        for name in (study.config, study.stand_in):
            try:
                prepared.append(prepare(study, name, offline, quick))
            except Unavailable as error:
                not_run.append(_("Not run: {name}, since {cause}", name=name, cause=error))
                console.warn(not_run[-1])

    name = "reproduce-quick" if quick else "reproduce"
    manifest = joint_manifest("reproduce", name, [manifest_of(each.job) for each in prepared])
    manifest.warnings = [QUICK.note] * quick + not_run
    folder = RunFolder.create(out, name)
    with folder.writing(manifest):
        trials = []
        for number, each in enumerate(prepared, start=1):
            console.err.print(f"{number}/{len(prepared)} {each.name}")
            trials.append(_run(each, folder.path / each.name, quick, workers, manifest))
        brief = write_findings(trials, not_run, manifest, folder.path)
        manifest.timings["total"] = round(time.perf_counter() - started, 2)
    print_document(brief, folder.path)
    return folder.path


def _chosen(names: list[str]) -> list[Study]:
    """Return the studies that are named, in their usual order, or all of them if none is."""
    known = {name: study for study in STUDIES for name in (study.name, study.config, study.stand_in)}
    wanted = set()
    for name in names:
        if (study := known.get(key := Path(name).stem.lower())) is None:
            raise InputError(
                _(
                    "there is no study `{name}`; the nearest is `{nearest}`. Choose from {studies}.",
                    name=name,
                    nearest=known[nearest(key, known)[0]].name,
                    studies=_(", ").join(study.name for study in STUDIES),
                )
            )
        wanted.add(study.name)
    return [study for study in STUDIES if study.name in wanted or not names]


def _run(prepared: Prepared, path: Path, quick: bool, workers: Workers, overall: Manifest) -> Trial:
    """Return the trial of one prepared config, after running it and any side run into their folders."""

    def run(job: Job, folder: RunFolder) -> Results:
        """Return a job's results, and add its timings and failures to the overall manifest.

        They go to an ordinary run folder, less its page, so that every score can be checked and run again.
        """
        results = compute(job, workers)
        if quick:
            results.manifest.warnings.append(QUICK.note)
        with folder.writing(results.manifest):
            folder.write(results)
        overall.timings |= {
            f"{prepared.name}:{key}": value
            for key, value in results.manifest.timings.items()
            if key != "total"
        }
        overall.failures += [replace(f, series=prepared.name) for f in results.manifest.failures]
        return results

    results = run(prepared.job, RunFolder(path))
    side = run(prepared.side_job, RunFolder(path / "side_run")) if prepared.side_job else None
    return Trial(prepared.study, prepared.name, results, side, quick)
