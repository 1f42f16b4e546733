"""What the jobs that train a detector share."""

import cv2

from wordwood.datasets.images import Images
from wordwood.datasets.samples import Samples
from wordwood.detection.cascade import Cascade
from wordwood.detection.mining import MAX_SIDE
from wordwood.detection.positives import Positives
from wordwood.detection.training import Examples, Recipe
from wordwood.stages.job import Job


def read_job(job: Job) -> tuple[Cascade, Examples, Recipe]:
    """A cascade without stages, and what to train it on and how."""
    cv2.setNumThreads(1)
    positives = Positives.load(job.inputs["positives"])
    photos = (
        Images(Samples.load(job.inputs[name]), max_side=MAX_SIDE)
        for name in ("backgrounds", "held_backgrounds")
    )

    recipe = Recipe(**{key: job.settings[key] for key in Recipe.__dataclass_fields__})
    return (
        Cascade(positives.window, job.settings["min_contrast"]),
        Examples(positives, *photos),
        recipe,
    )
