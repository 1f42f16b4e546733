"""Lets a killed run be resumed by the command that started it."""

import fcntl
import os
import shutil
from pathlib import Path


def forget_killed_run() -> None:
    """Remove Snakemake's locks and marks of incomplete files, if the run that made them is gone.

    An output that exists is complete, since jobs move it into place as their last act.

    Every run holds a shared lock of the system's, which ends with its process. Whoever can get it
    exclusively is alone. Where a file system has no such locks, Snakemake's own are left to rule.
    """
    Path(".snakemake").mkdir(exist_ok=True)
    held = os.open(".snakemake/running", os.O_CREAT | os.O_RDWR)
    try:
        try:
            fcntl.flock(held, fcntl.LOCK_EX | fcntl.LOCK_NB)
            for records in ("locks", "incomplete"):
                shutil.rmtree(Path(".snakemake", records), ignore_errors=True)
        except BlockingIOError:
            pass
        fcntl.flock(held, fcntl.LOCK_SH)
    except OSError:
        os.close(held)
