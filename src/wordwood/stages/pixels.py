"""Store the size at which images become rows of pixels, for models to refer to."""

from wordwood.encoding.encoder import ENCODER
from wordwood.encoding.pixels import Pixels
from wordwood.stages.job import Job


def run(job: Job) -> None:
    ENCODER.write(job.output, Pixels.from_state(job.settings).state())
