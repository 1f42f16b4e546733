"""Checks the config and plans the study, before any job starts.

Only the main process plans. A queued cluster job reads its spec, so it is safe to edit the config
while jobs wait.
"""

import sys
from pathlib import Path

import psutil

from wordwood import config as configs
from wordwood.errors import InputError
from wordwood.machine import usable_cores

TARGETS, SIMD = [], "auto"

if workflow.local_exec:
    # More jobs than cores only slows a machine down, and more than fit its memory stop it.
    cores = workflow.resource_settings.cores
    if isinstance(cores, int) and workflow.is_main_process:
        workflow.register_resource("_cores", min(cores, usable_cores()))

if workflow.is_main_process:
    from wordwood.plan.explain import explain
    from wordwood.plan.study import plan_study

    files = workflow.overwrite_configfiles or [Path(workflow.basedir, "config", "config.yaml")]
    try:
        given = configs.load(files, workflow.config_settings.config)
        settings = configs.resolve(given, Path(files[-1]).name)
        memory = psutil.virtual_memory().total if workflow.local_exec else float("inf")
        study = plan_study(settings, Path(files[-1]).stem, memory)
    except InputError as fault:
        print(f"wordwood: {fault}", file=sys.stderr)
        sys.exit(1)
    for line in study.notes + explain(study.reports.nodes):
        print(f"wordwood: {line}", file=sys.stderr)
    study.prepare()
    TARGETS, SIMD = study.reports.targets, settings["simd"]
