"""`select: true`: which refit to make is known only once the choice is."""


localrules:
    select,


checkpoint select:
    """Choose the cell that did best on held-out training data."""
    input:
        parents,
        spec=lambda wildcards: ancient(spec_path(wildcards)),
    output:
        result("select", "choice.json"),
    log:
        LOG,
    conda:
        ENVIRONMENT
    shell:
        RUN_STAGE


# Write that cell, refitted on all samples, as one file.
use rule stage as export with:
    input:
        parents,
        refit=chosen_refit,
        spec=lambda wildcards: ancient(spec_path(wildcards)),
    output:
        result("export", "selection.json"),
