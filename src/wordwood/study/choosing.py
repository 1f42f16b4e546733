"""Plans the choice among a dataset's candidates: screening, selection and the export.

Each step depends on the result of the one before. Screening drops candidates, and selection picks
those to fuse and to refit. The plan therefore stops at the first step whose result is not made yet,
and the next round of the run plans further.
"""

import json
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from wordwood.datasets.inner_splits import subsample
from wordwood.datasets.listing import Listing
from wordwood.features.plan import screening_features
from wordwood.jobs.artefact import ALL_CORES, Artefact, Needs, ancestry
from wordwood.jobs.schedule import pending
from wordwood.jobs.stage import Input
from wordwood.methods.training_set import TrainingSet
from wordwood.report.publishing import model_path
from wordwood.study.candidates import Candidate, FusionCandidate, SplitCandidates
from wordwood.study.contending import may_be_selected, refuse_unless_exportable
from wordwood.study.export_description import describe, remembered_keys, whole_dataset
from wordwood.study.exporting import Export
from wordwood.study.line_plans import catch_for, catch_job, is_refitted, learns_defects
from wordwood.study.review_figures import DrawReview
from wordwood.study.reviewing import Review
from wordwood.study.screening import Screen
from wordwood.study.selection import FUSION, Select
from wordwood.study.validation import Validation, validation_for
from wordwood.targets import target_kind

_MOST_REVIEWED_ON_ONE_THREAD = 5000  # samples
_DRAWING_THREADS = 4  # a heat map takes 49 predictions, and all later jobs wait for it
SCREENING_SAMPLES = 200
SCREENING_CLASSES = 20
SCREENING_FOLDS = 3
# Screening saves little on fewer samples, or with a single kind of features.
FEWEST_SAMPLES_TO_SCREEN = 3 * SCREENING_SAMPLES


@dataclass
class DatasetPlan:
    """A dataset's candidates, and the jobs that choose among them so far."""

    splits: list[SplitCandidates]
    waiting: list[Artefact] = field(default_factory=list)  # the jobs that the plan waits for
    screens: list[Artefact] = field(default_factory=list)
    export: Artefact | None = None
    job_groups: list[list[Artefact]] = field(default_factory=list)  # each for one process
    notes: list[str] = field(default_factory=list)

    @property
    def candidates(self) -> list[Candidate]:
        return [candidate for split in self.splits for candidate in split.candidates]

    @property
    def selects(self) -> bool:
        """Whether the config asks for a selected model, and there is any model to select."""
        has_model = any(map(may_be_selected, self.candidates))
        return has_model and bool(self.splits[0].image_set.config["select"])

    @property
    def largest_splits(self) -> list[SplitCandidates]:
        """The splits with the most classes and training samples. Choices are made on these."""

        def extent(candidates: SplitCandidates) -> tuple[int, float | None]:
            columns = candidates.split.columns
            return columns["classes"], columns.get("train_size")

        largest = max(map(extent, self.splits))
        return [split for split in self.splits if extent(split) == largest]

    def results_of(self, jobs: list[Artefact]) -> list[Any] | None:
        """Return the JSON that these jobs wrote, or None if the plan has to wait for them."""
        if pending(jobs):
            self.waiting += jobs
            return None
        return [json.loads(job.path.read_text()) for job in jobs]

    def group_jobs(self, ends: Iterable[Artefact], shared: Iterable[Input | None]) -> None:
        """Let one process run all jobs that lead to `ends`, but for those that others share."""
        shared_paths = {node.path for node in ancestry(filter(None, shared))}
        nodes = ancestry(ends, shared_paths)
        self.job_groups.append([node for node in nodes if isinstance(node, Artefact)])


@dataclass(frozen=True)
class Selection:
    """The candidates that were chosen by their held-out scores."""

    chosen: Candidate  # the best over all splits, as it is trained on the first of them
    chosen_by_split: list[Candidate]
    validation: Validation
    job: Artefact


