"""Votes over the models that a study trains on the same features."""

from dataclasses import dataclass, field

from wordwood.errors import InputError
from wordwood.plan.artefact import Listing, Needs
from wordwood.plan.candidates import Candidate, Learner
from wordwood.plan.cells import Cell, Training
from wordwood.plan.selection import inner_listings


@dataclass(eq=False)
class Voters(Learner):
    members: list[Candidate] = field(default_factory=list)

    def plan(self, training: Training, listing: Listing, with_test: bool) -> list[Cell]:
        if len(self.members) < 2:
            raise InputError("vote needs two models or more; add a method or a cell")
        # A refit on all samples keeps the weights that the training samples gave.
        fit, held = inner_listings(self.split.train if with_test else listing, self.seed)
        members = [member.trained_on(listing, with_test) for member in self.members]
        inputs = {
            "members": [cell.model for cell in members],
            "trials": [member.trained_on(fit).model for member in self.members],
            "held": self.data(held),
        }
        scoring = Needs(
            1, *(sum(getattr(c.scoring, key) for c in members) for key in ("bytes", "seconds"))
        )
        return [
            training.cell(
                f"vote_{rule}",
                "vote",
                rule,
                {"seed": self.seed, "class_weight": self.class_weight},
                inputs,
                section="vote",
                needs=Needs(1, scoring.bytes + 8e8, scoring.seconds * len(held.samples)),
                columns={},
                scoring=scoring,
            )
            for rule in self.settings["rule"]
        ]
