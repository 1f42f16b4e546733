"""What stages share that choose a setting by cross-validation within the training set."""

import json
import time
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from wordwood.datasets.samples import Samples
from wordwood.datasets.splits import inner_folds
from wordwood.progress import track
from wordwood.stages.job import Job
from wordwood.store import atomic

Trial = Callable[[Any, np.ndarray, np.ndarray], np.ndarray]  # (value, fit, held) → held's scores


def best_value(values: Sequence[Any], trial: Trial, samples: Samples, seed: int) -> Any:
    """By balanced accuracy, or squared error, over three folds. The first of equals wins."""
    folds = inner_folds(samples, 3, seed)
    truth = np.concatenate([samples.targets[held] for _, held in folds])
    losses = []
    for value in track(values, "cross-validation"):
        scores = np.vstack([trial(value, fit, held) for fit, held in folds])
        if samples.classes:
            losses.append(
                np.average(scores.argmax(axis=1) != truth, weights=1 / np.bincount(truth)[truth])
            )
        else:
            losses.append(np.mean((scores[:, 0] - truth) ** 2))
        print(f"{value}: cross-validated error {losses[-1]:.4g}")
    return values[int(np.argmin(losses))]


def choose(job: Job, values: Sequence[Any], trial: Trial, samples: Samples) -> None:
    """Write the best value as the job's result."""
    started = time.process_time()
    value = best_value(values, trial, samples, job.settings["seed"])
    with atomic(job.output) as partial:
        partial.write_text(json.dumps({"value": value, "seconds": time.process_time() - started}))


def choice(job: Job) -> dict[str, Any]:
    """The `value` that the job's input `choice` holds and the `seconds` that it took, if any."""
    return json.loads(job.inputs["choice"].read_text()) if "choice" in job.inputs else {}


def setting(job: Job, key: str) -> Any:
    return choice(job)["value"] if job.settings[key] == "cv" else job.settings[key]
