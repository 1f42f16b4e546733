"""Checking a dataset's images, and its split."""


rule survey:
    """On a cluster, decode a shard of new images, to find broken files and copies."""
    input:
        spec=spec_file,
    output:
        result("survey", "looks.h5"),
    log: LOG
    threads: threads
    resources: **NEEDS
    group: small_jobs
    conda: ENVIRONMENT
    shell: RUN_STAGE


rule dataset:
    """List each sample's side and copies in split.csv."""
    input:
        train=upstream("train"),
        test=upstream("test"),
        copies=upstream("copies"),
        spec=spec_file,
    output:
        result("dataset", "split.csv"),
    log: LOG
    threads: threads
    resources: **NEEDS
    group: small_jobs
    conda: ENVIRONMENT
    shell: RUN_STAGE
