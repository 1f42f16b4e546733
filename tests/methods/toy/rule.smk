rule toy:
    """Take each class's mean."""
    input:
        train=upstream("train"),
        encoder=upstream("encoder"),
        spec=spec_file,
    output:
        result("toy", "model.h5"),
    log: LOG
    threads: threads
    resources: **NEEDS
    shell: RUN_STAGE
