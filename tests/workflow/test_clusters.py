"""The cluster profiles: SLURM for real, and the other schedulers through stand-ins."""

import os
import shutil
import subprocess

import numpy as np
import pytest
from support import BIN, ROOT, Project, shared

from wordwood.evaluation.stored import EVALUATION

PROFILES = ROOT / "workflow" / "profiles"
CONFIG = {
    "datasets": {"d": {"vectors": "d.npz"}},
    "forest": {"trees": 150, "depth": [2, 4]},
    "browser": {"build": False},
}
# Logs its arguments, and runs the job script (the last argument, or standard input) at once.
STAND_IN = """#!/bin/bash
echo "$@" >>submitted.txt
if [[ $0 == *bsub ]]; then bash -s >&2; echo "Job <7> is submitted to queue <normal>."
else bash "${@: -1}" >&2; echo 7; fi
"""


def with_data(folder):
    project, rng = Project(folder), np.random.default_rng(0)
    y = np.arange(200) % 4
    np.savez(project.folder / "d.npz", X=rng.poisson(3 + 2 * np.eye(4, 9)[y]), y=y)
    return project


def scores(project):
    return [
        EVALUATION.read(project.folder / row["evaluation"])["scores"] for row in project.summary()
    ]


@pytest.fixture(scope="module")
def local(tmp_path_factory):
    project = with_data(tmp_path_factory.mktemp("local"))
    project.run(CONFIG)
    return project


def on_slurm(project, *options):
    wrapper = shared("with-slurm.sh")
    if not shutil.which("sbatch") or subprocess.run(["unshare", "--net", "true"]).returncode:
        pytest.skip("needs SLURM's programs, and root")
    command = project.command(CONFIG, "--profile", PROFILES / "slurm", *options)
    del command[command.index("--cores") : command.index("--cores") + 2]
    quickly = ["--seconds-between-status-checks", "1", "--latency-wait", "5"]
    # The wrapper sizes its node with nproc, which heeds OMP_NUM_THREADS.
    wrapped = ["env", "-u", "OMP_NUM_THREADS", "bash", wrapper, *command, *quickly]
    return subprocess.run(wrapped, capture_output=True, text=True, timeout=600)


def test_slurm_gives_the_numbers_of_a_local_run(local, tmp_path):
    project = with_data(tmp_path)
    done = on_slurm(project)
    assert done.returncode == 0, done.stderr
    np.testing.assert_array_equal(scores(project), scores(local))
    jobs = len(list(tmp_path.glob("results/d/*/*/job.log")))
    assert 3 < done.stderr.count("has been submitted with SLURM jobid") < jobs


def test_a_failed_slurm_job_fails_the_run_and_names_its_log(local, tmp_path):
    project = Project(shutil.copytree(local.folder, tmp_path / "copy"))
    row = project.summary()[0]
    (project.folder / row["model"]).write_text("damaged")
    (project.folder / row["evaluation"]).unlink()
    shutil.rmtree(project.folder / "results/studies")
    done = on_slurm(project, "--retries", "1")
    log = row["evaluation"].replace("evaluation.h5", "job.log")
    assert done.returncode == 1 and log in done.stderr
    assert "damaged" in (project.folder / log).read_text()


@pytest.fixture
def stand_ins(tmp_path):
    for name in ("qsub", "bsub"):
        (tmp_path / name).write_text(STAND_IN)
        (tmp_path / name).chmod(0o755)
    return {"PATH": f"{tmp_path}:{BIN}:{os.environ['PATH']}"}


def test_the_generic_profile_gives_the_numbers_of_a_local_run(local, tmp_path, stand_ins):
    project = with_data(tmp_path / "project")
    options = ["--profile", PROFILES / "generic", "--seconds-between-status-checks", "1"]
    project.run(CONFIG, *options, env=stand_ins | {"WORDWOOD_SCHEDULER": "pbs"})
    np.testing.assert_array_equal(scores(project), scores(local))
    assert "select=1:ncpus=" in (project.folder / "submitted.txt").read_text()


@pytest.mark.parametrize(
    ("scheduler", "asked"),
    [
        ("pbs", "-l select=1:ncpus=4:mem=2000mb -l walltime=01:15:00 -q long"),
        ("sge", "-pe smp 4 -l h_vmem=501M,h_rt=01:15:00 -q long"),
        ("lsf", "-n 4 -R span[hosts=1] rusage[mem=2000MB] -W 01:15 -q long"),
    ],
)
def test_each_scheduler_is_asked_for_the_jobs_resources(tmp_path, stand_ins, scheduler, asked):
    (tmp_path / "job.sh").write_text("touch ran\n")
    env = stand_ins | {"WORDWOOD_SCHEDULER": scheduler, "WORDWOOD_SUBMIT_OPTIONS": "-q long"}
    command = [PROFILES / "generic" / "submit.sh", "4", "2000", "75", "job.sh"]
    assert subprocess.check_output(command, cwd=tmp_path, env=env, text=True) == "7\n"
    assert asked in (tmp_path / "submitted.txt").read_text() and (tmp_path / "ran").exists()