def plan_choice(sets_by_split: list[list[TrainingSet]], study: str) -> DatasetPlan:
    """Plan a dataset's candidates and the choice among them, as far as the results allow."""
    plan = DatasetPlan([SplitCandidates.of(training_sets) for training_sets in sets_by_split])
    first = plan.splits[0]
    config = first.image_set.config
    if config["select"] == "onnx" and first.candidates:
        refuse_unless_exportable(first.candidates)
    kept_points = list(range(len(first.feature_sets)))
    is_large = len(first.split.train.samples) >= FEWEST_SAMPLES_TO_SCREEN
    can_rank = learns_defects(first.split.train.samples)
    if config["screen"] and len(first.whole_picture_sets) > 1 and is_large and can_rank:
        kept_points = screen(plan)
    if config["select"] and not plan.selects:
        plan.notes.append(
            "No model is selected or exported, as an estimator is only scored. To get one, add "
            "another method, such as `ridge: {}`."
        )
    elif plan.selects and not plan.waiting:
        most_fused = config.get("fusion", {}).get("members", 0)
        if selection := select(plan, kept_points, most_fused):
            export(plan, selection, study)
    return plan


def screen(plan: DatasetPlan) -> list[int]:
    """Drop the candidates whose features are hopeless on a subsample of every split.

    Return the points of the `features` sweep that go on. Until the results are there, none does.
    Methods that take images or patches are not screened.
    """
    plan.screens = [_screening_job(plan, split) for split in plan.largest_splits]
    results = plan.results_of(plan.screens) or []
    points = range(len(plan.splits[0].feature_sets))
    n_screened = len(plan.splits[0].whole_picture_sets)
    kept = [
        point
        for point in points
        if any(point >= n_screened or result["kept"][point] for result in results)
    ]
    first = plan.splits[0]
    if results and plan.selects and not _contenders(first, kept):
        # With `select: onnx`, the features that can be exported go on however poor they are.
        kept = [point for point in points if point in kept or _contenders(first, [point])]
    dropped = [point for point in points if point not in kept]
    for split in plan.splits:
        for point in dropped:
            for candidate in split.trained_on(split.training_sets[point]):
                candidate.dropped = True
    if results and dropped:
        scores = np.mean([result["scores"] for result in results], axis=0)
        plan.notes.append(_screening_note(plan.splits[0].training_sets, scores, dropped))
    return kept


def _screening_job(plan: DatasetPlan, split: SplitCandidates) -> Artefact:
    """Cross-validate one cell for each kind of features, on a subsample of the training set."""
    dataset = split.split.dataset
    seed = split.image_set.seed
    samples = subsample(split.split.train.samples, SCREENING_SAMPLES, SCREENING_CLASSES, seed)
    listing = Listing(dataset, "screened", samples)
    candidates = []
    for training_set in split.whole_picture_sets:
        assert training_set.features
        small_set = replace(
            training_set,
            split=replace(training_set.split, train=listing, test=listing),
            listing=listing,
            features=screening_features(training_set.features, listing, seed),
            most_folds=SCREENING_FOLDS,
        )
        representative = _representative(split.trained_on(training_set))
        candidates.append(Candidate(small_set, representative.cell_for(small_set)))

    validation = validation_for(candidates)
    evaluations = []
    for candidate, training_set in zip(candidates, split.whole_picture_sets, strict=True):
        assert training_set.features
        by_fold = validation.evaluations(candidate)
        plan.group_jobs(by_fold, shared=[training_set.features.encoder])
        evaluations += by_fold
    held = validation.held_samples(candidates[0].training_set)
    return Artefact(Screen(held=held, evaluations=evaluations), dataset, "features")


def _representative(candidates: list[Candidate]) -> Candidate:
    """Return the candidate that screening tries. A linear model is quick, and usually best."""
    for method in ("ridge", "svm"):
        for candidate in candidates:
            if candidate.cell.method == method:
                return candidate
    return next((each for each in candidates if each.cell.keeps_model), candidates[0])


def _screening_note(
    training_sets: list[TrainingSet], scores: np.ndarray, dropped: list[int]
) -> str:
    described = []
    for point in dropped:
        features = training_sets[point].features
        assert features
        described.append(f"{features.name} ({scores[point]:.0%})")
    return (
        f"On a subsample the best features score {scores.max():.0%}, so these are dropped: "
        f"{', '.join(described)}."
    )


