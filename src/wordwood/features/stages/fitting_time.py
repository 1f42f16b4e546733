"""Records the processor time that fitting an encoder has taken, up to and including a job.

The time lies in a file beside the job's output. In the output itself, it would change the bits from
run to run.
"""

import json
from pathlib import Path

from wordwood.files import write_text

_FILE_NAME = "seconds.json"


def write_fitting_time(output: Path, seconds: float) -> None:
    """Record the time. Call this before writing `output`, so that no output is without it."""
    write_text(output.with_name(_FILE_NAME), json.dumps(seconds))


def read_fitting_time(output: Path) -> float:
    return json.loads(output.with_name(_FILE_NAME).read_text())
