"""Votes over the models that a study trains on the same features."""

from typing import Any

from wordwood.errors import InputError
from wordwood.jobs.artefact import Artefact, Needs
from wordwood.methods.training import Cell, Training
from wordwood.methods.vote.stages import WeighVoters


def cells(settings: dict[str, Any], training: Training) -> list[Cell]:
    if len(members := training.peers) < 2:
        raise InputError("vote needs two models or more; add a method or a cell")
    # A refit on all samples keeps the weights that the training samples gave.
    (inner, held), found = training.inner, []
    memory, seconds = (
        sum(getattr(c.scoring, key) for c in members) for key in ("bytes", "seconds")
    )
    for rule in settings["rule"]:
        stage = WeighVoters(
            rows=training.cell_rows(f"vote_{rule}"),
            members=[cell.model for cell in members],
            stand_ins=[cell.model for cell in inner.peers],
            held=inner.data(held),
            rule=rule,
            seed=training.seed,
        )
        needs = Needs(1, memory + 8e8, seconds * len(held.samples))
        model = Artefact(stage, training.dataset, rule, section="vote", needs=needs)
        found.append(Cell(f"vote_{rule}", {}, model, Needs(1, memory, seconds)))
    return found
