import json
import subprocess
import sys
from pathlib import Path

import pytest

from wordwood import InputError
from wordwood.commands.main import main
from wordwood.jobs.presence import RECORDS, start_run

LOCK = Path(".snakemake/locks/0.output.lock")


@pytest.fixture
def other_run(tmp_path, monkeypatch):
    """One that has started, and has not yet taken Snakemake's locks."""
    monkeypatch.chdir(tmp_path)
    Path("results").mkdir()
    code = "from wordwood.jobs.presence import *; start_run(); print(flush=True); input()"
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", code], **pipes) as run:
        run.stdout.readline()
        LOCK.parent.mkdir()
        yield run
        run.kill()


def test_clean_waits_for_a_run_that_is_still_planning(other_run, capsys):
    assert main(["clean", "--yes"]) == 1 and "a run is working here" in capsys.readouterr().err
    other_run.kill()
    other_run.wait()
    assert main(["clean", "--yes"]) == 0


def test_locks_go_only_with_their_run(other_run):
    LOCK.touch()
    start_run()
    assert LOCK.exists()
    other_run.kill()
    other_run.wait()
    start_run()
    assert not LOCK.exists() and LOCK.parent.exists()


@pytest.mark.parametrize("command", ["run", "clean"])
def test_another_nodes_process_is_never_taken_for_dead(other_run, command):
    other_run.kill()
    other_run.wait()
    (record,) = RECORDS.glob("*.json")
    elsewhere = {"machine": "login2", "host": "login2", "command": command}
    record.write_text(json.dumps(json.loads(record.read_text()) | elsewhere))
    LOCK.touch()
    if command == "clean":
        with pytest.raises(InputError, match="login2"):
            start_run()
    else:
        start_run()
    assert LOCK.exists()
    start_run(unlock=True)
    assert not LOCK.exists()
