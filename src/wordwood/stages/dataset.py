"""Write a split as a table: each sample's label, side and copy, and why any was left out."""

from collections.abc import Iterator
from itertools import chain
from typing import Any

from wordwood.datasets.samples import Samples
from wordwood.spreadsheet import write_csv
from wordwood.stages.job import Job


def run(job: Job) -> None:
    train, test = Samples.load(job.inputs["train"]), Samples.load(job.inputs["test"])
    print(
        f"{len(train):,} training and {len(test):,} test samples", *job.settings["notes"], sep="\n"
    )
    sides = {"train": train, "test": test}
    if "copies" in job.inputs:
        sides["left out"] = Samples.load(job.inputs["copies"])
    parts = (_rows(samples, side, job.settings["partners"]) for side, samples in sides.items())
    masks = ((name, "", "left out", "mask") for name in job.settings["masks"])
    skipped = ((path, "", "unreadable", why) for path, why in job.settings["unreadable"].items())
    write_csv(job.output, ["sample", "label", "split", "note"], chain(*parts, masks, skipped))


def _rows(samples: Samples, side: str, partners: dict[str, str]) -> Iterator[tuple[Any, ...]]:
    labels = samples.targets.tolist()
    if samples.classes:
        labels = [samples.classes[target] for target in labels]
    for name, label, mirrored in zip(samples.names(), labels, samples.mirrored, strict=True):
        yield name, label, side, "mirrored" if mirrored else partners.get(name, "")
