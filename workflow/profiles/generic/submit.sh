#!/usr/bin/env bash
# submit.sh THREADS MEGABYTES MINUTES JOBSCRIPT: submits a job and prints its id.
set -euo pipefail
threads=$1 megabytes=$2 minutes=$3 script=$4
read -ra site <<<"${WORDWOOD_SUBMIT_OPTIONS:-}"
clock=$(printf '%02d:%02d' $((minutes / 60)) $((minutes % 60)))
by_core=$(((megabytes + threads - 1) / threads))
logs=$PWD/.snakemake/cluster-logs
mkdir -p "$logs"

case ${WORDWOOD_SCHEDULER:-} in
pbs)
    qsub -V -j oe -o "$logs" -l "select=1:ncpus=$threads:mem=${megabytes}mb" -l "walltime=$clock:00" \
        "${site[@]}" "$script"
    ;;
torque)
    qsub -V -j oe -o "$logs" -l "nodes=1:ppn=$threads,mem=${megabytes}mb,walltime=$clock:00" \
        "${site[@]}" "$script"
    ;;
sge)
    qsub -terse -V -cwd -S /bin/sh -j y -o "$logs" -pe "${WORDWOOD_SGE_PE:-smp}" "$threads" \
        -l "h_vmem=${by_core}M,h_rt=$clock:00" "${site[@]}" "$script"
    ;;
lsf) # without /task, the site decides whether memory is by core or by job
    bsub -o "$logs/%J.log" -n "$threads" -R "span[hosts=1] rusage[mem=${by_core}MB/task]" -W "$clock" \
        "${site[@]}" <"$script" | sed -E 's/^Job <([0-9]+)>.*/\1/'
    ;;
*)
    echo "set WORDWOOD_SCHEDULER to pbs, torque, sge or lsf" >&2
    exit 1
    ;;
esac
