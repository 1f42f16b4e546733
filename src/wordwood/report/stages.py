"""Builds the results browser, and ends the run with its short table."""

import json

from wordwood import progress
from wordwood.jobs.stage import Input, Job, Stage
from wordwood.report import publishing
from wordwood.report.sitemap import Caps
from wordwood.store import write_text


class BuildBrowser(Stage, rule="browser", output="built.txt"):
    summary: Input
    caps: Caps
    templates: str  # their digest

    def run(self, job: Job) -> None:
        from wordwood.report.browser import build  # here, as the planner needs none of it

        code = json.dumps([job.about.get("provenance"), self.templates])
        build(publishing.REPORTS, self.caps, code, job.threads)
        table = self.summary.path.with_name("summary.txt").read_text(encoding="utf-8")
        print(f"\n{table}\nBrowse the results: {publishing.INDEX}\n", file=progress.terminal)
        write_text(job.output, publishing.contents())
