"""An artefact is one job's result, in a folder named by all that made it.

The name covers the stage's settings, code and libraries, and the names of its inputs. So a
result is never stale and never overwritten: it exists, or it has to be made.
"""

import json
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import KW_ONLY, dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from wordwood.home import RESULTS
from wordwood.jobs.fingerprint import fingerprint
from wordwood.jobs.stage import Input, Stage
from wordwood.names import short_hash, slug
from wordwood.store import write_text

SPEC = "spec.json"  # beside a result: all that its job reads in place of the config
ALL_CORES = 16  # what a job that threads well asks for; a local run caps it to the machine


@dataclass(frozen=True)
class Needs:
    """A job's expected use of a machine. It is no part of the artefact's name."""

    threads: int = 1
    bytes: float = 0  # beyond the interpreter and its libraries
    seconds: float = 0  # on one thread


@dataclass(eq=False)
class Artefact(Input):
    stage: Stage
    dataset: str
    name: str  # readable, such as T300_D17
    _: KW_ONLY
    section: str = ""  # of the config, to name a changed setting by its key
    needs: Needs = Needs()

    def __post_init__(self) -> None:
        self.settings, self.inputs = self.stage.values()

    @cached_property
    def identity(self) -> dict[str, Any]:
        kind = type(self.stage)
        code, libraries = fingerprint(kind.__module__, *self.stage.modules())
        return {
            "stage": kind.RULE,
            "class": f"{kind.__module__}.{kind.__name__}",
            "settings": self.settings,
            "inputs": _paths(self.inputs),
            "code": code,
            "libraries": libraries,
        }

    @cached_property
    def path(self) -> Path:  # type: ignore[override]
        name = f"{slug(self.name)}-{short_hash(self.identity)}"
        return RESULTS / slug(self.dataset) / self.stage.RULE / name / self.stage.OUTPUT

    @property
    def parents(self) -> list[Input]:
        return flat(self.inputs.values())

    @cached_property
    def level(self) -> int:
        """The longest chain of jobs before this one. Jobs of a level never wait for each other."""
        return max(
            (node.level + 1 for node in self.parents if isinstance(node, Artefact)), default=0
        )

    def prepare(self) -> None:
        if not (path := self.path.with_name(SPEC)).exists():
            more = {"output": self.stage.OUTPUT, "needs": vars(self.needs), "level": self.level}
            write_text(path, json.dumps(self.identity | more, indent=1))


def flat(groups: Iterable[Any]) -> list[Any]:
    """Inputs come singly or in lists."""
    return [one for own in groups for one in (own if isinstance(own, list | tuple) else [own])]


def ancestry(nodes: Iterable[Input], seen: set[Path] | None = None) -> Iterator[Input]:
    """`nodes` and all that they are made from, but for those `seen`. Parents come first."""
    seen = set() if seen is None else seen
    for node in nodes:
        if node.path not in seen:
            seen.add(node.path)
            yield from ancestry(node.parents, seen)
            yield node


def _paths(inputs: dict[str, Any]) -> dict[str, Any]:
    return {k: list(map(str, v)) if isinstance(v, Sequence) else str(v) for k, v in inputs.items()}
