"""Records a process's serial and parallel time, for `benchmarks.cores`.

Python imports this file at its start if this folder is on PYTHONPATH. The process then believes
that it has RECORDER_CORES cores, so that it plans and starts threads as it would on such a machine.
Only as many of those threads and jobs really run as there are real cores, because more would evict
each other from the caches, and so take more processor time than they would on cores of their own.
"""

import atexit
import ctypes
import fcntl
import json
import os
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

FOLDER = Path(os.environ["RECORDER_FOLDER"])  # holds the compiled sampler, and gets the records
CORES = int(os.environ["RECORDER_CORES"])
REAL_CORES = len(os.sched_getaffinity(0))
STARTED = time.time()
PROCESS = os.getpid()

sampler = ctypes.CDLL(str(FOLDER / "sampler.so"))
exit_at_once = os._exit
start_pool = ThreadPoolExecutor.__init__
submit_task = ThreadPoolExecutor.submit
pools = []  # each pool's number of threads, and the processor time of each of its tasks


def start_recorded_pool(pool, max_workers=None, *arguments, **options):
    caller = sys._getframe(1).f_globals["__name__"]
    pool.task_seconds = []
    if caller.startswith("wordwood"):  # Snakemake's own threads only wait for jobs.
        pools.append((max_workers, pool.task_seconds))
        max_workers = min(max_workers, REAL_CORES)
    start_pool(pool, max_workers, *arguments, **options)


def submit_timed_task(pool, work, /, *arguments, **options):
    def timed_work():
        started = time.thread_time()
        try:
            return work(*arguments, **options)
        finally:
            pool.task_seconds.append(time.thread_time() - started)

    return submit_task(pool, timed_work)


def wait_for_real_cores(threads):
    """Lock a file for each real core that this job will use, until the process ends."""
    cores = [os.open(FOLDER / f"core{n}", os.O_CREAT | os.O_RDWR) for n in range(REAL_CORES)]
    if threads > 1:
        for core in cores:
            fcntl.flock(core, fcntl.LOCK_EX)
        return
    while True:
        for core in cores:
            with suppress(BlockingIOError):
                return fcntl.flock(core, fcntl.LOCK_EX | fcntl.LOCK_NB)
        time.sleep(0.1)


def write_record():
    if os.getpid() != PROCESS:
        return
    sampler.stop_sampling()
    without_lock, with_lock = (ctypes.c_long * 2).in_dll(sampler, "samples_by_lock")
    parallel = max(0, time.process_time() - time.thread_time())
    record = {
        "arguments": sys.orig_argv,
        "started": STARTED,
        "ended": time.time(),
        "serial": time.thread_time(),
        "parallel": parallel,
        "pools": pools,
        "locked": parallel * with_lock / max(1, with_lock + without_lock),
    }
    (FOLDER / f"{PROCESS}-{STARTED}.json").write_text(json.dumps(record))


def record_and_exit(status):
    write_record()
    exit_at_once(status)


if "wordwood.jobs" in sys.orig_argv:
    wait_for_real_cores(int(sys.orig_argv[sys.orig_argv.index("--threads") + 1]))
ThreadPoolExecutor.__init__ = start_recorded_pool
ThreadPoolExecutor.submit = submit_timed_task
os.sched_getaffinity = lambda process: set(range(CORES))
os._exit = record_and_exit  # A job ends without Python's clean-up.
atexit.register(write_record)
sampler.start_sampling()
