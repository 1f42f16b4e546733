"""Who is working in this folder. Each run, and `clean`, leaves a record for as long as it lives.

A record is taken for a dead process's only on the machine that wrote it. File locks would not do:
on many clusters they hold within one node alone.
"""

import atexit
import json
import os
import socket
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil

from wordwood.errors import InputError
from wordwood.names import short_hash
from wordwood.store import write_text

SNAKEMAKE = Path(".snakemake")
RECORDS = SNAKEMAKE / "working"
UNLOCK = "if it was killed, use `wordwood run CONFIG --unlock`"


def start_run(unlock: bool = False) -> None:
    """Remove Snakemake's locks and marks of incomplete files, if the runs that made them are gone.

    An output that exists is complete, since jobs move it into place as their last act.
    """
    others = _arrive("run", unlock)
    atexit.register(_record().unlink, missing_ok=True)
    if hosts := [own["host"] for own in others if own["command"] == "clean"]:
        raise InputError(f"`wordwood clean` is working here, on {hosts[0]}; wait, or {UNLOCK}")
    if not others:
        for mark in [*SNAKEMAKE.glob("locks/*"), *SNAKEMAKE.glob("incomplete/**/*")]:
            if mark.is_file():
                mark.unlink()


@contextmanager
def cleaning() -> Iterator[None]:
    try:
        if _arrive("clean") or any(SNAKEMAKE.glob("locks/*")):
            raise InputError(f"a run is working here; let it finish, or {UNLOCK}")
        yield
    finally:
        _record().unlink(missing_ok=True)


def _arrive(command: str, unlock: bool = False) -> list[dict[str, str]]:
    """The records of the others. Of two that arrive together, at least one sees the other."""
    write_text(record := _record(), json.dumps(_me() | {"command": command}))
    return list(_living([path for path in record.parent.glob("*.json") if path != record], unlock))


def _me() -> dict[str, object]:
    process = {"pid": os.getpid(), "started": _started(os.getpid())}
    return process | {"machine": _machine(), "host": socket.gethostname()}


def _record() -> Path:
    return (RECORDS / f"{short_hash(_me())}.json").absolute()


def _living(records: list[Path], unlock: bool) -> Iterator[dict[str, str]]:
    for path in records:
        with suppress(FileNotFoundError):  # it has just ended
            own = json.loads(path.read_text())
            here = own["machine"] == _machine()
            if _started(own["pid"]) != own["started"] if here else unlock:
                path.unlink()
            else:
                yield own


def _machine() -> str:
    """Containers may share a host's name, but not its process numbers."""
    space = Path("/proc/self/ns/pid")
    return f"{socket.gethostname()} {space.readlink() if space.exists() else ''}"


def _started(pid: int) -> float | None:
    """Since boot, which setting the clock does not change. None for a process that is gone."""
    with suppress(psutil.NoSuchProcess):
        if (process := psutil.Process(pid)).status() != psutil.STATUS_ZOMBIE:
            return round(process.create_time() - psutil.boot_time(), 2)
    return None
