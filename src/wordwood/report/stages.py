"""The job that builds the results browser."""

import json
from pathlib import Path

from wordwood.files import write_text
from wordwood.jobs.stage import Input, Job, Stage
from wordwood.report import publishing
from wordwood.report.sitemap import Caps


class BuildBrowser(Stage, rule="browser", output="built.txt"):
    """Bring the pages of all published studies up to date.

    The pages lie under reports/. The job's own output only lists what reports/ held afterwards, so
    that the job runs again when a study is added or a page is deleted.
    """

    ACTIVITY = "building the results browser"

    summary: Input
    caps: Caps
    templates: str  # a digest of the templates and the static files

    def run(self, job: Job) -> None:
        # The planner imports this module too, and needs none of the code for pages.
        from wordwood.report.browser import build

        code_version = json.dumps([job.about.get("provenance"), self.templates])
        build(publishing.REPORTS, self.caps, code_version, job.threads)
        write_text(job.output, publishing.inventory())

    def is_complete(self, output: Path) -> bool:
        return output.exists() and output.read_text() == publishing.inventory()
