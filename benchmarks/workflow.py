"""Timing the real workflow, from a cold start to the summary."""

import csv
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import yaml

from benchmarks.harness import DATA, ROOT, SCRATCH


def default_config(name: str, split: dict, *options: str) -> dict:
    """What `wordwood init` writes for a shared set, with its split."""
    with tempfile.TemporaryDirectory() as folder:
        command = [Path(sys.executable).with_name("wordwood"), "init", DATA / name, *options]
        subprocess.run(command, cwd=folder, check=True, capture_output=True)
        config = yaml.safe_load(Path(folder, "config.yaml").read_text())
    config["datasets"][name]["split"] = split
    return config


@contextmanager
def cold_run(config: dict, cores: int) -> Iterator[tuple[float, list[dict[str, str]], Path]]:
    """(wall seconds, the summary's rows, the folder). The run is confined to `cores` CPUs."""
    SCRATCH.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=SCRATCH) as name:
        folder = Path(name)
        (folder / "bench.yaml").write_text(yaml.safe_dump({"browser": {"build": False}} | config))
        command = [
            sys.executable,
            "-m",
            "snakemake",
            "-s",
            ROOT / "Snakefile",
            "--cores",
            str(cores),
        ]
        cpus = sorted(os.sched_getaffinity(0))[:cores]
        started = time.perf_counter()
        done = subprocess.run(
            [*command, "all", "--configfile", "bench.yaml"],
            cwd=folder,
            capture_output=True,
            text=True,
            preexec_fn=lambda: os.sched_setaffinity(0, cpus),
        )
        seconds = time.perf_counter() - started
        if done.returncode:
            raise RuntimeError(done.stderr)
        with (folder / "reports" / "summary.csv").open() as stream:
            yield seconds, list(csv.DictReader(stream)), folder
