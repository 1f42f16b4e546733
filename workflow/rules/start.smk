"""Checks the config and plans the study, before any job starts.

Only the main process plans. A queued cluster job reads its spec, so it is safe to edit the config
while jobs wait.
"""

import os
import sys
from pathlib import Path

import psutil

from wordwood.errors import InputError
from wordwood.machine import usable_cores

TARGETS = []
MEMORY = 1e12  # for one job; on a cluster, what its largest nodes may have
CONDA = "conda" in {str(method) for method in workflow.deployment_settings.deployment_method}
CORES = workflow.resource_settings.cores
LOCAL = workflow.resource_settings.nodes is None  # the executor is not known yet
CORES_GIVEN = isinstance(CORES, int) and CORES < sys.maxsize
MOST_THREADS = CORES if CORES_GIVEN else usable_cores()
# For the jobs' command, and the scripts of envs/ and the profiles.
os.environ.update(
    WORDWOOD_PYTHON="python" if CONDA else sys.executable, WORDWOOD_HOME=str(workflow.basedir)
)
# glibc then reuses freed arrays, instead of handing them back and faulting them in again.
os.environ.setdefault("MALLOC_MMAP_THRESHOLD_", str(32 << 20))
os.environ.setdefault("MALLOC_TRIM_THRESHOLD_", str(128 << 20))

if workflow.is_main_process:
    from wordwood import config as configs
    from wordwood.plan.explain import explain
    from wordwood.plan.fingerprint import use_pins
    from wordwood.plan.resuming import forget_killed_run
    from wordwood.plan.study import plan_study

    if LOCAL:
        # More jobs than cores only slow a machine down, and more than fit its memory stop it.
        MOST_THREADS, MEMORY = min(MOST_THREADS, usable_cores()), psutil.virtual_memory().total
        workflow.register_resource("_cores", MOST_THREADS)
        if "mem_mb" not in workflow.global_resources:
            workflow.register_resource("mem_mb", MEMORY // 10**6)
    elif not CORES_GIVEN:
        workflow.register_resource("_cores", MOST_THREADS)
    if CONDA:
        use_pins(Path(workflow.basedir, "envs", "requirements.txt"))

    forget_killed_run()

    files = workflow.overwrite_configfiles or [Path(workflow.basedir, "config", "config.yaml")]
    try:
        given = configs.load(files, workflow.config_settings.config)
        settings = configs.resolve(given, Path(files[-1]).name)
        study = plan_study(settings, Path(files[-1]).stem, MEMORY)
    except InputError as fault:
        print(f"wordwood: {fault}", file=sys.stderr)
        sys.exit(1)
    for line in study.notes + explain(study.reports.nodes):
        print(f"wordwood: {line}", file=sys.stderr)
    study.prepare()
    TARGETS = study.reports.targets
    if settings["simd"] != "auto":
        os.environ.update(WORDWOOD_SIMD=settings["simd"])


onstart:
    # Choosing the next job would cost more than many jobs do: Snakemake looks at the files of
    # every ready job, and then starts a solver, which pays only where there are temporary files.
    if LOCAL:
        workflow.scheduler.subsample = 4 * MOST_THREADS
        workflow.scheduler._job_selector = workflow.scheduler.job_selector_greedy
