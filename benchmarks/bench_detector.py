"""Face detection on the MIT+CMU scenes, beside OpenCV 4 and one 200-feature classifier.

The first run trains the detector of config/faces.yaml, and keeps it under results/.
"""

import csv
import subprocess
import sys
from collections.abc import Iterator
from functools import partial

from benchmarks import opencv4_detect
from benchmarks.harness import DATA, ROOT, Result, timed, timed_on_avx2
from wordwood.datasets.images import Images
from wordwood.detection.detector import Detector
from wordwood.detection.scoring import tally
from wordwood.detection.sources import list_scenes, true_boxes
from wordwood.machine import usable_cores

FOLDER = ROOT / "results" / "_bench_detector"
FRONTAL = opencv4_detect.CASCADES / "haarcascade_frontalface_default.xml"
NEIGHBOURS = 1  # OpenCV's AP is highest here; its boxes are ranked by their neighbours


def measure() -> Iterator[Result]:
    cascade, single = _trained()
    source = {"images": str(DATA / "faces/scenes"), "boxes": str(DATA / "faces/scenes.csv")}
    listed = list_scenes(source, None).samples
    scenes, truth = list(Images(listed)), true_boxes(listed)

    def find(detector, factor, threads=1):
        return [detector.detect(scene, factor, n_jobs=threads) for scene in scenes]

    def quality(*found):
        return "AP " + " vs ".join(
            f"{tally(boxes, truth).average_precision:.3f}" for boxes in found
        )

    for factor, threads in dict.fromkeys([(1.25, 1), (1.1, 1), (1.25, min(2, usable_cores()))]):
        work = partial(find, cascade, factor, threads)
        ours, found = timed(work)
        theirs, peer = opencv4_detect.detect(FRONTAL, scenes, factor, NEIGHBOURS, threads, 2)
        task = f"Face detection, scale factor {factor}" + f", {threads} threads" * (threads > 1)
        yield Result(
            task, "OpenCV 4", ours, theirs, "s", 2, quality(found, peer), timed_on_avx2(work)
        )
        if (factor, threads) == (1.25, 1):
            plain, plain_found = timed(partial(find, single, factor))
            yield Result(
                "Cascade, scale factor 1.25",
                "One classifier of 200 features",
                ours,
                plain,
                target=5,
                quality=quality(found, plain_found),
            )
            same, same_found = timed(partial(find, Detector.load(FRONTAL), factor))
            task = "OpenCV's own face cascade, scale factor 1.25"
            yield Result(task, "OpenCV 4", same, theirs, quality=quality(same_found, peer))


def _trained() -> tuple[Detector, Detector]:
    FOLDER.mkdir(parents=True, exist_ok=True)
    (FOLDER / "data").unlink(missing_ok=True)
    (FOLDER / "data").symlink_to(DATA.resolve())
    command = [sys.executable, "-m", "snakemake", "all", "--cores", str(usable_cores()), "--quiet"]
    where = ["-s", ROOT / "Snakefile", "-d", FOLDER, "--configfile", ROOT / "config/faces.yaml"]
    subprocess.run([*command, *where], check=True, stdout=sys.stderr)
    with (FOLDER / "reports" / "detectors.csv").open(encoding="utf-8") as stream:
        row = next(csv.DictReader(stream))
    return Detector.load(FOLDER / row["model"]), Detector.load(FOLDER / row["single_model"])
