"""Ensembles of class-balanced nested dichotomies."""


rule grow_dichotomies:
    """Train one block of nested dichotomies, with an SVM at each node."""
    input:
        train=upstream("train"),
        gram=upstream("gram"),
        spec=spec_file,
    output:
        result("grow_dichotomies", "dichotomies.h5"),
    log: LOG
    threads: threads
    resources: **NEEDS
    group: small_jobs
    conda: ENVIRONMENT
    shell: RUN_STAGE


rule ecbnd:
    """Make one ECBND cell: the first T dichotomies, scored by SB or by FBA."""
    input:
        train=upstream("train"),
        encoder=upstream("encoder"),
        gram=upstream("gram"),
        blocks=upstream("blocks"),
        spec=spec_file,
    output:
        result("ecbnd", "model.h5"),
    log: LOG
    threads: threads
    resources: **NEEDS
    group: small_jobs
    conda: ENVIRONMENT
    shell: RUN_STAGE
