"""What stages share that choose a setting by cross-validation within the training set."""

import json
import time
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from wordwood.datasets.samples import Samples
from wordwood.datasets.splits import inner_folds
from wordwood.jobs.stage import Input, Job
from wordwood.progress import track

HeldScores = Callable[[Any, np.ndarray, np.ndarray], np.ndarray]  # of (value, fit, held)


def best_value(values: Sequence[Any], held_scores: HeldScores, samples: Samples, seed: int) -> Any:
    """By balanced accuracy, or squared error, over three folds. The first of equals wins."""
    folds = inner_folds(samples, 3, seed)
    truth = np.concatenate([samples.targets[held] for _, held in folds])
    losses = []
    for value in track(values, "cross-validation"):
        scores = np.vstack([held_scores(value, fit, held) for fit, held in folds])
        if samples.classes:
            losses.append(
                np.average(scores.argmax(axis=1) != truth, weights=1 / np.bincount(truth)[truth])
            )
        else:
            losses.append(np.mean((scores[:, 0] - truth) ** 2))
        print(f"{value}: cross-validated error {losses[-1]:.4g}")
    return values[int(np.argmin(losses))]


def choose(
    job: Job, values: Sequence[Any], scores: HeldScores, samples: Samples, seed: int
) -> None:
    """Write the best value as the job's result."""
    started = time.process_time()
    value = best_value(values, scores, samples, seed)
    job.write_json({"value": value, "seconds": time.process_time() - started})


def chosen(setting: int | str, choice: Input | None) -> tuple[int, float]:
    """A setting, or what `choose` chose in its place; and the seconds that that took."""
    found: Any = json.loads(choice.path.read_text()) if choice else {"value": setting, "seconds": 0}
    return found["value"], found["seconds"]