def select(plan: DatasetPlan, kept_points: list[int], most_fused: int) -> Selection | None:
    """Choose among the candidates by their held-out scores, and add their fusion if it helps.

    Return None until the result is there.
    """
    splits = plan.largest_splits
    contenders_by_split = [_contenders(split, kept_points) for split in splits]
    if not learns_defects(splits[0].split.train.samples) and len(contenders_by_split[0]) > 1:
        plan.notes.append("Good parts alone cannot rank the models, so the first one is exported.")
        contenders_by_split = [contenders[:1] for contenders in contenders_by_split]
    validation = validation_for(contenders_by_split[0])
    _group_training_jobs(plan, contenders_by_split, validation)
    job = _selection_job(splits, contenders_by_split, validation, most_fused)
    if len(splits) == 1 and len(contenders_by_split[0]) == 1:
        # There is nothing to wait for, which spares the run a round.
        (only,) = contenders_by_split[0]
        return Selection(only, [only], validation, job)
    results = plan.results_of([job])
    if results is None:
        return None

    (result,) = results
    chosen_over_all = []
    chosen_by_split = []
    for split, contenders, outcome in zip(
        splits, contenders_by_split, result["splits"], strict=True
    ):
        by_key = _record_outcome(split, contenders, outcome)
        chosen_over_all.append(by_key[result["chosen"]])
        chosen_by_split.append(by_key[outcome["chosen"]])
    return Selection(chosen_over_all[0], chosen_by_split, validation, job)


def _contenders(split: SplitCandidates, kept_points: list[int]) -> list[Candidate]:
    """Return the candidates that take part in selection."""
    training_sets = [split.training_sets[point] for point in kept_points] + [split.image_set]
    return [
        candidate
        for training_set in training_sets
        for candidate in split.trained_on(training_set)
        if may_be_selected(candidate)
    ]


def _group_training_jobs(
    plan: DatasetPlan, contenders_by_split: list[list[Candidate]], validation: Validation
) -> None:
    """Let one process train and score all cells of one kind of features on one set of samples."""
    held_out_jobs: dict[TrainingSet, list[list[Artefact]]] = defaultdict(list)
    for contenders in contenders_by_split:
        for candidate in contenders:
            held_out_jobs[candidate.training_set].append(validation.evaluations(candidate))
    for split in plan.splits:
        for training_set in split.training_sets:
            stored = _stored_features([training_set])
            tests = [each.evaluation for each in split.trained_on(training_set) if not each.dropped]
            by_fold = [list(jobs) for jobs in zip(*held_out_jobs[training_set], strict=True)]
            if validation.models_saw_held_samples and by_fold:
                tests += by_fold.pop()  # They are of the very models that are tested.
            if training_set.features:
                plan.group_jobs(tests, shared=stored)
            for evaluations in by_fold:
                plan.group_jobs(evaluations, shared=stored)


def _selection_job(
    splits: list[SplitCandidates],
    contenders_by_split: list[list[Candidate]],
    validation: Validation,
    most_fused: int,
) -> Artefact:
    """Plan the job that compares the contenders' held-out scores."""
    first = splits[0]

    def fusible_point(candidate: Candidate) -> int | None:
        """Return its point of the `features` sweep, or None if it has no encoder to fuse with."""
        features = candidate.training_set.features
        return (
            first.training_sets.index(candidate.training_set)
            if features and features.encoder
            else None
        )

    held_by_split = [validation.held_samples(split.image_set) for split in splits]
    all_contenders = [candidate for contenders in contenders_by_split for candidate in contenders]
    stage = Select(
        held=[held for by_fold in held_by_split for held in by_fold],
        evaluations=[job for each in all_contenders for job in validation.evaluations(each)],
        folds=[len(by_fold) for by_fold in held_by_split],
        costs=[candidate.seconds_per_image for candidate in contenders_by_split[0]],
        features=[fusible_point(candidate) for candidate in contenders_by_split[0]],
        most_fused=most_fused,
    )
    return Artefact(stage, first.split.dataset, "best")


def _record_outcome(
    split: SplitCandidates, contenders: list[Candidate], outcome: dict[str, Any]
) -> dict[int | str, Candidate]:
    """Give the contenders their scores, and add any fusion to the split's candidates.

    Return all of them by the key that the selection's result uses.
    """
    by_key: dict[int | str, Candidate] = dict(enumerate(contenders))
    for candidate, measures in zip(contenders, outcome["cells"], strict=True):
        candidate.inner_measures = measures
    if fusion := outcome["fusion"]:
        members = [contenders[index] for index in fusion["members"]]
        by_key[FUSION] = FusionCandidate(members, fusion["weights"], split.image_set)
        by_key[FUSION].inner_measures = fusion["measures"]
        split.candidates.append(by_key[FUSION])
    return by_key


