"""Write a split as a table: each sample's label and side, and why any was left out."""

from collections.abc import Iterator
from itertools import chain, repeat
from typing import Any

from wordwood.datasets.samples import Samples
from wordwood.spreadsheet import write_csv
from wordwood.stages.job import Job


def run(job: Job) -> None:
    train, test = Samples.load(job.inputs["train"]), Samples.load(job.inputs["test"])
    print(
        f"{len(train):,} training and {len(test):,} test samples", *job.settings["notes"], sep="\n"
    )
    parts = [
        _rows(train, "train", ["mirrored" if flag else "" for flag in train.mirrored.tolist()]),
        _rows(test, "test", [""] * len(test)),
    ]
    if "copies" in job.inputs:
        copies = Samples.load(job.inputs["copies"])
        original = dict(zip(train.digests.tolist(), range(len(train)), strict=True))
        causes = [f"copy of {train.name(original[digest])}" for digest in copies.digests.tolist()]
        parts.append(_rows(copies, "left out", causes))
    skipped = ((path, "", "unreadable", why) for path, why in job.settings["unreadable"].items())
    write_csv(job.output, ["sample", "label", "split", "note"], chain(*parts, skipped))


def _rows(samples: Samples, side: str, notes: list[str]) -> Iterator[tuple[Any, ...]]:
    labels = samples.targets.tolist()
    if samples.classes:
        labels = [samples.classes[target] for target in labels]
    return zip(samples.names(), labels, repeat(side), notes, strict=False)
