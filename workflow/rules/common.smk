"""A job's inputs and resources, from the spec that the plan wrote for it."""

import json
import math
import time
from functools import cache
from pathlib import Path

SPEC = "results/{dataset}/{stage}/{name}/spec.json"
LOG = "results/{dataset}/{stage}/{name}/job.log"
ENVIRONMENT = str(Path(workflow.basedir, "envs", "wordwood.yaml"))
RUN_STAGE = (
    '"$WORDWOOD_PYTHON" -P -m wordwood.jobs --threads {threads} --log {log:q} '
    "results/{wildcards.dataset:q}/{wildcards.stage:q}/{wildcards.name:q}/spec.json"
)


wildcard_constraints:
    dataset="[^/]+",
    name="[^/]+",


def result(stage, file):
    return f"results/{{dataset}}/{{stage,{stage}}}/{{name}}/{file}"


def spec_path(wildcards):
    return SPEC.format(**wildcards)


@cache
def read_spec(path):
    return json.loads(Path(path).read_text())


def spec(wildcards):
    if IS_MAIN_PROCESS and not RUNS:
        plan()
    return read_spec(spec_path(wildcards))


def spec_file(wildcards):
    """With a file that is newer than any result, for a job that has to run again."""
    spec(wildcards)
    return [ancient(path := spec_path(wildcards)), *[just_now()] * (path in AGAIN)]


@cache
def just_now():
    (path := Path(".snakemake", "now")).write_text(str(time.time()))
    return str(path)


def upstream(name):
    """The files that the plan gave a job as this input; none, if it can do without."""

    def files(wildcards):
        paths = spec(wildcards)["inputs"].get(name, [])
        paths = [paths] if isinstance(paths, str) else paths
        paths = dict.fromkeys(MADE_BY.get(path, path) for path in paths)
        return [ancient(path) if Path(path).name == "samples.h5" else path for path in paths]

    return files


def threads(wildcards):
    """A crowd shares the cores out, with four turns for each, so that they all end together."""
    asked, here = spec(wildcards)["needs"]["threads"], machine()
    crowd = CROWDS.get(Path(spec_path(wildcards)).parent, 1) if here.local else 1
    at_once = min(crowd // 4, here.memory / 1e6 // memory_mb(wildcards, 1))
    return min(asked, math.ceil(here.threads / max(1, at_once)))


def small_jobs(wildcards):
    """A cluster takes seconds to start a job, so short ones of one level go together."""
    job = spec(wildcards)
    needs = job["needs"]
    if machine().local or needs["seconds"] > 60 or needs["bytes"] > 2e9:
        return None
    return like_group("small", f"small{job['level']}")


def memory_mb(wildcards, attempt):
    return math.ceil((500 + 1.25 * spec(wildcards)["needs"]["bytes"] / 1e6) * 2 ** (attempt - 1))


def minutes(wildcards, threads, attempt):
    return math.ceil((5 + 3 * spec(wildcards)["needs"]["seconds"] / threads / 60) * 2 ** (attempt - 1))


NEEDS = {"mem_mb": memory_mb, "runtime": minutes}
