"""Make a vote of a study's models, weighted or thinned on held-out training rows."""

import numpy as np

from wordwood.datasets.weights import class_weights, row_weights
from wordwood.encoding.matrix import Matrix
from wordwood.ensembles.selective import MOST_VALUES, select_members
from wordwood.models.saved import SavedModel
from wordwood.models.vote import Vote, ballots
from wordwood.seeds import generator
from wordwood.stages.job import Job
from wordwood.stages.training import save_cell

# A member's weight grows this little with its validation accuracy, so the better side wins a tie.
_TIE_BREAK = 1e-3


def run(job: Job) -> None:
    settings, paths = job.settings, job.inputs["members"]
    held = Matrix(job.inputs["held"], settings["norm"])
    n_classes = len(held.samples.classes)
    rows = generator(settings["seed"], "vote").permutation(held.shape[0])
    rows = rows[: max(2, MOST_VALUES // (len(paths) * n_classes))]
    data, labels = held.read(rows), held.samples.targets[rows]
    trials = (SavedModel.load(path).model for path in job.inputs["trials"])
    votes = np.array([ballots(model, data, job.threads).astype(np.float32) for model in trials])
    counts = row_weights(held.samples, settings["class_weight"])[rows]
    accuracy = (votes[:, np.arange(len(rows)), labels] @ counts + 1) / (counts.sum() + 2)

    chosen, weights = np.arange(len(paths)), 1 + _TIE_BREAK * accuracy
    if settings["method"] == "vote_weighted":
        # The log-odds are the best weights for independent voters.
        weights = np.maximum(np.log(accuracy / (1 - accuracy) * (n_classes - 1)), _TIE_BREAK)
    elif settings["method"] == "vote_selective":
        by_class = class_weights(held.samples, settings["class_weight"])
        chosen = select_members(votes * weights[:, None, None].astype(np.float32), labels, by_class)
    for index in chosen:
        print(f"{paths[index]}: accuracy {accuracy[index]:.3f}, weight {weights[index]:.3f}")
    members = [SavedModel.load(paths[index]) for index in chosen]
    costs = {
        key: sum(member.costs[key] for member in members)
        for key in ("train_seconds", "model_bytes")
    }
    model = Vote([member.model for member in members], weights[chosen])
    save_cell(job, model, held.samples, costs | {"members": len(members)})
