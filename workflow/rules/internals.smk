"""All that the workflow takes from Snakemake beyond its documented interface.

tests/workflow/test_rules.py holds each to its use, and pyproject.toml caps Snakemake's version.
"""

IS_MAIN_PROCESS = workflow.is_main_process
# Snakemake's own reading of these drops a repeated key without a word.
CONFIG_FILES, CONFIG_OPTIONS = workflow.overwrite_configfiles, workflow.config_settings.config
CORES = workflow.resource_settings.cores
LOCAL = workflow.resource_settings.nodes is None  # the executor is not known yet
CONDA = "conda" in {str(method) for method in workflow.deployment_settings.deployment_method}


def limit(resource, amount, unless_given=False):
    """As `--cores` or `--resources` would have, had the user known the machine."""
    if not (unless_given and resource in workflow.global_resources):
        workflow.register_resource(resource, amount)


def like_group(known, group):
    """Have `--group-components KNOWN=N` hold for another group too."""
    sizes = workflow.group_settings.group_components
    if known in sizes:
        sizes.setdefault(group, sizes[known])
    return group
