"""How much of a run could use twelve cores: `python -m benchmarks.cores`.

Each study runs once as if it had twelve cores, while its processes record their serial and their
parallel time. At a tenth of the size, the estimates are checked against real runs on one core and
on two.
"""

import json
import os
import re
import subprocess
import tempfile
from collections.abc import Callable
from pathlib import Path

import numpy as np
from PIL import Image

from benchmarks import real
from benchmarks.estimate import Pool, Process, critical_path, run_seconds
from benchmarks.harness import ROOT, SCRATCH
from benchmarks.page import describe_machine, quantity, rewrite
from benchmarks.synthetic import write_dataset
from benchmarks.workflow import cold_run, default_config
from wordwood.home import LOG, SPEC
from wordwood.jobs.artefact import flatten

CORES = 12
CHECKED_CORES = (1, 2)
RECORDER = ROOT / "benchmarks" / "recorder"
N_IMAGES = 20_000
TILE = 150, 100  # the width and height of each quarter of an image
LONGEST_STEPS = 4  # that the table names


def mosaics(n_images: int) -> Path:
    """Write images of four photos of one class each, as no shared set has enough photos."""
    folder = SCRATCH / f"mosaics-{n_images}"
    if len(list(folder.glob("*/*.jpg"))) == n_images:
        return folder
    paths, labels, _ = real.images("caltech101-30")
    tiles = np.array([Image.open(path).convert("RGB").resize(TILE) for path in paths])
    rng = np.random.default_rng(0)
    for number in range(n_images):
        members = np.flatnonzero(labels == number % (labels.max() + 1))
        quarters = tiles[rng.choice(members, 4, replace=False)]
        pixels = np.vstack([np.hstack(quarters[:2]), np.hstack(quarters[2:])])
        target = folder / paths[members[0]].parent.name / f"{number}.jpg"
        target.parent.mkdir(parents=True, exist_ok=True)
        Image.fromarray(pixels).save(target, quality=90)
    return folder


def ilsvrc_study(divisor: int) -> dict:
    counts = write_dataset(SCRATCH, 1_200_000 // divisor, 150_000 // divisor, 1000)
    return {"datasets": {"counts": counts}, "forest": {"trees": 260, "depth": 17}}


def thesis_study(divisor: int) -> dict:
    return {
        "datasets": {"mosaics": {"images": str(mosaics(N_IMAGES // divisor))}},
        "forest": {"trees": [60, 150, 300], "depth": {"from": 1, "to": 17}},
        "svm": {"kernel": "chi2", "c": 1, "negatives": "equal"},
        "ecbnd": {"kernel": "chi2", "trees": [1, 10, 30]},
        "browser": {},
    }


def default_study(divisor: int) -> dict:
    return default_config(mosaics(N_IMAGES // divisor), split={}) | {"browser": {}}


STUDIES: dict[str, Callable[[int], dict]] = {
    "The ILSVRC-sized run": ilsvrc_study,
    "The thesis's study": thesis_study,
    "The default study": default_study,
}


def record(config: dict) -> tuple[Process, list[Process]]:
    """Run a study as on `CORES` cores, and return its planner and its jobs."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        compiler = ["cc", "-O2", "-shared", "-fPIC", RECORDER / "sampler.c"]
        subprocess.run([*compiler, "-o", folder / "sampler.so"], check=True)
        search_path = os.pathsep.join(filter(None, [str(RECORDER), os.environ.get("PYTHONPATH")]))
        settings = {"RECORDER_FOLDER": name, "RECORDER_CORES": str(CORES)}
        with cold_run(config, CORES, os.environ | settings | {"PYTHONPATH": search_path}) as run:
            records = [json.loads(path.read_text()) for path in folder.glob("*.json")]
            records.sort(key=lambda each: each["started"])
            job_records = [each for each in records if "wordwood.jobs" in each["arguments"]]
            return process_of(records[0], "planner", CORES), jobs_of(job_records, run.folder)


def process_of(record: dict, name: str, threads: int) -> Process:
    times = record["serial"], record["parallel"], record["locked"]
    return Process(name, *times, threads, pools=[Pool(*pool) for pool in record["pools"]])


def jobs_of(records: list[dict], project: Path) -> list[Process]:
    """Return the recorded jobs, each with the jobs that it waited for."""
    jobs: dict[Path, Process] = {}  # by their folders
    ends: dict[Process, float] = {}
    for each in records:
        arguments = each["arguments"]
        folder = Path(arguments[-1]).parent
        spec = json.loads((project / folder / SPEC).read_text())
        threads = int(arguments[arguments.index("--threads") + 1])
        job = process_of(each, spec["activity"], threads)
        makers = {maker_of(Path(path).parent, project) for path in flatten(spec["inputs"].values())}
        # No spec says that a job waits for the round before, or a pick for the packs of its rows.
        barriers = ("round", "encode") if spec["stage"] == "pick" else ("round",)
        for earlier_folder, earlier in jobs.items():
            is_barrier = earlier_folder.parent.name in barriers and ends[earlier] < each["started"]
            if earlier_folder in makers or is_barrier:
                job.parents.append(earlier)
        jobs[folder] = job
        ends[job] = each["ended"]
    return list(jobs.values())


def maker_of(folder: Path, project: Path) -> Path:
    """Return the folder of the job that made the result in this folder, which may be a batch."""
    log = project / folder / LOG
    batch = re.match(rf"made by (.*)/{LOG}", log.read_text()) if log.exists() else None
    return Path(batch[1]) if batch else folder


def twelve_core_cells(planner: Process, jobs: list[Process]) -> list[str]:
    """Return the estimates for one core and for `CORES`, their ratio, and the longest steps."""
    for process in [planner, *jobs]:
        times = f"{process.serial:.1f} + {process.parallel:.1f} ({process.locked:.1f} locked)"
        print(f"{process.name}, {process.threads} threads: {times}", flush=True)
    on_one, on_all = run_seconds(planner, jobs, 1), run_seconds(planner, jobs, CORES)
    steps = critical_path(jobs, CORES) | {"planning": planner.seconds(CORES)}
    longest = sorted(steps, key=steps.__getitem__, reverse=True)[:LONGEST_STEPS]
    described = "; ".join(f"{name} {steps[name]:.0f} s" for name in longest)
    return [quantity(on_one, "s"), quantity(on_all, "s"), f"{on_one / on_all:.1f}×", described]


def checked_cells(config: dict) -> list[str]:
    """Return the real time and the estimate, on each of the `CHECKED_CORES`."""
    planner, jobs = record(config)
    cells = []
    for cores in CHECKED_CORES:
        with cold_run(config, cores) as run:
            estimate = run_seconds(planner, jobs, cores)
            error = estimate / run.seconds - 1
            cells += [quantity(run.seconds, "s"), f"{quantity(estimate, 's')} ({error:+.0%})"]
    return cells


def write_checks() -> None:
    rows = [[title, *checked_cells(study(10))] for title, study in STUDIES.items()]
    header = ["Study, at a tenth of its size", "One core", "Estimate", "Two cores", "Estimate"]
    rewrite("cores_checked", header, rows, describe_machine())


def write_estimates() -> None:
    rows = [[title, *twelve_core_cells(*record(study(1)))] for title, study in STUDIES.items()]
    header = ["Study", "One core", "Twelve cores", "Speed-up", "The longest steps on twelve cores"]
    rewrite("cores", header, rows, describe_machine())


if __name__ == "__main__":
    write_checks()
    write_estimates()
