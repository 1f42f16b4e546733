"""Write the detector that training has arrived at."""

from dataclasses import asdict

from wordwood.detection.checkpoint import Checkpoint
from wordwood.detection.detector import Detector
from wordwood.stages.job import Job


def run(job: Job) -> None:
    state = Checkpoint.load(job.inputs["checkpoint"])
    about = {
        "stopped": state.stopped or f"it reached max_stages ({len(state.cascade)})",
        "stages": [asdict(record) for record in state.records],
        "settings": job.settings["trained_with"],
        "provenance": job.provenance,
    }
    print(f"training stopped because {about['stopped']}")
    Detector(state.cascade, job.settings["scale_factor"], about).save(job.output)
