"""Writes a split as a table: each sample's label, side and copy, and why any was left out."""

from collections.abc import Iterator
from itertools import chain
from typing import Any

from wordwood.datasets.samples import Samples
from wordwood.jobs.stage import Input, Job, Stage
from wordwood.spreadsheet import write_csv


class ListSplit(Stage, rule="dataset", output="split.csv"):
    train: Input
    test: Input
    copies: Input | None
    notes: list[str]
    unreadable: dict[str, str]
    partners: dict[str, str]
    masks: list[str]

    def run(self, job: Job) -> None:
        print(*self.notes, sep="\n")
        sides = {"train": self.train, "test": self.test, "left out": self.copies}
        parts = (self._rows(Samples.load(path), side) for side, path in sides.items() if path)
        masks = ((name, "", "left out", "mask") for name in self.masks)
        skipped = ((path, "", "unreadable", why) for path, why in self.unreadable.items())
        write_csv(job.output, ["sample", "label", "split", "note"], chain(*parts, masks, skipped))

    def _rows(self, samples: Samples, side: str) -> Iterator[tuple[Any, ...]]:
        labels = samples.labels().tolist()
        for name, label, mirrored in zip(samples.names(), labels, samples.mirrored, strict=True):
            yield name, label, side, "mirrored" if mirrored else self.partners.get(name, "")
