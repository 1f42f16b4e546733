"""wordwood: labelled images → visual words → tree ensembles and baselines → summaries."""

from pathlib import Path

from snakemake.utils import min_version

min_version("9.10")


include: "workflow/rules/start.smk"
include: "workflow/rules/common.smk"
include: "workflow/rules/stage.smk"


for rule_file in sorted(Path(workflow.basedir, "workflow", "rules").glob("*.smk")):
    if rule_file.stem not in ("start", "common", "stage"):

        include: str(rule_file)


rule all:
    default_target: True
    input:
        TARGETS,
