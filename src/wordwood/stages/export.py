"""Write the chosen cell, refitted on all samples, as one file that is enough by itself."""

import json

from wordwood.models.exporting import export_model
from wordwood.stages.job import Job
from wordwood.store import atomic


def run(job: Job) -> None:
    settings = job.settings
    choice = json.loads(job.inputs["choice"].read_text())
    index, by_split = choice.pop("index"), choice.pop("by_split")
    exported = job.output.with_name(settings["file"])
    export_model(settings["refits"][index], exported)
    selection = {
        "dataset": settings["dataset"],
        "model": settings["models"][0][index],
        "selected": [own[i] for own, i in zip(settings["models"], by_split, strict=True)],
        "exported": str(exported),
    }
    with atomic(job.output) as partial:
        partial.write_text(json.dumps(selection | choice, indent=1))
