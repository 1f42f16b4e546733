"""`select: true`: which refit to make is known only once the choice is."""


checkpoint select:
    """Choose the cell that did best on held-out training data."""
    input:
        evaluations=upstream("evaluations"),
        spec=spec_file,
    output:
        result("select", "choice.json"),
    log: LOG
    threads: threads
    resources: **NEEDS
    localrule: True
    conda: ENVIRONMENT
    shell: RUN_STAGE


rule export:
    """Write the chosen cell, refitted on all samples, as one file."""
    input:
        choice=upstream("choice"),
        refits=chosen_refit,
        spec=spec_file,
    output:
        result("export", "selection.json"),
    log: LOG
    threads: threads
    resources: **NEEDS
    group: small_jobs
    conda: ENVIRONMENT
    shell: RUN_STAGE
