"""Draw the training descriptors that vocabularies are learnt from."""

import cv2
import numpy as np

from wordwood.datasets.images import Images
from wordwood.datasets.samples import Samples
from wordwood.features.extractor import Extractor
from wordwood.features.sampling import DESCRIPTORS, sample_patches
from wordwood.stages.job import Job


def run(job: Job) -> None:
    cv2.setNumThreads(1)
    samples, extractor = Samples.load(job.inputs["samples"]), Extractor.of(job.settings)
    images = Images(samples, extractor.colour, extractor.max_side)
    names = [
        name + "|mirrored" * bool(flip)
        for name, flip in zip(samples.names(), samples.mirrored, strict=True)
    ]
    classes = samples.targets if samples.classes else np.zeros(len(samples), int)
    size, seed = job.settings["sample"], job.settings["seed"]
    patches = sample_patches(extractor, images, names, classes, size, seed, job.threads)
    print(f"{len(patches.frames)} descriptors")
    DESCRIPTORS.write(job.output, patches._asdict())
