"""Finding near copies, from files to families, beside CleanVision. Both get one core.

The thresholds were set on other sets than caltech256-20 and MNIST's test images.
"""

import contextlib
import io
import os
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from PIL import Image

from benchmarks import page, real
from benchmarks.harness import DATA, ROOT, Result, timed
from benchmarks.planted import KINDS
from wordwood.config import resolve
from wordwood.datasets.sources import read_catalogue

EACH = 60  # copies of each kind


def ours(source: Path) -> list[list[str]]:
    settings = resolve({"datasets": {"d": {"images": str(source)}}})["datasets"]["d"]
    catalogue = read_catalogue(settings)
    names = catalogue.samples.names()
    return [[names[index] for index in members] for members in catalogue.families.sets]


def cleanvision(folder: Path) -> list[list[str]]:
    from cleanvision import Imagelab

    kinds = ("near_duplicates", "exact_duplicates")
    with contextlib.redirect_stdout(io.StringIO()):
        lab = Imagelab(str(folder), verbose=False)
        lab.find_issues({kind: {} for kind in kinds}, n_jobs=1, verbose=False)
    sets = (paths for kind in kinds for paths in lab.info[kind]["sets"])
    return [[os.path.relpath(path, folder) for path in paths] for paths in sets]


def plant(folder: Path) -> tuple[list[str], list[str]]:
    """The names of all originals, and of the copies of the first ones, kind after kind in turn."""
    rng = np.random.default_rng(1)
    paths = rng.permutation(real.images("caltech256-20")[0]).tolist()
    originals, copies = [f"{path.parent.name}/{path.name}" for path in paths], []
    for number, (path, name) in enumerate(zip(paths, originals, strict=True)):
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_bytes(path.read_bytes())
        if number < EACH * len(KINDS):
            copies.append(f"{path.parent.name}/copy{number}.jpg")
            copy = KINDS[number % len(KINDS)](Image.open(path).convert("RGB"), rng)
            copy.save(folder / copies[-1], quality=90)
    return originals, copies


def judged(sets: list[list[str]], originals: list[str], copies: list[str]) -> list[float]:
    """The share caught of each kind and of all, then the share of originals paired with another."""
    family = {name: set(members) for members in sets for name in members}
    caught = np.array([a in family.get(b, ()) for a, b in zip(originals, copies, strict=False)])
    flagged = [len(family.get(name, set()).difference(copies)) > 1 for name in originals]
    return [*caught.reshape(EACH, -1).mean(axis=0), caught.mean(), np.mean(flagged)]


def measure() -> Iterator[Result]:
    os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])
    with tempfile.TemporaryDirectory() as name:
        originals, copies = plant(Path(name))
        runs = [timed(lambda find=find: find(Path(name)), 2) for find in (ours, cleanvision)]
    shares = [judged(sets, originals, copies) for _, sets in runs]
    digits = sum(map(len, ours(next((DATA / "mnist").glob("t10k-images*"))))) / 10_000
    header = ["", *(kind.__name__.capitalize() for kind in KINDS), "All", "Originals paired"]
    rows = [
        [who, *(f"{100 * share:.0f}" for share in own[:-2]), *(f"{100 * s:.1f}" for s in own[-2:])]
        for who, own in zip(("wordwood", "CleanVision"), shares, strict=True)
    ]
    note = f"Of MNIST's 10,000 test digits, wordwood pairs {digits:.2%}."
    page.rewrite("copies", header, rows, note, ROOT / "docs" / "scores.md")
    task = f"Near copies among {len(originals) + len(copies):,} photos, with decoding"
    quality = f"caught {shares[0][-2]:.1%} / {shares[1][-2]:.1%}"
    yield Result(task, "CleanVision", runs[0][0], runs[1][0], "s", 2, quality)
