"""Build the results browser, and end the run with its short table."""

import json

from wordwood import progress
from wordwood.report import studies
from wordwood.report.browser import build
from wordwood.report.study import Caps
from wordwood.stages.job import Job
from wordwood.store import atomic


def run(job: Job) -> None:
    code = json.dumps([job.provenance, job.settings["templates"]])
    build(studies.REPORTS, Caps(**job.settings["caps"]), code, job.threads)
    table = job.inputs["summary"].with_name("summary.txt").read_text(encoding="utf-8")
    print(f"\n{table}\nBrowse the results: {studies.INDEX}\n", file=progress.terminal)
    with atomic(job.output) as partial:
        partial.write_text(studies.contents())
