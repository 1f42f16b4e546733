"""`predict`, `explain` and `detect` from a cold start, beside a user's scripts, on one core."""

import os
import sys
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from sklearn.linear_model import LogisticRegression

from benchmarks import opencv4_detect, real
from benchmarks.bench_detector import FRONTAL
from benchmarks.harness import DATA, SCRATCH, SCRIPTS, Result
from benchmarks.scripts import network
from benchmarks.workflow import WORDWOOD, cold_run, process
from wordwood.detection.boxes import EDGES
from wordwood.detection.scoring import tally
from wordwood.detection.sources import list_scenes, true_boxes

TRAIN, NEW = 5, 25  # images a class
EXPLAINED = 4


def measure() -> Iterator[Result]:
    yield from classifying()
    yield from detecting()


def classifying() -> Iterator[Result]:
    """The model is what the default study usually selects: the network's rows and an SVM."""
    paths, _, places = real.images("caltech256-20")
    known, new = (np.array(paths)[own] for own in (places <= TRAIN, places // NEW == 1))
    dataset = {"images": str(DATA / "caltech256-20"), "split": {"train": TRAIN, "test": 1}}
    config = {"datasets": {"d": dataset}, "features": {"encoding": "pretrained"}}
    with cold_run(config | {"svm": {}, "select": True}, 2) as (_, _, folder):
        (model,) = folder.glob("models/*/*.h5")
        peer = peers_model(known, folder)  # with the test image too, as ours is refitted on all
        for command, images, what in (
            ("predict", new[:1], "one image"),
            ("predict", new, f"{len(new)} images"),
            ("explain", new[:1], "one image"),
            ("explain", new[:: len(new) // EXPLAINED], f"{EXPLAINED} images"),
        ):
            repeats = 5 if (command, len(images)) == ("predict", 1) else 1
            lines = (WORDWOOD, command, model), (sys.executable, network.__file__, command, *peer)
            runs = [process(*line, *images, repeats=repeats, cwd=folder) for line in lines]
            seconds, rows = zip(*runs, strict=True)
            right = (sum(r["label"] == Path(r["image"]).parent.name for r in own) for own in rows)
            quality = "{} / {} right".format(*right)
            if command == "explain":
                peaks = np.array([[(r["x"], r["y"]) for r in own] for own in rows], float)
                near = abs(peaks[0] - peaks[1]).max(axis=1) <= 1 / network.CELLS
                quality += f"; {near.sum()} of the peaks within a cell of each other"
            task = f"`wordwood {command}`, {what}"
            yield Result(task, "ONNX Runtime script", *seconds, "s", 2, quality)


def peers_model(paths: np.ndarray, folder: Path) -> tuple[Path, Path]:
    if not (graph := SCRATCH / "dinov2-int8.onnx").exists():
        from benchmarks.peers_network import export

        export(graph)
    session = network.session_of(graph)
    rows = [network.embed(session, network.read(path)) for path in paths]
    fitted = LogisticRegression(max_iter=1000).fit(rows, [path.parent.name for path in paths])
    linear = {"weights": fitted.coef_, "bias": fitted.intercept_, "classes": fitted.classes_}
    np.savez(folder / "linear.npz", **linear)
    return graph, folder / "linear.npz"


def detecting() -> Iterator[Result]:
    """Both sides run OpenCV's own face cascade."""
    source = {"images": str(DATA / "faces/scenes"), "boxes": str(DATA / "faces/scenes.csv")}
    listed = list_scenes(source, None).samples
    scenes, truth = [listed.paths[file] for file in listed.file], true_boxes(listed)
    apart = os.environ | {"PYTHONPATH": str(opencv4_detect.OPENCV4)}
    for count, what, repeats in ((1, "one scene", 5), (len(scenes), f"{len(scenes)} scenes", 1)):
        given = FRONTAL, *scenes[:count]
        ours = process(WORDWOOD, "detect", *given, repeats=repeats)
        theirs = process(sys.executable, SCRIPTS / "detect.py", *given, repeats=repeats, env=apart)
        precisions = (
            tally([boxes(rows, scene) for scene in given[1:]], truth[:count]).average_precision
            for _, rows in (ours, theirs)
        )
        quality = "AP {:.3f} / {:.3f}".format(*precisions)
        task = f"`wordwood detect`, {what}"
        yield Result(task, "OpenCV 4 script", ours[0], theirs[0], "s", 2, quality)


def boxes(rows: list[dict[str, str]], scene: str) -> np.ndarray:
    own = [[row[key] for key in (*EDGES, "score")] for row in rows if row["image"] == scene]
    return np.array(own, float).reshape(-1, 5)
