"""From images, or ready vectors, to features files."""


rule sample:
    """Draw dense SIFT descriptors from the training images, equally from each class."""
    input:
        samples=upstream("samples"),
        spec=spec_file,
    output:
        result("sample", "descriptors.h5"),
    log: LOG
    threads: threads
    resources: **NEEDS
    group: small_jobs
    conda: ENVIRONMENT
    shell: RUN_STAGE


rule vocabulary:
    """Cluster the sampled descriptors into visual words."""
    input:
        descriptors=upstream("descriptors"),
        spec=spec_file,
    output:
        result("vocabulary", "encoder.h5"),
    log: LOG
    threads: threads
    resources: **NEEDS
    group: small_jobs
    conda: ENVIRONMENT
    shell: RUN_STAGE


rule pixels:
    """Fix the size at which images become rows of pixels."""
    input:
        spec=spec_file,
    output:
        result("pixels", "encoder.h5"),
    log: LOG
    threads: threads
    resources: **NEEDS
    group: small_jobs
    conda: ENVIRONMENT
    shell: RUN_STAGE


rule network:
    """Fetch a pretrained network once, before the jobs that encode with it."""
    input:
        spec=spec_file,
    output:
        result("network", "encoder.h5"),
    log: LOG
    threads: threads
    resources: **NEEDS
    group: small_jobs
    conda: ENVIRONMENT
    shell: RUN_STAGE


rule encode:
    """Turn one shard of images into rows, such as histograms of words."""
    input:
        samples=upstream("samples"),
        encoder=upstream("encoder"),
        spec=spec_file,
    output:
        result("encode", "features.h5"),
    log: LOG
    threads: threads
    resources: **NEEDS
    group: small_jobs
    conda: ENVIRONMENT
    shell: RUN_STAGE


rule vectors:
    """Copy ready vectors into a features file."""
    input:
        samples=upstream("samples"),
        spec=spec_file,
    output:
        result("vectors", "features.h5"),
    log: LOG
    threads: threads
    resources: **NEEDS
    group: small_jobs
    conda: ENVIRONMENT
    shell: RUN_STAGE


rule gather:
    """Pick the rows of some samples out of other features files."""
    input:
        samples=upstream("samples"),
        sources=upstream("sources"),
        spec=spec_file,
    output:
        result("gather", "features.h5"),
    log: LOG
    threads: threads
    resources: **NEEDS
    group: small_jobs
    conda: ENVIRONMENT
    shell: RUN_STAGE
