"""The one way in which rules run: each job reads the spec that the plan wrote for it."""

import json
import math
import sys
from pathlib import Path

from wordwood.machine import usable_cores

FOLDER = "results/{dataset}/{stage}/{name}"
CONDA = "conda" in {str(method) for method in workflow.deployment_settings.deployment_method}
PYTHON = "python" if CONDA else sys.executable


wildcard_constraints:
    dataset="[^/]+",
    name="[^/]+",


def result(stage, file):
    return f"results/{{dataset}}/{{stage,{stage}}}/{{name}}/{file}"


def spec_path(wildcards):
    return FOLDER.format(**wildcards) + "/spec.json"


def spec(wildcards):
    return json.loads(Path(spec_path(wildcards)).read_text())


def parents(wildcards):
    given = spec(wildcards)["inputs"].values()
    paths = [path for group in given for path in (group if isinstance(group, list) else [group])]
    return [ancient(path) if path.endswith("/samples.h5") else path for path in paths]


def threads(wildcards):
    wanted = spec(wildcards)["needs"]["threads"]
    return min(wanted, usable_cores())


def memory_mb(wildcards, attempt):
    return math.ceil((500 + 1.25 * spec(wildcards)["needs"]["bytes"] / 1e6) * 2 ** (attempt - 1))


def minutes(wildcards, threads, attempt):
    return math.ceil((5 + 3 * spec(wildcards)["needs"]["seconds"] / threads / 60) * 2 ** (attempt - 1))


rule stage:
    """The pattern of every stage's rule. It makes nothing itself."""
    input:
        parents,
        spec=lambda wildcards: ancient(spec_path(wildcards)),
    output:
        result("stage", "nothing"),
    log:
        FOLDER + "/job.log",
    threads: threads
    resources:
        mem_mb=memory_mb,
        runtime=minutes,
    conda:
        "../../envs/wordwood.yaml"
    shell:
        "{PYTHON:q} -m wordwood.stages {input.spec:q} --threads {threads} --log {log:q}"
