rule stage:
    """The pattern of every stage's rule. It makes nothing itself."""
    input:
        parents,
        spec=lambda wildcards: ancient(spec_path(wildcards)),
    output:
        result("stage", "nothing"),
    log:
        LOG,
    threads: threads
    resources:
        mem_mb=memory_mb,
        runtime=minutes,
    group:
        small_jobs
    conda:
        ENVIRONMENT
    shell:
        RUN_STAGE
