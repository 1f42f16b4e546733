#!/usr/bin/env bash
# submit.sh THREADS MEGABYTES MINUTES JOBSCRIPT: submits a job and prints its id.
set -euo pipefail
threads=$1 megabytes=$2 minutes=$3 script=$4
read -ra site <<<"${WORDWOOD_SUBMIT_OPTIONS:-}"
clock=$(printf '%02d:%02d' $((minutes / 60)) $((minutes % 60)))
logs=$PWD/.snakemake/cluster-logs
mkdir -p "$logs"

case ${WORDWOOD_SCHEDULER:-} in
pbs)
    qsub -V -j oe -o "$logs" -l "select=1:ncpus=$threads:mem=${megabytes}mb" -l "walltime=$clock:00" \
        "${site[@]}" "$script"
    ;;
sge) # memory is by slot
    qsub -terse -V -cwd -S /bin/sh -j y -o "$logs" -pe "${WORDWOOD_SGE_PE:-smp}" "$threads" \
        -l "h_vmem=$((megabytes / threads + 1))M,h_rt=$clock:00" "${site[@]}" "$script"
    ;;
lsf)
    bsub -o "$logs/%J.log" -n "$threads" -R "span[hosts=1] rusage[mem=${megabytes}MB]" -W "$clock" \
        "${site[@]}" <"$script" | sed -E 's/^Job <([0-9]+)>.*/\1/'
    ;;
*)
    echo "set WORDWOOD_SCHEDULER to pbs, sge or lsf" >&2
    exit 1
    ;;
esac
