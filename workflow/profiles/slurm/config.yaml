# snakemake --profile workflow/profiles/slurm all       See docs/cluster.md.
executor: slurm
show-failed-logs: true
jobs: 100
retries: 2              # each doubles the job's memory and time
latency-wait: 60
group-components:
  small: 16
slurm-status-command: squeue   # works without an accounting database
slurm-init-seconds-before-status-checks: 2
