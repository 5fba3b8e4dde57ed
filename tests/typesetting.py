import re
import shutil
import subprocess

import pytest

from forecast_cli.report.tables.latex import DOCUMENT


def typeset(folder):
    """Compiles a folder's tables, none of which may leave the page or lack a character."""
    if (
        not shutil.which("xelatex")
        or subprocess.run(["kpsewhich", "ctex.sty"], capture_output=True).returncode
    ):
        pytest.skip("there is no xelatex with ctex on PATH")
    command = ["xelatex", "-no-pdf", "-halt-on-error", "-interaction=nonstopmode", DOCUMENT]
    ended = subprocess.run(command, cwd=folder, capture_output=True)
    log = (folder / DOCUMENT).with_suffix(".log").read_text(encoding="utf-8", errors="replace")
    assert ended.returncode == 0, log[-2000:]
    faults = re.findall(r"Overfull.*|Missing character.*|Float too large.*", log)
    assert not faults, faults
