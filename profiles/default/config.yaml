# Snakemake reads this beside the Snakefile. Without it, choosing the next job would cost more than
# many jobs do: it looks at the files of every ready job, and then starts a solver, which pays only
# where there are temporary files.
scheduler: greedy
scheduler-subsample: 32
# A result's name covers its settings, inputs and code, so Snakemake's records have nothing to add.
rerun-triggers: [mtime]
