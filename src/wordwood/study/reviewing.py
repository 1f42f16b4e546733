"""Learns from a selected model's held-out scores which of its answers need a review.

The test set only measures the result. The same job audits the labels of both sets.
"""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from wordwood.datasets.samples import Samples
from wordwood.evaluation.metrics import share_with_interval
from wordwood.features.matrix import FeatureMatrix
from wordwood.features.patch_summaries import PatchSummaries
from wordwood.files import StrPath
from wordwood.jobs.stage import Input, Job, Stage, is_nonempty
from wordwood.models.calibration import calibration_error, reliability
from wordwood.models.familiarity import Novelty
from wordwood.models.review import Reviewer, margins
from wordwood.models.review_file import REVIEW, REVIEW_FILE
from wordwood.store import FileReference, State
from wordwood.study.catching import fit_defect_rule
from wordwood.study.good_parts import good_parts_reviewer
from wordwood.study.held_out import HeldOut
from wordwood.study.review_trade_off import PassingAnswers, least_probability, trade_off
from wordwood.study.scored_samples import ClassScores, ScoredSamples
from wordwood.study.training_reference import TrainingReference
from wordwood.targets import target_kind

AUDIT = "audit.csv"  # beside the review's file
LEAST_PROBABILITY = 0.5  # unless the config names an accuracy
LEAST_ODDS = 1.5  # with two classes, that is 60% against 40%
_COVERAGE_POINTS = 40
_N_TOP_PROBABILITIES = 5  # that are stored for each test sample


class Review(Stage, rule="review", output=REVIEW_FILE):
    ACTIVITY = "calibrating the best model"

    held: Sequence[Input]  # the samples that each fold held out
    evaluations: Sequence[Input]  # by cell and fold: the selected cell, or else its members
    models: Sequence[Input]  # the model of each of those evaluations
    models_saw_held_samples: bool  # if so, the evaluations are of exact held-out scores
    fused: list[float]  # the members' weights
    train: Input | None  # the features of that cell, or of its first member
    test: Input  # the same of the test set, or else its samples
    norm: str
    tested: Input  # the selected cell's evaluation on the test set
    accuracy: float | None
    unfamiliar: float
    catch: float | None = None
    patch_values: int | None = None  # the length of a patch's description, in features of patches

    def run(self, job: Job) -> None:
        # Here, as SciPy would slow every short job that imports this module.
        from wordwood.study.label_audit import write_audit

        held_out, test = self._held_out_samples(job.threads), self._test_samples(job.threads)
        if target_kind(held_out.samples.classes, held_out.samples.layout).learns_defects:
            reference = TrainingReference.choose(held_out.features) if held_out.features else None
            least_margin = self._least_margin(held_out, job.threads)
            reviewer, passing = fit_reviewer(
                held_out, reference, least_margin, self.unfamiliar, self.accuracy, self.catch
            )
        else:
            reference = None
            reviewer, passing = fit_good_parts_reviewer(held_out)
        audit = job.output.with_name(AUDIT)
        is_ridge = self.models_saw_held_samples
        write_audit(audit, held_out, test, reviewer.calibration, reference, is_ridge)
        measured = measure_reviewer(reviewer, passing, test)
        # The reference rows are most of a reviewer, so the file only says where they come from.
        state = {"reviewer": replace(reviewer, reference=None).state(), **measured}
        if reference and self.train:
            state["reference"] = {
                "features": FileReference(self.train.path),
                "norm": self.norm,
                "patch_values": self.patch_values,
            }
        REVIEW.write(job.output, state)

    def is_complete(self, output: Path) -> bool:
        return is_nonempty(output) and is_nonempty(output.with_name(AUDIT))

    def _held_out_samples(self, threads: int) -> ScoredSamples:
        folds = HeldOut(self.held, self.evaluations)
        scores = ClassScores.read_chosen(folds.files, self.fused)
        features = self._rows_to_review(self.train) if self.train else None
        return ScoredSamples(folds.samples, scores, features, threads)

    def _test_samples(self, threads: int) -> ScoredSamples:
        features = self._rows_to_review(self.test) if self.train else None
        samples = features.samples if features else Samples.load(self.test)
        return ScoredSamples(samples, ClassScores.read([self.tested]), features, threads)

    def _rows_to_review(self, features: Input) -> FeatureMatrix:
        return _rows_to_review(features, self.norm, self.patch_values)

    def _least_margin(self, held_out: ScoredSamples, threads: int) -> float:
        """Return the margin that a change of a few pixels does not overturn. Vectors need none."""
        if held_out.samples.kind != "images" or len(held_out.samples.classes) < 2:
            return 0
        from wordwood.study.score_noise import NoiseProbe, least_stable_margin  # loads the decoders

        n_folds = len(self.held)
        folds = np.repeat(np.arange(n_folds), [len(Samples.load(path)) for path in self.held])
        starts = range(0, len(self.models), n_folds)
        models = [self.models[start : start + n_folds] for start in starts]
        probe = NoiseProbe(
            held_out, folds, models, self.fused, threads, self.models_saw_held_samples
        )
        held_out_margins = margins(held_out.class_scores.scores)
        return least_stable_margin(held_out_margins, probe, is_costly=bool(self.patch_values))


