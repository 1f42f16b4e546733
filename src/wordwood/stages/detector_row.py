"""Write a detector's row of reports/detectors.csv."""

import json

from wordwood.detection.detector import Detector
from wordwood.detection.trial import Trial
from wordwood.stages.job import Job
from wordwood.store import atomic


def run(job: Job) -> None:
    detector = Detector.load(job.inputs["model"])
    row = {
        "detector": job.settings["name"],
        "ap": None,
        "model": str(job.inputs["model"]),
        "scale_factor": detector.scale_factor,
        "stages": len(detector.cascade),
        "stumps": len(detector.cascade.thresholds),
        "train_seconds": sum(stage["seconds"] for stage in detector.about["stages"]),
        "stopped": detector.about["stopped"],
    }
    strict_ap = None
    if "cascade" in job.inputs:
        trial = Trial.load(job.inputs["cascade"])
        strict_ap = trial.strict_ap
        row |= {
            "ap": trial.tally.average_precision,
            "objects": len(trial.truth),
            "found": int(trial.tally.hits.max(initial=0)),
            "false_alarms": int(trial.tally.false_alarms.max(initial=0)),
            "features_per_window": trial.features_per_window,
            "ms_per_megapixel": trial.ms_per_megapixel,
            "detections": str(job.inputs["cascade"]),
        }
    if "single" in job.inputs:
        single = Trial.load(job.inputs["single"])
        row["single_model"] = str(job.inputs["single_model"])
        row["single_ap"] = single.tally.average_precision
        row["single_ms_per_megapixel"] = single.ms_per_megapixel
    with atomic(job.output) as partial:
        partial.write_text(
            json.dumps(row | {"notes": " ".join(job.settings["notes"]), "ap50": strict_ap})
        )
