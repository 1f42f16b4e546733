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
CORES_GIVEN = isinstance(CORES, int) and CORES < sys.maxsize
MOST_THREADS = CORES if CORES_GIVEN else usable_cores()
# For the jobs' command, and the scripts of envs/ and the profiles.
os.environ.update(
    WORDWOOD_PYTHON="python" if CONDA else sys.executable, WORDWOOD_HOME=str(workflow.basedir)
)
# glibc then reuses freed arrays, instead of handing them back and faulting them in again.
os.environ.setdefault("MALLOC_MMAP_THRESHOLD_", str(32 << 20))
os.environ.setdefault("MALLOC_TRIM_THRESHOLD_", str(128 << 20))

if IS_MAIN_PROCESS:
    from wordwood import config as configs
    from wordwood.jobs.explain import explain
    from wordwood.jobs.fingerprint import use_pins
    from wordwood.jobs.resuming import forget_killed_run
    from wordwood.study.plan import plan_study

    if LOCAL:
        # More jobs than cores only slow a machine down, and more than fit its memory stop it.
        MOST_THREADS, MEMORY = min(MOST_THREADS, usable_cores()), psutil.virtual_memory().total
        limit("_cores", MOST_THREADS)
        limit("mem_mb", MEMORY // 10**6, unless_given=True)
    elif not CORES_GIVEN:
        limit("_cores", MOST_THREADS)
    if CONDA:
        use_pins(Path(workflow.basedir, "envs", "requirements.txt"))

    forget_killed_run()

    files = CONFIG_FILES or [Path(workflow.basedir, "config", "config.yaml")]
    try:
        given = configs.load(files, CONFIG_OPTIONS)
        settings = configs.resolve(given, Path(files[-1]).name)
        study = plan_study(settings, Path(files[-1]).stem, MEMORY)
    except InputError as fault:
        print(f"wordwood: {fault}", file=sys.stderr)
        sys.exit(1)
    for line in study.notes + explain(study.reports.nodes):
        print(f"wordwood: {line}", file=sys.stderr)
    study.prepare()
    TARGETS = list(map(str, study.reports.nodes))
    if settings["simd"] != "auto":
        os.environ.update(WORDWOOD_SIMD=settings["simd"])
