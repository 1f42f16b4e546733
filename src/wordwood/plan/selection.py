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
    contests: list[tuple[Split, list[Candidate]]], seed: int
) -> tuple[Artefact, list[Artefact]]:
    """The export's job, and each candidate refitted on all samples. Only the chosen one is made.

    Every split chooses for itself, on its own training samples, so that its test score is honest.
    The export is the candidate that did best over them all.
    """
    split, candidates = contests[0]
    dataset = split.dataset
    trials = [validate(c, *inner_listings(s.train, seed)) for s, own in contests for c in own]
    metric = "balanced_accuracy" if split.train.samples.classes else "r2"
    choosing = {"metric": metric, "splits": len(contests)}
    choice = Artefact("select", dataset, "best", "choice.json", choosing, {"evaluations": trials})
    everything = Listing(dataset, "all", split.train.samples + split.test.samples)
    refits = [candidate.trained_on(everything, with_test=True) for candidate in candidates]
    settings = {
        "dataset": dataset,
        "models": [[str(c.cell.model.path) for c in own] for _, own in contests],
        "refits": [str(cell.model.path) for cell in refits],
        "file": f"{slug(dataset)}.h5",
    }
    needs = max((cell.scoring for cell in refits), key=lambda needs: needs.bytes)
    export = Artefact(
        "export", dataset, "best", "selection.json", settings, {"choice": choice}, needs=needs
    )
    return export, [cell.model for cell in refits]
