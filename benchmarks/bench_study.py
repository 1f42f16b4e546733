"""One more photo of 12 megapixels in the study that `wordwood init` writes, and idle reruns."""

import os
import resource
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from benchmarks.bench_photos import FEW, MANY, decoding_seconds, linked, write_photos
from benchmarks.harness import DATA, SCRATCH, SCRIPTS, Result
from benchmarks.workflow import SNAKEMAKE, WORDWOOD, cold_run, default_config, process


def measure() -> Iterator[Result]:
    yield from on_photos()
    yield large_rerun()


def on_photos() -> Iterator[Result]:
    photos, seconds, reruns = write_photos(SCRATCH / "photos"), [], []
    for count in (FEW, MANY):
        with linked(photos[:count]) as folder:
            config, log = default_config(folder, {}) | {"browser": {}}, folder.with_name("seconds")
            paths = filter(None, [str(SCRIPTS / "stopwatch"), os.environ.get("PYTHONPATH")])
            watched = os.environ | {"PYTHONPATH": os.pathsep.join(paths), "STOPWATCH": str(log)}
            before = processor_seconds()
            with cold_run(config, 2, watched) as (_, rows, home):
                seconds.append([processor_seconds() - before, np.loadtxt(log).sum()])
                reruns.append(rerun(f"the default study of {count} photos", home, folder))
    whole, reading = np.diff(seconds, axis=0)[0] / (MANY - FEW)
    decoding, peer = decoding_seconds(photos), "one reduced-size decode"
    (accuracy,) = (float(row["top1"]) for row in rows if row["selected"] == "True")
    task = "One more photo of 12 megapixels, in the default study"
    yield Result(task, peer, whole, decoding, quality=f"accuracy {accuracy:.1%}")
    yield Result("The part of that which depends on its size", peer, reading, decoding, "s", 0.5)
    yield from reruns


def processor_seconds() -> float:
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])


def large_rerun() -> Result:
    cells = {"trees": {"from": 10, "to": 100, "step": 10}, "depth": {"from": 1, "to": 10}}
    config = {"datasets": {"d": {"images": str(images := DATA / "caltech101-30")}}, "forest": cells}
    with cold_run(config | {"features": {"encoding": "pixels"}}, 2) as (_, rows, home):
        return rerun(f"{len(rows)} cells on 3,060 images", home, images)


def rerun(what: str, home: Path, images: Path) -> Result:
    def written() -> dict[Path, int]:
        return {path: path.stat().st_mtime_ns for path in home.glob("results/*/*/*/job.log")}

    before = written()
    ours, _ = process(WORDWOOD, "run", "bench.yaml", repeats=3, cwd=home)
    line = "-s", SCRIPTS / "Snakefile", "-d", home / "peer", "-c1", "--config", f"images={images}"
    theirs, _ = process(*SNAKEMAKE, *line, repeats=4)  # the first has its job to do
    quality = f"{len(written().items() - before.items())} jobs ran"
    task = f"A rerun with nothing to do, {what}"
    return Result(task, "Snakemake with one rule", ours, theirs, "s", 2, quality)
