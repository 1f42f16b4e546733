"""A model's classes, and the one page that shows any of its classes or test images."""

import io
from typing import Any

import numpy as np

from wordwood.evaluation.ranking import CURVE_POINTS
from wordwood.figures import Axis, Chart, Section, Series, Table
from wordwood.report import pictures
from wordwood.report.answers import MAX_HIGHEST, MAX_TABULATED_CLASSES, Answers
from wordwood.report.elements import field_of
from wordwood.report.site import Site

TOP_SHOWN = 5
_CURVE_STEP = 2  # every other stored point


def table(answers: Answers, folder: str) -> Section:
    by_class, commonest = answers.stored["by_class"], answers.commonest(2)
    measures = zip(*(by_class[key].tolist() for key in ("count", "accuracy", "ap")), strict=True)
    rows = []
    for index, (count, accuracy, ap) in enumerate(measures):
        href = f"{folder}/images.html#class={index}"
        rival = next((answer for answer, _ in commonest[index] if answer != index), None)
        rows.append(
            [
                field_of(answers.classes[index], href=href),
                field_of(count, href=href),
                field_of(accuracy, "accuracy", href, bar=True),
                field_of(ap, "ap", href, bar=True),
                field_of(
                    None if rival is None else answers.classes[rival], "", f"{href}&as={rival}"
                ),
            ]
        )
    header = ["Class", "Test images", "Accuracy", "AP", "Most often taken for"]
    text = "A class leads to its precision-recall curve and its test images."
    return Section("", text, [Table("Classes", header, rows)])


def curve_axes(site: Site, folder: str) -> str:
    """A script that holds a chart of the diagonal, whose line the viewer swaps for a class's."""
    path = f"{folder}/axes-{site.name()}.js"
    if not site.has(path):
        from wordwood.report.plots import draw_chart

        axes = Axis("Recall", "share"), Axis("Precision", "share")
        draw_chart(Chart("", *axes, [Series("", [0, 1], [0, 1])]), svg := io.StringIO())
        site.script(path, "AXES", svg.getvalue())
    return path


def viewer_data(answers: Answers, listed: np.ndarray) -> dict[str, Any]:
    """What static/viewer.js shows. Images are known by their place in the test set."""
    samples, by_class = answers.samples, answers.stored["by_class"]
    listed = np.sort(listed)
    found = {key: column[listed] for key, column in answers.stored["by_sample"].items()}
    steps = slice(_CURVE_STEP - 1, CURVE_POINTS, _CURVE_STEP)
    return {
        "classes": answers.classes,
        "count": by_class["count"].tolist(),
        "right": np.rint(np.nan_to_num(by_class["accuracy"]) * by_class["count"])
        .astype(int)
        .tolist(),
        "ap": _rounded(by_class["ap"]),
        "permille": np.rint(1000 * np.nan_to_num(by_class["precision"][:, steps]))
        .astype(int)
        .tolist(),
        "highest": by_class["top_samples"][:, :MAX_HIGHEST].tolist(),
        "answers": answers.commonest(MAX_TABULATED_CLASSES),  # covers every link to a mistake
        "image": listed.tolist(),
        "name": [samples.name(index) for index in listed.tolist()],
        "picture": pictures.keys(samples, listed) if samples.kind == "images" else [],
        "true": answers.targets[listed].tolist(),
        "rank": found["rank"].tolist(),
        "trueScore": _rounded(found["true_score"]),
        "top": found["top_classes"][:, :TOP_SHOWN].tolist(),
        "topScore": _rounded(found["top_scores"][:, :TOP_SHOWN]),
    }


def _rounded(values: np.ndarray) -> list:
    return np.nan_to_num(values).astype(float).round(4).tolist()
