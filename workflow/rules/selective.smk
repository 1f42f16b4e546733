"""Selective ensembles."""


rule selective:
    """Grow a forest, and keep the trees that held-out training rows call for."""
    input:
        train=upstream("train"),
        encoder=upstream("encoder"),
        spec=spec_file,
    output:
        result("selective", "model.h5"),
    log: LOG
    threads: threads
    resources: **NEEDS
    group: small_jobs
    conda: ENVIRONMENT
    shell: RUN_STAGE
