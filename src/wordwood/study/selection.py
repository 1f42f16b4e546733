"""The jobs of `select: true`: choose a cell on held-out training data, and export its refit."""

import json
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from wordwood.checksums import intact
from wordwood.evaluation.stored import read_metrics
from wordwood.jobs.stage import Input, Job, Stage, filled
from wordwood.models.predictor import Predictor


class Select(Stage, rule="select", output="choice.json"):
    """Each split chooses for itself, so that its test score is honest. The first of equals wins."""

    evaluations: Sequence[Input]  # every cell of one split, then of the next
    splits: int
    metric: str

    def run(self, job: Job) -> None:
        table = np.reshape(
            [read_metrics(own)[self.metric] for own in self.evaluations], (self.splits, -1)
        )
        by_split = np.nan_to_num(table, nan=-np.inf).argmax(axis=1).tolist()
        best = int(np.nan_to_num(table).sum(axis=0).argmax())
        choice = {"index": best, "by_split": by_split, "metric": self.metric}
        job.write_json(choice | {"inner_score": table[:, best].mean()})


class Export(Stage, rule="export", output="selection.json"):
    """The cell that did best over all splits, refitted on all samples."""

    OPTIONAL = ("refits",)
    choice: Input
    refits: Sequence[Input]  # of every cell; only the chosen one is made
    models: list[list[str]]  # by split, the paths that the summary has
    dataset: str
    file: str

    def run(self, job: Job) -> None:
        choice, exported = json.loads(self.choice.path.read_text()), job.output.with_name(self.file)
        index, by_split = choice.pop("index"), choice.pop("by_split")
        Predictor(self.refits[index]).export(exported)
        selection = {
            "dataset": self.dataset,
            "model": self.models[0][index],
            "selected": [own[i] for own, i in zip(self.models, by_split, strict=True)],
            "exported": str(exported),
        }
        job.write_json(selection | choice)

    def whole(self, output: Path) -> bool:
        return (
            filled(output) and filled(exported := output.with_name(self.file)) and intact(exported)
        )
