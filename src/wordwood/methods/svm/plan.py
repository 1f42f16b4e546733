"""One-vs-rest SVMs: a cell for each kernel, C and draw of negatives."""

from dataclasses import dataclass
from typing import Any

from wordwood.config import grid
from wordwood.errors import InputError, about
from wordwood.jobs.artefact import ALL_CORES, Artefact, Needs
from wordwood.methods.svm.kernels import in_chunks, kernel_for
from wordwood.methods.svm.stages import ComputeKernel, TrainSvm
from wordwood.methods.training import Cell, Training

_BYTES_A_PAIR = 14  # the matrix, and copies in doubles of the rows that a fold holds out


@dataclass(frozen=True)
class Kernel:
    name: str
    gram: Artefact | None  # the matrix, unless training is in chunks
    bytes: float  # that training takes
    pass_seconds: float  # for one machine that sees all rows
    scoring: Needs  # apart from the machines themselves


def plan_kernel(section: str, name: str, training: Training) -> Kernel:
    n_rows, width = len(training.samples), training.n_features
    encoding = training.encoding
    signed = training.samples.layout.get("signed") or encoding in ("vlad", "fisher", "pretrained")
    with about(f"{section}.kernel"):
        name = kernel_for(name, bool(signed))
    if in_chunks(name, n_rows):
        return Kernel(
            name, None, 4e8 + 2 * n_rows * width, 4e-10 * max(n_rows, 3e5) * width, Needs()
        )
    needed = _BYTES_A_PAIR * n_rows**2 + 10 * n_rows * width
    if needed > training.memory:
        remedy = "`kernel: linear`, which trains in chunks" if name == "chi2" else "fewer features"
        raise InputError(
            f"{section}.kernel: the {name} kernel of {n_rows:,} training rows needs about "
            f"{needed / 1e9:,.0f} GB, and a job has {training.memory / 1e9:,.0f} GB; use {remedy}"
        )
    seconds = 5e-11 * n_rows**2 * width
    needs = Needs(ALL_CORES if seconds > 1 else 1, 4 * n_rows**2 + 14 * n_rows * width, seconds)
    stage = ComputeKernel(rows=training.rows, kernel=name)
    gram = Artefact(stage, training.dataset, name, section=section, needs=needs)
    scoring = Needs(1, 12 * n_rows * width, 1e-10 * n_rows * width) if name == "chi2" else Needs()
    return Kernel(name, gram, needed, 1e-3 + 5e-9 * n_rows**2, scoring)


def cells(settings: dict[str, Any], training: Training) -> list[Cell]:
    if "replicas" in settings and "equal" not in settings["negatives"]:
        raise InputError("svm.replicas would all be alike: only `negatives: equal` draws at random")
    found = []
    for point in grid(settings, ("kernel", "c", "negatives")):
        draws = settings.get("replicas", 5) if point["negatives"] == "equal" else 1
        found += [_cell(point, draw, training) for draw in range(draws)]
    return found


def _cell(point: dict[str, Any], draw: int, training: Training) -> Cell:
    kernel = plan_kernel("svm", point["kernel"], training)
    point = point | {"kernel": kernel.name, "draw": draw}
    n_classes = len(training.samples.classes)
    seconds = n_classes * kernel.pass_seconds * (10 if point["c"] == "cv" else 1)
    planes = n_classes * training.n_features
    stage = TrainSvm(rows=training.cell_rows("svm"), gram=kernel.gram, seed=training.seed, **point)
    name = f"{kernel.name}_C{point['c']}" + f"_draw{draw}" * (point["negatives"] == "equal")
    needs = Needs(ALL_CORES if seconds > 2 else 1, kernel.bytes + 24 * planes, seconds)
    scoring = Needs(1, kernel.scoring.bytes + 16 * planes, kernel.scoring.seconds + 5e-11 * planes)
    return Cell(
        "svm", point, Artefact(stage, training.dataset, name, section="svm", needs=needs), scoring
    )
