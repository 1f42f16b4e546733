"""An artefact is one job's result, in a folder named by all that made it.

The name covers the stage's settings, code and libraries, and the names of its inputs. So a
result is never stale and never overwritten: it exists, or it has to be made.
"""

import hashlib
import json
import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

from wordwood.datasets.samples import Samples
from wordwood.plan.fingerprint import fingerprint
from wordwood.store import atomic

RESULTS = Path("results")
ALL_CORES = 16  # what a job that threads well asks for; a local run caps it to the machine


def slug(name: str) -> str:
    """A folder name that is safe in a shell, a wildcard and a URL, and distinct for each name."""
    plain = unicodedata.normalize("NFKD", name).encode("ascii", "ignore").decode()
    safe = re.sub(r"[^\w.-]+", "_", plain).strip("._-")[:60]
    return safe if safe and safe == name else f"{safe}_{short_hash(name)[:6]}"


def short_hash(value: Any) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:12]


@dataclass(frozen=True)
class Needs:
    """A job's expected use of a machine. It is no part of the artefact's name."""

    threads: int = 1
    bytes: float = 0  # beyond the interpreter and its libraries
    seconds: float = 0  # on one thread


@dataclass(eq=False)
class Listing:
    """Samples as an input of jobs. The plan writes this file itself."""

    dataset: str
    name: str
    samples: Samples

    @cached_property
    def path(self) -> Path:
        name = f"{self.name}-{self.samples.digest()[:12]}"
        return RESULTS / slug(self.dataset) / "samples" / name / "samples.h5"

    @property
    def parents(self) -> list["Node"]:
        return []

    def prepare(self) -> None:
        if not self.path.exists():
            self.samples.save(self.path)


@dataclass(eq=False)
class Artefact:
    stage: str  # the module of wordwood.stages, the rule, and the folder under the dataset's
    dataset: str
    name: str  # readable, such as T300_D17
    output: str  # the file that the job writes
    settings: dict[str, Any]  # JSON values; only what the result depends on
    inputs: dict[str, "Node | Sequence[Node]"] = field(default_factory=dict)
    section: str = ""  # of the config, to name a changed setting by its key
    needs: Needs = Needs()
    modules: tuple[str, ...] = ()  # that the stage reaches with `import_module`

    @cached_property
    def identity(self) -> dict[str, Any]:
        code, libraries = fingerprint(f"wordwood.stages.{self.stage}", *self.modules)
        inputs = {
            name: [str(n.path) for n in given] if isinstance(given, Sequence) else str(given.path)
            for name, given in self.inputs.items()
        }
        return {
            "stage": self.stage,
            "settings": self.settings,
            "inputs": inputs,
            "code": code,
            "libraries": libraries,
        }

    @cached_property
    def path(self) -> Path:
        name = f"{slug(self.name)}-{short_hash(self.identity)}"
        return RESULTS / slug(self.dataset) / self.stage / name / self.output

    @property
    def parents(self) -> list["Node"]:
        groups = (
            given if isinstance(given, Sequence) else [given] for given in self.inputs.values()
        )
        return [node for group in groups for node in group]

    @cached_property
    def level(self) -> int:
        """The longest chain of jobs before this one. Jobs of a level never wait for each other."""
        return max(
            (node.level + 1 for node in self.parents if isinstance(node, Artefact)), default=0
        )

    def prepare(self) -> None:
        """Write the spec: all that the job reads in place of the config."""
        spec = self.identity | {
            "output": self.output,
            "needs": vars(self.needs),
            "level": self.level,
        }
        path = self.path.with_name("spec.json")
        if not path.exists():
            with atomic(path) as partial:
                partial.write_text(json.dumps(spec, indent=1, sort_keys=True))


Node = Artefact | Listing


def ancestry(nodes: Iterable[Node], seen: set[Path] | None = None) -> Iterator[Node]:
    """`nodes` and all that they are made from, once each, parents first."""
    seen = set() if seen is None else seen
    for node in nodes:
        if node.path not in seen:
            seen.add(node.path)
            yield from ancestry(node.parents, seen)
            yield node
