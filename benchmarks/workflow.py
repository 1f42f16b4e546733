"""Timing the real workflow, from a cold start to the summary."""

import csv
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

import yaml

from benchmarks.harness import DATA, ROOT, SCRATCH, timed

WORDWOOD = Path(sys.executable).with_name("wordwood")
SNAKEMAKE = sys.executable, "-m", "snakemake"


def process(
    *line: object, cores: int = 1, repeats: int = 1, **options: Any
) -> tuple[float, list[dict[str, str]]]:
    """The least wall seconds of a command on `cores` CPUs, and what it prints, read as CSV."""
    confined = partial(os.sched_setaffinity, 0, sorted(os.sched_getaffinity(0))[:cores])
    options |= {"capture_output": True, "text": True, "preexec_fn": confined}
    seconds, done = timed(partial(subprocess.run, list(map(str, line)), **options), repeats)
    if done.returncode:
        raise RuntimeError(done.stderr)
    return seconds, list(csv.DictReader(done.stdout.splitlines()))


def default_config(name: str | Path, split: dict, *options: str) -> dict:
    """What `wordwood init` writes for a shared set or a folder, with its split."""
    with tempfile.TemporaryDirectory() as folder:
        process(WORDWOOD, "init", DATA / name, *options, cwd=folder)
        config = yaml.safe_load(Path(folder, "config.yaml").read_text())
    config["datasets"][Path(name).name]["split"] = split
    return config


@contextmanager
def cold_run(
    config: dict, cores: int, env: dict | None = None
) -> Iterator[tuple[float, list[dict[str, str]], Path]]:
    """(wall seconds, the summary's rows, the folder). The run is confined to `cores` CPUs."""
    SCRATCH.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=SCRATCH) as name:
        folder = Path(name)
        (folder / "bench.yaml").write_text(yaml.safe_dump({"browser": {"build": False}} | config))
        line = "-s", ROOT / "Snakefile", "--cores", cores, "all", "--configfile", "bench.yaml"
        seconds, _ = process(*SNAKEMAKE, *line, cores=cores, cwd=folder, env=env)
        with (folder / "reports" / "summary.csv").open() as stream:
            yield seconds, list(csv.DictReader(stream)), folder
