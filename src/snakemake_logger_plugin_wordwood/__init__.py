"""`snakemake --logger wordwood`: one progress bar, and warnings and failures in full.

Snakemake finds it by its name. A dry run, `--printshellcmds` and `--verbose` show everything.
"""

import logging
import os
import sys

from snakemake_interface_logger_plugins.base import LogHandlerBase
from snakemake_interface_logger_plugins.common import LogEvent

from wordwood.progress import ONE_BAR, Bar


class LogHandler(LogHandlerBase):
    writes_to_stream = True
    writes_to_file = has_filter = has_formatter = needs_rulegraph = False

    def __post_init__(self) -> None:
        given = self.common_settings
        self.calm = not (given.dryrun or given.printshellcmds or given.verbose)
        self.bar: Bar | None = None
        self.started, self.done, self.total = False, 0, 0
        self.running: dict[int, str] = {}
        self.said: set[str] = set()
        if self.calm:
            os.environ[ONE_BAR] = "1"

    def emit(self, record: logging.LogRecord) -> None:
        event, fields, text = getattr(record, "event", None), vars(record), record.getMessage()
        self.started |= event == LogEvent.WORKFLOW_STARTED
        if not self.calm or record.levelno >= logging.ERROR or text.startswith("Nothing to be"):
            self._say(record)
        elif record.levelno >= logging.WARNING and text not in self.said:
            self.said.add(text)
            self._say(record)
        elif not self.started and not text.startswith("Assuming"):  # as for --list-rules
            self._say(record)
        elif event == LogEvent.RUN_INFO:
            self.total = fields["stats"]["total"]
        elif event == LogEvent.JOB_INFO:
            self.running[fields["jobid"]] = fields["rule_name"]
            self._draw()
        elif event == LogEvent.JOB_FINISHED:
            self.running.pop(fields["job_id"], None)
        elif event == LogEvent.PROGRESS:
            self.done, self.total = fields["done"], fields["total"]
            self._draw()

    def _draw(self) -> None:
        self.bar = self.bar or Bar("jobs", sys.stderr)
        self.bar.show(self.done, self.total, ", ".join(dict.fromkeys(self.running.values())))

    def _say(self, record: logging.LogRecord) -> None:
        if (text := self.format(record)) and text != "None":
            wipe = "\r\033[K" if self.bar and sys.stderr.isatty() else ""
            print(wipe + text, file=sys.stderr, flush=True)

    def close(self) -> None:
        if self.bar:
            self.bar.close()
        super().close()
