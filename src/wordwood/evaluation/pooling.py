"""The scores of a cross-validation, from the answers of all its folds taken together."""

from collections.abc import Sequence

import numpy as np

from wordwood.evaluation import metrics
from wordwood.evaluation.defect_metrics import has_auroc, with_defect_metrics
from wordwood.evaluation.peaks import peak_metrics
from wordwood.evaluation.stored import EVALUATION
from wordwood.files import StrPath
from wordwood.store import State, get
from wordwood.targets import target_kind_of_results


def read_fold(path: StrPath) -> State:
    """Read the parts of an evaluation file that `pooled_metrics` needs."""
    with EVALUATION.open(path) as file:
        targets = get(file["targets"])
        if not target_kind_of_results(file["metrics"].attrs).has_classes:
            return {"targets": targets, "scores": get(file["scores"])}
        fold = {
            "targets": targets,
            "by_sample": {key: get(file["by_sample"][key]) for key in ("rank", "top_classes")},
            "by_class": {key: get(file["by_class"][key]) for key in ("count", "ap")},
        }
        fold |= {key: file.attrs[key] for key in ("normal", "good_parts_only") if key in file.attrs}
        if "peak_hits" in file:
            fold["peak_hits"] = get(file["peak_hits"])
        if "scores" in file and has_auroc(fold.get("normal"), file["scores"].shape[1]):
            fold["scores"] = get(file["scores"])
        return fold


def pooled_metrics(folds: Sequence[State], groups: np.ndarray) -> dict[str, float]:
    """Score the evaluations of some folds as one test set.

    `groups` numbers the independent groups of the samples of all the folds from 0.
    """
    targets = np.concatenate([fold["targets"] for fold in folds])
    if "by_sample" not in folds[0]:  # Only classes are ranked.
        predicted = np.concatenate([fold["scores"][:, 0] for fold in folds])
        return metrics.number_metrics(predicted, targets, groups)

    rank = np.concatenate([fold["by_sample"]["rank"] for fold in folds])
    counts = np.array([fold["by_class"]["count"] for fold in folds])  # folds × classes
    by_class = metrics.class_accuracy(rank, targets, counts.shape[1])
    # Each fold has a model of its own, with its own scale of scores, so samples can be ranked only
    # within a fold. A class's AP is the mean over the folds, weighted by its samples in each.
    fold_weights = counts / np.maximum(by_class["count"], 1)
    fold_ap = np.nan_to_num([fold["by_class"]["ap"] for fold in folds])
    by_class["ap"] = np.minimum((fold_weights * fold_ap).sum(axis=0), 1)
    prevalence = counts / counts.sum(axis=1, keepdims=True)
    chance_ap = (fold_weights * prevalence).sum(axis=0)
    map_chance = float(chance_ap[by_class["count"] > 0].mean())
    pooled = metrics.class_metrics(rank, targets, groups, by_class) | {"map_chance": map_chance}
    hits = [fold.get("peak_hits", np.full(len(fold["targets"]), np.nan)) for fold in folds]
    return with_defect_metrics(pooled, folds, groups) | peak_metrics(np.concatenate(hits), groups)
