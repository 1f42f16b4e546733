"""An artefact is one job's result, in a folder that is named by all that made it.

The name covers the stage's settings, code and libraries, and the names of its inputs. So a
result is never stale and never overwritten: it exists, or it has to be made.
"""

import json
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import KW_ONLY, dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from wordwood.files import write_text
from wordwood.home import RESULTS, SPEC
from wordwood.jobs.fingerprint import fingerprint, library_version
from wordwood.jobs.stage import Input, Stage
from wordwood.names import short_hash, slug
from wordwood.progress import say_damaged

# A job that threads well asks for this many threads. A local run caps them to the machine's cores.
ALL_CORES = 16


@dataclass(frozen=True)
class Needs:
    """A job's expected use of a machine. It is no part of the artefact's name."""

    threads: int = 1
    bytes: float = 0  # beyond the interpreter and its libraries
    seconds: float = 0  # on one thread
    # The part of `bytes` that is a precaution, as for huge images or for more threads than the job
    # may get. It is asked of a scheduler, but no job is refused for lack of it.
    margin: float = 0
    disk: float = 0  # the bytes of the result
    remedy: str = ""  # how the user can lower `bytes`, if there is a particular way
    shared: float = 0  # the part of `bytes` that is a mapped file, which like jobs hold only once


@dataclass(eq=False)
class Artefact(Input):
    """A planned job, which stands for its result wherever another job takes that as an input.

    Its result lies in `results/DATASET/RULE/NAME-HASH/`.
    """

    stage: Stage
    dataset: str
    name: str  # for people to read, such as T300_D17
    _: KW_ONLY
    section: str = ""  # the config's section, so that a changed setting can be named by its key
    needs: Needs = Needs()

    def __post_init__(self) -> None:
        self.settings, self.inputs = self.stage.values()

    @cached_property
    def identity(self) -> dict[str, Any]:
        """All that the result depends on, as JSON values."""
        stage_class = type(self.stage)
        code, libraries = fingerprint(stage_class.__module__, *self.stage.modules())
        libraries = libraries | {
            name: library_version(name) for name in self.stage.further_libraries()
        }
        return {
            "stage": stage_class.RULE,
            "class": f"{stage_class.__module__}.{stage_class.__name__}",
            "settings": self.settings,
            "inputs": {name: _as_text(files) for name, files in self.inputs.items()},
            "code": code,
            "libraries": libraries,
        }

    @cached_property
    def path(self) -> Path:  # type: ignore[override]
        folder = f"{slug(self.name)}-{short_hash(self.identity)}"
        return RESULTS / slug(self.dataset) / self.stage.RULE / folder / self.stage.OUTPUT

    @property
    def parents(self) -> list[Input]:
        return flatten(self.inputs.values())

    @cached_property
    def level(self) -> int:
        """The length of the longest chain of jobs before this one.

        Jobs of one level never wait for each other, so a cluster can run them as one group.
        """
        levels = [parent.level for parent in self.parents if isinstance(parent, Artefact)]
        return max(levels, default=-1) + 1

    def prepare(self) -> None:
        """Write the job's spec, unless its file holds just that already."""
        path = self.path.with_name(SPEC)
        extras = {
            "output": self.stage.OUTPUT,
            "activity": self.stage.ACTIVITY,
            "needs": vars(self.needs),
            "level": self.level,
        }
        spec = self.identity | extras
        if path.exists():
            stored = _read_leniently(path)
            # JSON has no tuples, so the two are compared as text.
            if json.dumps(stored) == json.dumps(spec):
                return
            # The extras alone may differ without damage, as they are estimates and wording.
            if short_hash(stored | extras) != short_hash(spec):
                say_damaged(path)
        write_text(path, json.dumps(spec, indent=1))


def flatten(inputs: Iterable[Any]) -> list[Any]:
    """List the files of some inputs, each of which is one file or a list of files."""
    files: list[Any] = []
    for file_or_files in inputs:
        if isinstance(file_or_files, list | tuple):
            files += file_or_files
        else:
            files.append(file_or_files)
    return files


def ancestry(nodes: Iterable[Input], seen: set[Path] | None = None) -> Iterator[Input]:
    """Yield `nodes` and all that they are made from, parents first, except the paths `seen`."""
    seen = set() if seen is None else seen
    for node in nodes:
        if node.path not in seen:
            seen.add(node.path)
            yield from ancestry(node.parents, seen)
            yield node


def _read_leniently(spec: Path) -> dict[str, Any]:
    """Return a stored spec, or an empty one if the file is damaged."""
    with suppress(ValueError, TypeError):
        return dict(json.loads(spec.read_bytes()))
    return {}


def _as_text(files: Input | Sequence[Input]) -> str | list[str]:
    if isinstance(files, Sequence):
        return [str(file) for file in files]
    return str(files)
