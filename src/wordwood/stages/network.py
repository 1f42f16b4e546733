"""Fetch a pretrained network once, before the jobs that encode with it."""

import numpy as np

from wordwood.encoding.encoder import ENCODER
from wordwood.encoding.hub import Network
from wordwood.encoding.pretrained import Pretrained
from wordwood.stages.job import Job


def run(job: Job) -> None:
    encoder = Pretrained(Network(**job.settings))
    encoder.encode([np.zeros((64, 64, 3), np.uint8)])
    ENCODER.write(job.output, encoder.state())
