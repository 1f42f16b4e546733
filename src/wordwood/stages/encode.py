"""Turn one shard of images into raw rows."""

import cv2

from wordwood.datasets.images import Images
from wordwood.datasets.samples import Samples
from wordwood.encoding.encoder import load_encoder
from wordwood.encoding.matrix import write_features
from wordwood.stages.job import Job
from wordwood.store import Link


def run(job: Job) -> None:
    cv2.setNumThreads(1)
    samples = Samples.load(job.inputs["samples"])
    encoder = load_encoder(Link(job.inputs["encoder"]))
    images = Images(samples, encoder.colour, encoder.max_side)
    write_features(job.output, samples, encoder.chunks(images, job.threads))
