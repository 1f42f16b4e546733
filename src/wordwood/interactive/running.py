"""`wordwood.run`, which runs the very command that `wordwood run` does, in another process."""

import codecs
import json
import os
import signal
import subprocess
import sys
import tempfile
from collections import defaultdict
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import IO, Any

from wordwood import progress
from wordwood.commands.run import checked_command
from wordwood.errors import InputError, reporting_system_errors
from wordwood.files import StrPath
from wordwood.home import RUN_STATE
from wordwood.interactive.mappings import write_mapping
from wordwood.interactive.summary import Summary
from wordwood.jobs.lifeline import LIFELINE

_CHUNK_BYTES = 1 << 16
_BLANK_LINE = f"\r{' ' * 120}\r"  # A notebook does not know the terminal's code to erase a line.


def run(
    config: StrPath | Mapping[str, Any], *, cores: int | None = None, options: Sequence[str] = ()
) -> Summary | None:
    """Run a study in the current folder, as `wordwood run` does, and return its summary.

    An interruption stops all jobs, and is then raised. Finished results are kept.

    Parameters
    ----------
    config : str, path or mapping
        The study's YAML file, or a mapping with the same keys.
    cores : int, optional
        The number of cores to use. The default is all of them.
    options : list of str
        Further arguments of the command, such as `["--profile", "slurm"]`. With any that make no
        summary, such as `--dry-run` or the name of a cell, None is returned.

    Raises
    ------
    InputError
        If the config or the data is at fault, with the message that the command would give.
    RuntimeError
        If the run fails for another reason.
    """
    if not isinstance(config, str | os.PathLike | Mapping):
        raise InputError(f"the config is a {type(config).__name__}; give a path or a mapping")
    if isinstance(options, str):
        raise InputError(f"`options` is a list of arguments; write it as {options.split()}")
    if cores is not None and not (str(cores).isdecimal() and int(cores) > 0):
        raise InputError(f"`cores` is {cores!r}; give a positive whole number, or None for all")
    arguments = [*map(str, options), *([] if cores is None else ["--cores", str(cores)])]

    with reporting_system_errors():
        file = write_mapping(config) if isinstance(config, Mapping) else Path(config)
        command = checked_command(file, arguments)
        RUN_STATE.mkdir(parents=True, exist_ok=True)
        # The file lies in the working directory, where the jobs on a cluster's nodes can reach it.
        with tempfile.NamedTemporaryFile(prefix="outcome-", dir=RUN_STATE) as outcome_file:
            status = _execute(command, os.path.abspath(outcome_file.name))
            outcome = _read_outcome(outcome_file)

    if outcome[progress.SUMMARY] and status == 0:
        return Summary.load(outcome[progress.SUMMARY][0])
    if outcome[progress.BAD_INPUT]:
        raise InputError("\n".join(outcome[progress.BAD_INPUT] + outcome[progress.FAILURE]))
    if outcome[progress.FAILURE] or status != 0:
        unexplained = f"the run ended with the status {status}; its messages give the cause"
        raise RuntimeError("\n".join(outcome[progress.FAILURE]) or unexplained)
    return None


def _read_outcome(file: IO[bytes]) -> dict[str, list[str]]:
    """Return the distinct texts of each kind that `progress.tell_caller` has written."""
    texts_by_kind = defaultdict(list)
    for line in dict.fromkeys(file):
        with suppress(ValueError):  # A full disk cuts a line off.
            kind, text = json.loads(line)
            texts_by_kind[kind].append(text)
    return texts_by_kind


def _execute(command: list[str], outcome_file: str) -> int:
    """Run the command, show what it prints, and return its exit status once no job is left."""
    lifeline, own_end = os.pipe()
    environment = os.environ | {
        progress.OUTCOME_FILE: outcome_file,
        LIFELINE: str(lifeline),
        "PYTHONIOENCODING": "utf-8",
    }
    environment.pop("MPLBACKEND", None)  # A notebook's kernel names a backend that needs IPython.
    if progress.shows_bars(sys.stderr):
        environment[progress.SHOWS_BARS] = "1"

    with open(lifeline), open(own_end, "wb", 0) as stopper, tempfile.TemporaryFile() as printed:
        process = subprocess.Popen(
            command,
            env=environment,
            stdin=subprocess.DEVNULL,
            stdout=printed,
            stderr=None if sys.stderr.isatty() else subprocess.PIPE,
            pass_fds=[lifeline],
            start_new_session=True,
        )
        with process:
            try:
                _follow(process)
            except KeyboardInterrupt:
                stopper.write(b"\n")
                _follow(process)  # A second interruption does not wait any longer.
                raise
            finally:
                with suppress(ProcessLookupError):
                    os.killpg(process.pid, signal.SIGKILL)
        printed.seek(0)
        print(printed.read().decode(errors="replace"), end="")
    return process.returncode


def _follow(process: "subprocess.Popen[bytes]") -> None:
    """Pass the run's messages and its progress bar on as they come, until it has ended."""
    if process.stderr:
        decoder = codecs.getincrementaldecoder("utf-8")(errors="replace")
        while chunk := os.read(process.stderr.fileno(), _CHUNK_BYTES):
            sys.stderr.write(decoder.decode(chunk).replace(progress.ERASE_LINE, _BLANK_LINE))
            sys.stderr.flush()
    process.wait()
