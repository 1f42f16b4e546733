"""`make bench`: run every bench_*.py, each in a process of its own, and update the docs.

With names (`make bench ARGS="forest kernel"`), run just those.
"""

import multiprocessing
import os
import platform
import re
import sys
from concurrent.futures import ProcessPoolExecutor
from importlib import import_module
from pathlib import Path

from benchmarks import page
from benchmarks.harness import DATA, Result
from wordwood.jobs.fingerprint import library_version
from wordwood.machine import usable_cores
from wordwood.native.simd import available

HEADER = ["Task", "Peer", "wordwood", "Peer's", "Ratio", "On AVX2", "Quality (ours / peer's)"]


def measured(name: str) -> list[Result]:
    results = []
    for result in import_module(f"benchmarks.bench_{name}").measure():
        missed = result.target and result.theirs / result.ours < result.target
        print(
            *page.row(result), f"misses {result.target}×" if missed else "", sep=" | ", flush=True
        )
        results.append(result)
    return results


def machine() -> str:
    found = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    peers: tuple[str, ...] = (
        "scikit-learn",
        "scikit-learn-intelex",
        "faiss-cpu",
        "opencv-python-headless",
    )
    peers += ("onnxruntime", "torch", "transformers")
    versions = ", ".join(f"{name} {library_version(name)}" for name in peers)
    cpu = found[1] if found else platform.machine()
    return f"Measured on {cpu}, {usable_cores()} cores, path `{available()[-1]}`, with {versions}."


def main() -> None:
    if not DATA.is_dir():
        sys.exit("set WORDWOOD_DATA to the folder of datasets that docs/performance.md lists")
    os.environ.update({f"{pool}_NUM_THREADS": "1" for pool in ("OMP", "OPENBLAS", "MKL")})
    found = {path.stem.removeprefix("bench_") for path in Path(__file__).parent.glob("bench_*.py")}
    for name in sys.argv[1:] or sorted(found):
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as apart:
            results = apart.submit(import_module("benchmarks.__main__").measured, name).result()
        page.rewrite(name, HEADER, [page.row(result) for result in results])
        page.write("machine", machine())
        page.plot()


if __name__ == "__main__":
    main()
