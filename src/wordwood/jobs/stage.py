"""A stage is one kind of job: a frozen dataclass of its settings and inputs, with a `run`.

The planner builds it, the spec holds its fields as JSON, and the job builds it again from those.
"""

import dataclasses
import json
from collections.abc import Iterator, Mapping, Sequence
from functools import cache, reduce
from importlib import import_module
from pathlib import Path
from typing import Any, ClassVar, TypeVar, dataclass_transform, get_type_hints

from wordwood.files import partial_files, write_text
from wordwood.jobs.code_digests import check_unchanged
from wordwood.jobs.integrity import mark_unfinished

T = TypeVar("T")


class Input:
    """A file that a job reads. It can be used as its path."""

    path: Path

    def __fspath__(self) -> str:
        return str(self.path)

    __str__ = __fspath__

    @property
    def parents(self) -> list["Input"]:
        """The files that this one is made from."""
        return []

    def prepare(self) -> None:
        """Write whatever has to exist before any job starts."""


@dataclasses.dataclass
class File(Input):
    """An input as a running job sees it."""

    path: Path


@dataclasses.dataclass(frozen=True)
class Job:
    """What a stage is given when it runs."""

    output: Path
    threads: int = 1
    # A stage can store this with its result. It has the job's `settings`, and its `provenance`: the
    # digests of its code, and the versions of the libraries.
    about: Mapping[str, Any] = dataclasses.field(default_factory=dict)

    def write_json(self, value: Any) -> None:
        """Write `value` as the job's output."""
        write_text(self.output, json.dumps(value, indent=1))


@dataclass_transform(kw_only_default=True, frozen_default=True)
class Stage:
    """The base of all stages.

    The fields that hold an `Input` are the stage's inputs. The others are its settings: JSON values
    that hold all else that the result depends on. A field may itself be a dataclass, whose fields
    then count as the stage's.
    """

    RULE: ClassVar[str]  # the workflow's rule, and the folder under the dataset's
    OUTPUT: ClassVar[str]  # the file that the job writes
    # What its jobs do, in a user's words, such as "growing trees". The terminal shows it in the
    # progress bar and after "failed while". Like a comment, it is no part of a result's name.
    ACTIVITY: ClassVar[str] = "working"
    # If true, the results that are made from this one can be used without it, so deleting it
    # reruns nothing.
    IS_INTERMEDIATE: ClassVar[bool] = False
    # If true, this intermediate result is deleted as soon as the jobs that read it are done.
    IS_TEMPORARY: ClassVar[bool] = False

    def __init_subclass__(cls, rule: str, output: str = "model.h5") -> None:
        cls.RULE = rule
        cls.OUTPUT = output
        dataclasses.dataclass(frozen=True, kw_only=True, eq=False)(cls)

    def run(self, job: Job) -> None:
        """Do the work, and write the result to `job.output`."""
        raise NotImplementedError

    def is_complete(self, output: Path) -> bool:
        """Tell whether all that the job made is still there. Damage is looked for before this."""
        return is_nonempty(output)

    def modules(self) -> list[str]:
        """List the modules that the job reaches with `import_module`."""
        return []

    def further_libraries(self) -> list[str]:
        """List the distributions that the job uses, and that no import of wordwood's names."""
        return []

    def values(self) -> tuple[dict[str, Any], dict[str, Any]]:
        """Return the settings and the inputs, by name. An input that is None is left out."""
        settings = {}
        inputs = {}
        for attributes, is_input in _leaf_fields(type(self)):
            value = reduce(getattr, attributes, self)
            if not is_input:
                settings[attributes[-1]] = value
            elif value is not None:
                inputs[attributes[-1]] = value
        return settings, inputs

    @classmethod
    def input_names(cls) -> list[str]:
        """List the names of the inputs, which the stage's rule has to have too."""
        return [attributes[-1] for attributes, is_input in _leaf_fields(cls) if is_input]


def is_nonempty(path: Path) -> bool:
    """Tell whether this is a file that is not empty."""
    return path.is_file() and path.stat().st_size > 0


def open_job(spec_file: Path, threads: int) -> tuple[Stage, Job]:
    """Return the stage and the job that a spec describes, with their folder ready for them to run.

    The job is refused if its code has changed since the plan.
    """
    spec = json.loads(spec_file.read_text())
    check_unchanged(spec["code"])
    for leftover in partial_files(spec_file.parent):
        leftover.unlink()
    mark_unfinished(spec_file.parent)
    provenance = {"code": spec["code"], "libraries": spec["libraries"]}
    about = {"settings": spec["settings"], "provenance": provenance}
    return stage_from_spec(spec), Job(spec_file.with_name(spec["output"]), threads, about)


def settings_of(dataclass_type: type[T], section: Mapping[str, Any]) -> T:
    """Build a dataclass, and any within it, from those keys of a config's section that it has."""
    field_types = _field_types(dataclass_type)  # type: ignore[arg-type]
    arguments = {}
    for name, field_type in field_types.items():
        if _is_dataclass(field_type):
            arguments[name] = settings_of(field_type, section)
        elif name in section:
            arguments[name] = section[name]
    return dataclass_type(**arguments)


def stage_from_spec(spec: Mapping[str, Any]) -> Stage:
    """Rebuild the stage that a spec describes, with a `File` for each of its inputs."""
    module, _, class_name = spec["class"].rpartition(".")
    stage_class = getattr(import_module(module), class_name)
    # The spec leaves out the inputs that are None.
    inputs: dict[str, Any] = dict.fromkeys(stage_class.input_names())
    for name, paths in spec["inputs"].items():
        if isinstance(paths, list):
            inputs[name] = [File(Path(path)) for path in paths]
        else:
            inputs[name] = File(Path(paths))
    return settings_of(stage_class, inputs | spec["settings"])


def _is_dataclass(field_type: Any) -> bool:
    return isinstance(field_type, type) and dataclasses.is_dataclass(field_type)


@cache
def _field_types(dataclass_type: type) -> dict[str, Any]:
    hints = get_type_hints(dataclass_type)
    return {field.name: hints[field.name] for field in dataclasses.fields(dataclass_type)}


def _leaf_fields(dataclass_type: type) -> Iterator[tuple[tuple[str, ...], bool]]:
    """Yield the attributes that lead to each field, at any depth, and whether it is an input."""
    for name, field_type in _field_types(dataclass_type).items():
        if _is_dataclass(field_type):
            for attributes, is_input in _leaf_fields(field_type):
                yield (name, *attributes), is_input
        else:
            yield (name,), field_type in (Input, Input | None, Sequence[Input])
