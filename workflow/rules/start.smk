"""Checks the config, and plans the study when Snakemake first asks for a job's inputs.

Only the main process plans. A queued cluster job reads its spec, so it is safe to edit the config
while jobs wait.
"""

import atexit
import os
import sys
from contextlib import chdir, contextmanager, nullcontext
from functools import cache
from pathlib import Path

import psutil

from wordwood.errors import InputError
from wordwood.machine import usable_cores

# For the jobs' command, and the scripts of envs/ and the profiles.
os.environ.update(
    WORDWOOD_PYTHON="python" if CONDA else sys.executable, WORDWOOD_HOME=str(workflow.basedir)
)
# glibc then reuses freed arrays, instead of handing them back and faulting them in again.
os.environ.setdefault("MALLOC_MMAP_THRESHOLD_", str(32 << 20))
os.environ.setdefault("MALLOC_TRIM_THRESHOLD_", str(128 << 20))
MADE_BY = {}  # the batch that makes a result in this run
AGAIN = set()  # the specs of jobs that have to run although their output exists


def say(*lines):
    sys.stderr.writelines(f"wordwood: {line}\n" for line in lines)


@contextmanager
def refusing_bad_input():
    try:
        yield
    except InputError as fault:
        say(fault)
        sys.exit(1)


@cache
def machine():
    """Whether jobs run here, and the most threads and bytes that one may have."""
    given = invocation()
    cores_given = isinstance(given.cores, int) and given.cores < sys.maxsize
    threads, memory = given.cores if cores_given else usable_cores(), 1e12
    if given.local and IS_MAIN_PROCESS:
        # More jobs than cores only slow a machine down, and more than fit its memory stop it.
        threads, memory = min(threads, usable_cores()), psutil.virtual_memory().total
        limit("mem_mb", memory // 10**6, unless_given=True)
    if IS_MAIN_PROCESS:
        limit("_cores", threads)
    if given.real:
        drop_default_rate_limit()
    return SimpleNamespace(local=given.local, threads=threads, memory=memory)


@cache
def planned():
    given, here = invocation(), machine()
    with refusing_bad_input(), nullcontext() if here.local else in_shards():
        name = study_name(SETTINGS, CONFIG_FILE)
        this = Run(plan_study(SETTINGS, name, here.memory), given.targets, given.force)
    if name != (wanted := SETTINGS.get("study", CONFIG_FILE.stem)):
        say(f"this study is called {name}, as another here is called {wanted}")
    say(*this.explained())
    if given.real:
        claim(name, CONFIG_FILE)
        this.batch(here.threads)
        atexit.register(show_result, this, Path.cwd())
    this.prepare()
    MADE_BY.update(this.made_by)
    AGAIN.update(str(node.path.with_name("spec.json")) for node in this.pending if node.path.exists())
    return this


def show_result(this, folder):
    """At exit, so that it comes after Snakemake's last words, and also when nothing had to run."""
    with chdir(folder):
        if text := this.result():
            print(f"\n{text}", end="")


def files_for(target):
    """An input function."""

    def files(wildcards):
        try:
            return planned().files(target)
        except Unsurveyed as waiting:
            waiting.job.path.unlink(missing_ok=True)
            for node in ancestry([waiting.job]):
                node.prepare()
            _, dataset, stage, name, _ = waiting.job.path.parts
            return checkpoints.surveyed.get(dataset=dataset, stage=stage, name=name).output

    return files


if IS_MAIN_PROCESS:
    from wordwood import config as configs
    from wordwood.datasets.sharded_survey import Unsurveyed, in_shards
    from wordwood.jobs.artefact import ancestry
    from wordwood.jobs.fingerprint import use_pins
    from wordwood.jobs.presence import start_run
    from wordwood.study.naming import claim, study_name
    from wordwood.study.plan import plan_study
    from wordwood.study.running import Run

    if CONDA:
        use_pins(Path(workflow.basedir, "envs", "requirements.txt"))
    config_files = CONFIG_FILES or [Path(workflow.basedir, "config", "config.yaml")]
    CONFIG_FILE = Path(config_files[-1])
    with refusing_bad_input():
        start_run(unlock="--unlock" in sys.argv)
        SETTINGS = configs.resolve(configs.load(config_files, CONFIG_OPTIONS), CONFIG_FILE.name)
    if SETTINGS["simd"] != "auto":
        os.environ.update(WORDWOOD_SIMD=SETTINGS["simd"])
