"""Run one job: `python -m wordwood.stages SPEC`."""

import argparse
import gc
import os
import sys
import time
import traceback
from importlib import import_module
from pathlib import Path

from wordwood import progress
from wordwood.errors import InputError
from wordwood.machine import peak_memory, thread_count
from wordwood.native.staleness import check_unchanged
from wordwood.stages.job import Job


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("spec", type=Path)
    parser.add_argument("--threads", type=int, default=1)
    parser.add_argument("--log", type=Path, required=True)
    args = parser.parse_args()

    # Stages thread over independent pieces of work. Libraries get one thread, since their
    # results can change with the thread count.
    for pool in ("OMP", "OPENBLAS", "MKL"):
        os.environ[f"{pool}_NUM_THREADS"] = "1"
    os.environ["OMP_WAIT_POLICY"] = "PASSIVE"

    progress.terminal = os.fdopen(os.dup(2), "w", buffering=1, errors="backslashreplace")
    with args.log.open("w") as log:
        os.dup2(log.fileno(), 1)
        os.dup2(log.fileno(), 2)
    sys.stdout = sys.stderr

    gc.set_threshold(50_000)  # importing NumPy would start dozens of collections
    job = Job.from_spec(args.spec, thread_count(args.threads))
    for leftover in job.output.parent.glob(".*.partial"):
        leftover.unlink()
    print(f"{job.stage}: {job.output}, {job.threads} threads")
    started = time.perf_counter()
    try:
        check_unchanged(job.provenance["code"])
        import_module(f"wordwood.stages.{job.stage}").run(job)
    except Exception as fault:
        traceback.print_exc()
        cause = fault if isinstance(fault, InputError) else repr(fault)
        print(f"wordwood: {cause}\n(log: {args.log})", file=progress.terminal)
        return 1
    print(f"done in {time.perf_counter() - started:.2f} s, peak {peak_memory() / 1e6:.0f} MB")
    return 0


if __name__ == "__main__":
    status = main()
    sys.stderr.flush()
    os._exit(status)  # all is written; unloading the libraries would be a tenth of a short job
