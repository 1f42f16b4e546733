# WORDWOOD_SCHEDULER=pbs snakemake --profile workflow/profiles/generic all    See docs/cluster.md.
executor: cluster-generic
cluster-generic-submit-cmd: >-
  bash "$WORDWOOD_HOME/workflow/profiles/generic/submit.sh"
  {threads} {resources.mem_mb} {resources.runtime}
cluster-generic-status-cmd: bash "$WORDWOOD_HOME/workflow/profiles/generic/status.sh"
cluster-generic-cancel-cmd: cancel.sh   # Snakemake looks beside this file
max-status-checks-per-second: 5
show-failed-logs: true
jobs: 100
retries: 2              # each doubles the job's memory and time
latency-wait: 60
group-components:
  small: 16
