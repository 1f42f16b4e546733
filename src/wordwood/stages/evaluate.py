"""Score one model on its test set, and store its answers, metrics and costs."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np

from wordwood import progress
from wordwood.datasets.samples import Samples
from wordwood.datasets.splits import with_copies_grouped
from wordwood.encoding.matrix import Matrix
from wordwood.evaluation.scoring import CHUNK_VALUES, Scorer, assess_classes, assess_numbers
from wordwood.evaluation.stored import EVALUATION, PREDICTIONS, write_predictions
from wordwood.machine import peak_memory
from wordwood.models.saved import SavedModel
from wordwood.stages.job import Job
from wordwood.store import Link

CHUNK_IMAGES = 500


def run(job: Job) -> None:
    saved = SavedModel.load(job.inputs["model"])
    samples, chunks = _test_data(saved, job.inputs["test"])
    if samples.classes != saved.classes:
        raise RuntimeError(f"{job.inputs['test']} has other classes than {job.inputs['model']}")
    scorer = Scorer(saved.model, samples.targets, job.threads)
    scores = scorer.scores(chunks)
    groups = np.unique(with_copies_grouped(samples).groups, return_inverse=True)[1]
    if samples.classes:
        state = assess_classes(
            scores, samples.targets, groups, len(samples.classes), job.output.parent
        )
    else:
        state = assess_numbers(scores, samples.targets, groups)
    state |= {
        "classes": samples.classes,
        "targets": samples.targets,
        "model": Link(job.inputs["model"]),
        "test": Link(job.inputs["test"]),
        "trace": scorer.trace,
        "costs": saved.costs
        | {
            "test_samples": len(samples),
            "test_groups": int(groups.max()) + 1,
            "test_seconds": scorer.seconds,
            "seconds_per_image": scorer.seconds / len(samples),
            "operations_per_image": scorer.operations,
            "test_threads": job.threads,
            "test_memory": peak_memory(),
        },
    }
    write_predictions(job.output.with_name(PREDICTIONS), samples, state)
    EVALUATION.write(job.output, state)


def _test_data(saved: SavedModel, path: Path) -> tuple[Samples, Iterable[Any]]:
    model: Any = saved.model
    if model.n_features:
        matrix = Matrix(path, saved.norm)
        rows = max(1, CHUNK_VALUES // max(model.n_features, model.n_outputs))
        slices = matrix.slices(rows * model.n_features)
        return matrix.samples, map(matrix.read, progress.track(slices, "scoring"))

    from wordwood.datasets.images import Images  # here, as decoders take long to import

    samples = Samples.load(path)
    starts = progress.track(range(0, len(samples), CHUNK_IMAGES), "scoring")
    parts = (samples.take(slice(start, start + CHUNK_IMAGES)) for start in starts)
    return samples, (Images(part, colour=model.colour, max_side=model.max_side) for part in parts)
