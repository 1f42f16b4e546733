"""Learn the words of an encoder from sampled descriptors."""

from typing import cast

from wordwood.encoding.encoder import ENCODER, encoder_type
from wordwood.encoding.local import LocalEncoder
from wordwood.features.extractor import Patches
from wordwood.features.sampling import DESCRIPTORS
from wordwood.stages.job import Job


def run(job: Job) -> None:
    stored = DESCRIPTORS.read(job.inputs["sample"])
    sample = Patches(stored["descriptors"], stored["frames"])
    kind = cast(type[LocalEncoder], encoder_type(job.settings["encoding"]))
    encoder = kind.fit(job.settings, sample, job.settings["seed"], job.threads)
    ENCODER.write(job.output, encoder.state())
