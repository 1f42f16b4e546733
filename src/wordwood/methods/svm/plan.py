"""Plans one-vs-rest SVMs: a cell for each kernel, each C and each draw of negatives.

The factors in the formulas for time and memory are rough. They size a job's request for
resources and rank the cells by cost.
"""

from dataclasses import dataclass, replace
from typing import Any

from wordwood.config import grid
from wordwood.errors import InputError, UnsuitedSetting
from wordwood.jobs.artefact import ALL_CORES, Artefact, Needs
from wordwood.methods.cell import Cell
from wordwood.methods.svm.kernels import resolve_kernel, uses_sgd
from wordwood.methods.svm.stages import ComputeKernel, TrainSvm
from wordwood.methods.svm.thresholds import has_unequal_classes
from wordwood.methods.training_set import TrainingSet

_DEFAULT_DRAWS = 5  # of negatives, as in the thesis
_SIGNED_ENCODINGS = ("vlad", "fisher", "pretrained")  # whose features can be negative
_BYTES_PER_PAIR = 4  # of training rows, in the kernel matrix
_SGD_BYTES = 1e8  # for a few copies of a batch
_LEAST_SVM_SECONDS = 1e-3
_CV_COST = 10  # Choosing C takes about as long as this many trainings.
_THRESHOLD_COST = 1.5  # and setting the thresholds this many


@dataclass(frozen=True)
class KernelPlan:
    """The kernel for some training data, and what it will cost to use."""

    name: str  # "chi2" or "linear"
    gram: Artefact | None  # the kernel matrix; None where training needs none
    training: Needs  # the memory of a job that trains SVMs, apart from their weights
    seconds_per_svm: float  # to train one binary SVM on all rows
    scoring: Needs  # to compute the kernel for one new row


def cells(settings: dict[str, Any], training: TrainingSet) -> list[Cell]:
    """Plan the cells of the config's `svm` section."""
    if "replicas" in settings and "equal" not in settings["negatives"]:
        raise InputError(
            "svm.replicas would all be alike, because only `negatives: equal` draws at random; "
            "set that, or remove `replicas`"
        )
    planned = []
    for point in grid(settings, ("kernel", "c", "negatives")):
        n_draws = settings.get("replicas", _DEFAULT_DRAWS) if point["negatives"] == "equal" else 1
        planned += [_plan_cell(point, draw, training) for draw in range(n_draws)]
    return planned


def _plan_cell(point: dict[str, Any], draw: int, training: TrainingSet) -> Cell:
    """Plan the model for one combination of settings and one draw of negatives."""
    kernel = plan_kernel("svm", point["kernel"], training)
    columns: dict[str, Any] = point | {"kernel": kernel.name, "draw": draw}
    rows = training.cell_rows("svm")
    stage = TrainSvm(rows=rows, gram=kernel.gram, seed=training.seed, **columns)
    name = f"{kernel.name}_C{point['c']}"
    if point["negatives"] == "equal":
        name += f"_draw{draw}"

    n_classes = len(training.samples.classes)
    n_weights = n_classes * training.n_features
    seconds = n_classes * kernel.seconds_per_svm
    if point["negatives"] == "equal" and kernel.gram:
        # Each SVM learns from two classes' worth of rows, and its time grows with their square.
        seconds = n_classes * (_LEAST_SVM_SECONDS + kernel.seconds_per_svm * (2 / n_classes) ** 2)
    if point["c"] == "cv":
        seconds *= _CV_COST
    if training.class_weight == "balanced" and has_unequal_classes(training.samples.targets):
        seconds += _THRESHOLD_COST * n_classes * kernel.seconds_per_svm
    model_bytes = kernel.scoring.disk or 4 * n_weights
    needs = replace(
        kernel.training,
        threads=ALL_CORES if seconds > 2 else 1,
        bytes=kernel.training.bytes + 24 * n_weights,
        seconds=seconds,
        disk=model_bytes,
    )
    scoring = Needs(
        bytes=kernel.scoring.bytes + 16 * n_weights,
        seconds=kernel.scoring.seconds + 5e-11 * n_weights,
        margin=kernel.scoring.margin,
    )
    model = Artefact(stage, training.dataset, name, section="svm", needs=needs)
    return Cell("svm", columns, model, scoring)


def plan_kernel(section: str, setting: str, training: TrainingSet) -> KernelPlan:
    """Plan the kernel that the `kernel` setting of a config section asks for."""
    n_rows = len(training.samples)
    n_features = training.n_features
    n_values = n_rows * n_features
    is_signed = training.samples.layout.get("signed") or training.encoding in _SIGNED_ENCODINGS
    try:
        name = resolve_kernel(setting, bool(is_signed))
    except InputError as error:
        raise UnsuitedSetting(f"{section}.kernel: {error}", "kernel", setting) from None

    if uses_sgd(name, n_rows):
        # The rows are mapped from their file, so memory for them only saves time.
        margin = 3e8 + 2 * n_values
        return KernelPlan(
            name,
            gram=None,
            training=Needs(bytes=_SGD_BYTES + margin, margin=margin),
            # Fewer rows get more passes, so they save little time.
            seconds_per_svm=4e-10 * max(n_rows, 3e5) * n_features,
            scoring=Needs(),
        )

    remedy = ""
    scoring = Needs()  # Linear SVMs become hyperplanes, which need no kernel.
    if name == "chi2":
        remedy = f"use `kernel: linear` in `{section}`, which needs no large matrix"
        # Every row may be a support vector, but half of them is more usual.
        value_bytes = 1 if training.rows.norm == "none" else 4  # Counts are stored as bytes.
        disk = value_bytes * n_values / 2
        scoring = Needs(1, 12 * n_values, 1e-10 * n_values, margin=8 * n_values, disk=disk)
    gram_bytes = _BYTES_PER_PAIR * n_rows**2
    memory = gram_bytes + 10 * n_values
    return KernelPlan(
        name,
        gram=_plan_kernel_matrix(section, name, training, remedy),
        training=Needs(bytes=memory, margin=8 * n_values, remedy=remedy, shared=gram_bytes),
        seconds_per_svm=_LEAST_SVM_SECONDS + 5e-9 * n_rows**2,
        scoring=scoring,
    )


def _plan_kernel_matrix(section: str, kernel: str, training: TrainingSet, remedy: str) -> Artefact:
    n_rows = len(training.samples)
    seconds = 5e-11 * n_rows**2 * training.n_features
    needs = Needs(
        threads=ALL_CORES if seconds > 1 else 1,
        bytes=_BYTES_PER_PAIR * n_rows**2 + 14 * n_rows * training.n_features,
        seconds=seconds,
        margin=10 * n_rows * training.n_features,
        disk=_BYTES_PER_PAIR * n_rows**2,
        remedy=remedy,
    )
    stage = ComputeKernel(rows=training.rows, kernel=kernel)
    return Artefact(stage, training.dataset, kernel, section=section, needs=needs)
