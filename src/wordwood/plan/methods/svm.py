"""One-vs-rest SVMs: a cell for each kernel, C and draw of negatives."""

from typing import Any

from wordwood.errors import InputError
from wordwood.plan.artefact import ALL_CORES, Needs
from wordwood.plan.cells import Cell, Training, grid
from wordwood.plan.kernels import plan_kernel

TAKES = "features"
TASKS = {"classes"}


def cells(settings: dict[str, Any], training: Training) -> list[Cell]:
    if "replicas" in settings and "equal" not in settings["negatives"]:
        raise InputError("svm.replicas would all be alike: only `negatives: equal` draws at random")
    found = []
    for point in grid({key: settings[key] for key in ("kernel", "c", "negatives")}):
        draws = settings.get("replicas", 5) if point["negatives"] == "equal" else 1
        found += [_cell(point, draw, training) for draw in range(draws)]
    return found


def _cell(point: dict[str, Any], draw: int, training: Training) -> Cell:
    kernel = plan_kernel("svm", point["kernel"], training)
    point = point | {"kernel": kernel.name, "draw": draw}
    n_classes = len(training.samples.classes)
    seconds = n_classes * kernel.pass_seconds * (10 if point["c"] == "cv" else 1)
    planes = n_classes * training.n_features
    return training.cell(
        "svm",
        "svm",
        f"{kernel.name}_C{point['c']}" + f"_draw{draw}" * (point["negatives"] == "equal"),
        point | {"seed": training.seed, "class_weight": training.class_weight},
        kernel.inputs,
        section="svm",
        needs=Needs(ALL_CORES if seconds > 2 else 1, kernel.bytes + 24 * planes, seconds),
        columns=point,
        scoring=Needs(
            1, kernel.scoring.bytes + 16 * planes, kernel.scoring.seconds + 5e-11 * planes
        ),
    )
