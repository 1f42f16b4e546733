"""Robustness, and bias and variance."""


rule distort:
    """Score the models that share an encoder on rotated, scaled and occluded test images."""
    input:
        models=upstream("models"),
        test=upstream("test"),
        spec=spec_file,
    output:
        result("distort", "errors.json"),
    log: LOG
    threads: threads
    resources: **NEEDS
    group: small_jobs
    conda: ENVIRONMENT
    shell: RUN_STAGE


rule robustness:
    """Draw a dataset's errors under distortion."""
    input:
        errors=upstream("errors"),
        test=upstream("test"),
        spec=spec_file,
    output:
        result("robustness", "figures.h5"),
    log: LOG
    threads: threads
    resources: **NEEDS
    group: small_jobs
    conda: ENVIRONMENT
    shell: RUN_STAGE


rule bias_variance:
    """Measure the bias and variance of Extra-Trees against K, on generated problems."""
    input:
        spec=spec_file,
    output:
        result("bias_variance", "figures.h5"),
    log: LOG
    threads: threads
    resources: **NEEDS
    group: small_jobs
    conda: ENVIRONMENT
    shell: RUN_STAGE
