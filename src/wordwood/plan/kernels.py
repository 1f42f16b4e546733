"""Which kernel an SVM gets, and whether its matrix fits."""

from dataclasses import dataclass

from wordwood.errors import InputError
from wordwood.plan.artefact import ALL_CORES, Artefact, Needs
from wordwood.plan.cells import Training
from wordwood.svm.kernels import SIGNED

# Above this, linear machines train in chunks. It is fixed, so that results don't vary by machine.
MOST_EXACT_ROWS = 12_000
_BYTES_A_PAIR = 14  # the matrix in doubles, and the parts of it that folds and nodes copy


@dataclass(frozen=True)
class Kernel:
    name: str
    inputs: dict[str, Artefact]  # holds the matrix, unless training is in chunks
    bytes: float  # that training takes
    pass_seconds: float  # for one machine that sees all rows
    scoring: Needs  # apart from the machines themselves


def plan_kernel(section: str, name: str, training: Training) -> Kernel:
    n_rows, width = len(training.samples), training.n_features
    encoding = training.features["encoding"]
    signed = training.samples.layout.get("signed") or encoding in ("vlad", "fisher", "pretrained")
    if name == "auto":
        name = "linear" if signed else "chi2"
    if name == "chi2" and signed:
        raise InputError(f"{section}.kernel: {SIGNED}; use `kernel: linear`")
    if name == "linear" and n_rows > MOST_EXACT_ROWS:
        return Kernel(name, {}, 4e8 + 2 * n_rows * width, 4e-10 * max(n_rows, 3e5) * width, Needs())
    needed = _BYTES_A_PAIR * n_rows**2 + 10 * n_rows * width
    if needed > training.memory:
        remedy = "`kernel: linear`, which trains in chunks" if name == "chi2" else "fewer features"
        raise InputError(
            f"{section}.kernel: the {name} kernel of {n_rows:,} training rows needs about "
            f"{needed / 1e9:,.0f} GB, and a job has {training.memory / 1e9:,.0f} GB; use {remedy}"
        )
    seconds = 5e-11 * n_rows**2 * width
    needs = Needs(ALL_CORES if seconds > 1 else 1, 4 * n_rows**2 + 14 * n_rows * width, seconds)
    matrix = training.artefact(
        "kernel", name, "kernel.h5", {"kernel": name}, section=section, needs=needs
    )
    scoring = Needs(1, 12 * n_rows * width, 1e-10 * n_rows * width) if name == "chi2" else Needs()
    return Kernel(name, {"kernel": matrix}, needed, 1e-3 + 5e-9 * n_rows**2, scoring)
