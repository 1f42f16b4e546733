"""The state of a cascade in training, which each stage's job reads and then writes anew."""

import json
from dataclasses import asdict, dataclass, field
from typing import Self

from wordwood.detection.cascade import Cascade
from wordwood.files import StrPath
from wordwood.store import Format, get

CHECKPOINT = Format("detector checkpoint")


@dataclass(frozen=True)
class StageRecord:
    """How one stage of a cascade does on the validation windows, and what it cost to train."""

    stumps: int
    detection: float  # the share that it keeps of the positives that reach it
    false_positive: float  # the share that it keeps of the negatives that reach it
    overall_detection: float  # the same two rates, for the whole cascade up to this stage
    overall_false_positive: float
    negatives: int  # the number that it was trained on
    seconds: float


@dataclass(frozen=True)
class Checkpoint:
    """The stages that have been trained so far, with a record of each."""

    cascade: Cascade
    records: list[StageRecord] = field(default_factory=list)
    stopped: str = ""  # why training has ended; empty while it goes on

    def save(self, path: StrPath) -> None:
        records = json.dumps([asdict(record) for record in self.records])
        state = {"cascade": self.cascade.state(), "records": records, "stopped": self.stopped}
        CHECKPOINT.write(path, state)

    @classmethod
    def load(cls, path: StrPath) -> Self:
        with CHECKPOINT.open(path) as file:
            state = get(file)
            records = [StageRecord(**record) for record in json.loads(state["records"])]
            return cls(Cascade.from_state(state["cascade"]), records, state["stopped"])
