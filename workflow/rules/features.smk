"""From images, or ready vectors, to features files.

These jobs go first, as they keep all cores busy; the short ones after them then run side by side.
"""


rule sample:
    """Draw dense SIFT descriptors from the training images, equally from each class."""
    input:
        samples=upstream("samples"),
        spec=spec_file,
    output:
        result("sample", "descriptors.h5"),
    priority: 1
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
    priority: 1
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
    """Store a pretrained network as an ONNX graph, so that later jobs need no hub."""
    input:
        spec=spec_file,
    output:
        result("network", "encoder.h5"),
    priority: 1
    log: LOG
    threads: threads
    resources: **NEEDS
    localrule: True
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
    priority: 1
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


rule pick:
    """Note where the rows of a fold or of several shards are, instead of copying them."""
    input:
        samples=upstream("samples"),
        sources=upstream("sources"),
        spec=spec_file,
    output:
        result("pick", "picked.h5"),
    log: LOG
    threads: threads
    resources: **NEEDS
    group: small_jobs
    conda: ENVIRONMENT
    shell: RUN_STAGE
