"""`select: true`: choose a cell on an inner split of the training data, refit it and export it."""

from functools import cache

from wordwood.datasets.splits import inner_split
from wordwood.errors import InputError
from wordwood.plan.artefact import Artefact, Listing, slug
from wordwood.plan.candidates import Candidate
from wordwood.plan.datasets import Split
from wordwood.plan.reports import evaluate


@cache
def inner_listings(train: Listing, seed: int) -> tuple[Listing, Listing]:
    try:
        fit, held = inner_split(train.samples, seed)
    except InputError as fault:
        raise InputError(f"datasets.{train.dataset}: {fault}") from None
    return Listing(train.dataset, "fit", train.samples.take(fit)), Listing(
        train.dataset, "held", train.samples.take(held)
    )


def validate(candidate: Candidate, fit: Listing, held: Listing) -> Artefact:
    """The evaluation on `held` of the candidate trained on `fit`."""
    data, samples = candidate.learner.data(held), held.samples
    return evaluate(
        candidate.trained_on(fit), data, len(samples), len(samples.classes), held.dataset
    )


def plan_selection(
    candidates: list[Candidate], split: Split, seed: int
) -> tuple[Artefact, list[Artefact]]:
    """The export's job, and each candidate refitted on all samples. Only the chosen one is made."""
    dataset = split.dataset
    fit, held = inner_listings(split.train, seed)
    contest = [validate(candidate, fit, held) for candidate in candidates]
    metric = "balanced_accuracy" if split.train.samples.classes else "r2"
    choice = Artefact(
        "select", dataset, "best", "choice.json", {"metric": metric}, {"evaluations": contest}
    )
    everything = Listing(dataset, "all", split.train.samples + split.test.samples)
    refits = [candidate.trained_on(everything, with_test=True) for candidate in candidates]
    settings = {
        "dataset": dataset,
        "models": [str(candidate.cell.model.path) for candidate in candidates],
        "refits": [str(cell.model.path) for cell in refits],
        "file": f"{slug(dataset)}.h5",
    }
    needs = max((cell.scoring for cell in refits), key=lambda needs: needs.bytes)
    export = Artefact(
        "export", dataset, "best", "selection.json", settings, {"choice": choice}, needs=needs
    )
    return export, [cell.model for cell in refits]
