"""Votes."""


rule vote:
    """Weigh or thin the study's models on held-out training rows, and let them vote."""
    input:
        train=upstream("train"),
        encoder=upstream("encoder"),
        members=upstream("members"),
        stand_ins=upstream("stand_ins"),
        held=upstream("held"),
        spec=spec_file,
    output:
        result("vote", "model.h5"),
    log: LOG
    threads: threads
    resources: **NEEDS
    group: small_jobs
    conda: ENVIRONMENT
    shell: RUN_STAGE
