"""The jobs of the robustness study: errors under distortion, and a page of them."""

import json
from collections import defaultdict
from collections.abc import Sequence

import numpy as np
from PIL import Image, ImageOps

from wordwood.datasets.images import Images, jpeg
from wordwood.datasets.samples import Samples
from wordwood.experiments.distortions import DISTORTIONS
from wordwood.experiments.robustness import Point, at_most, errors
from wordwood.figures import Axis, Chart, Figures, Pictures, Section, Series, Table
from wordwood.jobs.stage import Input, Job, Stage
from wordwood.models.predictor import Predictor

EXAMPLE_SIDE = 240
_TEXTS = {
    "rotation": "Each image is turned about its centre. Corners take the colour of its edge.",
    "scale": "Each image's content is enlarged or shrunk within the same frame.",
    "occlusion": "The right part of each image is painted black.",
}


class Distort(Stage, rule="distort", output="errors.json"):
    models: Sequence[Input]  # which share an encoder
    test: Input
    points: list[Point]
    images: int

    def run(self, job: Job) -> None:
        samples = at_most(Samples.load(self.test), self.images)
        found = errors(list(map(Predictor, self.models)), samples, self.points, job.threads)
        job.write_json({"images": len(samples), "points": self.points, "errors": found.tolist()})


class DrawRobustness(Stage, rule="robustness", output="figures.h5"):
    errors: Sequence[Input]
    test: Input
    dataset: str
    labels: list[list[str]]  # of the models in each of `errors`

    def run(self, job: Job) -> None:
        results = [json.loads(own.path.read_text()) for own in self.errors]
        replicas = defaultdict(list)
        for labels, result in zip(self.labels, results, strict=True):
            for label, found in zip(labels, result["errors"], strict=True):
                replicas[label].append(found)
        percent = {label: 100 * np.mean(found, axis=0) for label, found in replicas.items()}
        first = Image.fromarray(Images(Samples.load(self.test), True, EXAMPLE_SIDE)[0])
        example, sections = np.asarray(ImageOps.contain(first, (EXAMPLE_SIDE,) * 2)), []
        for kind, distortion in DISTORTIONS.items():
            own = {
                i: amount for i, (name, amount) in enumerate(results[0]["points"]) if name == kind
            }
            amounts = list(own.values())
            lines = [
                Series(label, amounts, values[list(own)], method=label.split(",")[0])
                for label, values in percent.items()
            ]
            header = ["error (%)", *(f"{amount:g}" for amount in amounts)]
            blocks = [
                Chart("", Axis(distortion.axis), Axis("error (%)"), lines),
                Table("", header, [[line.label, *line.y.tolist()] for line in lines]),
                Pictures([(jpeg(distortion.apply(example, a)), f"{a:g}") for a in amounts]),
            ]
            sections.append(Section(kind.capitalize(), _TEXTS[kind], blocks))
        text = f"Top-1 error on up to {max(result['images'] for result in results):,} test images"
        text += ", averaged over replicas." if max(map(len, replicas.values())) > 1 else "."
        Figures(f"Robustness on {self.dataset}", text, sections).save(job.output)