def export(plan: DatasetPlan, selection: Selection, study: str) -> None:
    """Refit the chosen candidate on all samples, and write it with its reviewer as one file."""
    chosen = selection.chosen
    split = chosen.split
    refit = chosen.cell
    if is_refitted(split):
        refit = chosen.refit(
            Listing(split.dataset, "all", split.train.samples + split.test.samples)
        )
        stored = _stored_features(plan.largest_splits[0].training_sets)
        plan.group_jobs([refit.model], shared=stored)

    kind = target_kind(split.train.samples.classes)
    review = _review_job(chosen, selection.validation) if kind.has_classes else None
    if review and chosen.training_set.features:
        # A lone candidate's selection is still to run, and shares its imports with the review.
        plan.group_jobs([selection.job, review], shared=[*review.parents, *selection.job.parents])
    stage = Export(
        choice=selection.job,
        refit=refit.model,
        review=review,
        figures=_review_figures_job(chosen, review) if review else None,
        catch=catch_job(selection.chosen_by_split, selection.validation),
        data=whole_dataset(chosen),
        trains=[candidate.split.train for candidate in selection.chosen_by_split],
        tests=[candidate.split.test for candidate in selection.chosen_by_split],
        tested=[candidate.evaluation for candidate in selection.chosen_by_split],
        folds=[candidate.columns.get("fold") for candidate in selection.chosen_by_split],
        model=str(chosen.cell.model),
        selected=[str(candidate.cell.model) for candidate in selection.chosen_by_split],
        description=describe(chosen),
        dataset=split.dataset,
        dataset_keys=remembered_keys(chosen),
        metric=kind.selection_metric,
        published=str(model_path(study, split.dataset)),
    )
    plan.export = Artefact(stage, split.dataset, "best", needs=Needs(1, refit.scoring.bytes))


def _review_job(chosen: Candidate, validation: Validation) -> Artefact:
    """Plan the job that calibrates the chosen candidate, and learns when to doubt its answers."""
    split = chosen.split
    training_set = chosen.members[0].training_set
    features = training_set.features
    settings = training_set.config["review"]
    stage = Review(
        held=validation.held_samples(training_set),
        evaluations=[job for member in chosen.members for job in validation.evaluations(member)],
        models=[model for member in chosen.members for model in validation.models(member)],
        models_saw_held_samples=validation.models_saw_held_samples,
        fused=chosen.member_weights,
        train=features.train if features else None,
        test=features.test if features else split.test,
        norm=training_set.rows.norm,
        patch_values=features.settings.get("n_values") if features else None,
        tested=chosen.evaluation,
        accuracy=settings.get("accuracy"),
        unfamiliar=settings["unfamiliar"],
        catch=catch_for(training_set.config, split.train.samples),
    )
    n_samples = len(split.train.samples) + len(split.test.samples)
    scoring = chosen.cell.scoring  # the job scores some images, to measure the model's noise
    memory = 8e8 + 1000 * n_samples + scoring.bytes
    seconds = 10 + 3e-4 * n_samples + 100 * scoring.seconds
    # Threads pay for encoding such images again, and for comparing many samples.
    is_long = training_set.holds == "patches" or n_samples > _MOST_REVIEWED_ON_ONE_THREAD
    threads = ALL_CORES if is_long else 1
    needs = Needs(threads, memory, seconds)
    return Artefact(stage, split.dataset, "best", section="review", needs=needs)


def _review_figures_job(chosen: Candidate, review: Artefact) -> Artefact | None:
    browser = chosen.training_set.config["browser"]
    if not browser["build"]:
        return None
    stage = DrawReview(
        review=review,
        model=chosen.cell.model,
        tested=chosen.evaluation,
        test=chosen.split.test,
        explanations=browser["explanations"],
    )
    memory = 5e8 + chosen.cell.scoring.bytes
    needs = Needs(_DRAWING_THREADS, memory, 5 * browser["explanations"])
    return Artefact(stage, chosen.split.dataset, "best", section="browser", needs=needs)


def _stored_features(training_sets: Sequence[TrainingSet]) -> list[Artefact]:
    """Return the features files of these training sets' splits, which many jobs share."""
    all_features = [
        training_set.features for training_set in training_sets if training_set.features
    ]
    return [file for features in all_features for file in (features.train, features.test)]
