"""Gives each job its inputs and resources, from the spec that the planner wrote for it.

All rules are built from the same parts.

    input: train=upstream("train")      the files that the planner gave the job under this name
           spec=spec_file               the job's spec, with its settings
    output: result("svm", "model.h5")   results/DATASET/svm/NAME/model.h5
    threads: threads                    these two follow from the planner's estimate
    resources: **NEEDS
    group: small_jobs                   lets a cluster run short jobs together
    shell: RUN_STAGE                    runs the stage that the spec names
"""

import json
import math
import time
from functools import cache
from pathlib import Path

from wordwood.home import RUN_STATE

FOLDER = "results/{dataset}/{stage}/{name}"
LOG = f"{FOLDER}/job.log"
ENVIRONMENT = str(Path(workflow.basedir, "envs", "wordwood.yaml"))
RUN_STAGE = (
    '"$WORDWOOD_PYTHON" -P -m wordwood.jobs --threads {threads} --log {log:q} '
    "results/{wildcards.dataset:q}/{wildcards.stage:q}/{wildcards.name:q}/spec.json"
)
SMALL_JOB_SECONDS = 60
SMALL_JOB_BYTES = 2e9


wildcard_constraints:
    dataset="[^/]+",
    name="[^/]+",


def result(stage, file):
    """Return the pattern of a rule's output. Its wildcard `stage` matches only this rule's name."""
    return f"results/{{dataset}}/{{stage,{stage}}}/{{name}}/{file}"


def folder_of(wildcards):
    """Return the folder of a job's spec, log and result."""
    return Path(FOLDER.format(**wildcards))


def spec(wildcards):
    """Return the contents of a job's spec."""
    if IS_MAIN_PROCESS:
        planner()  # It writes the specs. For a target that is a path, nothing has started it yet.
    return read_spec(folder_of(wildcards))


@cache
def read_spec(folder):
    return json.loads((folder / "spec.json").read_text())


def spec_file(wildcards):
    """Return the path of a job's spec, and of whatever else the job has to wait for.

    That is the results of its prerequisites, and a new file if the job has to run again.
    Snakemake reruns a job whose input is newer than its output. That is how the planner has a job
    run although its output exists. The spec itself is `ancient`, so its date never counts.
    """
    folder = folder_of(wildcards)
    files = [ancient(str(folder / "spec.json"))]
    if IS_MAIN_PROCESS:
        files += planner().round.awaited_by(folder)
        if planner().round.runs_again(folder):
            files.append(newer_than_any_result())
    return files


@cache
def newer_than_any_result():
    """Write a file now, and return its path."""
    path = RUN_STATE / "now"
    with exiting_with_a_message():
        path.write_text(str(time.time()))
    return str(path)


def upstream(name):
    """Return an input function for the files that the planner gave a job under this name, if any."""

    def files(wildcards):
        paths = spec(wildcards)["inputs"].get(name, [])
        if isinstance(paths, str):
            paths = [paths]
        if IS_MAIN_PROCESS:
            if not planner().request.keeps_temporaries:
                folder = folder_of(wildcards)
                paths = [path for path in paths if not planner().round.is_spared(folder, path)]
            # Several files may come from one batch, whose output then stands for them all.
            paths = dict.fromkeys(planner().round.file_to_await(path) for path in paths)
        # A list of samples is written again when its dataset moves, which changes no result.
        return [ancient(path) if Path(path).name == "samples.h5" else path for path in paths]

    return files


def threads(wildcards):
    """Give a job the threads that it asks for, or fewer if many like it are ready on this machine.

    Such jobs run side by side and share the cores, as far as the memory allows.
    """
    cores = machine().threads
    if IS_MAIN_PROCESS and machine().local:
        n_fitting = int(machine().memory / 1e6 // memory_mb(wildcards, attempt=1))
        cores = planner().round.threads_for(folder_of(wildcards), cores, n_fitting)
    return min(spec(wildcards)["needs"]["threads"], cores)


def small_jobs(wildcards):
    """Return the group of a short job on a cluster, which takes seconds to start any job.

    A group holds jobs of one level, as those never wait for each other.
    """
    needs = spec(wildcards)["needs"]
    is_small = needs["seconds"] <= SMALL_JOB_SECONDS and needs["bytes"] <= SMALL_JOB_BYTES
    if machine().local or not is_small:
        return None
    return group_sized_like("small", f"small{spec(wildcards)['level']}")


def memory_mb(wildcards, attempt):
    """Ask for 500 MB for Python, and a quarter more than the estimate. A retry doubles that."""
    needs = spec(wildcards)["needs"]
    own_bytes = needs["bytes"]
    if IS_MAIN_PROCESS and machine().local:
        own_bytes -= needs.get("shared", 0)  # The jobs of one machine share a mapped file's pages.
    first_attempt = 500 + 1.25 * own_bytes / 1e6
    return math.ceil(first_attempt * 2 ** (attempt - 1))


def minutes(wildcards, threads, attempt):
    """Ask for five minutes to start, and three times the estimate. Each retry doubles that."""
    first_attempt = 5 + 3 * spec(wildcards)["needs"]["seconds"] / threads / 60
    return math.ceil(first_attempt * 2 ** (attempt - 1))


NEEDS = {"mem_mb": memory_mb, "runtime": minutes}
