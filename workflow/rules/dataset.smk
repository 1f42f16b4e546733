"""The split of a dataset."""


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
