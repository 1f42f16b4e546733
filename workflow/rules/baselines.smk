"""The papers' comparisons."""


rule baseline:
    """Train one of the methods that the papers compare with, such as bagging or k-NN."""
    input:
        train=upstream("train"),
        encoder=upstream("encoder"),
        spec=spec_file,
    output:
        result("baseline", "model.h5"),
    log: LOG
    threads: threads
    resources: **NEEDS
    group: small_jobs
    conda: ENVIRONMENT
    shell: RUN_STAGE
