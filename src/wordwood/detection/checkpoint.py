"""Where the training of a cascade stands: what each stage's job reads and writes."""

import json
from dataclasses import asdict, dataclass, field
from typing import Self

from wordwood.detection.cascade import Cascade
from wordwood.store import Format, StrPath, get

CHECKPOINT = Format("detector checkpoint")


@dataclass(frozen=True)
class StageRecord:
    """One stage's rates, on the validation windows that reached it, and its cost."""

    stumps: int
    detection: float
    false_positive: float
    overall_detection: float  # of the cascade up to here
    overall_false_positive: float
    negatives: int  # trained on
    seconds: float


@dataclass(frozen=True)
class Checkpoint:
    cascade: Cascade
    records: list[StageRecord] = field(default_factory=list)
    stopped: str = ""  # why training is over, if it is

    def save(self, path: StrPath) -> None:
        records = json.dumps([asdict(record) for record in self.records])
        CHECKPOINT.write(path, vars(self) | {"cascade": self.cascade.state(), "records": records})

    @classmethod
    def load(cls, path: StrPath) -> Self:
        with CHECKPOINT.open(path) as file:
            state = get(file)
            records = [StageRecord(**record) for record in json.loads(state["records"])]
            return cls(Cascade.from_state(state["cascade"]), records, state["stopped"])
