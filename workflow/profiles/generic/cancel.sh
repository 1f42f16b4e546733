#!/usr/bin/env bash
# cancel.sh ID…: takes jobs out of the queue, as after Ctrl-C.
if [[ ${WORDWOOD_SCHEDULER:-} == lsf ]]; then exec bkill "$@"; else exec qdel "$@"; fi
