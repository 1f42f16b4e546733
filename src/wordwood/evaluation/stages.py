"""Scores one model on its test set, and stores its answers, metrics and costs."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np

from wordwood import progress
from wordwood.datasets.samples import Samples
from wordwood.datasets.splits import with_copies_grouped
from wordwood.evaluation.scoring import CHUNK_VALUES, Effort, Scorer, assess_classes, assess_numbers
from wordwood.evaluation.stored import EVALUATION, PREDICTIONS, write_predictions
from wordwood.features.matrix import Matrix
from wordwood.jobs.stage import Input, Job, Stage, filled
from wordwood.machine import peak_memory
from wordwood.models.predictor import Predictor
from wordwood.store import Link, State

CHUNK_IMAGES = 500
LONG_ROW = 8192  # values; reading such rows costs more than reading a model's trees again


class Evaluate(Stage, rule="evaluate", output="evaluation.h5"):
    model: Input
    test: Input
    vote_maps: int  # how many to draw, if the model has them

    def run(self, job: Job) -> None:
        predictor = Predictor(self.model)
        samples, chunks, spared = self._test_data(predictor)
        if samples.classes != predictor.classes:
            raise RuntimeError(f"{self.test} has other classes than {self.model}")
        scorer = Scorer(predictor, samples.targets, job.threads)
        if predictor.model.n_features:
            scorer.effort.encoding_seconds = Matrix(self.test).seconds
        state = self.assessed(job, samples, scorer.scores(chunks))
        scorer.effort.encoding_seconds += sum(spared[: len(samples)]) / len(samples)
        if self.vote_maps and hasattr(predictor.model, "vote_map"):
            from wordwood.evaluation.vote_maps import vote_maps  # matplotlib is slow to import

            answers = state["by_sample"]["top_classes"][:, 0]
            state["vote_maps"] = vote_maps(predictor, samples, answers, self.vote_maps)
        self.save(job, samples, state, predictor.saved.costs, scorer.effort)

    def whole(self, output: Path) -> bool:
        return filled(output) and filled(output.with_name(PREDICTIONS))

    def assessed(self, job: Job, samples: Samples, scores: Iterable[np.ndarray]) -> State:
        groups = with_copies_grouped(samples).group_numbers()
        given, n_classes = (scores, samples.targets, groups), len(samples.classes)
        state = (
            assess_classes(*given, n_classes, job.output.parent)
            if n_classes
            else assess_numbers(*given)
        )
        return state | {
            "costs": {"test_samples": len(samples), "test_groups": int(groups.max()) + 1}
        }

    def save(self, job: Job, samples: Samples, state: State, costs: State, effort: Effort) -> None:
        """`costs` are the model's own."""
        scoring = effort.seconds * job.threads / len(samples)
        testing = {
            "test_seconds": effort.seconds,
            "seconds_per_image": effort.seconds / len(samples),
            "file_to_label_seconds": effort.encoding_seconds + scoring,
            "classifier_seconds": effort.classifier_seconds or scoring,
            "operations_per_image": effort.operations,
            "test_threads": job.threads,
            "test_memory": peak_memory(),
        }
        state = state | {
            "classes": samples.classes,
            "targets": samples.targets,
            "model": Link(self.model.path),
            "test": Link(self.test.path),
            "trace": effort.trace,
            "costs": costs | state["costs"] | testing,
        }
        write_predictions(job.output.with_name(PREDICTIONS), samples, state)
        EVALUATION.write(job.output, state)

    def _test_data(self, predictor: Predictor) -> tuple[Samples, Iterable[Any], list[float]]:
        """With the seconds of decoding that reading it is spared."""
        model = predictor.model
        if model.n_features:
            matrix = Matrix(self.test)
            most = CHUNK_VALUES // (1 if model.n_features <= LONG_ROW else 4)
            rows = max(1, most // max(model.n_features, model.n_outputs))
            slices = matrix.slices(rows * model.n_features)
            return matrix.samples, map(matrix.raw, progress.track(slices, "scoring")), []

        from wordwood.datasets.images import Images  # here, as decoders take long to import

        images = Images(samples := Samples.load(self.test), predictor.colour, predictor.max_side)
        starts = progress.track(range(0, len(samples), CHUNK_IMAGES), "scoring")
        return samples, (images[start : start + CHUNK_IMAGES] for start in starts), images.spared