def stored_reviewer(review: State) -> Reviewer:
    """Return the reviewer that a review's file describes, with its reference rows chosen again."""
    reviewer = Reviewer.from_state(review["reviewer"])
    if source := review.get("reference"):
        features = _rows_to_review(source["features"].path, source["norm"], source["patch_values"])
        return replace(reviewer, reference=TrainingReference.choose(features).rows)
    return reviewer


def _rows_to_review(features: StrPath, norm: str, patch_values: int | None) -> FeatureMatrix:
    if patch_values:
        return PatchSummaries(features, patch_values)
    return FeatureMatrix(features, norm)


def fit_reviewer(
    held_out: ScoredSamples,
    reference: TrainingReference | None,
    least_margin: float,
    unfamiliar: float,
    accuracy: float | None,
    catch: float | None = None,
) -> tuple[Reviewer, PassingAnswers]:
    """Fit the calibration and the thresholds. The last three arguments are the config's settings.

    Return the reviewer, and the held-out answers from which any accuracy's threshold follows.
    """
    subset = held_out.class_scores.fitting_subset
    scores = held_out.class_scores.scores[subset]
    top_scores = scores.max(axis=1)
    distances = _held_out_distances(held_out, subset, reference)
    calibration = held_out.class_scores.fit_calibration()
    reviewer = Reviewer(
        calibration=calibration,
        reference=reference.rows if reference else None,
        novelty=Novelty.fit(distances, top_scores, held_out.groups[subset], unfamiliar),
        least_probability=0,
        least_odds=LEAST_ODDS,
        least_margin=least_margin,
        defect_rule=fit_defect_rule(held_out, calibration, catch),
    )
    novelty = reviewer.novelty(distances, top_scores)
    passing = PassingAnswers.of(reviewer, scores, novelty, held_out.class_scores.correct[subset])
    threshold = LEAST_PROBABILITY if accuracy is None else least_probability(*passing, accuracy)
    return replace(reviewer, least_probability=threshold), passing


def fit_good_parts_reviewer(held_out: ScoredSamples) -> tuple[Reviewer, PassingAnswers]:
    """Do what `fit_reviewer` does for a model that has seen only good parts."""
    scores = held_out.class_scores.scores
    reviewer = good_parts_reviewer(scores, LEAST_ODDS)
    novelty = reviewer.novelty_of(scores, rows=None)
    return reviewer, PassingAnswers.of(reviewer, scores, novelty, held_out.class_scores.correct)


def _held_out_distances(
    held_out: ScoredSamples, indices: np.ndarray, reference: TrainingReference | None
) -> np.ndarray:
    if reference is None:
        return np.zeros(len(indices))

    def distances_of(chunk: np.ndarray) -> np.ndarray:
        return reference.held_out_distances(held_out.sketches(chunk), held_out.groups[chunk])

    return np.concatenate(list(held_out.map_chunks(distances_of, indices)))


def measure_reviewer(reviewer: Reviewer, held_out: PassingAnswers, test: ScoredSamples) -> State:
    """Return the reviewer's `answers` and `measures` on the test set, and its curves."""
    correct = test.class_scores.correct
    n_top = min(_N_TOP_PROBABILITIES, test.class_scores.scores.shape[1])
    top_probabilities = np.empty((len(correct), n_top))
    label_probabilities = np.empty(len(correct))
    reasons = np.empty(len(correct), object)
    passing = []
    for chunk in test.chunks():
        scores = test.class_scores.scores[chunk]
        novelty = reviewer.novelty_of(scores, test.sketches(chunk) if test.features else None)
        by_class = reviewer.calibration(scores)
        label_columns = test.class_scores.label_columns[chunk]
        top_probabilities[chunk] = -np.sort(-by_class, axis=1)[:, :n_top]
        label_probabilities[chunk] = by_class[np.arange(len(chunk)), label_columns]
        reasons[chunk] = reviewer.reasons(scores, novelty)
        passing.append(PassingAnswers.of(reviewer, scores, novelty, correct[chunk]))

    probabilities = top_probabilities[:, 0]
    unfamiliar = reasons == "unfamiliar"
    return {
        "measures": {
            "calibration_error": calibration_error(probabilities, correct),
            "unfamiliar": float(unfamiliar.mean()),
            **answered_measures(reasons == "", correct, test.groups),
        },
        "answers": {
            "top_probabilities": top_probabilities.astype(np.float32),
            "label_probability": label_probabilities.astype(np.float32),
            "review": reasons,
        },
        "trade_off": trade_off(held_out, PassingAnswers.joined(passing), len(correct)),
        "reliability": reliability(probabilities, correct),
        "coverage": _coverage_curve(probabilities[~unfamiliar], correct[~unfamiliar], len(correct)),
    }


def answered_measures(
    answered: np.ndarray, correct: np.ndarray, groups: np.ndarray
) -> dict[str, float | None]:
    """Return the share of the answers that need no review and their accuracy, with intervals."""
    coverage = share_with_interval("answered", answered, groups)
    accuracy = share_with_interval("answered_accuracy", correct[answered], groups[answered])
    return coverage | accuracy


def _coverage_curve(probabilities: np.ndarray, correct: np.ndarray, n_samples: int) -> np.ndarray:
    """Return rows of the share answered and its accuracy, as ever less probable answers join."""
    order = np.argsort(-probabilities, kind="stable")
    counts = np.unique(np.linspace(0, len(order), _COVERAGE_POINTS + 1).astype(int))[1:]
    accuracies = np.cumsum(correct[order])[counts - 1] / counts
    return np.column_stack([counts / n_samples, accuracies])
