#!/usr/bin/env bash
# status.sh ID: prints running, success or failed.
#
# A job that the scheduler has forgotten is a success: Snakemake then looks for its output, which
# only a finished job leaves. While the scheduler does not answer, a job is running.
set -u
id=$1

by_exit_status() {
    if grep -Eqi '^ *exit_status[ =]+(-|0*[1-9])' <<<"$1"; then echo failed; else echo success; fi
}

case ${WORDWOOD_SCHEDULER:-} in
pbs | torque)
    said=$(qstat -f "$id" 2>&1)
    if [[ $said == *"Job has finished"* ]]; then
        by_exit_status "$(qstat -x -f "$id" 2>&1)"
    elif [[ $said == *"Unknown Job Id"* || $said =~ job_state\ =\ [CF] ]]; then
        by_exit_status "$said"
    else
        echo running
    fi
    ;;
sge)
    said=$(qstat -j "$id" 2>&1)
    if [[ $said == *"do not exist"* ]]; then
        by_exit_status "$(qacct -j "$id" 2>&1)"
    elif [[ $said == *"error reason"* ]]; then # in the state Eqw, it would wait for good
        qdel "$id" >/dev/null 2>&1
        echo failed
    else
        echo running
    fi
    ;;
lsf)
    case $(bjobs -noheader -o stat "$id" 2>&1) in
    DONE* | *"is not found"*) echo success ;;
    EXIT* | ZOMBI*) echo failed ;;
    *) echo running ;;
    esac
    ;;
esac
