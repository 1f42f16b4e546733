"""The methods. Each is a config section, and the package of that name in `wordwood.methods`.

__init__.py    METHOD, below
schema.yaml    its config section
plan.py        `cells(settings, training)`: the same cells in the same order for any training
train.py       arrays → model, for the stages and the estimator alike
stages.py      files → train.py → file, each with a rule in workflow/rules
model.py       its `models.model.Model`
estimator.py   its scikit-learn face, if it has one
"""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cache
from importlib import import_module
from itertools import chain, zip_longest
from typing import Any, Literal

NAMES = (
    "adaboost",
    "baselines",
    "ecbnd",
    "extra_trees",
    "forest",
    "fusion",
    "selective",
    "subwindows",
    "svm",
    "vote",
)


@dataclass(frozen=True)
class Method:
    # "models" are the other methods' cells, and "choices" those that selection has chosen.
    takes: Literal["features", "images", "models", "choices"] = "features"
    numbers: bool = False  # whether it predicts a numeric target too
    # By the `type` in a model file, so that a file cannot name code to run: `module.Class`.
    models: Mapping[str, str] = field(default_factory=dict)
    estimators: tuple[str, ...] = ()  # which `wordwood` exports
    batches: bool = False  # whether it has `batching.batches(pending, cores)`
    # For the browser, as the summary's `method` column names them:
    variants: tuple[str, ...] = ()  # which share their trees, and so their charts
    others: tuple[str, ...] = ()  # which don't
    reference: str = ""  # which others' errors are divided by


@cache
def methods() -> dict[str, Method]:
    return {name: import_module(f"wordwood.methods.{name}").METHOD for name in NAMES}


def member(method: str, path: str) -> Any:
    """What a path such as `plan.cells` names in a method's package."""
    module, _, name = path.rpartition(".")
    return getattr(import_module(f"wordwood.methods.{method}.{module}"), name)


def model_types() -> dict[str, tuple[str, str]]:
    """The arguments of `member`, by type."""
    return {kind: (n, path) for n, own in methods().items() for kind, path in own.models.items()}


def estimators() -> dict[str, tuple[str, str]]:
    """The arguments of `member`, by name."""
    return {e: (n, f"estimator.{e}") for n, own in methods().items() for e in own.estimators}


def place(name: str) -> int:
    """A number for each name in the summary's `method` column, from 0. It picks a line's colour."""
    variants = (variant for own in methods().values() for variant in own.variants)
    turns = zip_longest(*(own.others or own.variants or [key] for key, own in methods().items()))
    # Those that meet most often come first, and so differ most.
    names = ["forest", "svm", *variants, *filter(None, chain.from_iterable(turns)), name]
    return list(dict.fromkeys(names)).index(name)
