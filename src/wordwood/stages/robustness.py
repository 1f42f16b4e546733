"""Gather a dataset's errors under distortion into one page of curves and tables."""

import json
from collections import defaultdict

import cv2
import numpy as np

from wordwood.datasets.images import Images
from wordwood.datasets.samples import Samples
from wordwood.evaluation.distortions import DISTORTIONS
from wordwood.evaluation.figures import Curves, Figures, Line, Picture, Section, Table
from wordwood.stages.job import Job

EXAMPLE_SIDE = 240
_TEXTS = {
    "rotation": "Each image is turned about its centre. Corners take the colour of its edge.",
    "scale": "Each image's content is enlarged or shrunk within the same frame.",
    "occlusion": "The right part of each image is painted black.",
}


def run(job: Job) -> None:
    results = [json.loads(path.read_text()) for path in job.inputs["errors"]]
    replicas = defaultdict(list)
    for labels, result in zip(job.settings["labels"], results, strict=True):
        for label, errors in zip(labels, result["errors"], strict=True):
            replicas[label].append(errors)
    percent = {label: 100 * np.mean(errors, axis=0) for label, errors in replicas.items()}
    example = Images(Samples.load(job.inputs["test"]), colour=True, max_side=EXAMPLE_SIDE)[0]

    sections = []
    for kind, distortion in DISTORTIONS.items():
        own = {i: amount for i, (name, amount) in enumerate(results[0]["points"]) if name == kind}
        amounts = list(own.values())
        errors = {label: values[list(own)] for label, values in percent.items()}
        lines = [Line(label, amounts, values) for label, values in errors.items()]
        table = Table(
            ["error (%)", *(f"{amount:g}" for amount in amounts)],
            [[label, *values.round(2).tolist()] for label, values in errors.items()],
        )
        pictures = [Picture(f"{a:g}", _jpeg(distortion.apply(example, a))) for a in amounts]
        curves = Curves(distortion.axis, "error (%)", lines)
        sections.append(Section(kind.capitalize(), _TEXTS[kind], curves, table, pictures))
    text = f"Top-1 error on up to {max(result['images'] for result in results):,} test images"
    text += ", averaged over replicas." if max(map(len, replicas.values())) > 1 else "."
    Figures(f"Robustness on {job.settings['dataset']}", text, sections).save(job.output)


def _jpeg(image: np.ndarray) -> np.ndarray:
    size = [max(1, side * EXAMPLE_SIDE // max(image.shape[:2])) for side in image.shape[1::-1]]
    small = cv2.resize(image, size, interpolation=cv2.INTER_AREA)
    return cv2.imencode(".jpg", cv2.cvtColor(small, cv2.COLOR_RGB2BGR))[1]
