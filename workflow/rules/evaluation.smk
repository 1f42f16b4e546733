"""Scores on the test set."""


rule evaluate:
    """Score one model on its test set, with intervals, mistakes and costs."""
    input:
        model=upstream("model"),
        test=upstream("test"),
        spec=spec_file,
    output:
        result("evaluate", "evaluation.h5"),
    log: LOG
    threads: threads
    resources: **NEEDS
    group: small_jobs
    conda: ENVIRONMENT
    shell: RUN_STAGE
