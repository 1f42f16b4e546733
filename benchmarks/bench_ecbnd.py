"""ECBND from stored histograms to both variants' scores, as whole processes on one core."""

import sys
import tempfile
from collections.abc import Iterator

import numpy as np

from benchmarks import real
from benchmarks.harness import SCRIPTS, Result
from benchmarks.workflow import cold_run, process

TREES = 30


def measure() -> Iterator[Result]:
    counts, labels, train = real.histograms()
    rows = (counts / counts.sum(axis=1, keepdims=True)).astype(np.float32)
    for n_classes in (20, 102):
        with tempfile.TemporaryDirectory() as folder:
            files = {side: f"{folder}/{side}.npz" for side in ("train", "test")}
            for file, side in zip(files.values(), (train, ~train), strict=True):
                own = side & (labels < n_classes)
                np.savez(file, X=rows[own], y=labels[own])
            dataset = {"vectors": files, "duplicates": "keep"}
            config = {"datasets": {"d": dataset}, "features": {"norm": "none"}}
            with cold_run(config | {"ecbnd": {"trees": TREES}}, 1) as (ours, cells, _):
                found = {cell["method"]: cell["top1"] for cell in cells}
            theirs, (peer,) = process(sys.executable, SCRIPTS / "ecbnd.py", *files.values(), TREES)
        quality = ", ".join(
            f"{name[6:].upper()} {float(found[name]):.1%} / {float(peer[name]):.1%}"
            for name in peer
        )
        task = f"A run of ECBND, {own.sum():,} real rows × {n_classes} classes, {TREES} trees"
        yield Result(task, "scikit-learn script", ours, theirs, "s", 2, quality)
